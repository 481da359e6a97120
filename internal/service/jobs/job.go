package jobs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// KeptFor is how long after its start a job is kept, with its files.
const KeptFor = 7 * 24 * time.Hour

// maxSwaps bounds the attempts of one update against other writers.
const maxSwaps = 8

// job is what the store keeps of a job, as JSON.
type job struct {
	wire.Job
	Starter access.Delegate `json:"starter"`
	Spec    json.RawMessage `json:"spec,omitzero"`
	Lock    string          `json:"lock,omitzero"`
	Queue   bool            `json:"queue,omitzero"`
	// Refused marks a job that lost the race for its lock. Its starter got an error, and nobody sees it.
	Refused bool `json:"refused,omitzero"`

	// Pages counts the pages that are saved, and Cursor is that of the last, unless a [report] has it.
	Pages  int             `json:"pages"`
	Cursor json.RawMessage `json:"cursor,omitzero"`
	// Listed counts the saved pages that had [Page.Links], and numbers their parts of the journal.
	// So links that are listed again replace their first list, though other pages were saved in between.
	Listed int `json:"listed,omitzero"`
	// Unfinished says that an error has cut the next page short, so links may have changed that are not counted.
	Unfinished bool `json:"unfinished,omitzero"`

	// Holder names the run that has the lease, and is empty if none has. Region is where the last one was.
	Holder string `json:"holder,omitzero"`
	Region string `json:"region,omitzero"`
	// Revision grows with each write, which tells other nodes that the holder is alive.
	Revision int64 `json:"revision"`

	// InputOf is the job that was sent this one's input: itself, or an earlier one.
	InputOf string             `json:"inputOf,omitzero"`
	Sizes   map[FileName]int64 `json:"sizes"`
	// Removed says that the files which may hold personal data are gone.
	Removed bool `json:"removed,omitzero"`

	// Import is nil for the other kinds.
	Import *importState `json:"import,omitzero"`

	id link.ID
	// stored is the value from which the job was read.
	stored []byte
}

func jobList(id string) string              { return "job " + id }
func workspaceList(workspace string) string { return "workspace " + workspace }

func notFound(id string) error {
	return link.Errorf(link.ErrNotFound, "there is no job with the id %.40q; jobs are kept for 7 days", id)
}

func decodeJob(stored []byte) (*job, error) {
	j := &job{stored: stored}
	if err := json.Unmarshal(stored, j); err != nil {
		return nil, fmt.Errorf("decode a job: %w", err)
	}
	j.id, _ = link.ParseID(j.ID) // a stored ID is well formed
	return j, nil
}

func (j *job) running() bool { return j.State == wire.JobRunning }

// load returns a job of any workspace.
func (s *Service) load(ctx context.Context, id string) (*job, error) {
	if _, ok := link.ParseID(id); !ok {
		return nil, notFound(id)
	}
	stored, err := s.cfg.Rows.JobRow(ctx, jobList(id), "")
	if err != nil {
		return nil, err
	}
	if stored == nil {
		return nil, notFound(id)
	}
	j, err := decodeJob(stored)
	if err == nil && !s.cfg.Now().Before(j.KeptUntil) {
		return nil, notFound(id)
	}
	if err == nil && j.Import != nil && j.Import.isSilent(s.cfg.Now()) {
		j.conclude(errInterrupted, j.Import.SeenAt)
	}
	return j, err
}

// store writes a job, unless another writer has since it was read.
func (s *Service) store(ctx context.Context, j *job) error {
	j.Revision++
	value, err := json.Marshal(j)
	if err != nil {
		return err
	}
	// A lease must be renewed however busy the node is.
	ctx = admission.WithFlow(ctx, admission.Control)
	if err := s.cfg.Rows.SwapJobRow(ctx, j.stored, Row{List: jobList(j.ID), Value: value}, j.KeptUntil); err != nil {
		return err
	}
	j.stored = value
	return nil
}

// update stores a changed copy of a job, and starts over if another writer came first.
func (s *Service) update(ctx context.Context, known *job, change func(*job) error) (*job, error) {
	j, err := decodeJob(known.stored)
	for range maxSwaps {
		if err != nil {
			return nil, err
		}
		if err := change(j); err != nil {
			return nil, err
		}
		if err := s.store(ctx, j); !errors.Is(err, link.ErrConflict) {
			return j, err
		}
		j, err = s.load(ctx, known.ID)
	}
	return nil, link.Errorf(link.ErrUnavailable, "the job is being changed by several callers at once; try again")
}
