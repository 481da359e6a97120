package cluster

import (
	"fmt"
	"net/http"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// checkAnEdgeIsListedByAll has an edge report to one node, and asks another.
func checkAnEdgeIsListedByAll(t *testing.T, origin, other *node) {
	awaitEdges := func(want int) (o wire.Overview) {
		t.Helper()
		rig.Eventually(t, func() error {
			rig.Check(t, other.Call(http.MethodGet, "/api/v1/ring", nil, &o, http.StatusOK))
			if len(o.Edges) != want {
				return fmt.Errorf("want %d edges: %+v", want, o.Edges)
			}
			return nil
		})
		return o
	}
	_, key, err := origin.EdgeKey()
	rig.Check(t, err)
	edge := origin.ServeEdge(t, "sydney", key, origin.URL)
	o := awaitEdges(1)
	if e := o.Edges[0]; e.Name != "sydney" || e.State == wire.EdgeSilent || e.Region != o.Region || len(o.Outside) > 0 {
		t.Errorf("got %+v", o)
	}
	rig.Check(t, edge.Stop())
	awaitEdges(0)
}
