package cassandra

import (
	"context"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// PostStarts implements [reindex.Index]. A posting that is there is written again in its
// place, since an earlier release that changed the link's expiry has left its TTL as it was.
func (s *Store) PostStarts(ctx context.Context, records []link.Record) error {
	type posting struct {
		term   link.Term
		record *link.Record
	}
	var postings []posting
	for i := range records {
		for _, term := range records[i].AppendStartTerms(nil) {
			postings = append(postings, posting{term, &records[i]})
		}
	}
	places := make([][]partition, len(postings))
	err := fanout.Each(len(postings), parallelism, func(i int) (err error) {
		places[i], err = s.postedIn(ctx, postings[i].term, postings[i].record.ID)
		return err
	})
	if err != nil {
		return err
	}
	w := s.newIndexWrite()
	for i, p := range postings {
		if len(places[i]) == 0 {
			w.add(s.index.place(p.term, p.record.ID), p.record)
		}
		for _, place := range places[i] {
			w.add(place, p.record)
		}
	}
	return w.flush(ctx)
}
