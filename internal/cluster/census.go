package cluster

import (
	"context"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/move"
)

// Republish renews this node's entry in the directory without waiting for its turn.
func (c *Cluster) Republish() { wait.Offer(c.changed) }

// Census finds the nodes of each region, and their parts in a move. It misses none that [Cluster.Reports] would find.
func (c *Cluster) Census(ctx context.Context) []move.Census {
	if c.cfg.Directory == nil {
		own := c.cfg.Move()
		return []move.Census{{Region: own.Region, Nodes: []wire.MoveNode{own}}}
	}
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	regions := c.cfg.Directory.RegionNames()
	found := make([]move.Census, len(regions))
	_ = fanout.Each(len(regions), len(regions), func(i int) error {
		found[i] = c.census(ctx, regions[i], i == 0)
		return nil
	})
	return found
}

func (c *Cluster) census(ctx context.Context, region string, own bool) move.Census {
	stored, holders, err := c.cfg.Directory.Running(ctx, region)
	entries := decodeEntries(stored)
	found := move.Census{Region: region, Silent: err != nil, Outdated: c.outdatedAmong(entries, holders, own)}
	if own {
		entries = slices.DeleteFunc(entries, func(e entry) bool { return e.Name == c.cfg.Name })
		entries = append(entries, c.ownEntry())
	}
	var onRings []string
	for _, e := range entries {
		onRings = append(onRings, e.Members...)
		if e.Move != nil {
			found.Nodes = append(found.Nodes, *e.Move)
		} else if e.Level >= Level {
			found.Outdated = append(found.Outdated, e.Name)
		}
	}
	slices.Sort(onRings)
	found.Unreported = slices.DeleteFunc(slices.Compact(onRings), func(name string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.Name == name })
	})
	if len(found.Unreported) == 0 && len(holders) > len(entries) {
		found.Unreported = []string{unnamedNode}
	}
	return found
}
