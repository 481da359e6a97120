package main

import (
	"context"
	"errors"
	"log"
	"math/rand/v2"
	"net/http"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/heavy"
	"ringlet/test/rig"
)

const (
	// heavyRows makes two lists at once enough to fill a workspace's share of a node's statements.
	heavyRows = 100
	// After a burst, the heavy workspace rests burstRest times as long as that took. All nodes share
	// one machine, and if it were never idle, its stalls would excuse every failure.
	burstRest   = 3
	longestRest = 5 * time.Second
)

// openHeavy makes the heavy workspace, and waits until every node knows its key.
func (r *run) openHeavy() error {
	if r.burst == 0 {
		return nil
	}
	// A Cassandra that has just started may be too slow for the first batch.
	err := rig.Poll(rig.Patience, func() (err error) {
		r.heavy, err = heavy.New(r.nodes[0].client, heavyRows)
		return err
	})
	if err != nil {
		return err
	}
	return each(r.nodes, func(n *node) error {
		return rig.Poll(rig.Patience, func() error { return r.heavy.KnownTo(n.client) })
	})
}

// sendBursts has the heavy workspace call one node after another until ctx ends. Its calls are not in the history.
func (r *run) sendBursts(ctx context.Context) error {
	if r.burst == 0 {
		return nil
	}
	random := rand.New(rand.NewPCG(r.seed, 0))
	calls := heavy.Calls()
	for rest := time.Duration(0); wait.For(ctx, rest); {
		n := r.nodes[random.IntN(len(r.nodes))]
		began := time.Now()
		if n.Ready() {
			err := rig.Each(r.burst, r.burst, func(i int) error { return r.heavy.Send(n.client, calls[i%len(calls)]) })
			if err != nil {
				return err
			}
		}
		rest = min(max(burstRest*time.Since(began), probeEvery), longestRest)
	}
	statuses := r.heavy.Statuses()
	log.Printf("%s: the heavy workspace's answers by status, with 0 for none: %v", r.name, statuses)
	if statuses[http.StatusOK] == 0 {
		return errors.New("the heavy workspace was never served")
	}
	return nil
}
