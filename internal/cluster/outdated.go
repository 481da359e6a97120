package cluster

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/service/upgrade"
)

const (
	// Level is what this release gives as [wire.NodeStatus.Level]. From level 1, nodes follow mends and index words by their starts.
	Level = 2
	// From decidingLevel, nodes read the records of links that depend on the visitor.
	decidingLevel = 2
)

const (
	holderLabel = "level %d "
	// reportTimeout is how long a region has before it counts as silent.
	reportTimeout = 3 * time.Second
	// unnamedNode stands for a node that is known only by its lease.
	unnamedNode = "a node that has just started, or has been silent for under 30 s,"
)

// HolderLabel is what this release begins the holder of a worker lease with.
func HolderLabel() string { return fmt.Sprintf(holderLabel, Level) }

// entry is how a node describes itself in the directory.
type entry struct {
	wire.NodeStatus
	// OutdatedPeers lets other regions see the nodes that gossip, but cannot reach the store.
	OutdatedPeers []string `json:"outdatedPeers,omitzero"`
	// Move is absent from the entry of a release that knows no moves.
	Move *wire.MoveNode `json:"move,omitzero"`
}

func (c *Cluster) ownEntry() entry {
	e := entry{NodeStatus: c.ownStatus(), OutdatedPeers: c.outdatedPeers()}
	if c.cfg.Move != nil {
		e.Move = new(c.cfg.Move())
	}
	return e
}

// Outdated returns the nodes in the directory, of all regions that answer, whose level is below this one's.
func (c *Cluster) Outdated(ctx context.Context) (names []string) {
	if c.cfg.Directory == nil {
		return nil
	}
	for _, entries := range c.cfg.Directory.Nodes(ctx, true) {
		for _, e := range decodeEntries(entries) {
			if e.Level < Level {
				names = append(names, e.Name)
			}
		}
	}
	slices.Sort(names)
	return names
}

// Reports is [Cluster.Outdated] for a caller that must miss none. A node's entry comes after its first visitor
// and lapses in seconds, so this goes by gossip too, and by the worker lease that a node takes before it serves.
func (c *Cluster) Reports(ctx context.Context) []upgrade.Report {
	ctx, cancel := context.WithTimeout(ctx, reportTimeout)
	defer cancel()
	regions := c.cfg.Directory.RegionNames()
	reports := make([]upgrade.Report, len(regions))
	_ = fanout.Each(len(regions), len(regions), func(i int) error {
		reports[i] = c.report(ctx, regions[i], i == 0)
		return nil
	})
	return reports
}

func (c *Cluster) report(ctx context.Context, region string, own bool) upgrade.Report {
	entries, holders, err := c.cfg.Directory.Running(ctx, region)
	return upgrade.Report{Region: region, Silent: err != nil, Outdated: c.outdatedAmong(decodeEntries(entries), holders, own)}
}

// outdatedAmong names the outdated nodes of a region, given its entries and the holders of its leases.
func (c *Cluster) outdatedAmong(entries []entry, holders []string, own bool) (names []string) {
	if own {
		names = c.outdatedPeers()
	}
	for _, e := range entries {
		if e.Level < Level {
			names = append(names, e.Name)
		}
		if !own {
			names = append(names, e.OutdatedPeers...)
		}
	}
	if len(names) == 0 && slices.ContainsFunc(holders, isOutdatedHolder) {
		names = []string{unnamedNode}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

func (c *Cluster) outdatedPeers() (names []string) {
	for name, p := range c.view.Load().peers {
		if p.level < Level {
			names = append(names, name)
		}
	}
	return names
}

func isOutdatedHolder(holder string) bool {
	var level int
	_, _ = fmt.Sscanf(holder, holderLabel, &level) // one without a label has level 0
	return level < Level
}

// decodeEntries leaves out those that cannot be read.
func decodeEntries(stored [][]byte) (entries []entry) {
	for _, text := range stored {
		var e entry
		if json.Unmarshal(text, &e) == nil {
			entries = append(entries, e)
		}
	}
	return entries
}
