package idgen

import (
	"context"
	"log/slog"
	"sync"
	"time"
)

const retryEvery = 500 * time.Millisecond

// keeper gets grants in the background, and tells those who wait for one how
// the last attempt went.
type keeper struct {
	log    *slog.Logger
	wanted signal

	mu      sync.Mutex
	err     error
	changed chan struct{} // closed and replaced by announce
}

func newKeeper(log *slog.Logger, style Style) *keeper {
	return &keeper{log: log.With("style", string(style)), wanted: newSignal(), changed: make(chan struct{})}
}

// run calls attempt whenever a grant is wanted or tick fires, and repeats it
// until it succeeds. Demand does not hurry those repeats.
func (k *keeper) run(ctx context.Context, tick <-chan time.Time, attempt func(context.Context) error) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-k.wanted:
		case <-tick:
		}
		for {
			err := attempt(ctx)
			if ctx.Err() != nil {
				return
			}
			k.record(err)
			if err == nil {
				break
			}
			if !sleep(ctx, retryEvery) {
				return
			}
		}
	}
}

func (k *keeper) record(err error) {
	k.mu.Lock()
	before := k.err
	k.err = err
	k.mu.Unlock()

	switch {
	case err != nil && before == nil:
		k.log.Warn("cannot lease codes; retrying", "error", err)
	case err == nil && before != nil:
		k.log.Info("leasing codes again")
	}
	k.announce()
}

// announce makes all who wait look again.
func (k *keeper) announce() {
	k.mu.Lock()
	defer k.mu.Unlock()
	close(k.changed)
	k.changed = make(chan struct{})
}

// status returns a channel that closes at the next change, and the last
// attempt's error. Call it before looking for a grant, or one that arrives in
// between is missed.
func (k *keeper) status() (changed <-chan struct{}, err error) {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.changed, k.err
}

// signal wakes one goroutine. Raising it never blocks.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}

// sleep reports whether d passed before ctx ended.
func sleep(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
