package jobs

import (
	"cmp"
	"context"
	"errors"
	"iter"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	// tagMark starts a job's value in its workspace's list, which is its tag, so that the value is never empty.
	tagMark = "#"
	// topName sorts above every ID.
	topName  = "~"
	listPage = 500
	// maxExamined bounds the work of one page when few jobs pass the filters.
	maxExamined   = 200
	shownProblems = 100
)

// Get returns a job, with its first problems.
func (s *Service) Get(ctx context.Context, caller *access.Principal, id string) (*wire.Job, error) {
	j, err := s.find(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	shown, err := s.showWithReport(ctx, caller, j)
	if err != nil || j.checkFiles(caller) != nil {
		return shown, err
	}
	for problem, err := range s.problems(ctx, j) {
		if errors.Is(err, link.ErrGone) || len(shown.Problems) == shownProblems {
			break
		}
		if err != nil {
			return nil, err
		}
		shown.Problems = append(shown.Problems, problem)
	}
	return shown, nil
}

// Query selects jobs. Every field that is set must match.
type Query struct {
	Tag   string
	State wire.JobState
	// Below continues a listing.
	Below link.ID
	Limit int
}

// List returns a page of the workspace's jobs, newest first, and the Below of the next, which is zero after the last.
func (s *Service) List(ctx context.Context, caller *access.Principal, q Query) (page []*wire.Job, next link.ID, err error) {
	if err := caller.Require(access.Read | access.Write); err != nil {
		return nil, next, err
	}
	examined := 0
	for j, err := range s.all(ctx, caller.Workspace, q.Tag, q.Below) {
		if err != nil {
			return nil, link.ID{}, err
		}
		if len(page) == q.Limit || examined == max(maxExamined, q.Limit) {
			return page, next, nil
		}
		examined++
		next = j.id
		if !j.visibleTo(caller) || cmp.Or(q.State, j.State) != j.State {
			continue
		}
		shown, err := s.showWithReport(ctx, caller, j)
		if err != nil {
			return nil, link.ID{}, err
		}
		page = append(page, shown)
	}
	return page, link.ID{}, nil
}

// all yields a workspace's jobs below an ID, newest first: those of a tag, unless that is empty.
func (s *Service) all(ctx context.Context, workspace, tag string, below link.ID) iter.Seq2[*job, error] {
	name := topName
	if below != (link.ID{}) {
		name = below.String()
	}
	return func(yield func(*job, error) bool) {
		for {
			rows, err := s.cfg.Rows.JobRows(ctx, workspaceList(workspace), name, listPage)
			if err != nil {
				yield(nil, err)
				return
			}
			for _, row := range rows {
				name = row.Name
				if tag != "" && string(row.Value) != tagMark+tag {
					continue
				}
				j, err := s.load(ctx, row.Name)
				if errors.Is(err, link.ErrNotFound) || err == nil && j.Refused {
					continue
				}
				if !yield(j, err) {
					return
				}
			}
			if len(rows) < listPage {
				return
			}
		}
	}
}

// Cancel asks a running job to stop. Asking again is harmless.
func (s *Service) Cancel(ctx context.Context, caller *access.Principal, id string) (*wire.Job, error) {
	j, err := s.findToChange(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if j.Cancelling || j.State == wire.JobCancelled {
		return s.show(caller, j), nil
	}
	j, err = s.update(ctx, j, func(j *job) error {
		if !j.running() {
			return link.Errorf(link.ErrConflict, "the job has ended already, so it cannot be cancelled; undo it to put its links back")
		}
		j.Cancelling = true
		j.closeImport(s.cfg.Now())
		return nil
	})
	if err != nil {
		return nil, err
	}
	if run := s.runOf(id); run != nil {
		_ = run.update(ctx, func(*job) {}) // else it hears when it next renews its lease
	}
	if j.DryRun {
		return s.show(caller, j), nil
	}
	return s.show(caller, j), s.cfg.Audit.Record(ctx, j.event(caller, wire.JobStopped))
}

// find returns a job that the caller may see.
func (s *Service) find(ctx context.Context, caller *access.Principal, id string) (*job, error) {
	if err := caller.Require(access.Read | access.Write); err != nil {
		return nil, err
	}
	j, err := s.load(ctx, id)
	if err != nil {
		return nil, err
	}
	if j.Workspace != caller.Workspace || j.Refused {
		return nil, notFound(id)
	}
	if !j.visibleTo(caller) {
		return nil, caller.Require(access.Read)
	}
	return j, nil
}

// findToChange returns a job that the caller may cancel or undo.
func (s *Service) findToChange(ctx context.Context, caller *access.Principal, id string) (*job, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	j, err := s.find(ctx, caller, id)
	if err == nil && (j.Kind == wire.JobErase || j.CreatedBy == nil) {
		err = caller.Require(access.Admin)
	}
	return j, err
}

func (j *job) startedBy(caller *access.Principal) bool {
	return j.CreatedBy != nil && j.CreatedBy.ID == caller.ID && j.CreatedBy.Kind == caller.Actor().Kind
}

func (j *job) visibleTo(caller *access.Principal) bool {
	return caller.Has(access.Read) || j.startedBy(caller)
}

// show returns a job as a caller may see it.
func (s *Service) show(caller *access.Principal, j *job) *wire.Job {
	shown := j.Job
	shown.CanUndo = j.checkUndo() == nil && caller.Has(access.Write)
	if j.checkFiles(caller) == nil {
		shown.HasFiles = j.InputOf != ""
		shown.HasResult = j.checkResult() == nil
		return &shown
	}
	shown.Error = j.plainError()
	return &shown
}
