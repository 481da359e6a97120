package embedded

import (
	"context"
	"errors"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
)

// Get implements [shorten.Links].
func (s *Store) Get(_ context.Context, key link.Key) (link.Record, error) {
	stored, err := s.get(linkKey(key))
	if err != nil {
		return link.Record{}, err
	}
	if stored == nil {
		return link.Record{}, link.ErrNotFound
	}
	return link.Decode(key, stored)
}

// Insert implements [shorten.Links], with one sync for all the records.
func (s *Store) Insert(ctx context.Context, records []link.Record) []error {
	errs, rows := make([]error, len(records)), make([]string, len(records))
	for i := range records {
		rows[i] = string(linkKey(records[i].Key))
	}
	unlock, err := s.rows.Lock(ctx, rows...)
	if err == nil {
		defer unlock()
		err = s.write(spaceLink, func(b batch) error {
			it, err := s.probe()
			if err != nil {
				return err
			}
			for i := range records {
				errs[i] = insert(b, it, []byte(rows[i]), &records[i])
			}
			return it.Close()
		})
	}
	for i := range errs {
		if errs[i] == nil {
			errs[i] = err
		}
	}
	return errs
}

func insert(b batch, it *pebble.Iterator, row []byte, r *link.Record) error {
	if !it.SeekPrefixGE(row) {
		if it.Error() == nil {
			b.putLink(row, r)
		}
		return it.Error()
	}
	holder, err := link.Decode(r.Key, it.Value())
	if err == nil && holder.ID != r.ID {
		return link.ErrConflict
	}
	return err
}

// Swap implements [shorten.Links].
func (s *Store) Swap(ctx context.Context, old, next *link.Record) error {
	row := linkKey(next.Key)
	return s.update(ctx, row, func(b batch, stored []byte) error {
		if stored != nil {
			current, err := link.Decode(next.Key, stored)
			if err != nil {
				return err
			}
			if old == nil || old.Revision != current.Revision {
				return link.ErrConflict
			}
			b.dropEntries(row, &current, link.DroppedTerms(&current, next))
		} else if old != nil {
			return link.ErrConflict
		}
		b.putLink(row, next)
		return nil
	})
}

func (b batch) putLink(row []byte, r *link.Record) {
	b.set(row, r.Append(make([]byte, 0, 128+len(r.LongURL))))
	for _, term := range r.Terms() {
		b.set(postingKey(term, r.ID), row[1:])
	}
	if !r.PurgeAt.IsZero() {
		b.set(dueKey(r.PurgeAt, row), nil)
	}
}

// dropEntries removes a record's postings under terms, and its date with the sweep.
func (b batch) dropEntries(row []byte, r *link.Record, terms []link.Term) {
	for _, term := range terms {
		b.delete(postingKey(term, r.ID))
	}
	if !r.PurgeAt.IsZero() {
		b.delete(dueKey(r.PurgeAt, row))
	}
}

// Postings implements [shorten.Index].
func (s *Store) Postings(_ context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	start := postingKey(term, below)
	if below == (link.ID{}) {
		start = start[:postingPrefixLen]
	} else {
		start = append(start, 0)
	}
	it, err := s.probe()
	if err != nil {
		return nil, err
	}
	var postings []link.Posting
	for ok := it.SeekPrefixGE(start); ok && len(postings) < limit && err == nil; ok = it.Next() {
		p := link.Posting{ID: inverted(link.ID(it.Key()[postingPrefixLen:]))}
		p.Key, err = link.ParseKey(it.Value())
		postings = append(postings, p)
	}
	return postings, errors.Join(err, it.Close())
}
