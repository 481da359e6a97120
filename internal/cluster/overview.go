package cluster

import (
	"cmp"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/ring"

	"ringlet/client/wire"
)

const (
	publishEvery = 2 * time.Second
	// entryLife lets a dead node's entry go about when gossip drops it.
	entryLife = 6 * time.Second
)

// Directory is the store's role: a table in which each node describes itself.
// It is the only way to see other regions, and nodes that gossip does not reach.
type Directory interface {
	// PostNode sets this region's entry for a name. A nil entry removes it.
	PostNode(ctx context.Context, name string, entry []byte, life time.Duration) error
	// Nodes returns the entries by region: this region's, or those of all.
	// A region that does not answer has none.
	Nodes(ctx context.Context, allRegions bool) map[string][][]byte
	// RegionNames returns this region's name, and then the others'.
	RegionNames() []string
	// Running returns a region's entries, and the holders of its worker leases that have not lapsed. It fails unless it has both.
	Running(ctx context.Context, region string) (entries [][]byte, holders []string, err error)
}

// Overview asks this region's nodes directly, and the directory for the rest.
func (c *Cluster) Overview(ctx context.Context, allRegions bool) wire.Overview {
	o := wire.Overview{Region: c.cfg.Report().Region}
	o.Digest, o.Nodes = c.status()
	o.Regions = []string{o.Region}
	if c.cfg.Directory != nil {
		addEntries(&o, c.cfg.Directory.Nodes(ctx, allRegions))
	}
	return o
}

// addEntries adds the directory's entries to an overview of one region's ring. Their order does not matter.
func addEntries(o *wire.Overview, byRegion map[string][][]byte) {
	var others []wire.NodeStatus
	for region, entries := range byRegion {
		if region != o.Region {
			o.Regions = append(o.Regions, region)
		}
		for _, e := range decodeEntries(entries) {
			s := e.NodeStatus
			onRing := slices.ContainsFunc(o.Nodes, func(n wire.NodeStatus) bool { return n.Name == s.Name })
			if region != o.Region {
				others = append(others, s)
			} else if s.Gossip != "" && !onRing {
				o.Outside = append(o.Outside, s)
			}
		}
	}
	slices.Sort(o.Regions[1:])
	slices.SortFunc(o.Outside, byRegionAndName)
	slices.SortFunc(others, byRegionAndName)
	o.Nodes = append(o.Nodes, others...)
}

func byRegionAndName(a, b wire.NodeStatus) int {
	return cmp.Or(cmp.Compare(a.Region, b.Region), cmp.Compare(a.Name, b.Name))
}

// publish keeps this node's entry fresh until ctx ends, and then removes it.
// Failures are ignored: an entry that is not renewed expires.
func (c *Cluster) publish(ctx context.Context) {
	for ctx.Err() == nil {
		if text, err := json.Marshal(c.ownEntry()); err == nil {
			_ = c.cfg.Directory.PostNode(context.WithoutCancel(ctx), c.cfg.Name, text, entryLife)
		}
		select {
		case <-c.changed:
		case <-time.After(publishEvery):
		case <-ctx.Done():
		}
	}
	_ = c.cfg.Directory.PostNode(context.WithoutCancel(ctx), c.cfg.Name, nil, 0)
}

func (c *Cluster) ownStatus() wire.NodeStatus {
	r := c.view.Load().ring
	s := c.cfg.Report()
	s.Name = c.cfg.Name
	s.Gossip = c.GossipAddress()
	s.Share, s.Digest, s.Members = r.Shares()[s.Name], r.Digest(), r.Members()
	s.State = wire.NodeAlive
	if c.gossip != nil && c.gossip.left.Load() {
		s.State = wire.NodeLeaving
	}
	return s
}

// status asks every node on this one's ring about itself, and returns them by
// name. The digest and the shares are those of this node's ring.
func (c *Cluster) status() (digest string, nodes []wire.NodeStatus) {
	v := c.view.Load()
	own := c.ownStatus()
	names, shares := v.ring.Members(), v.ring.Shares()
	nodes = make([]wire.NodeStatus, len(names))
	_ = fanout.Each(len(names), len(names), func(i int) error {
		if p := v.peers[names[i]]; p == nil {
			nodes[i] = own
		} else if _, answer, err := p.send(pathStatus, nil); err != nil || json.Unmarshal(answer, &nodes[i]) != nil {
			nodes[i] = wire.NodeStatus{Name: p.name, Region: own.Region, State: wire.NodeUnreachable, Gossip: p.gossipAt}
		}
		nodes[i].Share = shares[names[i]]
		return nil
	})
	return v.ring.Digest(), nodes
}

// Locate finds a key's place on the ring, and asks every node whether it has it cached. It leaves the other fields empty.
func (c *Cluster) Locate(key link.Key) wire.Location {
	v := c.view.Load()
	name := ringKey(key)
	holders := v.ring.Members()
	_ = fanout.Each(len(holders), len(holders), func(i int) error {
		var cached bool
		if p := v.peers[holders[i]]; p == nil {
			_, cached = c.cache.Cached(key)
		} else {
			status, _, _ := p.send(pathPeek, pack(key.Append(nil), nil))
			cached = status == http.StatusOK
		}
		if !cached {
			holders[i] = ""
		}
		return nil
	})
	holders = slices.DeleteFunc(holders, func(holder string) bool { return holder == "" })
	return wire.Location{Partition: ring.Partition(name), Owner: v.ring.Owner(name), Heir: v.ring.Heir(name), CachedOn: holders}
}
