package shorten

import (
	"context"

	"ringlet/internal/fanout"
	"ringlet/internal/link"
)

// reuseCandidates is how many of a URL's newest shared links are considered.
// There is more than one only after an expiry, an edit or a race between regions.
const reuseCandidates = 8

// findAllShared gives a reuse step to each request whose link already exists.
func (s *Service) findAllShared(ctx context.Context, j *job, terms []link.Term, requests []int) error {
	return fanout.Each(len(terms), parallelism, func(n int) error {
		i := requests[n]
		found, err := s.findShared(ctx, terms[n], &j.drafts[i].record)
		if found != nil {
			j.steps[i] = step{reuse, found.Key.Code, found.ID}
			j.results[i].Link = *found
		}
		return err
	})
}

// findShared returns a live shared link to the same URL, or nil. The index
// only suggests; the link itself decides.
func (s *Service) findShared(ctx context.Context, term link.Term, want *link.Record) (*link.Record, error) {
	postings, err := s.cfg.Index.Postings(ctx, term, link.ID{}, reuseCandidates)
	if err != nil {
		return nil, err
	}
	for _, p := range postings {
		r, err := s.cfg.Links.Get(ctx, p.Key)
		if notHere(err) {
			continue
		}
		if err != nil {
			return nil, err
		}
		same := r.Workspace == want.Workspace && r.Key.Domain == want.Key.Domain && r.LongURL == want.LongURL
		if same && r.Shared && !r.Disabled && !r.Ended(s.cfg.Now()) {
			return &r, nil
		}
	}
	return nil, nil
}
