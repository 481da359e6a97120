package cassandra

import (
	"context"
	"math"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// indexRow is a posting. In a head, a row with no link is a pointer to a shard.
type indexRow struct{ id, link []byte }

func (r *indexRow) fields() []any { return []any{&r.id, &r.link} }

func (s *Store) readPartition(ctx context.Context, level gocql.Consistency, p partition, below link.ID, limit int) ([]indexRow, error) {
	st := cql("SELECT id, link FROM postings WHERE term = ? AND part = ? AND id < ? LIMIT ?", p.term[:], p.part, below[:], limit)
	return all(ctx, s.session(), st.at(level).reading(limit), (*indexRow).fields)
}

// listing walks a term's head from the newest hour down.
type listing struct {
	store *Store
	level gocql.Consistency
	term  link.Term
	below link.ID
	limit int

	found []link.Posting
	// shards are those that pointers have named, and that are not read yet.
	shards []int64
}

// Postings implements [links.Index], with what this region has.
func (s *Store) Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	return s.postingsAt(ctx, gocql.LocalQuorum, term, below, limit)
}

func (s *Store) postingsAt(ctx context.Context, level gocql.Consistency, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	if below == (link.ID{}) || below.Time().Year() > 9999 || below[0] > 0x7f {
		below = link.NewID(time.UnixMicro(math.MaxInt64/2), 0)
	}
	l := &listing{store: s, level: level, term: term, below: below, limit: limit}
	// The pointers of below's own hour sort above it.
	hour := hourOf(below)
	from := link.NewID(time.UnixMicro((hour+1)*microsPerHour), 0)
	pageRows := limit + 2*shards
	for {
		rows, err := s.readPartition(ctx, level, partition{term, headPart}, from, pageRows)
		if err != nil {
			return nil, err
		}
		for _, row := range rows {
			// Only between hours is everything unread older than everything read.
			from = link.ID(row.id)
			if hourOf(from) != hour {
				hour = hourOf(from)
				if done, err := l.enough(ctx); done || err != nil {
					return l.found, err
				}
			}
			if err := l.take(row); err != nil {
				return nil, err
			}
		}
		if len(rows) < pageRows {
			err := l.readShards(ctx)
			return l.found, err
		}
	}
}

func (l *listing) take(row indexRow) error {
	id := link.ID(row.id)
	if len(row.link) == 0 {
		l.shards = append(l.shards, shardPart(id))
		return nil
	}
	key, err := link.ParseKey(row.link)
	if err == nil && id.Compare(l.below) < 0 {
		l.found = append(l.found, link.Posting{ID: id, Key: key})
	}
	return err
}

// enough reports whether the page is full. It reads the waiting shards once they may fill it, or
// once there are an hour's worth. So quiet hours are read together, and a busy one alone.
func (l *listing) enough(ctx context.Context) (bool, error) {
	if len(l.found)+len(l.shards) < l.limit && len(l.shards) < shards {
		return false, nil
	}
	err := l.readShards(ctx)
	return len(l.found) == l.limit, err
}

func (l *listing) readShards(ctx context.Context) error {
	pages := make([][]indexRow, len(l.shards))
	err := fanout.Each(len(pages), parallelism, func(i int) (err error) {
		pages[i], err = l.store.readPartition(ctx, l.level, partition{l.term, l.shards[i]}, l.below, l.limit)
		return err
	})
	if err != nil {
		return err
	}
	l.shards = nil
	for _, row := range slices.Concat(pages...) {
		if err := l.take(row); err != nil {
			return err
		}
	}
	l.found = link.Newest(l.found, l.limit)
	return nil
}
