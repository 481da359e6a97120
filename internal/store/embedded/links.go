package embedded

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// Get implements [links.Links].
func (s *Store) Get(ctx context.Context, key link.Key) (link.Record, error) {
	admission.Yield(ctx)
	stored, closer, err := s.db.Get(linkKey(key))
	if errors.Is(err, pebble.ErrNotFound) {
		return link.Record{}, link.ErrNotFound
	}
	if err != nil {
		return link.Record{}, err
	}
	defer closer.Close()
	return link.Decode(key, stored)
}

// Probe implements [links.Links]. It reads nothing, since Swap checks the key under its lock.
func (*Store) Probe(context.Context, link.Key) (link.Record, error) {
	return link.Record{}, link.ErrNotFound
}

// Insert implements [links.Links]. It checks each key under its lock, and syncs once for all the records.
func (s *Store) Insert(ctx context.Context, records []link.Record) []error {
	errs := make([]error, len(records))
	rows := make([]string, len(records))
	for i := range records {
		rows[i] = string(linkKey(records[i].Key))
	}
	unlock, err := s.rows.Lock(ctx, rows...)
	if err == nil {
		defer unlock()
		err = s.write(spaceLink, func(b batch) error {
			it, err := s.filteredIter()
			if err != nil {
				return err
			}
			var postings []posting
			for _, i := range inOrder(rows) {
				admission.Yield(ctx) // only a write to one of these same codes waits for their locks
				row := []byte(rows[i])
				var free bool
				if free, errs[i] = isFree(it, row, &records[i]); free {
					b.putRecord(row, &records[i])
					postings = appendPostings(postings, row, records[i].ID, records[i].Terms())
				}
			}
			b.post(postings)
			return it.Close()
		})
	}
	for i := range errs {
		errs[i] = cmp.Or(errs[i], err)
	}
	return errs
}

// inOrder returns the indexes of keys, by key. An iterator that only moves
// forward opens each table once.
func inOrder(keys []string) []int {
	order := make([]int, len(keys))
	for i := range order {
		order[i] = i
	}
	slices.SortFunc(order, func(a, b int) int { return strings.Compare(keys[a], keys[b]) })
	return order
}

// isFree reports whether a row is free for a record, and fails if another link has it.
func isFree(it *pebble.Iterator, row []byte, r *link.Record) (bool, error) {
	if !it.SeekPrefixGE(row) {
		return it.Error() == nil, it.Error()
	}
	holder, err := link.Decode(r.Key, it.Value())
	if err == nil && holder.ID != r.ID {
		return false, link.ErrConflict
	}
	return false, err
}

// Swap implements [links.Links].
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
			if err := s.moveClicked(b, &current, next); err != nil {
				return err
			}
			if next.Supersedes(&current) {
				b.keepVersion(&current)
			}
			if current.ID != next.ID {
				s.removeTotal(b, &current)
				s.removeLimit(b, &current)
				if err := s.removeVersions(b, &current); err != nil {
					return err
				}
			}
		} else if old != nil {
			return link.ErrConflict
		}
		b.putRecord(row, next)
		b.post(appendPostings(nil, row, next.ID, next.Terms()))
		return nil
	})
}

// putRecord stores all of a link but its postings.
func (b batch) putRecord(row []byte, r *link.Record) {
	b.set(row, r.Append(make([]byte, 0, 128+len(r.LongURL))))
	b.putEntries(row, r)
}

// putEntries adds a record to its tags' counts and sums, and to the sweep's due list.
func (b batch) putEntries(row []byte, r *link.Record) {
	b.countTags(r, 1)
	b.putImported(r)
	if !r.PurgeAt.IsZero() {
		b.set(dueKey(r.PurgeAt, row), nil)
	}
}

// dropEntries removes a record's postings under terms, takes it out of its
// tags' counts, and removes it from the sweep's due list.
func (b batch) dropEntries(row []byte, r *link.Record, terms []link.Term) {
	for _, term := range terms {
		b.delete(postingKey(term, r.ID))
	}
	b.countTags(r, -1)
	b.dropImported(r)
	if !r.PurgeAt.IsZero() {
		b.delete(dueKey(r.PurgeAt, row))
	}
}

// Posted implements [links.Bulk].
func (s *Store) Posted(ctx context.Context, terms []link.Term) ([]bool, error) {
	it, err := s.filteredIter()
	if err != nil {
		return nil, err
	}
	posted := make([]bool, len(terms))
	prefixes := make([]string, len(terms))
	for i := range terms {
		prefixes[i] = string(rune(spacePosting)) + string(terms[i][:])
	}
	for _, i := range inOrder(prefixes) {
		admission.Yield(ctx)
		posted[i] = it.SeekPrefixGE([]byte(prefixes[i]))
		if it.Error() != nil {
			break
		}
	}
	return posted, it.Close()
}

// Postings implements [links.Index].
func (s *Store) Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	admission.Yield(ctx)
	start := postingKey(term, below)
	if below == (link.ID{}) {
		start = start[:postingPrefixLen]
	} else {
		start = append(start, 0)
	}
	it, err := s.filteredIter()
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

func taggedKey(term link.Term) []byte { return append([]byte{spaceTagged}, term[:]...) }

func (b batch) countTags(r *link.Record, change int64) {
	for _, term := range r.TagTerms() {
		b.tagged[term] += change
	}
}

// commit applies a batch together with the counts of the tags that it changes.
func (s *Store) commit(b batch) error {
	if len(b.tagged) > 0 {
		s.counting.Lock()
		defer s.counting.Unlock()
	}
	for term, change := range b.tagged {
		if change == 0 {
			continue
		}
		count, err := s.CountTagged(context.Background(), term)
		if err != nil {
			return err
		}
		if count+change > 0 {
			b.set(taggedKey(term), appendInt(nil, count+change))
		} else {
			b.delete(taggedKey(term))
		}
	}
	return b.b.Commit(pebble.NoSync)
}

// CountTagged implements [clicks.Reader]. If no count is stored, it counts the postings.
func (s *Store) CountTagged(_ context.Context, term link.Term) (count int64, err error) {
	stored, err := s.get(taggedKey(term))
	if err != nil {
		return 0, err
	}
	if len(stored) == 8 {
		return readInt(stored), nil
	}
	it, err := s.filteredIter()
	if err != nil {
		return 0, err
	}
	for ok := it.SeekPrefixGE(append([]byte{spacePosting}, term[:]...)); ok; ok = it.Next() {
		count++
	}
	return count, it.Close()
}
