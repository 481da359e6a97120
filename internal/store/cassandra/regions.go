package cassandra

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
)

const (
	// refreshEvery is how soon a running node learns of an added or removed region.
	refreshEvery = 3 * time.Second
	// firstConnectFor bounds the wait for a first attempt at each region. A session takes some
	// thirty round trips, and a node that served without one would refuse that region's new links.
	firstConnectFor = 10 * time.Second
)

// session returns the session in this node's own region.
func (s *Store) session() *session { return s.local.session() }

// regions returns the local region, then the others.
func (s *Store) regions() []*region { return append([]*region{s.local}, *s.others.Load()...) }

// regionsWithClicks also returns the regions that were removed, whose clicks the others still hold. Those have no session.
func (s *Store) regionsWithClicks() []*region {
	regions := s.regions()
	for number, entry := range *s.numbered.Load() {
		listed := slices.ContainsFunc(regions, func(r *region) bool { return r.number == number })
		if entry.Name != "" && !listed {
			regions = append(regions, &region{regionEntry: entry, number: number})
		}
	}
	return regions
}

func (s *Store) newRegion(c *catalog, name string) *region {
	r := &region{regionEntry: c.regions[c.number(name)], number: c.number(name), access: &s.access, logger: s.logger}
	r.traffic = newTraffic()
	r.ctx, r.stop = context.WithCancel(s.ctx)
	r.info.Store(&regionInfo{nodes: c.nodes[name], replicas: c.replicas[name]})
	r.filled.Store(r.Founding)
	return r
}

// refreshRegions brings the regions in line with a catalog. One goroutine at a time calls it.
func (s *Store) refreshRegions(ctx context.Context, c *catalog) {
	var others, added []*region
	before := *s.others.Load()
	for name := range c.replicas {
		i := slices.IndexFunc(before, func(r *region) bool { return r.number == c.number(name) })
		switch {
		case i >= 0:
			others = append(others, before[i])
		case name != s.local.Name && c.number(name) >= 0:
			added = append(added, s.newRegion(c, name))
		}
	}
	s.start(ctx, added)
	others = append(others, added...)
	s.numbered.Store(new(slices.Clone(c.regions)))
	s.others.Store(&others)
	for _, r := range before {
		if !slices.Contains(others, r) {
			s.logger.Info("a region was removed from the keyspace", "region", r.Name)
			r.stop()
		}
	}

	for _, r := range s.regions() {
		s.refresh(ctx, r, c)
	}
	if !s.local.filled.Load() {
		if err := s.checkFill(ctx); err != nil {
			s.logger.Debug("cannot tell whether this region is filled", "err", err)
		}
	}
}

// start watches regions, and waits for the first attempt to reach each.
func (s *Store) start(ctx context.Context, regions []*region) {
	ctx, cancel := context.WithTimeout(ctx, firstConnectFor)
	defer cancel()
	tried := make(chan struct{}, len(regions))
	for _, r := range regions {
		s.running.Go(func() {
			_ = r.connect(r.ctx) // watch keeps trying
			tried <- struct{}{}
			r.watch()
		})
	}
	for range regions {
		select {
		case <-tried:
		case <-ctx.Done():
		}
	}
}

func (s *Store) refresh(ctx context.Context, r *region, c *catalog) {
	info := *r.info.Load()
	info.replicas = c.replicas[r.Name]
	if len(c.nodes[r.Name]) > 0 {
		info.nodes = c.nodes[r.Name]
	}
	leases, _ := leaseRows{s.session(), r.number}.Leases(ctx) // the old reach serves meanwhile
	info.reach = info.reach.Extend(leases)
	r.info.Store(&info)
	if !r.filled.Load() {
		value, _ := s.meta(ctx, metaFilled(r.number)) // the next refresh asks again
		r.filled.Store(value != nil)
	}
}

// Before a region is added to the keyspace, markers are scattered through the
// links table. Replication never brings them to the new region; only a rebuild
// or a repair does, along with the links around them. So the region is filled
// when it has them all.
const (
	fillMarkers  = 256
	markerDomain = -1
)

func markerCode(region, i int) string { return fmt.Sprintf("%d/%d", region, i) }

func writeFillMarkers(ctx context.Context, s *session, keyspace string, region int) error {
	return fanout.Each(fillMarkers, 16, func(i int) error {
		// At ALL, since a rebuild copies each range from any one replica.
		return s.exec(ctx, cqlIn(keyspace, "UPDATE %q.links SET revision = 0 WHERE domain = ? AND code = ?",
			markerDomain, markerCode(region, i)).at(gocql.All))
	})
}

// checkFill looks for this region's markers, and records when it has them all.
func (s *Store) checkFill(ctx context.Context) error {
	session := s.session()
	for i := range fillMarkers {
		// At LOCAL_ONE each read goes to a random replica and repairs no other,
		// so one filled node cannot pass for three.
		st := cql("SELECT revision FROM links WHERE domain = ? AND code = ?", markerDomain, markerCode(s.local.number, i))
		if found, err := session.one(ctx, st.at(gocql.LocalOne), nil); !found {
			return err
		}
	}
	if err := session.exec(ctx, cql("UPDATE meta SET value = 0x01 WHERE name = ?", metaFilled(s.local.number))); err != nil {
		return err
	}
	s.local.filled.Store(true)
	s.logger.Info("this region has been filled", "region", s.local.Name)
	return nil
}
