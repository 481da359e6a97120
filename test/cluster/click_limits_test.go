package cluster

import (
	"testing"

	"ringlet/test/rig"
)

func TestALimitHoldsAcrossNodes(t *testing.T) {
	nodes := newRegion(t).ring("abc")
	all := []*rig.Node{nodes[0].Node, nodes[1].Node, nodes[2].Node}
	for _, limit := range []int{1, 1, 1, 1, 1, 2, 37, 99, 100} {
		made := nodes[0].MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "maxClicks": limit})
		rig.Check(t, rig.LetsThrough(made.Code, limit, 100, all...))
		rig.Check(t, onAll(nodes, func(n *node) error { return n.HasUsed(made.Code, int64(limit)) }))
	}
}
