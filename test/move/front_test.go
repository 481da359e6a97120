package move

import (
	"errors"
	"fmt"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/test/rig"
)

const (
	tag      = "sms"
	visitors = 4
	// pace leaves the processor to the servers.
	pace = 5 * time.Millisecond
)

// front stands for DNS or a load balancer, and for the visitors who come through it.
type front struct {
	t     *testing.T
	links []rig.Link
	// served counts each link's redirects.
	served []atomic.Int64
	next   atomic.Int64

	// mu is held for each visit, so that a node which has been switched away from has none in flight.
	mu    sync.RWMutex
	nodes []*rig.Client
	// open is how many of the links are visited.
	open int
}

// newFront begins the visits, which go on until the test ends.
func newFront(t *testing.T, links []rig.Link) *front {
	f := &front{t: t, links: links, served: make([]atomic.Int64, len(links))}
	var running sync.WaitGroup
	t.Cleanup(running.Wait)
	for range visitors {
		running.Go(func() {
			for ticks := time.Tick(pace); t.Context().Err() == nil; <-ticks {
				f.visit()
			}
		})
	}
	return f
}

func (f *front) visit() {
	f.mu.RLock()
	defer f.mu.RUnlock()
	if len(f.nodes) == 0 {
		return
	}
	turn := int(f.next.Add(1))
	i := turn / len(f.nodes) % f.open
	status, err := f.nodes[turn%len(f.nodes)].OpenAsPerson(f.links[i].Code)
	if status == http.StatusFound {
		f.served[i].Add(1)
	} else if f.t.Context().Err() == nil {
		f.t.Errorf("a visit got %d: %v", status, err)
	}
}

// sendTo shares the visits to the first so many links among some nodes, and returns once each node has had one to each.
func (f *front) sendTo(links int, nodes ...*rig.Node) {
	f.mu.Lock()
	f.open = links
	f.nodes = nil
	for _, n := range nodes {
		f.nodes = append(f.nodes, n.Client)
	}
	enough := f.next.Load() + int64(links*len(nodes)+visitors)
	f.mu.Unlock()
	rig.Eventually(f.t, func() error {
		if len(nodes) > 0 && f.next.Load() < enough {
			return errors.New("there are too few visits")
		}
		return nil
	})
}

// matches returns an error unless a node's totals are those of the redirects that were served.
func (f *front) matches(n *rig.Node) error {
	var all stats
	for i, l := range f.links {
		served := f.served[i].Load()
		if got, err := statsOf(n, "links/"+l.Code+"/"); err != nil || got.Clicks != served {
			return errors.Join(err, fmt.Errorf("link %d has %d clicks, and was opened %d times", i, got.Clicks, served))
		}
		all.Clicks += served
		all.ClickedLinks += min(served, 1)
	}
	if got, err := statsOf(n, "tags/"+tag+"/"); err != nil || got != all {
		return errors.Join(err, fmt.Errorf("the tag has %+v, want %+v", got, all))
	}
	if got, err := statsOf(n, ""); err != nil || got.Clicks != all.Clicks {
		return errors.Join(err, fmt.Errorf("the workspace has %d clicks, want %d", got.Clicks, all.Clicks))
	}
	f.t.Logf("%d redirects, of %d links, are all counted", all.Clicks, all.ClickedLinks)
	return nil
}
