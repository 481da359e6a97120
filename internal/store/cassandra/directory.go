package cassandra

import (
	"context"
	"time"

	"ringlet/internal/concurrency/fanout"
)

// PostNode implements [cluster.Directory].
func (s *Store) PostNode(ctx context.Context, name string, entry []byte, life time.Duration) error {
	st := cql("UPDATE nodes USING TTL ? SET entry = ? WHERE region = ? AND name = ?", int(life.Seconds()), entry, s.local.number, name)
	return s.session().exec(asControl(ctx), st)
}

// Nodes implements [cluster.Directory]. Each region's entries are read in that region.
func (s *Store) Nodes(ctx context.Context, allRegions bool) map[string][][]byte {
	regions := []*region{s.local}
	if allRegions {
		regions = s.regions()
	}
	entries := make([][][]byte, len(regions))
	_ = fanout.Each(len(regions), len(regions), func(i int) error {
		if r := regions[i]; r.connected() {
			st := cql("SELECT entry FROM nodes WHERE region = ?", r.number)
			entries[i], _ = all(ctx, r.session(), st, func(entry *[]byte) []any { return []any{entry} })
		}
		return nil
	})
	byRegion := map[string][][]byte{}
	for i, r := range regions {
		byRegion[r.Name] = entries[i]
	}
	return byRegion
}
