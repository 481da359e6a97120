package bulk

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/jobs"
)

// Delete starts a job that deletes a tag's links.
func (s *Service) Delete(ctx context.Context, caller *access.Principal, tag string) (*wire.Job, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	req, err := s.requestFor(ctx, caller, wire.JobDelete, tag)
	if err != nil {
		return nil, err
	}
	return s.Jobs.Start(ctx, caller, req)
}

type deleter struct{ *Service }

// Work implements [jobs.Worker].
func (d deleter) Work(ctx context.Context, run *jobs.Run) error {
	return d.walkTag(ctx, run, func(postings []link.Posting) (jobs.Page, error) {
		return d.tally(d.Links.DeleteTagged(ctx, run.Caller, run.Tag, postings))
	})
}
