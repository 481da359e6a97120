package cassandra

import (
	"context"
	"errors"
	"sync"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// unwatched returns a store on the same keyspace whose region is neither pinged
// nor dialled again, unless the test does it.
func unwatched(t *testing.T, s *Store) *Store {
	t.Helper()
	r := &region{regionEntry: s.local.regionEntry, number: s.local.number, access: &s.access, logger: quiet, seeds: s.local.seeds}
	r.traffic = newTraffic()
	r.ctx, r.stop = context.WithCancel(t.Context())
	r.info.Store(s.local.info.Load())
	rig.Check(t, r.connect(t.Context()))
	t.Cleanup(r.watch) // its context has ended by then, so it only closes the sessions

	other := &Store{access: s.access, logger: quiet, writeLevel: s.writeLevel, codec: s.codec, index: newIndexCache(), local: r}
	other.listed = s.listed
	other.gaps = s.gaps
	other.cuts = s.cuts
	other.others.Store(&[]*region{})
	return other
}

func testReplacedSession(t *testing.T, s *Store) {
	first := s.session()
	busy, stop := context.WithCancel(t.Context())
	defer stop()
	var writers sync.WaitGroup
	for range 8 {
		writers.Go(func() {
			for busy.Err() == nil {
				if err := s.Insert(t.Context(), []link.Record{storetest.NewRecord()})[0]; err != nil {
					t.Errorf("while the session was replaced: %v", err)
					return
				}
			}
		})
	}
	err := errors.Join(s.local.connect(t.Context()), s.local.connect(t.Context()))
	stop()
	writers.Wait()
	rig.Check(t, err)

	s.local.stop()
	s.local.watch()
	if !first.driver.Closed() {
		t.Error("a replaced session outlives its region")
	}
}

// loseCoordinator leaves a store as the death of a Cassandra node does: the next
// statement fails at once, and the ping that was under way is late.
func loseCoordinator(s *Store) {
	s.session().close()
	s.local.traffic.epoch = time.Now().Add(-cutOffAfter/2 - time.Millisecond)
	s.local.traffic.answered.Store(1)
}

func testLostCoordinator(t *testing.T, s *Store) {
	alias := storetest.Revise(storetest.NewRecord(), func(*link.Record) {})
	rival := alias
	rival.Token++

	loseCoordinator(s)
	if err := s.Swap(t.Context(), nil, &alias); !errors.Is(err, link.ErrUnavailable) {
		t.Fatalf("with no replica left, Swap = %v", err)
	}

	for _, claim := range []struct {
		record *link.Record
		want   error
	}{{&alias, nil}, {&rival, link.ErrConflict}} {
		// The others answer when the first attempt has long failed.
		others, answer := unwatched(t, s).local, make(chan error)
		others.session().traffic = s.local.traffic
		loseCoordinator(s)
		go func() { answer <- s.Swap(t.Context(), nil, claim.record) }()
		select {
		case err := <-answer:
			t.Fatalf("Swap did not wait for the late ping: %v", err)
		case <-time.After(pingEvery / 5):
		}
		s.local.current.Store(others.session())
		rig.Check(t, s.local.ping(t.Context(), others.session()))
		if err := <-answer; !errors.Is(err, claim.want) {
			t.Fatalf("Swap = %v, want %v", err, claim.want)
		}
	}
}
