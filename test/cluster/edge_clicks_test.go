package cluster

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestNodesTakeTurnsWithAnEdgesClicks(t *testing.T) {
	t.Parallel()
	nodes := newRegion(t).ring("ab")
	address := func(n *node) string { return strings.TrimPrefix(n.URL, "http://") }
	made := nodes[0].MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	_, key, err := nodes[0].EdgeKey()
	rig.Check(t, err)
	balancer := rig.NewPipe(t, "127.0.0.1:0", address(nodes[0]))
	edge := nodes[0].ServeEdge(t, "sydney", key, "http://"+balancer.Address)
	click := func() {
		_, err := edge.OpenAsPerson(made.Code)
		rig.Check(t, err)
	}
	awaitClicks := func(want int) {
		t.Helper()
		rig.Eventually(t, func() error {
			var got struct{ Clicks int }
			rig.Check(t, nodes[1].Call(http.MethodGet, "/api/v1/links/"+made.Code+"/stats", nil, &got, http.StatusOK))
			if got.Clicks != want {
				return fmt.Errorf("the link has %d clicks, want %d", got.Clicks, want)
			}
			return nil
		})
	}

	// One node stores a batch, and the edge is killed before it hears so.
	click()
	_, release := balancer.Answers.HoldNext(`"position"`)
	defer release()
	awaitClicks(1)
	edge.Kill()

	// The other is offered it again, and then the next.
	balancer.Divert(address(nodes[1]))
	rig.Check(t, edge.Start())
	click()
	rig.Eventually(t, func() error {
		if stored := edge.Count(t, "ringlet_clicks_stored_total"); stored != 2 {
			return fmt.Errorf("the edge has delivered %d clicks", stored)
		}
		return nil
	})
	balancer.Divert(address(nodes[0]))
	click()
	rig.Check(t, edge.Stop())
	awaitClicks(3)
}
