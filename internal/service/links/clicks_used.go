package links

import (
	"context"
	"slices"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/limits"
)

// Limits counts the clicks that links with a limit have used.
type Limits interface {
	// Count fails if it cannot see every region's clicks, unless partial is set.
	Count(ctx context.Context, l limits.Limit, partial bool) (int64, error)
}

// CountClicksUsed raises the ClicksUsed of records that have a limit to their current counts, so that [Service.State] is right.
// Without a majority of replicas it makes do with this region's counts. A record without a limit costs no read.
func (s *Service) CountClicksUsed(ctx context.Context, records ...*link.Record) error {
	return s.countClicksUsed(ctx, records, true)
}

// usedUp reports whether a link has a limit, and no click left.
func (s *Service) usedUp(ctx context.Context, r link.Record) (bool, error) {
	err := s.CountClicksUsed(ctx, &r)
	return r.MaxClicks != 0 && r.UsedClicks() >= r.MaxClicks, err
}

func (s *Service) countClicksUsed(ctx context.Context, records []*link.Record, partial bool) error {
	limited := slices.DeleteFunc(slices.Clone(records), func(r *link.Record) bool { return r.MaxClicks == 0 })
	return fanout.Each(len(limited), parallelism, func(i int) error {
		used, err := s.cfg.Limits.Count(ctx, limits.Of(limited[i]), partial)
		limited[i].ClicksUsed = used
		return err
	})
}

// loadListed is [loadPosted], with the clicks used if the filter needs them. They are as complete as the source is.
func (s *Service) loadListed(ctx context.Context, from Source, f *filter, postings []link.Posting) ([]link.Record, error) {
	records, err := loadPosted(ctx, from, postings)
	if err != nil || !f.ClicksUsed && f.State == "" {
		return records, err
	}
	_, partial := from.(thisRegion)
	return records, s.countClicksUsed(ctx, pointersTo(records), partial)
}

// countResults counts the clicks used of a batch's links that were there before. One that has just been made has used none.
func (s *Service) countResults(ctx context.Context, b *batch) {
	var rows []int
	for i := range b.results {
		result := &b.results[i]
		old := result.Link.MaxClicks != 0 && (result.Reused || b.replay)
		if result.Err == nil && (old || len(result.SameRef) > 0) {
			rows = append(rows, i)
		}
	}
	b.each(rows, func(i int) error {
		result := &b.results[i]
		result.SameRef = slices.Clone(result.SameRef) // rows with one ref share it
		return s.CountClicksUsed(ctx, append(pointersTo(result.SameRef), &result.Link)...)
	})
}

func pointersTo(records []link.Record) []*link.Record {
	pointers := make([]*link.Record, len(records))
	for i := range records {
		pointers[i] = &records[i]
	}
	return pointers
}
