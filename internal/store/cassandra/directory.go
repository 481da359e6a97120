package cassandra

import (
	"context"
	"fmt"
	"slices"
	"time"

	"ringlet/idgen"
	"ringlet/internal/concurrency/fanout"
)

// PostNode implements [cluster.Directory].
func (s *Store) PostNode(ctx context.Context, name string, entry []byte, life time.Duration) error {
	return s.postEntry(ctx, s.local.number, name, entry, life)
}

func (s *Store) postEntry(ctx context.Context, partition int, name string, entry []byte, life time.Duration) error {
	st := cql("UPDATE nodes USING TTL ? SET entry = ? WHERE region = ? AND name = ?", int(life.Seconds()), entry, partition, name)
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
			entries[i], _ = r.nodeEntries(ctx)
		}
		return nil
	})
	byRegion := map[string][][]byte{}
	for i, r := range regions {
		byRegion[r.Name] = entries[i]
	}
	return byRegion
}

// RegionNames implements [cluster.Directory].
func (s *Store) RegionNames() (names []string) {
	for _, r := range s.regions() {
		names = append(names, r.Name)
	}
	return names
}

// Running implements [cluster.Directory]. It reads in that region.
func (s *Store) Running(ctx context.Context, name string) (entries [][]byte, holders []string, err error) {
	regions := s.regions()
	i := slices.IndexFunc(regions, func(r *region) bool { return r.Name == name })
	if i < 0 || !regions[i].connected() {
		return nil, nil, fmt.Errorf("the region %s does not answer", name)
	}
	ctx = asControl(ctx)
	if holders, err = regions[i].leaseHolders(ctx); err != nil {
		return nil, nil, err
	}
	entries, err = regions[i].nodeEntries(ctx)
	return entries, holders, err
}

func (r *region) nodeEntries(ctx context.Context) ([][]byte, error) {
	st := cql("SELECT entry FROM nodes WHERE region = ?", r.number)
	return all(ctx, r.session(), st, func(entry *[]byte) []any { return []any{entry} })
}

// leaseHolders goes by when a lease was last renewed. Its ceiling follows its holder's clock, which may be wrong.
func (r *region) leaseHolders(ctx context.Context) (holders []string, err error) {
	type lease struct {
		name, holder string
		renewed      int64
	}
	st := cql("SELECT name, holder, WRITETIME(holder) FROM leases WHERE region = ?", r.number)
	leases, err := all(ctx, r.session(), st, func(l *lease) []any { return []any{&l.name, &l.holder, &l.renewed} })
	lapsed := r.lastPing.Load().atLeast() - idgen.DefaultLease.Microseconds()
	for _, l := range leases {
		if l.name != idgen.CompactLease && l.holder != "" && l.renewed > lapsed {
			holders = append(holders, l.holder)
		}
	}
	return holders, err
}
