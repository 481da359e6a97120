package cassandra

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/link"
)

// shardReader reads a term's shards for one call, and skips the gaps that this node knows in them.
type shardReader struct {
	store *Store
	level gocql.Consistency
	term  link.Term
	// closedSince reads the term's mark once, and only if there is a gap.
	closedSince func() (time.Time, error)
}

func (s *Store) newShardReader(ctx context.Context, level gocql.Consistency, term link.Term) shardReader {
	return shardReader{s, level, term, sync.OnceValues(func() (time.Time, error) { return s.closedSince(ctx, level, term) })}
}

// shardRange returns the IDs that a shard can hold, below a cursor.
func shardRange(part int64, below link.ID) idRange {
	hour := (part - 1) / shards
	return idRange{from: startOfHour(hour), below: older(below, startOfHour(hour+1))}
}

func startOfHour(hour int64) link.ID { return link.NewID(time.UnixMicro(hour*microsPerHour), 0) }

// gap returns a shard's gap, or a zero one.
func (r shardReader) gap(part int64) (gap, error) {
	g, known := r.store.gaps.gaps.GetIfPresent(partition{r.term, part})
	if !known {
		return gap{}, nil
	}
	closedSince, err := r.closedSince()
	if err != nil || g.foundAt.Before(closedSince) {
		return gap{}, err
	}
	return g, nil
}

// leastKnown returns the shard whose gap was found longest ago, if ever. It has the most tombstones still to pass.
func (r shardReader) leastKnown(parts []int64) int64 {
	foundAt := func(part int64) time.Time {
		g, _ := r.store.gaps.gaps.GetIfPresent(partition{r.term, part})
		return g.foundAt
	}
	return slices.MinFunc(parts, func(a, b int64) int { return foundAt(a).Compare(foundAt(b)) })
}

// read returns a shard's newest rows below a cursor. With remember, what it has passed becomes the shard's gap.
func (r shardReader) read(ctx context.Context, part int64, below link.ID, limit int, remember bool) ([]indexRow, error) {
	began := r.store.now()
	p := partition{r.term, part}
	within := shardRange(part, below)
	known, err := r.gap(part)
	if err != nil {
		return nil, err
	}
	above, ids, under := known.split(within)
	rows, err := r.store.readPartition(ctx, r.level, p, above, limit)
	for some := range slices.Chunk(ids, batchRows) {
		if err == nil && len(rows) < limit {
			var more []indexRow
			st := cql("SELECT id, link FROM postings WHERE term = ? AND part = ? AND id IN ? LIMIT ?", r.term[:], part, some, limit-len(rows))
			more, err = all(ctx, r.store.session(), st.at(r.level).reading(len(some)), (*indexRow).fields)
			rows = append(rows, more...)
		}
	}
	if err == nil && len(rows) < limit {
		var more []indexRow
		more, err = r.store.readPartition(ctx, r.level, p, under, limit-len(rows))
		rows = append(rows, more...)
	}
	if err != nil {
		return nil, err
	}
	// Only a read in every region shows that nothing is on its way here.
	if remember && (r.level == gocql.EachQuorum || len(r.store.regions()) == 1) {
		if len(rows) == limit {
			within.from = link.ID(rows[limit-1].id)
		}
		if passed := gapOf(within, rows, began); !passed.empty() {
			r.store.gaps.gaps.Set(p, passed.join(known))
		}
	}
	return rows, nil
}

// gapOf returns the old part of a range in which a read has found no rows but these.
func gapOf(read idRange, rows []indexRow, began time.Time) gap {
	g := gap{idRange: read, foundAt: began}
	g.below = older(g.below, link.NewID(began.Add(-2*oldAfter), 0))
	for _, row := range rows {
		if id := link.ID(row.id); g.has(id) {
			g.ids = append(g.ids, id)
		}
	}
	return g
}

// count counts a shard's postings, but those that are in the head. A write that was repeated may have left one in both.
func (r shardReader) count(ctx context.Context, part int64, inHead [][]byte) (total int64, err error) {
	known, err := r.gap(part)
	if err != nil {
		return 0, err
	}
	above, ids, under := known.split(shardRange(part, orTop(link.ID{})))
	for _, within := range []idRange{above, under} {
		err := r.store.readInPieces(ctx, r.level, partition{r.term, part}.list(), within, func(piece idRange) (bool, error) {
			rows, err := r.countWhere(ctx, part, "id >= ? AND id < ?", piece.from[:], piece.below[:])
			total += rows
			return false, err
		})
		if err != nil {
			return 0, err
		}
	}
	inGap, err := r.countAmong(ctx, part, ids)
	total += inGap
	if err != nil || total == 0 {
		return 0, err
	}
	twice, err := r.countAmong(ctx, part, inHead)
	return total - twice, err
}

func (r shardReader) countAmong(ctx context.Context, part int64, ids [][]byte) (total int64, err error) {
	for some := range slices.Chunk(ids, batchRows) {
		rows, err := r.countWhere(ctx, part, "id IN ?", some)
		if err != nil {
			return 0, err
		}
		total += rows
	}
	return total, nil
}

func (r shardReader) countWhere(ctx context.Context, part int64, condition string, values ...any) (rows int64, err error) {
	st := cql("SELECT COUNT(*) FROM postings WHERE term = ? AND part = ? AND "+condition, append([]any{r.term[:], part}, values...)...)
	_, err = r.store.session().admin().one(ctx, st.at(r.level).reading(liveCount), &rows)
	return rows, err
}
