package geodns

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/miekg/dns"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/rig"
)

// fakeRegion answers health checks with its status.
type fakeRegion struct {
	status atomic.Int32
	key    string
}

func healthKey(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return fmt.Sprintf("health: %q", server.URL)
}

func newRegion(t *testing.T, status int32) *fakeRegion {
	r := &fakeRegion{}
	r.status.Store(status)
	r.key = healthKey(t, func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(int(r.status.Load())) })
	return r
}

func TestFailover(t *testing.T) {
	us, eu := newRegion(t, 200), newRegion(t, 503)
	f := start(t, fastKeys+twoRegions(us.key, eu.key))
	f.now(german, usAddress)
	eu.status.Store(200)
	f.soon(german, euAddress)
	us.status.Store(503)
	f.soon(american, euAddress)

	eu.status.Store(500)
	f.soon(american, usAddress)
	f.now(german, euAddress)
	f.awaitMetric(`region_healthy{region="eu"} 0`)
	equal(t, "readiness", f.get("/-/readyz").Status, 200)
}

func TestTheFirstAnswerWaitsForTheFirstChecks(t *testing.T) {
	frozen := healthKey(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	f := start(t, zoneKeys+twoRegions("", frozen))
	f.now(german, usAddress)
	start(t, fastKeys+twoRegions("", healthKey(t, func(_ http.ResponseWriter, r *http.Request) {
		wait.For(r.Context(), defaultTimeout/5)
	}))).now(german, euAddress)
}

func TestOneFailedCheckChangesNothing(t *testing.T) {
	var checks atomic.Int32
	f := start(t, fastKeys+twoRegions("", healthKey(t, func(w http.ResponseWriter, _ *http.Request) {
		if checks.Add(1)%2 == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	})))
	for checks.Load() < 20 {
		f.now(german, euAddress)
	}
}

func TestChecksSendTheHostAndFollowNoRedirect(t *testing.T) {
	us := healthKey(t, func(w http.ResponseWriter, r *http.Request) {
		if r.Host != "short.test" {
			http.NotFound(w, r)
		}
	})
	eu := healthKey(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/well" {
			http.Redirect(w, r, "/well", http.StatusFound)
		}
	})
	start(t, fastKeys+twoRegions(us+", healthHost: short.test", eu)).now(german, usAddress)
}

func TestDraining(t *testing.T) {
	us := newRegion(t, 503)
	start(t, fastKeys+twoRegions(us.key, "drained: true")).now(german, usAddress)
	start(t, fastKeys+twoRegions("drained: true", "drained: true")).now(german, euAddress)
}

func TestARegionWithoutTheFamily(t *testing.T) {
	us := newRegion(t, 200)
	f := start(t, strings.Replace(fastKeys+twoRegions(us.key, ""), usAddress, usAddress+`, "2001:db8::1"`, 1))
	reply := f.exchange("udp", question("short.test.", dns.TypeAAAA, german))
	equal(t, "IPv6", f.addresses(dns.TypeAAAA, german), "2001:db8::1")
	equal(t, "the scope", reply.IsEdns0().Option[0].(*dns.EDNS0_SUBNET).SourceScope, 0)
	us.status.Store(503)
	f.soon(american, euAddress)
	equal(t, "IPv6 with its only region down", f.addresses(dns.TypeAAAA, american), "NOERROR")
}

// fakeResolver fails while it has no address.
type fakeResolver struct {
	address  atomic.Pointer[netip.Addr]
	failures atomic.Int32
}

func (r *fakeResolver) LookupNetIP(_ context.Context, _, host string) ([]netip.Addr, error) {
	if addr := r.address.Load(); addr != nil && host == "lb.cloud.test" {
		return []netip.Addr{*addr}, nil
	}
	r.failures.Add(1)
	return nil, errors.New("no such host")
}

func TestALoadBalancersNameIsFlattened(t *testing.T) {
	var resolver fakeResolver
	f := start(t, fastKeys+"regions: {eu: {location: [50, 8], hostname: lb.cloud.test}}", func(o *Options) { o.Resolver = &resolver })
	f.now(german, "SERVFAIL")
	equal(t, "readiness", f.get("/-/readyz").Status, 503)
	for _, addr := range []string{"192.0.2.7", "192.0.2.8"} {
		resolver.address.Store(new(netip.MustParseAddr("::ffff:" + addr)))
		f.soon(german, addr)
	}

	resolver.address.Store(nil)
	before := resolver.failures.Load()
	rig.Eventually(t, func() error {
		if resolver.failures.Load() < before+2 {
			return errors.New("no failed lookups yet")
		}
		return nil
	})
	f.now(german, "192.0.2.8")
}

func TestWhenAllFailARingletThatRunsIsPreferred(t *testing.T) {
	emptyBalancer := newRegion(t, 503)
	running := healthKey(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(http.StatusServiceUnavailable)
	})
	f := start(t, fastKeys+twoRegions(emptyBalancer.key, running))
	f.now(american, euAddress)
	emptyBalancer.status.Store(200)
	f.soon(german, usAddress)
}

func TestHundredsOfEdges(t *testing.T) {
	config := fastKeys + "regions:\n"
	for i := range 300 {
		config += fmt.Sprintf("  edge-%d: {location: [0, -30], addresses: [192.0.2.9]}\n", i)
	}
	start(t, config+"  tokyo: {location: [35.7, 139.7], addresses: [192.0.2.3]}").now(japanese, "192.0.2.3")
}
