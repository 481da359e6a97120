package outbox

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/edge/origins"
)

const (
	// lookEvery is how soon a change in the origins is noticed.
	lookEvery  = 250 * time.Millisecond
	retryAfter = time.Second
	// callTimeout outlasts the origin's own, so that a batch is seldom repeated while it is still being stored.
	callTimeout = 30 * time.Second
	drainPoll   = 10 * time.Millisecond
)

var errLost = errors.New("it has stopped answering")

// Run delivers the files until ctx ends. Each origin has its own loop, so that a slow one holds up no other.
func (o *Outbox) Run(ctx context.Context) {
	var senders sync.WaitGroup
	for _, origin := range o.cfg.Origins.All() {
		senders.Go(func() {
			o.keepDelivering(ctx, "clicks", func(ctx context.Context) (bool, error) { return o.deliverCounts(ctx, origin) })
		})
	}
	senders.Go(func() { o.keepDelivering(ctx, "click events", o.deliverEvents) })
	senders.Wait()
}

func (o *Outbox) keepDelivering(ctx context.Context, what string, deliver func(context.Context) (found bool, err error)) {
	failing := false
	for ctx.Err() == nil {
		o.mu.Lock()
		changed := o.changed
		o.mu.Unlock()
		found, err := deliver(ctx)
		switch {
		case ctx.Err() != nil:
		case err != nil:
			o.failures.Add(1)
			if !failing {
				o.cfg.Logger.Warn("cannot deliver "+what+"; keeping them on disk and trying again", "err", err)
			}
			failing = true
			wait.For(ctx, retryAfter)
		case found:
			failing = false
		default:
			select {
			case <-changed:
			case <-time.After(lookEvery):
			case <-ctx.Done():
			}
		}
	}
}

// call gives up once the origin counts as lost, since its connection may then be silent for good.
func call(ctx context.Context, origin *origins.Origin, path string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	ctx, giveUp := context.WithCancelCause(ctx)
	defer giveUp(nil)
	defer origin.AfterLoss(func() { giveUp(errLost) })()
	return origin.Call(ctx, path, in, out, 0)
}

// Drain waits for [Outbox.Run] to deliver what the origins will take now, or for ctx to end. Its error says what is left.
func (o *Outbox) Drain(ctx context.Context) error {
	for ctx.Err() == nil && o.deliverable() {
		wait.For(ctx, drainPoll)
	}
	if left := o.Stats(); left.Waiting+left.EventsWaiting > 0 {
		return fmt.Errorf("%d clicks and %d events wait in %s", left.Waiting, left.EventsWaiting, o.dir)
	}
	return nil
}

func (o *Outbox) deliverable() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	hasCounts := func(origin *origins.Origin) bool {
		_, files := o.countsFor(origin)
		return len(files) > 0
	}
	return slices.ContainsFunc(o.cfg.Origins.All(), hasCounts) || len(o.events) > 0 && len(o.eventTakers()) > 0
}
