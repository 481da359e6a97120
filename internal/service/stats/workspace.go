package stats

import (
	"cmp"
	"context"
	"slices"

	"golang.org/x/sync/errgroup"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
)

const (
	// A ranking shows the top of its finalists, which are the likeliest candidates that still exist. Their own clicks decide the order.
	top       = 10
	finalists = 20
	// maxCandidates bounds the search for finalists, after many links were deleted.
	maxCandidates = 200
)

// OfWorkspace returns the clicks of all the workspace's links, and ranks its links and tags.
func (s *Service) OfWorkspace(ctx context.Context, caller *access.Principal, period Period) (*wire.Stats, error) {
	if err := caller.Require(access.Read); err != nil {
		return nil, err
	}
	query, err := period.query()
	if err != nil {
		return nil, err
	}
	stats, ranking, err := s.Clicks.ReportWorkspace(ctx, caller.Workspace, query)
	if err != nil {
		return nil, err
	}
	stats.Unit, stats.TZ = period.Unit, period.TZ
	stats.Approximate = ranking.Approximate || max(len(ranking.Links), len(ranking.Tags)) > maxCandidates
	var parts errgroup.Group
	parts.Go(func() (err error) {
		stats.TopLinks, err = s.topLinks(ctx, caller, ranking.Links, query)
		return err
	})
	parts.Go(func() (err error) {
		stats.TopTags, err = s.topTags(ctx, caller.Workspace, ranking.Tags, query)
		return err
	})
	parts.Go(func() error { return s.namePages(ctx, caller, stats) })
	return &stats.Stats, parts.Wait()
}

func (s *Service) topLinks(ctx context.Context, caller *access.Principal, keys []link.Key, q clicks.Query) ([]wire.TopLink, error) {
	clicksOf := func(l wire.TopLink) int64 { return l.Clicks }
	return rank(keys, clicksOf, func(key link.Key) (wire.TopLink, error) {
		r, found, err := s.Links.Lookup(ctx, caller, key)
		if !found {
			return wire.TopLink{}, err
		}
		l := wire.TopLink{
			Code: key.Code, Domain: s.Domains.ByID(key.Domain).Name, ShortURL: s.Domains.ShortURL(key), LongURL: r.LongURL, Title: r.Title,
		}
		l.Clicks, err = s.Clicks.People(ctx, clicks.OfLink(r.ID), q)
		return l, err
	})
}

func (s *Service) topTags(ctx context.Context, workspace string, tags []string, q clicks.Query) ([]wire.Share, error) {
	clicksOf := func(t wire.Share) int64 { return t.Clicks }
	return rank(tags, clicksOf, func(tag string) (wire.Share, error) {
		tagged, err := s.Index.Postings(ctx, link.NewTerm(workspace, link.ByTag, tag), link.ID{}, 1)
		if len(tagged) == 0 {
			return wire.Share{}, err
		}
		people, err := s.Clicks.People(ctx, clicks.OfTag(workspace, tag), q)
		return wire.Share{Name: tag, Clicks: people}, err
	})
}

// rank returns the entries with most clicks. load gives a candidate's entry, which has none if the candidate has gone.
func rank[C, E any](candidates []C, clicksOf func(E) int64, load func(C) (E, error)) ([]E, error) {
	ranked := []E{}
	for chunk := range slices.Chunk(candidates[:min(len(candidates), maxCandidates)], finalists) {
		entries := make([]E, len(chunk))
		err := fanout.Each(len(chunk), len(chunk), func(i int) (err error) {
			entries[i], err = load(chunk[i])
			return err
		})
		if err != nil {
			return nil, err
		}
		ranked = append(ranked, slices.DeleteFunc(entries, func(e E) bool { return clicksOf(e) == 0 })...)
		if len(ranked) >= top {
			break
		}
	}
	slices.SortStableFunc(ranked, func(a, b E) int { return cmp.Compare(clicksOf(b), clicksOf(a)) })
	return ranked[:min(len(ranked), top)], nil
}
