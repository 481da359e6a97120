package cassandra

import (
	"context"
	"errors"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// PostSearchTerms implements [reindex.Index]. A posting that is there is written again in its
// place, since an earlier release that changed the link's expiry has left its TTL as it was.
func (s *Store) PostSearchTerms(ctx context.Context, records []link.Record) error {
	type posting struct {
		term   link.Term
		record *link.Record
	}
	var postings []posting
	for i := range records {
		for _, term := range records[i].AppendSearchTerms(nil) {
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
	if err := w.flush(ctx); err != nil {
		return err
	}
	return fanout.Each(len(records), parallelism, func(i int) error { return s.unpostIfChanged(ctx, &records[i]) })
}

// unpostIfChanged removes the starts that a link has lost since it was read. Its editor may have looked for them before they were there.
func (s *Store) unpostIfChanged(ctx context.Context, read *link.Record) error {
	if read.ForRecipient() {
		return nil
	}
	current, err := s.Get(ctx, read.Key)
	if errors.Is(err, link.ErrNotFound) {
		return nil // it was purged, and its postings have the same TTL
	}
	if err != nil || current.Revision == read.Revision {
		return err
	}
	for _, term := range link.DroppedTerms(read, &current) {
		if err := s.removePosting(ctx, term, read.ID, current.Revision); err != nil {
			return err
		}
	}
	return nil
}
