package cassandra

import (
	"context"
	"slices"
	"time"
)

const (
	// surveyEvery is how soon a running node learns of an added or removed region.
	surveyEvery = 3 * time.Second
	// firstContact bounds the wait for a first attempt at each region. A session takes some
	// thirty round trips, and a node that served without one would refuse that region's new links.
	firstContact = 10 * time.Second
)

// regions returns the local region, then the others.
func (s *Store) regions() []*region { return append([]*region{s.local}, *s.others.Load()...) }

func (s *Store) newRegion(c *catalog, name string) *region {
	r := &region{enrolment: c.regions[c.number(name)], number: c.number(name), access: &s.access, logger: s.logger}
	r.ctx, r.stop = context.WithCancel(s.ctx)
	r.facts.Store(&regionFacts{nodes: c.nodes[name], replicas: c.replicas[name]})
	r.filled.Store(r.Founding)
	return r
}

// survey brings the regions in line with a catalog. One goroutine at a time calls it.
func (s *Store) survey(ctx context.Context, c *catalog) {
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
	tried, cancel := context.WithTimeout(ctx, firstContact)
	defer cancel()
	for _, first := range s.start(added) {
		select {
		case <-first:
		case <-tried.Done():
		}
	}
	others = append(others, added...)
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

// start watches regions, and returns a channel for each that is closed after
// the first attempt to reach it.
func (s *Store) start(regions []*region) (attempts []chan struct{}) {
	for _, r := range regions {
		first := make(chan struct{})
		attempts = append(attempts, first)
		s.running.Go(func() {
			_ = r.connect(r.ctx) // watch keeps trying
			close(first)
			r.watch()
		})
	}
	return attempts
}

func (s *Store) refresh(ctx context.Context, r *region, c *catalog) {
	facts := *r.facts.Load()
	if facts.replicas = c.replicas[r.Name]; len(c.nodes[r.Name]) > 0 {
		facts.nodes = c.nodes[r.Name]
	}
	leases, _ := leaseRows{s.local.session(), r.number}.Leases(ctx) // the old reach serves meanwhile
	facts.reach = facts.reach.Extend(leases)
	r.facts.Store(&facts)
	if !r.filled.Load() && s.isFilled(ctx, r.number) {
		r.filled.Store(true)
	}
}
