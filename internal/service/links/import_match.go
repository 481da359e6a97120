package links

import (
	"context"
	"errors"
	"slices"
	"sync"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

const (
	// maxSameRef bounds the links that a row is offered, and maxRefPostings those that are read to find them.
	maxSameRef, maxRefPostings = 10, 1000
	// postingsAtOnce is the length of a page of a ref's or a tag's postings.
	postingsAtOnce = 50
)

// matchNewRows follows a dry run. For each row of a campaign that would get a new link, it looks for one that the recipient has already.
func (s *Service) matchNewRows(ctx context.Context, b *batch) error {
	// Rows with the same ref and campaign share one search.
	searches := map[ClaimName]func() ([]link.Record, error){}
	sameRef := make([]func() ([]link.Record, error), len(b.drafts))
	var rows []int
	for i := range b.drafts {
		d := &b.drafts[i]
		if b.results[i].Err != nil || d.alias != "" {
			continue
		}
		rows = append(rows, i)
		if b.results[i].Reused || d.record.Ref == "" || len(d.imported.Campaign) == 0 {
			continue
		}
		name := claimName(slices.Concat([]string{d.record.Ref, d.imported.FormerRef}, d.imported.Campaign)...)
		if searches[name] == nil {
			searches[name] = sync.OnceValues(func() ([]link.Record, error) { return s.withRef(ctx, d) })
		}
		sameRef[i] = searches[name]
	}
	return fanout.Each(len(rows), parallelism, func(n int) error {
		i := rows[n]
		return s.matchRow(ctx, &b.drafts[i], &b.results[i], sameRef[i])
	})
}

// matchRow fills in a row's [Match]. sameRef may be nil.
func (s *Service) matchRow(ctx context.Context, d *draft, result *Result, sameRef func() ([]link.Record, error)) (err error) {
	if !result.Reused {
		if err := s.findFormer(ctx, d, result); err != nil {
			return err
		}
	}
	if !result.Reused && sameRef != nil {
		if result.SameRef, err = sameRef(); err != nil {
			return err
		}
		if at := slices.IndexFunc(result.SameRef, func(r link.Record) bool { return d.imported.made(&r) }); at >= 0 {
			// The link has the row's own key if an interrupted import has not finished indexing it.
			own := result.SameRef[at]
			*result = Result{Link: own, Reused: true, Match: Match{FormerKey: own.ImportKey != d.record.ImportKey}}
		}
	}
	if result.Reused && d.imported.Existing == wire.ExistingUpdate {
		_, result.Err = s.updatedByRow(ctx, new(s.Mended(result.Link)), d, result, s.cfg.Now())
		result.Reused = true
	}
	return nil
}

// findFormer gives a row the link that it made under a former key, unless that has another recipient's ref by now.
func (s *Service) findFormer(ctx context.Context, d *draft, result *Result) error {
	for _, key := range d.imported.FormerKeys {
		want := link.Record{Workspace: d.record.Workspace, ImportKey: storedKey(key)}
		term, _ := sharedTerm(&want)
		found, err := s.findShared(ctx, term, &want)
		if err != nil {
			return err
		}
		if found != nil && checkKept(found, want.Workspace) == nil && (found.Ref == "" || found.Ref == d.record.Ref) {
			*result = Result{Link: *found, Reused: true, Match: Match{FormerKey: true}}
			return nil
		}
	}
	return nil
}

// withRef returns the newest links of a row's campaign that have its ref, or else its former one.
func (s *Service) withRef(ctx context.Context, d *draft) ([]link.Record, error) {
	workspace := d.record.Workspace
	find := func(ref string) ([]link.Record, error) {
		return s.newestPosted(ctx, link.NewTerm(workspace, link.ByRef, ref), maxSameRef, maxRefPostings, func(r *link.Record) bool {
			return r.Ref == ref && inCampaign(r, workspace, d.imported.Campaign, s.cfg.Now())
		})
	}
	found, err := find(d.record.Ref)
	if err != nil || len(found) > 0 || d.imported.FormerRef == "" {
		return found, err
	}
	return find(d.imported.FormerRef)
}

// newestPosted returns up to limit links that pass a test, from among about so many of a term's newest postings in this region.
func (s *Service) newestPosted(
	ctx context.Context, term link.Term, limit, postings int, test func(*link.Record) bool,
) ([]link.Record, error) {
	var found []link.Record
	var below link.ID
	for ; postings > 0; postings -= postingsAtOnce {
		page, err := s.cfg.Index.Postings(ctx, term, below, postingsAtOnce)
		if err != nil {
			return nil, err
		}
		for _, p := range page {
			r, err := s.cfg.Links.Get(ctx, p.Key)
			if err != nil && !errors.Is(err, link.ErrNotFound) {
				return nil, err
			}
			if r.ID == p.ID && test(&r) {
				found = append(found, s.Mended(r))
			}
			if len(found) == limit {
				return found, nil
			}
			below = p.ID
		}
		if len(page) < postingsAtOnce {
			break
		}
	}
	return found, nil
}
