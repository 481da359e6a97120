package shorten

import (
	"context"
	"errors"

	"ringlet/internal/fanout"
	"ringlet/internal/link"
)

// reuseCandidates is how many of a URL's newest shared links are considered.
// There is more than one only after an expiry, an edit or a race between regions.
const reuseCandidates = 8

// sharedTerm returns the term under which a request's link may exist already:
// that of a bare URL, or of an imported row's key.
func sharedTerm(want *link.Record) (link.Term, bool) {
	switch {
	case want.ImportKey != "":
		return link.NewTerm(want.Workspace, link.ByImportKey, want.ImportKey), true
	case want.Shared:
		return link.NewTerm(want.Workspace, link.BySharedURL, want.LongURL), true
	}
	return link.Term{}, false
}

// findAllShared gives a reuse step to each request whose link already exists.
func (s *Service) findAllShared(ctx context.Context, j *job, terms []link.Term, requests []int) (err error) {
	var posted []bool
	if s.cfg.Bulk != nil && len(terms) > 1 {
		if posted, err = s.cfg.Bulk.Posted(ctx, terms); err != nil {
			return err
		}
	}
	return fanout.Each(len(terms), parallelism, func(n int) error {
		if posted != nil && !posted[n] {
			return nil
		}
		i := requests[n]
		found, err := s.findShared(ctx, terms[n], &j.drafts[i].record)
		if found != nil {
			j.steps[i] = step{reuse, found.Key.Code, found.ID}
			j.results[i].Link, j.found[i] = *found, found
		}
		return err
	})
}

// findShared returns a live shared link to the same URL, or the link with the
// same import key however it has changed, or nil. The index only suggests; the link itself decides.
func (s *Service) findShared(ctx context.Context, term link.Term, want *link.Record) (*link.Record, error) {
	postings, err := s.cfg.Index.Postings(ctx, term, link.ID{}, reuseCandidates)
	if err != nil {
		return nil, err
	}
	for _, p := range postings {
		r, err := s.cfg.Links.Get(ctx, p.Key)
		// An import waits for a region that is cut off, rather than make a second link.
		if errors.Is(err, link.ErrNotFound) || notHere(err) && want.ImportKey == "" {
			continue
		}
		if err != nil {
			return nil, err
		}
		if want.ImportKey != "" {
			if r.Workspace == want.Workspace && r.ImportKey == want.ImportKey && !r.Purged(s.cfg.Now()) {
				return &r, nil
			}
			continue
		}
		same := r.Workspace == want.Workspace && r.Key.Domain == want.Key.Domain && r.LongURL == want.LongURL
		if same && r.Shared && !r.Disabled && !r.Ended(s.cfg.Now()) {
			return &r, nil
		}
	}
	return nil, nil
}
