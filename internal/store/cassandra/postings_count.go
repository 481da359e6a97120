package cassandra

import (
	"context"
	"slices"
	"sync/atomic"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// countPostings counts all of a term's postings in this region.
func (s *Store) countPostings(ctx context.Context, term link.Term) (int64, error) {
	head, err := s.readHead(ctx, term)
	if err != nil {
		return 0, err
	}
	var total atomic.Int64
	var parts []int64
	inHead := map[int64][][]byte{}
	for _, row := range head {
		part := shardPart(link.ID(row.id))
		if len(row.link) == 0 {
			parts = append(parts, part)
		} else {
			inHead[part] = append(inHead[part], row.id)
			total.Add(1)
		}
	}
	if len(parts) == 0 {
		return total.Load(), nil
	}
	reader := s.newShardReader(ctx, gocql.LocalQuorum, term)
	add := func(part int64) error {
		count, err := reader.count(ctx, part, inHead[part])
		total.Add(count)
		return err
	}
	first := reader.leastKnown(parts)
	width, err := probe(shards, func() error { return add(first) })
	if err != nil {
		return 0, err
	}
	parts = slices.DeleteFunc(parts, func(part int64) bool { return part == first })
	err = fanout.Each(len(parts), width, func(i int) error { return add(parts[i]) })
	return total.Load(), err
}

func (s *Store) readHead(ctx context.Context, term link.Term) (head []indexRow, err error) {
	p := partition{term, headPart}
	err = s.readInPieces(ctx, gocql.LocalQuorum, p.list(), idRange{below: orTop(link.ID{})}, func(r idRange) (bool, error) {
		st := cql("SELECT id, link FROM postings WHERE term = ? AND part = ? AND id >= ? AND id < ?", term[:], p.part, r.from[:], r.below[:])
		rows, err := all(ctx, s.session().admin(), st.reading(liveCount), (*indexRow).fields)
		if err == nil {
			head = append(head, rows...)
		}
		return false, err
	})
	return head, err
}
