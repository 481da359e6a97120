package cluster

import (
	"encoding/json"
	"math"
	"net/http"
	"slices"
	"testing"
	"time"

	"ringlet/ring"
	"ringlet/test/rig"
)

type location struct {
	Code, Owner, Heir, HomeRegion, Style string
	Partition                            int
	CachedOn                             []string
	Worker                               *int
	MintedAt                             time.Time
}

func TestTheRingIsDescribed(t *testing.T) {
	r := newRegion(t)
	const regionURL = "https://us.short.example"
	nodes := r.ring("abc", "--region-url", regionURL)
	want := ringOf(nodes...)
	l := makeOwned(t, want, nodes[1], 1)[0]
	visit(t, []rig.Link{l, l}, nodes[0])
	o, err := nodes[2].overview()
	rig.Check(t, err)

	t.Run("status", func(t *testing.T) {
		if o.Region != r.name || o.Digest != want.Digest() || len(o.Nodes) != 3 {
			t.Fatalf("got %+v", o)
		}
		workers := map[int]bool{}
		for i, n := range o.Nodes {
			workers[n.Worker] = true
			if n.Name != nodes[i].name || n.Region != r.name || n.RegionURL != regionURL ||
				n.Version == "" || math.Abs(n.Share-want.Shares()[n.Name]) > 1e-9 {
				t.Errorf("node %d is %+v", i, n)
			}
		}
		if len(workers) != 3 || o.Nodes[0].HitRate != 0.5 || o.Nodes[1].CacheLinks != 1 || o.Nodes[2].CacheLinks != 0 {
			t.Errorf("want three worker numbers, one hit in two on a, and the link on b but not c: %+v", o.Nodes)
		}
		var printed overview
		nodes[0].ringJSON(t, &printed, "status")
		if printed.Digest != o.Digest || len(printed.Nodes) != 3 {
			t.Errorf("ring status printed %+v", printed)
		}
	})

	t.Run("locate", func(t *testing.T) {
		var served, printed location
		rig.Check(t, nodes[2].Call(http.MethodGet, "/api/v1/ring/locate/"+l.Code, nil, &served, http.StatusOK))
		nodes[0].ringJSON(t, &printed, "locate", l.Code)
		for _, got := range []location{served, printed} {
			if got.Code != l.Code || got.Partition != ring.Partition(l.Code) || got.Owner != "b" ||
				got.Heir != ringOf(nodes[0], nodes[2]).Owner(l.Code) || !slices.Equal(got.CachedOn, []string{"a", "b"}) {
				t.Errorf("wrong place: %+v", got)
			}
			if got.HomeRegion != r.name || got.Style != "snowflake" || got.Worker == nil || *got.Worker != o.Nodes[1].Worker ||
				time.Since(got.MintedAt).Abs() > 10*time.Minute {
				t.Errorf("wrong origin: %+v", got)
			}
		}
	})

	t.Run("with an edge", func(t *testing.T) { checkAnEdgeIsListedByAll(t, nodes[0], nodes[2]) })

	t.Run("without a key", func(t *testing.T) {
		for _, path := range []string{"/api/v1/ring", "/api/v1/ring/locate/" + l.Code} {
			rig.Check(t, rig.NewClient(nodes[0].URL, "").Call(http.MethodGet, path, nil, nil, http.StatusUnauthorized))
		}
	})

	t.Run("with a dead node", func(t *testing.T) {
		nodes[1].Kill()
		o, err := nodes[0].overview()
		rig.Check(t, err)
		for _, n := range o.Nodes {
			if n.Name == "b" && n.State != "unreachable" {
				t.Errorf("b is %s", n.State)
			}
		}
	})
}

func (n *node) ringJSON(t *testing.T, out any, args ...string) {
	t.Helper()
	code, stdout, stderr := n.ringCommand(t, append(args, "--json")...)
	if code != 0 {
		t.Fatalf("ring %v: exit code %d\n%s", args, code, stderr)
	}
	rig.Check(t, json.Unmarshal([]byte(stdout), out))
}
