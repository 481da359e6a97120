package schedule

import (
	"cmp"
	"context"
	"time"
)

// The status is in two rows, so that a node which fails cannot overwrite a success that it has not heard of yet.
const successRow, failuresRow = "success", "failures"

// Status describes the scheduled backups of all nodes.
type Status struct {
	// Taken is when the last backup that succeeded began, or zero.
	Taken time.Time `json:"taken"`
	Bytes int64     `json:"bytes"`
	// Failures counts the attempts that have failed since.
	Failures int `json:"failures"`
}

// Status returns what this node has heard last.
func (s *Schedule) Status() Status {
	rows := s.status.All()
	status := *cmp.Or(rows[successRow], &Status{})
	if failed := rows[failuresRow]; failed != nil && failed.Taken.Equal(status.Taken) {
		status.Failures = failed.Failures
	}
	return status
}

func (s *Schedule) reportSuccess(ctx context.Context, f file) {
	s.report(ctx, successRow, Status{Taken: f.taken, Bytes: f.bytes})
}

func (s *Schedule) reportFailure(ctx context.Context) {
	status := s.Status()
	status.Failures++
	s.report(ctx, failuresRow, status)
}

func (s *Schedule) report(ctx context.Context, row string, status Status) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	if err := s.status.Put(ctx, map[string]*Status{row: &status}); err != nil {
		s.cfg.Logger.Warn("cannot store the state of scheduled backups, so their metrics are behind", "err", err)
	}
}
