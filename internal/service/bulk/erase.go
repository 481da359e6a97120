package bulk

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

// Erase starts a job that erases links, and what earlier jobs hold of them.
func (s *Service) Erase(ctx context.Context, caller *access.Principal, asked wire.Erasure) (*wire.Job, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	erasure := links.Erasure{Ref: asked.Ref, Tag: strings.TrimSpace(asked.Tag), Containing: strings.TrimSpace(asked.Containing)}
	if err := erasure.Check(); err != nil {
		return nil, err
	}
	req := jobs.Request{Kind: wire.JobErase, Tag: erasure.Tag, DryRun: asked.DryRun, Spec: erasure}
	if erasure.Tag != "" {
		count, _ := s.Counter.CountTagged(ctx, erasure.Terms(caller.Workspace)[0]) // the total is only for show
		req.Total = int(count)
	}
	return s.Jobs.Start(ctx, caller, req)
}

type eraser struct{ *Service }

// erasing is an erasure's cursor. The links of a page are found and saved, and erased with the next,
// since erased links cannot be found again.
type erasing struct {
	// List is an index into the erasure's terms.
	List  int            `json:"list"`
	Below link.ID        `json:"below"`
	Found []link.Posting `json:"found"`
	// Jobs have made or changed any link that was found.
	Jobs []link.ID `json:"jobs"`
}

// Work implements [jobs.Worker].
func (e eraser) Work(ctx context.Context, run *jobs.Run) error {
	var erasure links.Erasure
	var at erasing
	if err := cmp.Or(run.Spec(&erasure), run.Cursor(&at)); err != nil {
		return err
	}
	if !run.DryRun {
		if err := run.AwaitUploads(ctx); err != nil {
			return err
		}
	}
	terms := erasure.Terms(run.Caller.Workspace)
	for at.List < len(terms) || len(at.Found) > 0 {
		counts := wire.JobCounts{Changed: len(at.Found)}
		if !run.DryRun {
			if err := e.Links.Erase(ctx, run.Caller, at.Found); err != nil {
				return err
			}
		}
		at.Found = nil
		if at.List < len(terms) {
			var err error
			if counts.Done, err = e.find(ctx, run.Caller, &erasure, &at); err != nil {
				return err
			}
		}
		if err := run.Save(ctx, jobs.Page{Cursor: at, Counts: counts, Links: at.Found}); err != nil {
			return err
		}
	}
	if run.DryRun {
		return nil
	}
	shortURLs, err := e.erased(ctx, run)
	if err != nil {
		return err
	}
	return run.EraseFromJobs(ctx, jobs.Erasure{Matches: erasure.Matches, Tag: erasure.Tag, Jobs: at.Jobs, ShortURLs: shortURLs})
}

// erased returns the short URLs of the links in the job's journal.
func (e eraser) erased(ctx context.Context, run *jobs.Run) (map[string]bool, error) {
	shortURLs := map[string]bool{}
	for part := 0; ; {
		postings, next, err := run.Journal(ctx, run.Caller.Job, part)
		if len(postings) == 0 || err != nil {
			return shortURLs, err
		}
		for _, p := range postings {
			shortURLs[e.Domains.ShortURL(p.Key)] = true
		}
		part = next
	}
}

// find moves the cursor over the next page of links, and returns how many it has looked at.
func (e eraser) find(ctx context.Context, caller *access.Principal, erasure *links.Erasure, at *erasing) (int, error) {
	postings, err := e.Links.Postings(ctx, caller, erasure.Terms(caller.Workspace)[at.List], at.Below, pageLinks)
	if err != nil {
		return 0, err
	}
	found, err := e.Links.FindErasable(ctx, caller, erasure, at.List > 0, postings)
	if err != nil {
		return 0, err
	}
	for _, f := range found {
		at.Found = append(at.Found, f.Posting)
		at.Jobs = append(at.Jobs, f.Jobs...)
	}
	slices.SortFunc(at.Jobs, link.ID.Compare)
	at.Jobs = slices.Compact(at.Jobs)
	if len(postings) < pageLinks {
		at.List++
		at.Below = link.ID{}
	} else {
		at.Below = postings[len(postings)-1].ID
	}
	return len(postings), nil
}
