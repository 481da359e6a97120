package cluster

import (
	"crypto/rand"
	"errors"
	"net/http"
	"slices"
	"testing"
	"time"

	"ringlet/test/rig"
)

func TestChangesSpreadWithAndWithoutDirectCalls(t *testing.T) {
	nodes := newRegion(t).relayedRing("abc")
	links := makeLinks(t, nodes[0], 7)
	visit(t, links, nodes...)
	spread(t, links[:3], nodes...)

	// Each edit starts when the last has arrived. By the change log alone, each
	// would wait out most of the 400 ms between two polls.
	var took []time.Duration
	for range 15 {
		holds, err := edit(nodes[0], links[3])
		rig.Check(t, err)
		took = append(took, within(t, slack*spreadWithin, func() error { return holds(nodes[1]) }))
	}
	slices.Sort(took)
	median := took[len(took)/2]
	t.Logf("by direct call, the median edit took %v", median)
	if median > 150*time.Millisecond {
		t.Error("that is the pace of the change log")
	}

	for _, n := range nodes {
		n.relay.calls.Dropping.Store(true)
	}
	failed := growth(t, failures, nodes[0])
	t.Log("with direct calls dropped:")
	spread(t, links[4:], nodes...)
	rig.Eventually(t, func() error {
		if failed() == 0 {
			return errors.New("no call was dropped")
		}
		return nil
	})
}

func TestAnAliasThatWasJustMissedWorksEverywhere(t *testing.T) {
	nodes := newRegion(t).ring("abc")
	alias := "alias-" + rand.Text()
	to := rig.NewURL()
	rig.Check(t, onAll(nodes, func(n *node) error { return n.Answers(alias, http.StatusNotFound) }))
	_, err := nodes[0].Create(rig.Fields{"longUrl": to, "alias": alias})
	rig.Check(t, err)
	t.Logf("it took %v", within(t, slack*spreadWithin, func() error {
		return onAll(nodes, func(n *node) error { return n.Redirects(alias, to) })
	}))
}

// race repeats a round until three have had the intended order of events. A
// round misses it if a call times out, or the change log gets there first.
func race(t *testing.T, round func() (asIntended bool)) {
	t.Helper()
	rounds, counted := 0, 0
	rig.Eventually(t, func() error {
		rounds++
		if round() {
			counted++
		}
		if counted < 3 {
			return errors.New("too few rounds had the intended order of events")
		}
		return nil
	})
	t.Logf("%d of %d rounds had the intended order of events", counted, rounds)
}

func arrives(caught <-chan struct{}) bool {
	select {
	case <-caught:
		return true
	case <-time.After(time.Second):
		return false
	}
}

func TestAFillCannotUndoADelete(t *testing.T) {
	nodes := newRegion(t).relayedRing("abc")
	asker, owner, third := nodes[0], nodes[1], nodes[2]
	// cachedOnOwner returns a link that the asker has to ask for.
	cachedOnOwner := func(t *testing.T) rig.Link {
		links := makeOwned(t, ringOf(nodes...), owner, 1)
		visit(t, links, owner)
		return links[0]
	}
	// pausedFill holds back the owner's answer to the asker during meanwhile.
	pausedFill := func(t *testing.T, meanwhile func(l rig.Link)) bool {
		l := cachedOnOwner(t)
		failed := growth(t, failures, asker)
		caught, release := owner.relay.calls.Answers.HoldNext("")
		defer release()
		visited := make(chan error, 1)
		go func() {
			_, _, err := asker.Visit(l.Code) // it began before the delete, so either answer is right
			visited <- err
		}()
		held := arrives(caught) && len(visited) == 0
		meanwhile(l)
		held = held && len(visited) == 0
		release()
		rig.Check(t, <-visited)
		rig.Check(t, gone(l)(asker))
		return held && failed() == 0
	}

	t.Run("paused across a delete on the same node", func(t *testing.T) {
		race(t, func() bool {
			return pausedFill(t, func(l rig.Link) { rig.Check(t, asker.Delete(l.Code)) })
		})
	})

	t.Run("paused across a delete that is announced", func(t *testing.T) {
		race(t, func() bool {
			return pausedFill(t, func(l rig.Link) {
				rig.Check(t, third.Delete(l.Code))
				// A visit that comes before the announcement joins the paused fill,
				// and the round does not count. One that comes after must not.
				time.Sleep(20 * time.Millisecond)
				within(t, slack*spreadWithin, func() error { return gone(l)(asker) })
			})
		})
	})

	t.Run("from an owner that has not heard of it", func(t *testing.T) {
		race(t, func() bool {
			l := cachedOnOwner(t)
			reads := growth(t, storeReads, asker)
			asked := growth(t, hops, asker)
			caught, release := owner.relay.calls.Requests.HoldNext("")
			defer release()
			rig.Check(t, asker.Delete(l.Code))
			held := arrives(caught)
			rig.Check(t, gone(l)(asker))
			// The owner answered, and was not believed.
			return held && asked() == 1 && reads() == 1
		})
	})
}
