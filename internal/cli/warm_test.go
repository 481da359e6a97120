package cli

import (
	"net/http"
	"testing"

	"ringlet/client/wire"
)

func TestEdgeWarmWithoutAnEdge(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	contains(t, u.fails(ExitUsage, "edge", "warm"), "missing --tag")
	contains(t, u.fails(ExitUsage, "edge", "warm", "--tag", "spring", "--cancel", "--for", "1h"), "not both")
	contains(t, u.fails(ExitFailure, "edge", "warm", "--tag", "spring"), `no link in the workspace default has the tag "spring"`)
	u.ok("link", "create", "https://example.com/", "--tag", "spring")
	contains(t, u.fails(ExitFailure, "edge", "warm", "--tag", "spring", "--for", "31d"), "at most 30 days")

	contains(t, u.run(ExitFailure, "edge", "warm", "--tag", "spring", "--for", "7d").stderr, "no edge is connected")
	order := decode[wire.Warming](t, u.ok("edge", "warm", "--tag", "spring", "--status", "--json")).Order
	contains(t, order.ExpiresAt.Sub(order.CreatedAt).String(), "168h")
	contains(t, u.ok("edge", "warm", "--tag", "spring", "--cancel"), "is not being kept")
	contains(t, u.fails(ExitFailure, "edge", "warm", "--tag", "spring", "--cancel"), "is not being kept")
}

func TestEdgeWarmWaitsForConnectedEdgesAndNamesThoseThatFallShort(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	states := make(chan string, 3)
	for _, state := range []string{"waiting", "loading", "done"} {
		states <- state
	}
	u.stub(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write([]byte(`{"tag": "spring", "order": {"expiresAt": "2030-01-31T18:00:00Z"}, "edges": [
			{"name": "lima", "state": "full", "loaded": 1200}, {"name": "oslo", "state": "waiting", "silent": true},
			{"name": "sydney", "state": "` + <-states + `", "loaded": 5000}]}`))
	})
	got := u.run(ExitFailure, "edge", "warm", "--tag", "spring")
	contains(t, squeeze(got.stdout), "lima 1,200 full", "oslo 0 silent", "sydney 5,000 done")
	contains(t, got.stderr, "until 2030-01-31 18:00", "lima has room for only the newest 1,200 links", "oslo is silent")
}
