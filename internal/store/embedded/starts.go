package embedded

import (
	"context"
	"errors"

	"ringlet/internal/link"
)

// PostSearchTerms implements [reindex.Index]. It reads each link again under its lock, so no posting outlives a change.
func (s *Store) PostSearchTerms(ctx context.Context, records []link.Record) error {
	var keys []link.Key
	var rows []string
	for i := range records {
		if !records[i].ForRecipient() || records[i].FallbackURL != "" {
			keys = append(keys, records[i].Key)
			rows = append(rows, string(linkKey(records[i].Key)))
		}
	}
	unlock, err := s.rows.Lock(ctx, rows...)
	if err != nil {
		return err
	}
	defer unlock()
	return s.write(spacePosting, func(b batch) error {
		var postings []posting
		for _, key := range keys {
			r, err := s.Get(ctx, key)
			if errors.Is(err, link.ErrNotFound) {
				continue
			}
			if err != nil {
				return err
			}
			postings = appendPostings(postings, linkKey(key), r.ID, r.AppendSearchTerms(nil))
		}
		b.post(postings)
		return nil
	})
}
