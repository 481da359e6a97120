package links

import (
	"context"
	"errors"
	"slices"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// A URL's newest shared links are considered, reuseCandidates at a time. Each API key
// has its own, and more than one only after an expiry, an edit or a race between regions.
const reuseCandidates, maxReusePages = 16, 64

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
func (s *Service) findAllShared(ctx context.Context, b *batch, terms []link.Term, requests []int) (err error) {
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
		found, err := s.findShared(ctx, terms[n], &b.drafts[i].record)
		if found != nil {
			b.steps[i] = step{reuse, found.Key.Code, found.ID}
			b.results[i].Link = *found
			b.found[i] = found
		}
		return err
	})
}

// findShared returns a live link to the same URL that is shared with want's API key, or the
// link with the same import key however it has changed, or nil. The index only suggests; the link itself decides.
func (s *Service) findShared(ctx context.Context, term link.Term, want *link.Record) (*link.Record, error) {
	var below link.ID
	for range maxReusePages {
		postings, err := s.cfg.Index.Postings(ctx, term, below, reuseCandidates)
		if err != nil {
			return nil, err
		}
		found, othersLive, err := s.findAmong(ctx, postings, want)
		// Links older than a whole page of ended ones have most likely ended too.
		if err != nil || found != nil || !othersLive || len(postings) < reuseCandidates {
			return found, err
		}
		below = postings[len(postings)-1].ID
	}
	return nil, nil
}

// findAmong is findShared for one page. It also reports whether it passed over a live link of another API key.
func (s *Service) findAmong(ctx context.Context, postings []link.Posting, want *link.Record) (*link.Record, bool, error) {
	othersLive := false
	for _, p := range postings {
		r, err := s.cfg.Links.Get(ctx, p.Key)
		// An import waits for a region that is cut off, rather than make a second link.
		if errors.Is(err, link.ErrNotFound) || notHere(err) && want.ImportKey == "" {
			continue
		}
		if err != nil {
			return nil, false, err
		}
		if want.ImportKey == "" {
			r = s.Mended(r)
		}
		now := s.cfg.Now()
		switch {
		case want.ImportKey != "":
			known := r.Workspace == want.Workspace || slices.Contains(r.FormerWorkspaces, want.Workspace)
			if known && r.ImportKey == want.ImportKey && !r.Purged(now) {
				return &r, false, nil
			}
		case r.Workspace != want.Workspace:
		case r.Key.Domain != want.Key.Domain || r.LongURL != want.LongURL || !r.Shared || r.Disabled || r.Ended(now):
		case r.SharedWith == want.SharedWith || r.SharedWith == "":
			return &r, false, nil
		default:
			othersLive = true
		}
	}
	return nil, othersLive, nil
}
