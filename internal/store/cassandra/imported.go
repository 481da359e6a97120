package cassandra

import (
	"context"
	"slices"
	"sync/atomic"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// A link with imported clicks has a row for each of its tags. When it loses a tag the row is set to
// zero rather than deleted, so that a mass delete leaves no tombstones for a sum to read.

func (w *indexWrite) putImported(term link.Term, id link.ID, imported int64, at *link.Record) {
	p := partition{term, int64(id[15] % shards)}
	w.rows[p] = append(w.rows[p], cql("UPDATE imported USING TIMESTAMP ? AND TTL ? SET clicks = ? WHERE term = ? AND shard = ? AND id = ?",
		at.Revision, w.store.ttl(at.PurgeAt), imported, term[:], p.part, id[:]))
}

// ListImported implements [clicks.Backfiller].
func (s *Store) ListImported(ctx context.Context, records []link.Record) error {
	w := s.newIndexWrite()
	for i := range records {
		r := &records[i]
		for _, term := range r.ImportedTerms() {
			w.putImported(term, r.ID, r.ImportedClicks, r)
		}
	}
	return s.flushImported(ctx, w)
}

// followImported brings the tags' imported clicks in line with a change.
func (s *Store) followImported(ctx context.Context, old, next *link.Record) error {
	w := s.newIndexWrite()
	kept := next.ImportedTerms()
	for _, term := range kept {
		w.putImported(term, next.ID, next.ImportedClicks, next)
	}
	if old != nil {
		for _, term := range old.ImportedTerms() {
			if old.ID != next.ID || !slices.Contains(kept, term) {
				w.putImported(term, old.ID, 0, next)
			}
		}
	}
	return s.flushImported(ctx, w)
}

func (s *Store) flushImported(ctx context.Context, w *indexWrite) error {
	err := w.flush(ctx)
	for p := range w.rows {
		s.importedSums.add(p.term)
	}
	return err
}

// importedRow names the row of the table of counts that has the sum of a tag with many imported links. It is zero for any other.
func importedRow(term link.Term) []byte { return append(term[:], 'i') }

// SumImported implements [clicks.Reader]. A large tag's sum is the last one taken, as its number of links is.
func (s *Store) SumImported(ctx context.Context, term link.Term) (int64, error) {
	sum, age, err := s.readCount(ctx, importedRow(term))
	if err != nil {
		return 0, err
	}
	large := sum > 0
	if !large {
		sum, large, err = s.addUpImported(ctx, term)
	}
	if large && age > countMaxAge {
		s.importedSums.add(term)
	}
	return sum, err
}

// resumImported stores a large tag's sum. Its timestamp is when the adding began, so the sum that has seen most changes wins.
func (s *Store) resumImported(ctx context.Context, term link.Term) error {
	began := s.now().UnixMicro()
	sum, large, err := s.addUpImported(ctx, term)
	if err != nil {
		return err
	}
	if !large {
		sum = 0
	}
	return s.session().exec(ctx, cql("UPDATE tagged USING TIMESTAMP ? SET links = ? WHERE term = ?", began, sum, importedRow(term)))
}

// addUpImported also reports whether the tag has more than liveCount rows.
func (s *Store) addUpImported(ctx context.Context, term link.Term) (sum int64, large bool, err error) {
	everyShard := make([]int, shards)
	for i := range everyShard {
		everyShard[i] = i
	}
	st := cql("SELECT clicks FROM imported WHERE term = ? AND shard IN ? LIMIT ?", term[:], everyShard, liveCount+1)
	rows, err := all(ctx, s.session(), st.reading(liveCount), func(clicks *int64) []any { return []any{clicks} })
	if len(rows) <= liveCount {
		for _, clicks := range rows {
			sum += clicks
		}
		return sum, false, err
	}
	var total atomic.Int64
	err = fanout.Each(shards, shards, func(shard int) error {
		var part int64
		st := cql("SELECT SUM(clicks) FROM imported WHERE term = ? AND shard = ?", term[:], shard)
		_, err := s.session().admin().one(ctx, st.reading(liveCount), &part)
		total.Add(part)
		return err
	})
	return total.Load(), true, err
}
