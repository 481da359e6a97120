package idgen

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	mathrand "math/rand/v2"
	"sync"
	"time"
)

var (
	errAllLive   = fmt.Errorf("all %d worker numbers of this region are in use: stop a node, or wait for a dead one's lease to lapse", Workers)
	errTakenOver = errors.New("the worker number was taken over")
)

// worker holds a worker number and hands out the milliseconds granted to it,
// each at most once. One goroutine at a time may call take, renew and release.
type worker struct {
	cfg     Config
	holder  string
	renewer *renewer

	mu     sync.Mutex
	number int
	lease  Lease // as last confirmed; zero while no number is held
	spent  int64 // Unix milliseconds up to here are used or someone else's
}

// span is the Unix milliseconds first to last of one worker number.
type span struct {
	worker      int
	first, last int64
}

func newWorker(cfg Config) *worker {
	return &worker{cfg: cfg, holder: cfg.Label + rand.Text(), renewer: newRenewer(cfg.Logger, Snowflake), spent: epochMilli - 1}
}

// reserve uses up at most n granted milliseconds: those that end now, or, when
// the clock is behind, the next ones unspent. Since time ahead of the clock is
// spent only on demand, the clock catches up while the pool is full.
func (w *worker) reserve(n int64) (span, bool) {
	now := w.cfg.Now().UnixMilli()
	w.mu.Lock()
	defer w.mu.Unlock()
	if !w.covers(now) {
		return span{}, false
	}
	first := max(w.spent+1, now-n+1)
	w.spent = min(first+n-1, w.lease.Ceiling)
	return span{worker: w.number, first: first, last: w.spent}, true
}

// granted reports whether reserve would succeed.
func (w *worker) granted() bool {
	now := w.cfg.Now().UnixMilli()
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.covers(now)
}

// covers needs w.mu held.
func (w *worker) covers(now int64) bool {
	return max(w.spent+1, now) <= w.lease.Ceiling
}

func (w *worker) state() (number int, lease Lease, spent int64) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.number, w.lease, w.spent
}

// take leases a worker number.
func (w *worker) take(ctx context.Context) error {
	rows, err := readLeases(ctx, w.cfg.Leases)
	if err != nil {
		return err
	}
	var view [Workers]Lease
	for number := range view {
		view[number] = rows[workerLease(number)]
	}
	for range maxLostSwaps {
		number, ok := w.choose(&view)
		if !ok {
			return errAllLive
		}
		old := view[number]
		floor := w.floor(old)
		next, err := w.extend(old, floor)
		if err != nil {
			return err
		}
		current, swapped, err := swapLease(ctx, w.cfg.Leases, workerLease(number), old, next)
		if err != nil {
			return err
		}
		if swapped {
			w.mu.Lock()
			w.number = number
			w.lease = next
			w.spent = max(w.spent, floor)
			w.mu.Unlock()
			return nil
		}
		view[number] = current
	}
	return fmt.Errorf("take a worker number: lost %d swaps in a row", maxLostSwaps)
}

// floor returns the millisecond after which minting begins on a row. Ahead of the clock,
// all copies of the store would begin at the same one, so a scattering generator skips some.
func (w *worker) floor(row Lease) int64 {
	floor := max(row.Ceiling, epochMilli-1)
	if w.cfg.Scatter && floor > w.cfg.Now().UnixMilli() {
		return floor + mathrand.Int64N(maxLead.Milliseconds())
	}
	return row.Ceiling
}

// choose picks at random among the best numbers, so that nodes which start
// together seldom compete for a row.
func (w *worker) choose(view *[Workers]Lease) (number int, ok bool) {
	if w.cfg.Alone && !w.cfg.Scatter {
		return 0, true
	}
	now := w.cfg.Now().UnixMilli()
	var ready, ahead []int
	for number, row := range view {
		switch {
		case row.Holder == w.holder: // a swap that reported an error was applied
			return number, true
		case row.Ceiling <= now:
			ready = append(ready, number)
		case row.Holder == "" || w.cfg.Scatter: // a scattering generator has no live peer
			ahead = append(ahead, number)
		}
	}
	if len(ready) == 0 {
		ready = ahead
	}
	if len(ready) == 0 {
		return 0, false
	}
	return ready[mathrand.IntN(len(ready))], true
}

// extend returns the row that follows old and leaves a whole lease to mint in,
// counting from the clock or from floor, whichever is later.
func (w *worker) extend(old Lease, floor int64) (Lease, error) {
	_, _, spent := w.state()
	from := max(w.cfg.Now().UnixMilli(), spent, floor)
	ceiling := max(from+w.cfg.LeaseFor.Milliseconds(), old.Ceiling+1)
	if ceiling > lastMilli {
		return Lease{}, timeOutOfRange(time.UnixMilli(ceiling))
	}
	return Lease{Holder: w.holder, Ceiling: ceiling}, nil
}

// renew raises the ceiling, or takes another number if this one is lost.
func (w *worker) renew(ctx context.Context) error {
	number, lease, _ := w.state()
	if lease == (Lease{}) {
		return w.take(ctx)
	}
	next, err := updateLease(ctx, w.cfg.Leases, workerLease(number), lease, func(row Lease) (Lease, error) {
		// A row that differs from lease but names this holder is an earlier
		// renewal that reported an error. Nobody else has had the number since.
		if row.Holder != w.holder {
			return Lease{}, errTakenOver
		}
		return w.extend(row, 0)
	})
	switch {
	case errors.Is(err, errTakenOver):
		w.cfg.Logger.Warn("lost the worker number; taking another", "worker", number)
		w.setLease(Lease{})
		return w.take(ctx)
	case err != nil:
		return err
	}
	w.setLease(next)
	return nil
}

func (w *worker) setLease(lease Lease) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.lease = lease
}

// release frees the number and gives back the time not spent. Minting must
// have stopped. It does nothing once the number is no longer held.
func (w *worker) release(ctx context.Context) error {
	number, lease, spent := w.state()
	_, err := updateLease(ctx, w.cfg.Leases, workerLease(number), lease, func(row Lease) (Lease, error) {
		if row.Holder != w.holder {
			return Lease{}, errTakenOver
		}
		return Lease{Ceiling: spent}, nil
	})
	if err != nil && !errors.Is(err, errTakenOver) {
		return fmt.Errorf("free worker number %d: %w", number, err)
	}
	w.setLease(Lease{})
	return nil
}
