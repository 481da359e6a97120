package regions

import (
	"net/http"
	"testing"

	"ringlet/test/rig"
)

func TestDeliveriesOutliveTheLastNodeOfTheirRegion(t *testing.T) {
	t.Parallel()
	receiver := rig.NewReceiver(t)
	receiver.Answer(http.StatusServiceUnavailable)
	// No other test's node may be in the keyspace, or it could take the deliveries over.
	d := deployForFaults(t, "us", "eu")
	us := d.serve("us", "--webhook-networks", rig.Loopback)
	eu := d.serve("eu", "--webhook-networks", rig.Loopback)
	webhook := us.Subscribe(t, receiver)
	defer func() { rig.Check(t, us.Call(http.MethodDelete, webhook, nil, nil, http.StatusNoContent)) }()
	made := eu.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
	rig.Check(t, eu.Delete(made.Code))
	rig.Check(t, eu.Stop())
	receiver.Answer(http.StatusOK)
	receiver.AwaitTold(t, "link.created "+made.Code, "link.deleted "+made.Code)
}
