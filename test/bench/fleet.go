package main

import (
	"fmt"

	"ringlet/test/rig"
)

const (
	// smallestCache is the least that --cache-size allows: 50 links.
	smallestCache = 16 << 10
	// cacheOverhead is what a cached link weighs beyond its code and destination.
	cacheOverhead = 320
)

func (k link) weight() int { return cacheOverhead + len(k.code) + len(k.longURL) }

// A fleet describes nodes on the shared keyspace, one for each cache size.
type fleet struct {
	cacheBytes []int
	clustered  bool
	// pinned puts them all on the server's core.
	pinned bool
}

func nodeName(i int) string { return fmt.Sprint("bench-", i) }

// startFleet returns when every node serves and, if clustered, sees all the others.
func (l *lab) startFleet(k *keyspace, f fleet) ([]*rig.Node, error) {
	var nodes []*rig.Node
	var seed string
	for i, size := range f.cacheBytes {
		node, err := k.newNode(l, "--cache-size", fmt.Sprint(size))
		if err != nil {
			return nil, err
		}
		if f.pinned {
			node.Wrap = pinned(l.serverCPU).Args
		}
		if f.clustered {
			gossip, err := freeAddress()
			if err != nil {
				return nil, err
			}
			node.Flags = append(node.Flags, "--node-name", nodeName(i), "--gossip-listen", gossip, "--cluster-secret", "bench-cluster-secret")
			if i == 0 {
				seed = gossip
			} else {
				node.Flags = append(node.Flags, "--join", seed)
			}
		}
		if err := l.start(node); err != nil {
			return nil, err
		}
		nodes = append(nodes, node)
	}
	if !f.clustered {
		return nodes, nil
	}
	return nodes, rig.Poll(rig.Patience, func() error {
		seen, err := total("ringlet_ring_nodes", nodes...)
		if n := float64(len(nodes)); err == nil && seen != n*n {
			return fmt.Errorf("%.0f nodes see a ring of %.1f on average", n, seen/n)
		}
		return err
	})
}
