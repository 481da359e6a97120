package certificates

import (
	"cmp"
	"context"
	"crypto/rand"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
)

const (
	lockList = "certificate locks"
	// lockLease is how long a lock outlives a holder that has crashed.
	lockLease = 15 * time.Second
	// unlocked is the value of a lock that was given back.
	unlocked = "unlocked"
)

// Locks are held by one node of all regions at a time.
type Locks struct {
	Rows jobs.Rows
	Now  func() time.Time
	// renewEvery is a third of the lease, unless a test sets it.
	renewEvery time.Duration
}

// TryLock takes a lock, or fails with [link.ErrConflict] if another has it.
// It returns a context that ends if the lock is lost, and a function that gives the lock back.
func (l *Locks) TryLock(ctx context.Context, name string) (held context.Context, unlock func(), err error) {
	swap := func(ctx context.Context, old, next []byte) error {
		return l.Rows.SwapJobRow(ctx, old, jobs.Row{List: lockList, Name: name, Value: next}, l.Now().Add(lockLease))
	}
	last, err := l.Rows.JobRow(ctx, lockList, name)
	if err != nil {
		return nil, nil, err
	}
	if last != nil && string(last) != unlocked {
		return nil, nil, link.ErrConflict
	}
	token := []byte(rand.Text())
	if err := swap(ctx, last, token); err != nil {
		return nil, nil, err
	}

	held, lose := context.WithCancelCause(ctx)
	var renewing sync.WaitGroup
	renewing.Go(func() {
		for wait.For(held, cmp.Or(l.renewEvery, lockLease/3)) {
			if err := swap(held, token, token); err != nil {
				lose(err)
			}
		}
	})
	unlock = func() {
		lose(nil)
		renewing.Wait()
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
		defer cancel()
		_ = swap(ctx, token, []byte(unlocked)) // else it lapses
	}
	return held, unlock, nil
}
