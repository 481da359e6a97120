package certificates

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ringlet/internal/concurrency/retry"
)

const (
	orderTimeout = 3 * time.Minute
	// keepTimeout bounds the attempts to store an order's outcome.
	keepTimeout = 10 * time.Second
)

// order gets a name's certificate if that is still due under its lock, and stores the outcome.
// A failed order is an outcome; the error is the lock's or the store's.
func (s *Service) order(ctx context.Context, name string) error {
	held, unlock, err := s.cfg.Locks.TryLock(ctx, name)
	if err != nil {
		return err
	}
	defer unlock()
	// The lock's last holder may have stored an outcome that this node has not been told of yet.
	if err := errors.Join(s.stored.Refresh(held), s.failures.Refresh(held)); err != nil {
		return err
	}
	if !s.isDue(name) {
		return nil
	}

	s.cfg.Logger.Info("ordering a certificate", "domain", name)
	ordering, cancel := context.WithTimeout(held, orderTimeout)
	defer cancel()
	issued, err := s.cfg.Authority.Issue(ordering, name)
	if err != nil && held.Err() != nil {
		return fmt.Errorf("keep the lock: %w", context.Cause(held))
	}
	if err == nil && !issued.Leaf.NotAfter.After(s.cfg.Now()) {
		err = &OrderError{Cause: Refused, Reason: "The new certificate has expired already. Check this server's clock."}
	}
	if failed, ok := errors.AsType[*OrderError](err); ok {
		s.failed.Add(1)
		f := s.nextFailure(name, failed)
		s.logFailure(name, f)
		return keep(ctx, func(ctx context.Context) error { return s.putFailure(ctx, name, f) })
	}
	if err != nil {
		return err
	}
	s.issued.Add(1)
	s.cfg.Logger.Info("got a certificate", "domain", name, "expires", issued.Leaf.NotAfter)
	return keep(ctx, func(ctx context.Context) error { return s.putCertificate(ctx, name, issued) })
}

// keep stores an outcome even while the node stops, since the order has counted against the authority's limits.
func keep(ctx context.Context, put func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), keepTimeout)
	defer cancel()
	return retry.Policy{First: 200 * time.Millisecond, Longest: 2 * time.Second}.Do(ctx, func() error { return put(ctx) })
}

func (s *Service) logFailure(name string, f *failure) {
	s.cfg.Logger.Error("the order of a certificate failed", "domain", name, "reason", f.Reason, "next_try", f.NextTry.Truncate(time.Second))
}
