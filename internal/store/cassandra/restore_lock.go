package cassandra

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"sync"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/wait"
)

// One restore at a time holds a row of the meta table, and changes its value every second. A restore that finds the row
// held watches it: if the value changes, the holder is alive, and if not, it is taken over once it is restoreLockLife old.
const (
	metaRestoreLock   = "restore-lock"
	restoreLockLife   = 8 * time.Second
	restoreLockRenews = time.Second
)

var (
	errRestoreRunning = refusef("another restore into this keyspace is running")
	errRestoreLost    = refusef("another restore has taken this keyspace over")
)

type restoreLock struct {
	store *Store
	// holder begins each value that this restore writes.
	holder   []byte
	stop     context.CancelFunc
	renewing sync.WaitGroup

	mu      sync.Mutex
	value   []byte
	renewed time.Time
}

func lockRestore(ctx context.Context, s *Store) (*restoreLock, error) {
	l := &restoreLock{store: s, holder: []byte(rand.Text())}
	old, err := l.awaitLapse(ctx)
	if err != nil {
		return nil, err
	}
	l.value = old
	// Once the write is sent, an interrupt would leave a lock that nobody releases.
	err = l.renew(context.WithoutCancel(ctx), 0)
	if errors.Is(err, errRestoreLost) {
		return nil, errRestoreRunning
	}
	if err != nil {
		return nil, err
	}
	var renewing context.Context
	renewing, l.stop = context.WithCancel(asControl(s.ctx))
	l.renewing.Go(func() {
		for wait.For(renewing, restoreLockRenews) {
			_ = l.renew(renewing, 0) // confirm reports a lock that is lost
		}
	})
	return l, nil
}

// awaitLapse returns the row's value once it has no holder that is alive.
func (l *restoreLock) awaitLapse(ctx context.Context) ([]byte, error) {
	type row struct {
		value   []byte
		written int64
	}
	var first []byte
	began := time.Now()
	for {
		st := cql("SELECT value, WRITETIME(value) FROM meta WHERE name = ?", metaRestoreLock)
		rows, err := allEverywhere(ctx, l.store, st, func(r *row) []any { return []any{&r.value, &r.written} })
		if err != nil || len(rows) == 0 {
			return nil, err
		}
		if first == nil {
			first = rows[0].value
		}
		if !bytes.Equal(rows[0].value, first) {
			return nil, errRestoreRunning
		}
		if max(time.Since(began), l.store.now().Sub(time.UnixMicro(rows[0].written))) > restoreLockLife {
			return first, nil
		}
		if !wait.For(ctx, restoreLockRenews/4) {
			return nil, ctx.Err()
		}
	}
}

// confirm fails unless the lock is sure to hold for a few seconds more.
func (l *restoreLock) confirm(ctx context.Context) error { return l.renew(ctx, restoreLockLife/2) }

// renew writes a new value, unless the last one is younger than a span.
func (l *restoreLock) renew(ctx context.Context, unlessWithin time.Duration) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if time.Since(l.renewed) < unlessWithin {
		return nil
	}
	return l.store.retryEverywhere(ctx, func(session *session) error {
		began := time.Now()
		if err := l.swap(ctx, session, fmt.Appendf(nil, "%s %d", l.holder, began.UnixNano())); err != nil {
			return err
		}
		l.renewed = began
		return nil
	})
}

// swap replaces this restore's value. That may be one whose write seemed to fail.
func (l *restoreLock) swap(ctx context.Context, session *session, next []byte) error {
	for {
		st := cql("UPDATE meta SET value = ? WHERE name = ? IF value = ?", next, metaRestoreLock, l.value)
		current, err := swapValue(ctx, session, gocql.Serial, st.at(gocql.Quorum), next)
		if err != nil {
			return err
		}
		if bytes.Equal(current, next) {
			l.value = next
			return nil
		}
		if !bytes.HasPrefix(current, l.holder) {
			l.renewed = time.Time{}
			return errRestoreLost
		}
		l.value = current
	}
}

func (l *restoreLock) release() {
	l.stop()
	l.renewing.Wait()
	l.mu.Lock()
	defer l.mu.Unlock()
	ctx, cancel := context.WithTimeout(asControl(l.store.ctx), queryTimeout)
	defer cancel()
	_ = l.swap(ctx, l.store.session(), nil) // else it lapses
}
