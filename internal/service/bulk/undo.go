package bulk

import (
	"context"

	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
)

// undoer does the jobs that [jobs.Service.StartUndo] starts.
type undoer struct{ *Service }

// Work implements [jobs.Worker].
func (u undoer) Work(ctx context.Context, run *jobs.Run) error {
	var job link.ID
	if err := run.Spec(&job); err != nil {
		return err
	}
	return walkJournal(ctx, run, job, func(postings []link.Posting) (jobs.Page, error) {
		return u.tally(u.Links.Undo(ctx, run.Caller, job, postings))
	})
}
