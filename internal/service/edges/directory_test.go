package edges

import (
	"context"
	"fmt"
	"strings"
	"testing"
	"time"

	"ringlet/internal/service/edges/protocol"
)

// nodes is a board, and the time of the nodes that post on it.
type nodes struct {
	elapsed time.Duration
	posts   map[string]posted
}

type posted struct {
	text      []byte
	at, until time.Duration
}

func (n *nodes) PostEdges(_ context.Context, node string, post []byte, life time.Duration) error {
	n.posts[node] = posted{post, n.elapsed, n.elapsed + life}
	return nil
}

func (n *nodes) EdgePosts(_ context.Context, visit func([]byte, time.Duration)) {
	for _, p := range n.posts {
		if n.elapsed < p.until {
			visit(p.text, n.elapsed-p.at)
		}
	}
}

// twoRegions returns a node of each, whose clocks are a day apart.
func twoRegions() (n *nodes, us, eu *Directory) {
	n = &nodes{posts: map[string]posted{}}
	node := func(region string, epoch time.Time) *Directory {
		return &Directory{Board: n, Node: region + "-1", Region: region, Now: func() time.Time { return epoch.Add(n.elapsed) }}
	}
	return n, node("us", time.Unix(1e9, 0)), node("eu", time.Unix(1e9+86400, 0))
}

func sydney(host string, uptime float64) Sighting {
	return Sighting{Name: "sydney", Report: protocol.Report{Host: host, Process: host, UptimeSeconds: uptime, LagSeconds: 1}}
}

func lists(t *testing.T, d *Directory, want string) {
	t.Helper()
	var got []string
	for _, s := range d.List(t.Context()) {
		line := fmt.Sprint(s.Report.Host, " ", s.Region, " ", s.LagSeconds())
		if s.Silent() {
			line += " silent"
		}
		got = append(got, line)
	}
	if text := strings.Join(got, ", "); text != want {
		t.Errorf("%s lists %q, want %q", d.Node, text, want)
	}
}

func TestTheLatestReportCountsWhicheverNodeHeardIt(t *testing.T) {
	n, us, eu := twoRegions()
	us.post(t.Context())
	if len(n.posts) > 0 {
		t.Error("a node with no edges has posted")
	}
	eu.hear(sydney("a", 100))
	eu.post(t.Context())
	n.elapsed += 2 * time.Second
	lists(t, us, "a eu 3")

	restarted := sydney("a", 0)
	restarted.Report.Process = "new"
	us.hear(restarted)
	us.post(t.Context())
	lists(t, us, "a us 1")
	lists(t, eu, "a us 1")
}

func TestASilentEdgeIsListedForAnHour(t *testing.T) {
	n, us, eu := twoRegions()
	us.hear(sydney("a", 100))
	n.elapsed += time.Hour
	us.post(t.Context())
	lists(t, eu, "a us 3601 silent")
	if us.Heard() != 0 {
		t.Error("it counts as heard lately")
	}
	n.elapsed += postLife
	us.post(t.Context())
	lists(t, us, "")
}

func TestAnEdgeThatHasLeftDoesNotComeBack(t *testing.T) {
	n, us, eu := twoRegions()
	us.hear(sydney("a", 100))
	goodbye := sydney("a", 102)
	goodbye.Left = true
	eu.hear(goodbye)
	n.elapsed += time.Second
	eu.hear(sydney("a", 101)) // a sync that was on its way
	us.hear(sydney("a", 101))
	eu.post(t.Context())
	lists(t, us, "")

	// The node that heard it leave stops.
	n.elapsed += 2 * silentAfter
	us.prune(t.Context())
	n.elapsed += postLife
	lists(t, us, "")
}

func TestANewEdgeTakesThePlaceOfOneThatDied(t *testing.T) {
	n, us, _ := twoRegions()
	us.hear(sydney("a", 100))
	n.elapsed += time.Second
	us.hear(sydney("b", 100))
	n.elapsed += time.Minute
	us.hear(sydney("c", 160))
	us.hear(Sighting{Name: "tokyo", Report: protocol.Report{Host: "t"}})
	lists(t, us, "a us 62 silent, b us 61 silent, c us 1, t us 0")
	us.hear(sydney("d", 5))
	lists(t, us, "a us 62 silent, c us 1, d us 1, t us 0")
}

func TestTheDirectoryIsBounded(t *testing.T) {
	n, us, _ := twoRegions()
	for i := range maxEdges + 1 {
		n.elapsed += time.Millisecond
		us.hear(sydney(fmt.Sprint(i), 100))
	}
	if list := us.List(t.Context()); len(list) != maxEdges || list[0].Report.Host != "1" {
		t.Errorf("it lists %d edges from %q, want all but the first", len(list), list[0].Report.Host)
	}

	n, us, _ = twoRegions()
	odd := sydney("\x1b"+strings.Repeat("h", 1<<20), 100)
	odd.Report.LagSeconds = -1e300
	odd.Report.Warm = make([]byte, maxBytes)
	us.hear(odd)
	lists(t, us, "\uFFFD"+strings.Repeat("h", maxTextLength-1)+" us 0")
	for i := range 100 {
		large := sydney(fmt.Sprint(i), 100)
		large.Report.Warm = make([]byte, maxReportBytes/2)
		us.hear(large)
	}
	us.post(t.Context())
	if size := len(n.posts[us.Node].text); size < maxBytes/2 || size > maxBytes*11/10 {
		t.Errorf("its post has %d bytes", size)
	}
}
