package cli

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/ring"
)

// seeing returns a serving node whose ring has these members. Its region is its name up to the dash.
func seeing(name string, members ...string) wire.NodeStatus {
	region, _, _ := strings.Cut(name, "-")
	r := ring.New(members)
	return wire.NodeStatus{
		Name: name, Region: region, State: "alive", Share: r.Shares()[name], Digest: r.Digest(), Members: r.Members(),
		Gossip: "127.0.0.1:7946", CacheLinks: 1000, CacheBytes: 2 << 20, CacheLimitBytes: 256 << 20, HitRate: 0.9,
		Version: "v1", RegionURL: "https://" + region + ".short.test",
	}
}

// agreeing returns nodes that all see each other.
func agreeing(names ...string) (nodes []wire.NodeStatus) {
	for _, name := range names {
		nodes = append(nodes, seeing(name, names...))
	}
	return nodes
}

// ringOf returns the status that the first of the nodes would give.
func ringOf(nodes ...wire.NodeStatus) wire.Overview {
	r := wire.Overview{Region: nodes[0].Region, Digest: nodes[0].Digest, Nodes: nodes}
	for _, n := range nodes {
		if !slices.Contains(r.Regions, n.Region) {
			r.Regions = append(r.Regions, n.Region)
		}
	}
	return r
}

func userOfRing(t *testing.T, r wire.Overview) *user {
	t.Helper()
	u := newUser(t)
	u.stub(answerJSON(r))
	return u
}

func TestRingOfOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--node-name", "ringlet-0")
	short := u.ok("link", "create", "https://example.com/")
	visit(t, short)

	contains(t, u.ok("ring", "status", "--all-regions"), "1 node, not clustered", "ringlet-0  alive", "██████████ 100.0%", "/256MiB")
	r := decode[wire.Overview](t, u.ok("ring", "status", "--json"))
	if len(r.Nodes) != 1 || r.Nodes[0].Share != 1 || r.Nodes[0].CacheLinks != 1 {
		t.Errorf("status: %+v", r)
	}
	contains(t, u.ok("ring", "check", "--json"), `"ok":true`, `"problems":[]`)

	contains(t, u.ok("ring", "locate", short),
		"Owner:        ringlet-0", "ring of one", "Cached on:    ringlet-0", "snowflake", "Worker:", "Minted:")
	compact := u.ok("ring", "locate", u.ok("link", "create", "https://example.com/", "--style", "compact"))
	contains(t, compact, "compact", "Home region:")
	lacks(t, compact, "Worker:")
	u.ok("link", "create", "https://example.com/", "--alias", "is-made")
	alias := u.ok("ring", "locate", "is-made")
	contains(t, alias, "alias", "no node")
	lacks(t, alias, "Home region:")
	unknown := u.ok("ring", "locate", "never-made")
	contains(t, unknown, "none has this code", "Owner:")
	lacks(t, unknown, "alias")
	contains(t, u.fails(ExitFailure, "ring", "locate", "a?b//c"), `"a?b//c"`)

	plan := u.run(ExitOK, "ring", "plan", "--add", "1")
	contains(t, plan.stdout, "assumed to be named ringlet-1")
	contains(t, plan.stderr, "not clustered")
	contains(t, u.fails(ExitFailure, "ring", "plan", "--remove", "ringlet-0"), "keep at least one")
}

func TestRingLocateGoesByTheShortURLsDomain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve("--node-name", "ringlet-0")
	u.ok("domain", "add", "go.test")
	u.ok("link", "create", "https://example.com/", "--alias", "a")
	visit(t, s.url+"/a")
	contains(t, squeeze(u.ok("ring", "locate", "https://eu.test/a")), "Cached on: ringlet-0")
	contains(t, squeeze(u.ok("ring", "locate", "https://go.test/a")), "Cached on: no node")
}

func TestRingBadUsage(t *testing.T) {
	u := newUser(t)
	u.stub(refuseCalls(t))
	for line, want := range map[string]string{
		"ring status us":               "unexpected argument",
		"ring status --interval 0s":    "--interval",
		"ring locate":                  "missing the link's code",
		"ring locate ..":               "no code",
		"ring plan":                    "nothing to plan",
		"ring plan --remove=":          "nothing to plan",
		"ring plan --add 0":            "from 1 to 63",
		"ring plan --add two":          "from 1 to 63",
		"ring plan --add 1 --remove a": "not both",
	} {
		contains(t, u.fails(ExitUsage, strings.Fields(line)...), want)
	}
}

