package origins

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http/httptrace"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/edges/protocol"
)

const (
	// An origin is checked every checkEvery, or sooner after a failure. One that refuses the key counts the attempts.
	checkEvery, recheckAfter, refusedFor = time.Second, 250 * time.Millisecond, 5 * time.Second
	// checkPatience allows for a new connection, and for the check of a slow store.
	checkPatience = 2500 * time.Millisecond
	// lostAfter failed checks in a row, an origin no longer counts as answering.
	lostAfter = 2
	// roundTripSamples are kept, and the shortest counts, since a busy moment only ever adds time.
	roundTripSamples = 8

	// The best origin has spareConnections used every spareEvery, so that a miss finds one open.
	spareConnections = 8
	spareEvery       = 20 * time.Second
)

// State is what is known of an origin.
type State struct {
	// Status is the last that it gave.
	protocol.Status
	Answers   bool
	RoundTrip time.Duration

	failures   int
	refusal    error
	roundTrips []time.Duration
}

// drawback orders origins before their distance does.
func (s *State) drawback() int {
	switch {
	case s.failures > 0:
		return 3
	case s.Problem != "":
		return 2
	case s.ReadOnly:
		return 1
	}
	return 0
}

// State returns what is known of the origin now.
func (o *Origin) State() State {
	o.set.mu.Lock()
	defer o.set.mu.Unlock()
	return o.state
}

// AfterLoss is [context.AfterFunc] for when an origin from [Set.Answering] no longer answers.
func (o *Origin) AfterLoss(f func()) (stop func() bool) {
	o.set.mu.Lock()
	defer o.set.mu.Unlock()
	return context.AfterFunc(o.reachable, f)
}

// Run checks the origins until ctx ends.
func (s *Set) Run(ctx context.Context) {
	var watchers sync.WaitGroup
	for _, o := range s.all {
		watchers.Go(func() { o.watch(ctx) })
	}
	watchers.Wait()
}

// Close closes the kept connections.
func (s *Set) Close() error {
	for _, o := range s.all {
		o.transport.CloseIdleConnections()
	}
	return nil
}

func (o *Origin) watch(ctx context.Context) {
	var spared time.Time
	for pause := time.Duration(0); wait.For(ctx, pause); {
		status, roundTrip, err := o.check(ctx)
		switch {
		case ctx.Err() != nil:
		case isRefusal(err):
			pause = refusedFor
		case err != nil:
			o.failed(err)
			pause = recheckAfter
			spared = time.Time{}
		default:
			o.answered(status, roundTrip)
			pause = checkEvery
			if time.Since(spared) > spareEvery && o.keepConnections(ctx, status) {
				spared = time.Now()
			}
		}
	}
}

// check leaves the making of a connection out of the round trip.
func (o *Origin) check(ctx context.Context) (status protocol.Status, roundTrip time.Duration, err error) {
	ctx, cancel := context.WithTimeout(ctx, checkPatience)
	defer cancel()
	var sent atomic.Pointer[time.Time]
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { sent.Store(new(time.Now())) }}
	if err := o.Call(httptrace.WithClientTrace(ctx, trace), protocol.PathStatus, struct{}{}, &status, 0); err != nil {
		return status, 0, err
	}
	return status, time.Since(*sent.Load()), nil
}

// keepConnections reports whether it had anything to do.
func (o *Origin) keepConnections(ctx context.Context, status protocol.Status) bool {
	ailing := status.Problem != "" || status.ReadOnly
	if ailing {
		// By now the URL may lead to a node that is well, or to the new server of a move.
		o.transport.CloseIdleConnections()
	}
	if best := o.set.Answering(); len(best) == 0 || best[0] != o {
		return ailing
	}
	_ = fanout.Each(spareConnections, spareConnections, func(int) error {
		_, _, err := o.check(ctx)
		return err
	})
	return true
}

func (o *Origin) answered(status protocol.Status, roundTrip time.Duration) {
	o.set.mu.Lock()
	defer o.set.mu.Unlock()
	before := &o.state
	if !before.Answers {
		o.set.cfg.Logger.Info("an origin answers", "origin", o.URL, "region", status.Region)
		o.reachable, o.lose = context.WithCancel(context.Background())
	}
	if status.Problem != "" && status.Problem != before.Problem {
		o.set.cfg.Logger.Warn("an origin is not healthy", "origin", o.URL, "problem", status.Problem)
	}
	samples := before.roundTrips[max(len(before.roundTrips)+1-roundTripSamples, 0):]
	samples = append(samples, roundTrip)
	o.state = State{Status: status, Answers: true, RoundTrip: slices.Min(samples), roundTrips: samples}
	o.set.rank()
}

// explainHandshake is for an origin that waits for its first certificate, whose challenge may wait for this edge.
func explainHandshake(err error) error {
	if alert, ok := errors.AsType[*net.OpError](err); ok && alert.Op == "remote error" {
		return fmt.Errorf("%w; it may have no certificate yet: give it a --tls-cert, or point DNS at it until --acme has got one", err)
	}
	return err
}

func (o *Origin) failed(err error) {
	o.set.mu.Lock()
	defer o.set.mu.Unlock()
	s := &o.state
	s.failures++
	switch {
	case isRefusal(err):
		s.refusal = err
		s.Answers = false
	case s.failures == lostAfter:
		o.set.cfg.Logger.Warn("an origin does not answer", "err", explainHandshake(err))
		if s.Answers {
			o.lose()
		}
		s.Answers = false
		// They may all be dead, and each would take a call's patience to find that out.
		o.transport.CloseIdleConnections()
	}
	o.set.rank()
}
