package bulk

import (
	"context"

	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

// undoer does the jobs that [jobs.Service.StartUndo] starts.
type undoer struct{ *Service }

// Work implements [jobs.Worker].
func (u undoer) Work(ctx context.Context, run *jobs.Run) error {
	var spec jobs.Undo
	if err := run.Spec(&spec); err != nil {
		return err
	}
	if err := run.AwaitBatches(ctx, spec.Job); err != nil {
		return err
	}
	undo := func(postings []link.Posting) (jobs.Page, error) {
		return u.tally(u.Links.Undo(ctx, run.Caller, spec.Job, postings))
	}
	if err := walkJournal(ctx, run, spec.Job, undo); err != nil || !spec.Unlisted {
		return err
	}
	return walkPlanned(ctx, run, func(below link.ID) ([]link.Posting, error) {
		return u.Links.LastChangedBy(ctx, run.Caller, spec.Job, links.Query{Tag: run.Tag, Below: below, Limit: pageLinks})
	}, undo)
}