func TestRingJSONIsUnchanged(t *testing.T) {
	for _, c := range []struct{ line, uri, doc string }{
		{"status", "/api/v1/ring", `{"new": 1, "digest":"d","regions":["us"]}`},
		{"status --all-regions", "/api/v1/ring?allRegions=true", `{"digest":"d","regions":["us"]}`},
		{"locate a/b", "/api/v1/ring/locate/-?name=a%2Fb", `{"new": 1, "code":"a/b","style":"alias"}`},
	} {
		u := newUser(t)
		u.stub(func(w http.ResponseWriter, r *http.Request) {
			if r.RequestURI != c.uri {
				t.Errorf("%s asked for %s, want %s", c.line, r.RequestURI, c.uri)
			}
			_, _ = w.Write([]byte(c.doc))
		})
		if got := u.ok(strings.Fields("ring " + c.line + " --json")...); got != c.doc {
			t.Errorf("%s printed %s, want %s", c.line, got, c.doc)
		}
	}
}

func TestRingCheckRefusesOtherJSON(t *testing.T) {
	contains(t, userOfRing(t, wire.Overview{}).fails(ExitFailure, "ring", "check"), "not as Ringlet's API does")
}

func TestRingStatusLayout(t *testing.T) {
	r := ringOf(slices.Concat(agreeing("us-1", "us-2"), agreeing("eu-\x1b[2J"))...)
	r.Nodes[0].Share = 0.75
	r.Nodes[2].Digest = "abc"
	r.Nodes[1] = wire.NodeStatus{Name: "us-2", Region: "us", State: wire.NodeUnreachable, Share: 0.25}
	r.Regions = append(r.Regions, "ap")
	const want = `Region us (https://us.short.test): 2 nodes, 1 problem
  NODE  STATE        WORKER  SHARE              LINKS  CACHE          HITS   VERSION
  us-1  alive        0       ██████████  75.0%  1,000  2.0MiB/256MiB  90.0%  v1
  us-2  unreachable  -       ███▍        25.0%  -      -              -      -
  ! us-2 is on the ring, but does not answer

Region eu (https://eu.short.test): 1 node, on ring abc
  NODE        STATE  WORKER  SHARE              LINKS  CACHE          HITS   VERSION
  eu-\x1b[2J  alive  0       ██████████ 100.0%  1,000  2.0MiB/256MiB  90.0%  v1

Region ap: no answer
  ! ap is silent: it has no running node, or its Cassandra cannot be reached`
	if got := userOfRing(t, r).ok("ring", "status", "--all-regions"); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestRingShowsEdges(t *testing.T) {
	r := ringOf(agreeing("us-1")...)
	r.Edges = []wire.EdgeStatus{
		{Name: "lima", Host: "\x1b[2J", State: wire.EdgeSilent, Region: "eu", LagSeconds: 125.4, WaitingClicks: 1200},
		{Name: "oslo", Host: "o:80", State: wire.EdgeLagging, Region: "eu", LagSeconds: 7},
		{
			Name: "sydney", Host: "s:80", State: wire.EdgeCurrent, Region: "us", LagSeconds: 0.8,
			CacheLinks: 1000, CacheBytes: 2 << 20, CacheLimitBytes: 256 << 20, HitRate: 0.9, Version: "v1",
		},
	}
	u := userOfRing(t, r)
	contains(t, u.ok("ring", "status"), `

Edges: 1 of 3 current
  EDGE    HOST     STATE    FOLLOWS  LAG   LINKS  CACHE          HITS   CLICKS WAITING  VERSION
  lima    \x1b[2J  silent   eu       2m5s  0      0B/0B          0.0%   1,200           -
  oslo    o:80     lagging  eu       7.0s  0      0B/0B          0.0%   0               -
  sydney  s:80     current  us       0.8s  1,000  2.0MiB/256MiB  90.0%  0               v1
  ! lima (\x1b[2J) is silent: it has died, is cut off, or its key is refused
  ! oslo (o:80) may lack the changes of the last 7.0s`)

	lacks(t, u.ok("ring", "check"), "lima")
	checked := u.run(ExitFailure, "ring", "check", "--edges", "--json")
	contains(t, checked.stdout, `"kind":"edge-silent"`, `"kind":"edge-lagging"`)
	contains(t, checked.stderr, "failed for lima, oslo")
}
