package jobs

import (
	"context"
	"encoding/json"
	"io"
	"math/rand/v2"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// maxRunning bounds the jobs of one workspace.
const maxRunning = 50

// Request describes a job to start. Only Kind is required.
type Request struct {
	Kind   wire.JobKind
	Tag    string
	DryRun bool
	// Spec is what the worker needs to know. It is stored as JSON.
	Spec any
	// Lock keeps the job from starting while another of its workspace runs with the same one.
	Lock string
	// Queue has the job wait for its lock, rather than be refused.
	Queue bool
	Total int
	// Input is stored as the job's file. InputOf instead names an earlier job whose file is used again.
	Input   io.Reader
	InputOf string

	// These are shown as in [wire.Job].
	Edit     *wire.TagChange
	Undoes   string
	Warnings []string
}

// Start stores a job, and has this node begin it. The service that offers the job checks any further scopes that it needs.
func (s *Service) Start(ctx context.Context, caller *access.Principal, req Request) (*wire.Job, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	j, err := s.newJob(caller, &req)
	if err != nil {
		return nil, err
	}
	if err := s.checkRoom(ctx, j); err != nil {
		return nil, err
	}
	if err := s.setInput(ctx, caller, j, &req); err != nil {
		return nil, err
	}
	// Once begun, the writes are finished even if the caller has left.
	ctx = context.WithoutCancel(ctx)
	if err := s.enter(ctx, j); err != nil {
		return nil, err
	}
	if err := s.lock(ctx, j); err != nil && !j.Queue {
		s.refuse(ctx, j)
		return nil, err
	}
	shown := s.show(caller, j)
	select {
	case s.started <- j:
	default: // a node takes it over when its lease lapses
	}
	return shown, nil
}

func (s *Service) newJob(caller *access.Principal, req *Request) (j *job, err error) {
	id := link.NewID(s.cfg.Now(), rand.Uint64())
	created := id.Time().Truncate(time.Millisecond)
	j = &job{id: id, Starter: caller.Delegate(), Lock: req.Lock, Holder: s.newHolder(), Region: s.cfg.Region, Sizes: map[FileName]int64{}}
	j.Job = wire.Job{
		ID: id.String(), Kind: req.Kind, State: wire.JobRunning, Tag: req.Tag, DryRun: req.DryRun, Workspace: caller.Workspace,
		CreatedAt: created, KeptUntil: created.Add(KeptFor), Edit: req.Edit, Undoes: req.Undoes, Warnings: req.Warnings,
	}
	j.Total = req.Total
	j.Queue = req.Queue
	if caller.ID != "" {
		j.CreatedBy = new(caller.Actor())
	}
	j.Spec, err = json.Marshal(req.Spec)
	return j, err
}

// checkRoom refuses a job before anything of it is stored.
func (s *Service) checkRoom(ctx context.Context, j *job) error {
	running := 0
	for _, workspace := range s.open.All() {
		if *workspace == j.Workspace {
			running++
		}
	}
	if running >= maxRunning {
		return link.Limited(10*time.Second, "this workspace has %d jobs running, which is the limit; wait for one, or cancel it", maxRunning)
	}
	if j.Lock == "" || j.Queue {
		return nil
	}
	_, err := s.readLock(ctx, j.holding())
	return err
}

func (s *Service) setInput(ctx context.Context, caller *access.Principal, j *job, req *Request) error {
	if req.InputOf != "" {
		earlier, err := s.findWithFiles(ctx, caller, req.InputOf)
		if err != nil {
			return err
		}
		if earlier.InputOf == "" {
			return link.Invalidf("file: that job was sent no file")
		}
		j.InputOf = earlier.InputOf
		j.Sizes[Input] = earlier.Sizes[Input]
		j.KeptUntil = earlier.KeptUntil // the job holds pieces of the file
		return nil
	}
	if req.Input == nil {
		return nil
	}
	j.InputOf = j.ID
	w := &partWriter{ctx: ctx, files: s.cfg.Files, file: j.file(Input)}
	_, err := io.Copy(w, req.Input)
	if err == nil {
		err = w.Close()
	}
	if err != nil {
		_ = s.cfg.Files.RemoveFile(context.WithoutCancel(ctx), w.file) // else it expires
	}
	j.Sizes[Input] = w.size
	return err
}

// enter stores a new job. It is listed first, so that no crash leaves one that nobody can find.
func (s *Service) enter(ctx context.Context, j *job) error {
	listed := Row{List: workspaceList(j.Workspace), Name: j.ID, Value: []byte(tagMark + j.Tag)}
	if err := s.cfg.Rows.SwapJobRow(ctx, nil, listed, j.KeptUntil); err != nil {
		return err
	}
	if err := s.open.PutUntil(ctx, map[string]*string{j.ID: new(j.Workspace)}, j.KeptUntil); err != nil {
		return err
	}
	return s.store(ctx, j)
}

// refuse ends a job that did not get its lock. If that fails, the node that takes the job over tries the lock again.
func (s *Service) refuse(ctx context.Context, j *job) {
	j.State = wire.JobFailed
	j.Refused = true
	if s.store(ctx, j) == nil {
		s.forget(ctx, j.ID)
	}
}
