package schedule

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/jobs"
)

const (
	// leaseFor is how long the others wait for a node that has died during a backup.
	leaseFor     = time.Minute
	renewEvery   = leaseFor / 6
	storeTimeout = 10 * time.Second
)

var errLeaseLost = errors.New("another node has taken the backup over")

// lease is the row by which the nodes of a store agree on who takes a backup.
type lease struct {
	// Holder is taking a backup, unless Until has passed.
	Holder string    `json:"holder"`
	Until  time.Time `json:"until"`
	// Taken is when the last backup that succeeded began. The registry has that too, but other nodes see it there only after a while.
	Taken time.Time `json:"taken"`

	stored []byte
}

// readLease returns the row. A node that is alone keeps none, and so goes on with backups while its store takes no writes.
func (s *Schedule) readLease(ctx context.Context) (l lease, err error) {
	if s.cfg.Alone {
		return l, nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	l.stored, err = s.cfg.Rows.JobRow(ctx, backup.ScheduleList, "")
	_ = json.Unmarshal(l.stored, &l) // no row is a free lease
	return l, err
}

// swapLease returns [link.ErrConflict] if the row has changed since old was read.
func (s *Schedule) swapLease(ctx context.Context, old, next lease) error {
	if s.cfg.Alone {
		return nil
	}
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	value, _ := json.Marshal(next) // plain data
	return s.cfg.Rows.SwapJobRow(ctx, old.stored, jobs.Row{List: backup.ScheduleList, Value: value}, s.cfg.Now().Add(leaseFor+s.cfg.Every))
}

// hold takes or renews the lease.
func (s *Schedule) hold(ctx context.Context, old lease) error {
	return s.swapLease(ctx, old, lease{Holder: s.holder, Until: s.cfg.Now().Add(leaseFor), Taken: old.Taken})
}

// renew keeps the lease until ctx ends, or returns errLeaseLost. It outlasts a store that does not answer.
func (s *Schedule) renew(ctx context.Context) error {
	for !s.cfg.Alone && wait.For(ctx, renewEvery) {
		old, err := s.readLease(ctx)
		if err != nil {
			continue
		}
		if old.Holder != s.holder || errors.Is(s.hold(ctx, old), link.ErrConflict) {
			return errLeaseLost
		}
	}
	<-ctx.Done()
	return nil
}

// release frees the lease, also when ctx has ended. taken is zero after a failure. If this fails, the lease lapses.
func (s *Schedule) release(ctx context.Context, taken time.Time) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 2*time.Second)
	defer cancel()
	old, err := s.readLease(ctx)
	if err != nil || old.Holder != s.holder {
		return
	}
	if taken.IsZero() {
		taken = old.Taken
	}
	_ = s.swapLease(ctx, old, lease{Taken: taken})
}
