package cassandra

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/store"
)

const (
	pingEvery = 500 * time.Millisecond
	// cutOffAfter is how long a region may go without answering before it counts as cut off.
	cutOffAfter = 2 * time.Second
	// redialAfter is how many failed pings lead to a new session. The driver
	// can stay without hosts for good after all addresses have changed.
	redialAfter = 3
	// inTransit is how long after a region has frozen its last answers may still arrive.
	inTransit = 100 * time.Millisecond
)

// region is the connection to one datacenter, and what is known of it.
type region struct {
	regionEntry
	number int
	access *Access
	logger *slog.Logger
	// seeds are dialled as well as the nodes in info.
	seeds   []string
	traffic *traffic

	info    atomic.Pointer[regionInfo]
	filled  atomic.Bool
	current atomic.Pointer[session]
	// lastPing is the region's clock. Whether the region answers is up to traffic.
	lastPing atomic.Pointer[clockReading]
	// readUpTo is this node's cursor in the region's change log.
	readUpTo atomic.Int64
	// polled is when the last look at the region's registries that saw everything began.
	polled atomic.Pointer[time.Time]
	// catchingUp is set while old entries of that log are being replayed.
	catchingUp atomic.Bool

	// ctx ends when the region is removed or the store is closed.
	ctx      context.Context
	stop     context.CancelFunc
	followed bool
	// failStatements ends the session's answering context. It belongs to watch.
	failStatements context.CancelFunc
	// retiring has a goroutine for each session that was replaced. watch waits for them.
	retiring sync.WaitGroup
}

// regionInfo is what refreshRegions last found.
type regionInfo struct {
	nodes    []string
	replicas int
	reach    store.Reach
}

// session is nil until the region has been reached. The local one always has been.
func (r *region) session() *session { return r.current.Load() }

func (r *region) connected() bool { return r.answeredWithin(cutOffAfter) }

func (r *region) answeredWithin(span time.Duration) bool {
	return r.session() != nil && r.traffic.answeredWithin(span)
}

// ping asks a quorum of the region's replicas, and reads its clock.
func (r *region) ping(ctx context.Context, s *session) error {
	if s == nil {
		return errors.New("not connected")
	}
	now := clockReading{asked: time.Now()}
	// With COUNT there is an answer even if the row has not arrived.
	st := cql("SELECT toUnixTimestamp(now()), COUNT(*) FROM meta WHERE name = ?", metaSchema)
	if _, err := s.with(queryTimeout).one(asControl(ctx), st, &now.micros, nil); err != nil {
		return err
	}
	now.micros *= 1000
	now.arrived = time.Now()
	r.lastPing.Store(&now)
	return nil
}

// connect replaces the session with a new one, if that one works.
func (r *region) connect(ctx context.Context) error {
	info := r.info.Load()
	s, err := dial(r.ctx, r.access, slices.Concat(info.nodes, r.seeds), r.Name, r.logger)
	if err != nil {
		return err
	}
	s.traffic = r.traffic
	s.hedge = info.replicas > 1
	if err := r.ping(ctx, s); err != nil {
		s.close()
		return err
	}
	r.setAnswering(s, true)
	if old := r.current.Swap(s); old != nil {
		r.retiring.Go(func() { r.retire(old) })
	}
	return nil
}

// retire closes a replaced session once no statement can still be running on it.
// It goes by the longest timeout and not by a count, which would miss a caller
// that is between two statements.
func (r *region) retire(old *session) {
	wait.For(r.ctx, adminTimeout)
	old.close()
}

// setAnswering lets a session's statements run, or fails them all.
func (r *region) setAnswering(s *session, answering bool) {
	current := s.answering.Load()
	switch {
	case !answering:
		r.failStatements()
	case current == nil || (*current).Err() != nil:
		ctx, cancel := context.WithCancel(context.Background())
		s.answering.Store(&ctx)
		r.failStatements = cancel
	}
}

// probe pings the region. If the ping fails while other statements are answered, the region is only slow.
func (r *region) probe() error {
	began := time.Now()
	err := r.ping(r.ctx, r.session())
	if r.answeredWithin(max(time.Since(began)-inTransit, pingEvery)) {
		return nil
	}
	return err
}

// watch keeps the session alive until the region's context ends, then closes it.
func (r *region) watch() {
	failures := 0
	pause := pingEvery
	for wait.For(r.ctx, pause) {
		began := time.Now()
		err := r.probe()
		// A slow ping is followed at once, or the gap between two answers could pass cutOffAfter.
		pause = max(pingEvery-time.Since(began), 0)
		if err == nil || errors.Is(err, context.DeadlineExceeded) {
			r.setAnswering(r.session(), err == nil)
		}
		if err != nil && (failures+1)%redialAfter == 0 {
			err = r.connect(r.ctx)
		}
		if err == nil {
			if failures >= redialAfter {
				r.logger.Info("Cassandra answers again", "region", r.Name)
			}
			failures = 0
			continue
		}
		failures++
		if failures == redialAfter && r.ctx.Err() == nil {
			r.logger.Warn("Cassandra does not answer", "region", r.Name, "err", err)
		}
	}
	if s := r.session(); s != nil {
		s.close()
	}
	r.retiring.Wait()
}
