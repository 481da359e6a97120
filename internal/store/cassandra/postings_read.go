package cassandra

import (
	"context"
	"slices"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// indexRow is a posting. In a head, a row with no link is a pointer to a shard.
type indexRow struct{ id, link []byte }

func (r *indexRow) fields() []any { return []any{&r.id, &r.link} }

// readPartition returns a partition's newest rows within a range.
func (s *Store) readPartition(ctx context.Context, level gocql.Consistency, p partition, within idRange, limit int) ([]indexRow, error) {
	var rows []indexRow
	err := s.readInPieces(ctx, level, p.list(), within, func(r idRange) (bool, error) {
		st := cql("SELECT id, link FROM postings WHERE term = ? AND part = ? AND id >= ? AND id < ? LIMIT ?",
			p.term[:], p.part, r.from[:], r.below[:], limit-len(rows))
		found, err := all(ctx, s.session(), st.at(level).reading(limit), (*indexRow).fields)
		if err == nil {
			rows = append(rows, found...)
		}
		return len(rows) == limit, err
	})
	return rows, err
}

// list names a partition for [Store.readInPieces]. The shards of an hour are alike, and so share their cuts.
func (p partition) list() partition {
	if p.part != headPart {
		p.part -= (p.part - 1) % shards
	}
	return p
}

// listing walks a term's head from the newest hour down.
type listing struct {
	shardReader
	below link.ID
	limit int

	found []link.Posting
	// shards are those that pointers have named, and that are not read yet.
	shards []int64
	// emptied counts the shards that had nothing, as those of deleted links have not.
	emptied int
}

const (
	// fewShards are read without a probe.
	fewShards = 4
	// A listing that has passed manyEmptied shards remembers those that follow. It reads more of them at a time, up to maxStride.
	manyEmptied = 4 * shards
	maxStride   = 4096
)

// Postings implements [links.Index], with what this region has.
func (s *Store) Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	return s.postingsAt(ctx, gocql.LocalQuorum, term, below, limit)
}

func (s *Store) postingsAt(ctx context.Context, level gocql.Consistency, term link.Term, below link.ID, limit int) ([]link.Posting, error) {
	below = orTop(below)
	l := &listing{shardReader: s.newShardReader(ctx, level, term), below: below, limit: limit}
	// The pointers of below's own hour sort above it.
	hour := hourOf(below)
	from := startOfHour(hour + 1)
	for {
		pageRows := limit + 2*shards + l.stride()
		rows, err := s.readPartition(ctx, level, partition{term, headPart}, idRange{below: from}, pageRows)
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
	if len(l.found)+len(l.shards) < l.limit && len(l.shards) < shards || len(l.shards) < l.stride() {
		return false, nil
	}
	err := l.readShards(ctx)
	return len(l.found) == l.limit, err
}

// stride is how many shards to gather at least, which is none unless many have been empty.
func (l *listing) stride() int {
	if l.emptied < manyEmptied || len(l.found) == l.limit {
		return 0
	}
	return min(l.emptied/4, maxStride)
}

// readShards reads the waiting shards. Links are spread evenly over those of an hour, so it asks each for
// twice its share of the page, and for the rest only if that may belong on the page.
func (l *listing) readShards(ctx context.Context) error {
	share := min(l.limit*2/shards+16, l.limit)
	width, err := l.chooseWidth(ctx, share)
	if err != nil {
		return err
	}
	rests := make([]shardRest, len(l.shards))
	for i, part := range l.shards {
		rests[i] = shardRest{part, l.below}
	}
	l.shards = nil
	if rests, err = l.readRests(ctx, rests, share, width); err != nil {
		return err
	}
	if len(l.found) == l.limit {
		last := l.found[l.limit-1].ID
		rests = slices.DeleteFunc(rests, func(rest shardRest) bool { return rest.below.Compare(last) <= 0 })
	}
	_, err = l.readRests(ctx, rests, l.limit, width)
	return err
}

// chooseWidth returns how many of the waiting shards to read at a time. It probes in this region, where time shows work and not distance.
func (l *listing) chooseWidth(ctx context.Context, limit int) (int, error) {
	if len(l.shards) <= fewShards {
		return parallelism, nil
	}
	part := l.leastKnown(l.shards)
	// This may read the term's mark in every region, which must not be timed.
	if _, err := l.gap(part); err != nil {
		return 0, err
	}
	local := l.shardReader
	local.level = gocql.LocalQuorum
	return probe(parallelism, func() error {
		_, err := local.read(ctx, part, l.below, limit, false)
		return err
	})
}

// shardRest is the part of a shard that is not read yet.
type shardRest struct {
	part  int64
	below link.ID
}

// readRests takes up to limit rows of each shard, and returns what may be left of them.
func (l *listing) readRests(ctx context.Context, rests []shardRest, limit, width int) (left []shardRest, err error) {
	pages := make([][]indexRow, len(rests))
	remember := width == heavyWidth || l.emptied >= manyEmptied
	err = fanout.Each(len(rests), width, func(i int) (err error) {
		pages[i], err = l.read(ctx, rests[i].part, rests[i].below, limit, remember)
		return err
	})
	if err != nil {
		return nil, err
	}
	for i, page := range pages {
		for _, row := range page {
			if err := l.take(row); err != nil {
				return nil, err
			}
		}
		if len(page) == 0 {
			l.emptied++
		}
		if len(page) == limit {
			left = append(left, shardRest{rests[i].part, link.ID(page[limit-1].id)})
		}
	}
	l.found = link.Newest(l.found, l.limit)
	return left, nil
}
