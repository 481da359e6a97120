package cassandra

import (
	"context"
	"encoding/binary"
	"slices"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// A backup's links come in no order of time. In shards, nearly each posting of a quiet hour would need a partition
// and a pointer of its own, which is slow to write and to read. So a restore puts an hour's first postings in the head.
const (
	// headPostings for each term and hour are about as many rows as a large cluster's nodes leave in a head.
	headPostings = 64
	headSlots    = 1 << 23
	// A term with up to rareTerm postings in a page has them in its head in any case.
	rareTerm = 2
)

// headCounts counts the postings that heads have got, by a hash of the term and
// the hour. When two share a count, more of theirs go to shards, so no head grows for it.
type headCounts []uint8

// take reports whether a head has room for a posting, and counts it.
func (c headCounts) take(term link.Term, id link.ID) bool {
	count := &c[(binary.BigEndian.Uint64(term[:])+uint64(hourOf(id)))%uint64(len(c))]
	if *count == headPostings {
		return false
	}
	*count++
	return true
}

// placePostings chooses a partition for each posting. If the page may have been written
// before, only the postings that are in a head go there again, so that none is in both places.
func (w *pageWrite) placePostings(ctx context.Context, again bool) error {
	inHead := w.restore.heads.take
	if again {
		found, err := w.findInHeads(ctx)
		if err != nil {
			return err
		}
		inHead = func(term link.Term, id link.ID) bool { return found[termAndID{term, id}] }
	}
	for term, records := range w.posted {
		for _, r := range records {
			p := partition{term, shardPart(r.ID)}
			if len(records) <= rareTerm || inHead(term, r.ID) {
				p.part = headPart
			}
			w.postings.renew(p, r)
		}
	}
	return nil
}

type termAndID struct {
	term link.Term
	id   link.ID
}

func (w *pageWrite) findInHeads(ctx context.Context) (map[termAndID]bool, error) {
	var reads []statement
	for term, records := range w.posted {
		if len(records) <= rareTerm {
			continue
		}
		for some := range slices.Chunk(records, batchRows) {
			ids := make([][]byte, len(some))
			for i, r := range some {
				ids[i] = r.ID[:]
			}
			reads = append(reads, cql("SELECT term, id FROM postings WHERE term = ? AND part = ? AND id IN ?", term[:], headPart, ids))
		}
	}
	type row struct{ term, id []byte }
	pages := make([][]row, len(reads))
	err := fanout.Each(len(reads), restoreWidth, func(i int) (err error) {
		pages[i], err = allEverywhere(ctx, w.store, reads[i], func(r *row) []any { return []any{&r.term, &r.id} })
		return err
	})
	found := map[termAndID]bool{}
	for _, r := range slices.Concat(pages...) {
		found[termAndID{link.Term(r.term), link.ID(r.id)}] = true
	}
	return found, err
}
