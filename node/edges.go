package node

import (
	"context"
	"time"

	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/edges"
)

// openEdges makes what this node has for the edges in front of it.
func (n *Node) openEdges(ctx context.Context) error {
	orders, err := edges.OpenWarmOrders(ctx, n.store, n.cfg.Now)
	if err != nil {
		return err
	}
	n.edgeDirectory = &edges.Directory{Node: n.name(), Region: n.cfg.Region, Now: time.Now}
	if n.shared != nil {
		n.edgeDirectory.Board = n.shared
	}
	n.background(n.edgeDirectory.Run)
	n.edges = edges.New(edges.Config{
		Directory: n.edgeDirectory, WarmOrders: orders, ACME: n.acmeForEdges, Audit: n.audit,
		Resolver: n.resolver, Store: n.store, Links: n.links, Mends: n.mends, Domains: n.domains, Blocklist: n.blocklist,
		Tail: n.changeTail(), CPU: n.cpu, Region: n.cfg.Region, RegionID: n.regionID(), Health: n.store.Health, ReadOnly: n.move.ReadOnly,
		Clicks: n.clicksOfEdges(), DeploymentID: n.deploymentID(), Lagging: func() bool { return n.shared != nil && n.shared.Lagging() },
	})
	return nil
}

func (n *Node) changeTail() *tail.Tail {
	if n.shared != nil {
		return n.shared.Tail()
	}
	return &n.ownTail
}
