package cassandra

import (
	"context"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// headPage is how many rows of a head are read at a time. A restored list can have years of postings there.
const headPage = 1000

// countPostings counts all of a term's postings in this region.
func (s *Store) countPostings(ctx context.Context, term link.Term) (int64, error) {
	head, err := s.countHead(ctx, term)
	if err != nil {
		return 0, err
	}
	var total atomic.Int64
	total.Store(head.postings)
	parts := slices.Sorted(maps.Keys(head.shards))
	slices.Reverse(parts)
	if len(parts) == 0 {
		return total.Load(), nil
	}
	reader := s.newShardReader(ctx, gocql.LocalQuorum, term)
	add := func(part int64) error {
		count, err := reader.count(ctx, part, head.shards[part])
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

// headCount is what a count needs of a head.
type headCount struct {
	postings int64
	// shards has each shard that the head points to, with the IDs in the head that may be there too.
	shards map[int64][][]byte
}

func (s *Store) countHead(ctx context.Context, term link.Term) (headCount, error) {
	head := headCount{shards: map[int64][][]byte{}}
	// Rows come in order of time, so an hour's IDs are needed only until the next hour begins.
	var ofHour []indexRow
	err := s.eachInHead(ctx, term, func(row indexRow) {
		if len(ofHour) > 0 && hourOf(link.ID(ofHour[0].id)) != hourOf(link.ID(row.id)) {
			head.addHour(ofHour)
			ofHour = ofHour[:0]
		}
		ofHour = append(ofHour, row)
	})
	head.addHour(ofHour)
	return head, err
}

func (h *headCount) addHour(rows []indexRow) {
	for _, row := range rows {
		if len(row.link) == 0 {
			h.shards[shardPart(link.ID(row.id))] = nil
		}
	}
	for _, row := range rows {
		if len(row.link) == 0 {
			continue
		}
		h.postings++
		part := shardPart(link.ID(row.id))
		if ids, pointedTo := h.shards[part]; pointedTo {
			h.shards[part] = append(ids, row.id)
		}
	}
}

// eachInHead visits the postings and pointers of a term's head, newest first.
func (s *Store) eachInHead(ctx context.Context, term link.Term, visit func(indexRow)) (err error) {
	p := partition{term, headPart}
	rest := idRange{below: orTop(link.ID{})}
	for more := true; more && err == nil; {
		more = false
		err = s.readInPieces(ctx, gocql.LocalQuorum, p.list(), rest, func(r idRange) (bool, error) {
			st := cql("SELECT id, link FROM postings WHERE term = ? AND part = ? AND id >= ? AND id < ? LIMIT ?",
				term[:], p.part, r.from[:], r.below[:], headPage)
			rows, err := all(ctx, s.session().admin(), st.reading(headPage), (*indexRow).fields)
			if err != nil {
				return false, err
			}
			for _, row := range rows {
				visit(row)
				rest.below = link.ID(row.id)
			}
			more = len(rows) == headPage
			return more, nil
		})
	}
	return err
}
