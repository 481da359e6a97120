package acme

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/test/cassandra"
	"ringlet/test/pebble"
	"ringlet/test/rig"
)

// Each check reaches both nodes, so the one that did not order must answer too.
func TestTwoNodesShareCertificatesAndChallenges(t *testing.T) {
	t.Parallel()
	hosts, region := store.ForTests(t)
	where := []string{"--cassandra", strings.Join(hosts, ","), "--keyspace", cassandra.NewKeyspace()}
	rig.Check(t, binaries.Node(t, rig.Ringlet).Run(append([]string{"migrate", "--regions", region + "=1"}, where...)...))
	flags := append([]string{"--region", region, "--http-listen", "127.0.0.1:0"}, where...)
	authority := pebble.Start(t, 90*day)
	a, b := describe(t, rig.Ringlet, authority, flags...), describe(t, rig.Ringlet, authority, flags...)
	shareOne := func(name string) {
		t.Helper()
		equal(t, "the nodes have one certificate for "+name, a.leaf(name).Equal(b.leaf(name)), true)
	}

	a.spawn()
	b.spawn()
	authority.Route([]string{a.https, b.https}, []string{a.plain, b.plain})
	rig.Check(t, a.AwaitReady())
	rig.Check(t, b.AwaitReady())
	shareOne(short)
	equal(t, "the orders", authority.Orders(), short)

	authority.Route(nil, []string{a.plain, b.plain})
	a.add("by-http.test")
	shareOne("by-http.test")
	authority.Route([]string{a.https, b.https}, nil)
	b.add("by-tls.test")
	shareOne("by-tls.test")
	const orders = "ringlet_certificate_orders_total"
	equal(t, "attempts", a.Count(t, orders)+b.Count(t, orders), 3)
	equal(t, "the accounts", authority.Accounts(), 1)

	a.add(pebble.Blocked)
	equal(t, "the failure on the other node",
		*b.await(pebble.Blocked, wire.CertificateUnsupported).Certificate, *a.await(pebble.Blocked, wire.CertificateUnsupported).Certificate)
	for _, name := range []string{pebble.Blocked, "by-http.test", "by-tls.test"} {
		a.remove(name)
	}

	// Another authority's certificates take over, and are short enough to see one renewed.
	earlier := a.leaf(short)
	brief := pebble.Start(t, 6*time.Second)
	for _, n := range []*node{a, b} {
		rig.Check(t, n.Stop())
		n.authority = brief
		n.spawn()
		served, err := n.handshake(authority.Client(short))
		rig.Check(t, err)
		equal(t, "the earlier authority's serves meanwhile", served.Equal(earlier), true)
	}
	brief.Route([]string{a.https, b.https}, []string{a.plain, b.plain})
	first := a.leaf(short)
	rig.Eventually(t, func() error {
		if !a.leaf(short, first).Equal(b.leaf(short, first)) {
			return fmt.Errorf("the nodes differ after the orders %s", brief.Orders())
		}
		return nil
	})
}
