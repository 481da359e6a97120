package cassandra

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// faultyNetwork is between a driver and Cassandra, and loses or delays statements.
type faultyNetwork struct {
	// lose has a word. The statements that hold it are counted, and never arrive.
	lose  atomic.Value
	lost  atomic.Int64
	delay atomic.Int64
}

// interpose gives a store a session that goes through a faultyNetwork.
func interpose(t *testing.T, s *Store, timeout time.Duration) *faultyNetwork {
	t.Helper()
	network := &faultyNetwork{}
	cluster := gocql.NewCluster(s.access.Hosts...)
	cluster.Keyspace = s.access.Keyspace
	cluster.ProtoVersion = 4
	cluster.Consistency = gocql.LocalQuorum
	cluster.Timeout = adminTimeout
	cluster.WriteCoalesceWaitTime = 0 // so that each write is one frame
	cluster.Dialer = network
	driver, err := cluster.CreateSession()
	rig.Check(t, err)
	faulty := &session{driver: driver, traffic: s.local.traffic, timeout: timeout}
	s.local.setAnswering(faulty, true)
	s.local.current.Swap(faulty).close()
	return network
}

func (n *faultyNetwork) DialContext(ctx context.Context, network, address string) (net.Conn, error) {
	raw, err := new(net.Dialer).DialContext(ctx, network, address)
	if err != nil {
		return nil, err
	}
	return faultyConn{raw, n}, nil
}

type faultyConn struct {
	net.Conn
	network *faultyNetwork
}

func (c faultyConn) Write(frame []byte) (int, error) {
	if word, ok := c.network.lose.Load().(string); ok && bytes.Contains(frame, []byte(word)) {
		c.network.lost.Add(1)
		return len(frame), nil
	}
	later := bytes.Clone(frame)
	time.AfterFunc(time.Duration(c.network.delay.Load()), func() { _, _ = c.Conn.Write(later) })
	return len(frame), nil
}

// readUnknown fails unless the store says that it has no such link.
func readUnknown(ctx context.Context, s *Store, flow admission.Flow, code string) error {
	_, err := s.Get(admission.WithFlow(ctx, flow), link.Key{Code: code})
	if errors.Is(err, link.ErrNotFound) {
		return nil
	}
	return fmt.Errorf("read %s: %w", code, err)
}

// takeAllUnits leaves no unit for any flow, until release is called.
func takeAllUnits(t *testing.T, s *Store) (release func()) {
	queue := s.local.traffic.queue
	flows := []admission.Flow{"one half", "the other half"}
	for _, flow := range flows {
		rig.Check(t, queue.Acquire(t.Context(), flow, maxInFlight/2))
	}
	return func() {
		for _, flow := range flows {
			queue.Release(flow, maxInFlight/2)
		}
	}
}

func awaitWaiters(t *testing.T, s *Store, want int) {
	t.Helper()
	rig.Eventually(t, func() error {
		if got := s.Stats().Waiting; got != want {
			return fmt.Errorf("%d statements wait, want %d", got, want)
		}
		return nil
	})
}

func testFlood(t *testing.T, s *Store) {
	const flood = 500
	ctx := t.Context()
	s.local.filled.Store(true)
	network := interpose(t, s, time.Hour)
	network.lose.Store("flooded")
	results := make(chan error, flood)
	for range flood {
		go func() { results <- readUnknown(ctx, s, "heavy", "flooded") }()
	}
	wantAllSilent := func(statements int) {
		t.Helper()
		s.local.setAnswering(s.session(), false)
		for range statements {
			if err := <-results; !errors.Is(err, errSilent) {
				t.Fatalf("in a silent region: %v", err)
			}
		}
		s.local.setAnswering(s.session(), true)
	}
	awaitWaiters(t, s, flood-maxInFlight/2)
	rig.Check(t, readUnknown(ctx, s, admission.Visits, "visited"))
	storetest.Must(t, s.Insert(admission.WithFlow(ctx, "other"), storetest.NewRecords(200))...)
	if inFlight := network.lost.Load(); inFlight != maxInFlight/2 {
		t.Errorf("the flood has %d statements in flight", inFlight)
	}
	wantAllSilent(flood)

	network.lose.Store("a long list")
	for range flood {
		go func() {
			var term link.Term
			copy(term[:], "a long list")
			_, err := s.Postings(admission.WithFlow(ctx, "heavy"), term, link.ID{}, 1000)
			results <- err
		}()
	}
	awaitWaiters(t, s, flood-maxInFlight/2/maxCost)
	wantAllSilent(flood)

	defer takeAllUnits(t, s)()
	_, err := s.Leases(ctx)
	storetest.Must(t, err, s.Health(ctx), s.local.connect(ctx))
	if err := readUnknown(ctx, s, admission.Visits, "visited"); !errors.Is(err, admission.ErrOverloaded) {
		t.Errorf("a visit with no unit left, on a new session: %v", err)
	}
	go func() { results <- readUnknown(ctx, s, "other", "listed") }()
	awaitWaiters(t, s, 1)
	wantAllSilent(1)
}

