package cluster

import (
	"net/http"
	"testing"

	"ringlet/test/rig"
)

func TestDeliveriesOutliveTheirNode(t *testing.T) {
	t.Parallel()
	receiver := rig.NewReceiver(t)
	receiver.Answer(http.StatusServiceUnavailable)
	nodes := newRegionAlone(t).ring("abc", "--webhook-networks", rig.Loopback)
	killed, stopped, survivor := nodes[0], nodes[1], nodes[2]
	survivor.Subscribe(t, receiver)

	sent, err := killed.Campaign("spring", 300)
	rig.Check(t, err)
	var want []string
	for _, link := range sent {
		want = append(want, "links.created "+link.Code)
	}
	// The first link's history goes when the second takes its code.
	stopped.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "alias": "sale"})
	rig.Check(t, killed.Delete("sale"))
	stopped.MustCreate(t, rig.Fields{"longUrl": rig.NewURL(), "alias": "sale"})
	last := killed.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	killed.Kill()
	rig.Check(t, stopped.Stop())

	receiver.Answer(http.StatusOK)
	receiver.AwaitTold(t, append(want, "link.created sale", "link.deleted sale", "link.created sale", "link.created "+last.Code)...)
}
