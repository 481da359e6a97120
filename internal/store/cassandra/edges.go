package cassandra

import (
	"context"
	"slices"
	"time"

	"ringlet/internal/concurrency/fanout"
)

// edgePartition is where a region's nodes post their edges, in the table of nodes. No region has a negative number,
// so no release takes these rows for nodes.
func (r *region) edgePartition() int { return -1 - r.number }

// PostEdges implements [edges.Board].
func (s *Store) PostEdges(ctx context.Context, node string, post []byte, life time.Duration) error {
	return s.postEntry(ctx, s.local.edgePartition(), node, post, life)
}

// EdgePosts implements [edges.Board]. Each region's posts are read in that region, whose clock has stamped them.
func (s *Store) EdgePosts(ctx context.Context, visit func(post []byte, age time.Duration)) {
	type row struct {
		post                     []byte
		writtenMicros, nowMillis int64
	}
	regions := s.regions()
	rows := make([][]row, len(regions))
	_ = fanout.Each(len(regions), len(regions), func(i int) error {
		if r := regions[i]; r.connected() {
			st := cql("SELECT entry, WRITETIME(entry), toUnixTimestamp(now()) FROM nodes WHERE region = ?", r.edgePartition())
			rows[i], _ = all(ctx, r.session(), st, func(r *row) []any { return []any{&r.post, &r.writtenMicros, &r.nowMillis} })
		}
		return nil
	})
	for _, r := range slices.Concat(rows...) {
		visit(r.post, max(time.UnixMilli(r.nowMillis).Sub(time.UnixMicro(r.writtenMicros)), 0))
	}
}
