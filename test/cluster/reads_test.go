package cluster

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/test/rig"
)

func TestColdNodesReadEachLinkOnce(t *testing.T) {
	nodes := newRegion(t).ring("abcde")

	t.Run("2000 links on every node", func(t *testing.T) {
		links := makeLinks(t, nodes[0], 2000)
		// Neighbouring calls run at once, so the nodes race for each link.
		rig.Check(t, rig.Each(len(links)*len(nodes), 10, func(i int) error {
			l := links[i/len(nodes)]
			return nodes[i%len(nodes)].Redirects(l.Code, l.LongURL)
		}))
		perLink := float64(total(t, storeReads, nodes...)) / float64(len(links))
		t.Logf("%.4f store reads per link, and %d failed calls", perLink, total(t, failures, nodes...))
		if perLink < 1 || perLink > 1.1 {
			t.Error("want 1 to 1.1")
		}
	})

	t.Run("500 visitors of one link", func(t *testing.T) {
		l := makeLinks(t, nodes[0], 1)[0]
		reads := growth(t, storeReads, nodes...)
		const visitors = 500
		var connected sync.WaitGroup
		connected.Add(visitors)
		rig.Check(t, rig.Each(visitors, visitors, func(i int) error {
			visitor := rig.NewClient(nodes[i%len(nodes)].URL, "")
			err := visitor.Call(http.MethodGet, "/-/healthz", nil, nil, http.StatusOK)
			connected.Done()
			connected.Wait()
			if err != nil {
				return err
			}
			return visitor.Redirects(l.Code, l.LongURL)
		}))
		if reads() != 1 {
			t.Errorf("%d store reads, want 1", reads())
		}
	})
}

func TestANinthNodeWarmsFromTheOthers(t *testing.T) {
	r := newRegion(t)
	eight := r.ring("abcdefgh")
	links := makeLinks(t, eight[0], 1000)
	rig.Check(t, rig.Each(len(links), 8, func(i int) error { return eight[i%8].Redirects(links[i].Code, links[i].LongURL) }))

	ninth := r.describe("i")
	rig.Check(t, ninth.join(eight[0]))
	nine := append(slices.Clone(eight), ninth)
	awaitRing(t, nine...)
	// The digests show that these are the nodes' rings. A sample of keys would only add noise.
	moved := 0.0
	for _, move := range ringOf(eight...).Moves(ringOf(nine...)) {
		moved += move.Share
	}

	reads := growth(t, storeReads, nine...)
	// Each link is opened on a node that has not served it yet.
	rig.Check(t, rig.Each(len(links), 8, func(i int) error {
		return nine[(i%8+1+i/8%8)%9].Redirects(links[i].Code, links[i].LongURL)
	}))
	t.Logf("%.1f%% of keys moved; of %d links, %d came from former owners and %d from the store",
		100*moved, len(links), total(t, warmed, nine...), reads())
	if moved > 0.125 || reads() >= len(links)*2/100 {
		t.Error("want at most 12.5% moved, and under 2% read from the store")
	}
}

func TestAViralLinkNeedsNoHop(t *testing.T) {
	nodes := newRegion(t).ring("ab", smallCache)
	asker := nodes[0]
	links := makeOwned(t, ringOf(nodes...), nodes[1], 201)
	viral, cold := links[:1], links[1:]
	for range 20 {
		visit(t, viral, asker)
	}
	if got := total(t, hops, asker); got != 1 {
		t.Errorf("20 visits made %d hops, want 1", got)
	}

	// The cold links are several times the share kept for others' links.
	hits := growth(t, cacheHits, asker)
	for burst := range slices.Chunk(cold, 5) {
		visit(t, burst, asker)
		visit(t, viral, asker)
	}
	visits := len(cold) / 5
	t.Logf("among cold links, %d of %d visits to the viral one needed no hop", hits(), visits)
	// Eviction is approximate, and the cache counts no visits until it is half full.
	if hits() < visits*9/10 {
		t.Error("want nearly all")
	}
}

func TestAFrozenOwnerCostsOneTimeout(t *testing.T) {
	nodes := newRegion(t).ring("ab")
	asker, owner := nodes[0], nodes[1]
	links := makeOwned(t, ringOf(nodes...), owner, 21)
	visit(t, links[:1], asker)
	failed, reads := growth(t, failures, asker), growth(t, storeReads, asker)

	rig.Check(t, owner.Pause())
	// The signal takes a moment to stop every thread.
	rig.Eventually(t, owner.silent)
	began := time.Now()
	visit(t, links[1:2], asker)
	first := time.Since(began)
	visit(t, links[2:], asker)
	t.Logf("the first visit took %v, and the next 19 together %v",
		first.Round(time.Millisecond), (time.Since(began) - first).Round(time.Millisecond))
	if failed() != 1 || reads() != 20 || first > slack*time.Second {
		t.Errorf("%d failed calls and %d store reads, want one short timeout and 20 reads", failed(), reads())
	}

	rig.Check(t, owner.Resume())
	asked := growth(t, hops, asker)
	rig.Eventually(t, func() error {
		visit(t, makeOwned(t, ringOf(nodes...), owner, 1), asker)
		if asked() == 0 {
			return fmt.Errorf("%s is still skipped", owner.name)
		}
		return nil
	})
}

func (n *node) silent() error {
	res, err := (&http.Client{Timeout: 100 * time.Millisecond}).Get(n.URL + "/-/healthz")
	if err == nil {
		_ = res.Body.Close()
		return fmt.Errorf("%s still answers", n.name)
	}
	return nil
}

// Gossip ends a difference of views too soon to test, so the calls meant for b
// go to x, which is on another ring and takes y for the owner.
func TestALookupIsNeverPassedOn(t *testing.T) {
	r := newRegion(t)
	other := r.ring("xy")
	x, y := other[0], other[1]
	nodes := r.relayedRing("ab")
	theirs := ringOf(other...)
	links := slices.DeleteFunc(makeOwned(t, ringOf(nodes...), nodes[1], 40), func(l rig.Link) bool { return theirs.Owner(l.Code) != y.name })
	nodes[1].relay.calls.Divert(strings.TrimPrefix(x.Internal.URL, "http://"))

	visit(t, links, nodes[0])
	if total(t, hops, nodes[0]) == 0 || total(t, storeReads, x) == 0 {
		t.Error("x answered no lookup from the store")
	}
	if passed, read := total(t, hops, x), total(t, storeReads, y); passed+read != 0 {
		t.Errorf("x passed on %d lookups and y read %d links, want none", passed, read)
	}
}