// testTimedWrites has a change wait for longer than it may take to store.
func testTimedWrites(t *testing.T, s *Store) {
	release := takeAllUnits(t, s)
	v := version{record: storetest.NewRecord()}
	logged := make(chan error)
	go func() { logged <- s.logChange(t.Context(), &v, everywhere) }()
	awaitWaiters(t, s, 1)
	wait.For(t.Context(), logWriteTime)
	released := s.local.lastPing.Load().atLeast()
	release()
	rig.Check(t, <-logged)

	f := &follower{store: s, origin: s.local, cursor: released - time.Minute.Microseconds()}
	var timely, late atomic.Int64
	for minute := range int64(3) {
		rig.Check(t, f.readMinute(t.Context(), s.session(), f.cursor/microsPerMinute+minute, func(c *change) {
			switch {
			case !bytes.Equal(c.key, v.record.Key.Append(nil)):
			case c.at < released:
				late.Add(1)
			default:
				timely.Add(1)
			}
		}))
	}
	if timely.Load() == 0 || late.Load() != 0 {
		t.Errorf("%d entries have a position from after the wait, and %d from before", timely.Load(), late.Load())
	}
}

// keepReading runs the region's watch beside steady reads. stop ends the reads, and returns their first error.
func keepReading(t *testing.T, s *Store) (stop func() error) {
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	var failure error
	running.Go(s.local.watch)
	read := make(chan struct{})
	go func() {
		defer close(read)
		for failure == nil && wait.For(ctx, 20*time.Millisecond) {
			failure = readUnknown(t.Context(), s, admission.Visits, "visited")
		}
	}()
	t.Cleanup(running.Wait)
	return func() error {
		cancel()
		<-read
		return failure
	}
}

func awaitLost(t *testing.T, network *faultyNetwork, statements int64) {
	t.Helper()
	rig.Eventually(t, func() error {
		if lost := network.lost.Load(); lost < statements {
			return fmt.Errorf("%d statements were lost, want %d", lost, statements)
		}
		return nil
	})
}

func testLostPings(t *testing.T, s *Store) {
	s.local.filled.Store(true)
	network := interpose(t, s, adminTimeout)
	first, clock := s.session(), s.local.lastPing.Load()
	network.lose.Store(metaSchema)
	stop := keepReading(t, s)
	awaitLost(t, network, redialAfter+1)
	rig.Check(t, stop())
	if s.session() != first || s.local.lastPing.Load() != clock {
		t.Error("the session was replaced, or the clock was read without a ping")
	}

	// Now nothing is answered.
	if err := readUnknown(t.Context(), s, admission.Visits, metaSchema); !errors.Is(err, errSilent) {
		t.Errorf("with nothing answered: %v", err)
	}
}

func testLostHealthCheck(t *testing.T, s *Store) {
	s.local.filled.Store(true)
	network := interpose(t, s, adminTimeout)
	network.lose.Store(metaDrained(s.local.number))
	stop := keepReading(t, s)
	rig.Check(t, rig.Each(100, 100, func(int) error { return s.Health(t.Context()) }))
	rig.Check(t, stop())
	if reads := network.lost.Load(); reads != 1 {
		t.Errorf("100 checks at once made %d reads", reads)
	}
}

func testSlowStore(t *testing.T, s *Store) {
	s.local.filled.Store(true)
	network := interpose(t, s, adminTimeout)
	// A statement's first use takes a second round trip.
	storetest.Must(t, readUnknown(t.Context(), s, admission.Visits, "visited"), s.Health(t.Context()), s.local.probe())
	network.delay.Store(int64(1500 * time.Millisecond))
	stop := keepReading(t, s)
	for range 3 {
		rig.Check(t, s.Health(t.Context()))
	}
	rig.Check(t, stop())
}
