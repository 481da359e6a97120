package certificates

import (
	"context"
	"errors"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	lookEvery = time.Second
	// parallelOrders keeps a name whose check times out from holding up the others.
	parallelOrders = 4
	// busyPause is how long a name is left to the node that has its lock, and storePause how long a failing store is left alone.
	busyPause  = 2 * time.Second
	storePause = 10 * time.Second
	// restartPause keeps a server that crashes again and again from ordering at every start.
	restartPause = time.Minute
	// recallsEvery is how often the authority is asked whether it wants certificates replaced early.
	recallsEvery = 6 * time.Hour
)

// Run orders what is due until ctx ends.
func (s *Service) Run(ctx context.Context) {
	var running sync.WaitGroup
	defer running.Wait()
	running.Go(func() { s.watchRecalls(ctx) })
	s.hastenDefault(ctx)

	var busy sync.Map
	slots := make(chan struct{}, parallelOrders)
	for {
		s.stored.DropLapsed()
		s.failures.DropLapsed()
		for _, name := range s.dueNames() {
			if _, taken := busy.Load(name); taken {
				continue
			}
			if !wait.Offer(slots) {
				break
			}
			busy.Store(name, true)
			running.Go(func() {
				s.attempt(ctx, name)
				busy.Delete(name)
				<-slots
			})
		}
		select {
		case <-ctx.Done():
			return
		case <-s.wake:
		case <-time.After(lookEvery):
		}
	}
}

// dueNames puts the names that have not failed first, so that a new domain does not wait behind broken ones.
func (s *Service) dueNames() []string {
	if s.cfg.ReadOnly() {
		return nil
	}
	var fresh, failed []string
	for _, name := range s.wanted() {
		switch {
		case !s.isDue(name):
		case s.lastFailure(name) == nil:
			fresh = append(fresh, name)
		default:
			failed = append(failed, name)
		}
	}
	return append(fresh, failed...)
}

func (s *Service) isDue(name string) bool {
	now := s.cfg.Now()
	if f := s.lastFailure(name); f != nil {
		return f.Retrying || !now.Before(f.NextTry)
	}
	c := s.current(name)
	return c == nil || c.recalled.Load() || !now.Before(c.renewAt())
}

// attempt orders a name's certificate, and pauses if that was not possible.
func (s *Service) attempt(ctx context.Context, name string) {
	err := s.order(ctx, name)
	switch {
	case err == nil:
		wait.Offer(s.wake)
	case errors.Is(err, link.ErrConflict):
		wait.For(ctx, busyPause)
	case ctx.Err() == nil:
		s.cfg.Logger.Warn("a certificate waits for the store", "domain", name, "err", err)
		wait.For(ctx, storePause)
	}
}

// hastenDefault lets a restart stand in for [Service.Retry], which nobody can call while the default domain has no certificate.
func (s *Service) hastenDefault(ctx context.Context) {
	name := hostOf(s.cfg.Domains.ByID(link.DefaultDomain))
	last := s.lastFailure(name)
	if last == nil || s.cfg.FromFile(name) != nil || s.cfg.ReadOnly() {
		return
	}
	f := *last
	if now := s.cfg.Now(); f.At.After(now) { // the clock was wrong, which may be why the order failed
		f.At = now
	}
	if soon := f.At.Add(restartPause); soon.Before(f.NextTry) {
		f.NextTry = soon
		if err := s.putFailure(ctx, name, &f); err != nil {
			f = *last
		}
	}
	s.logFailure(name, &f)
}

// watchRecalls finds the certificates that the authority has revoked, or is about to.
func (s *Service) watchRecalls(ctx context.Context) {
	for {
		s.findRecalls(ctx)
		if !wait.For(ctx, recallsEvery) {
			return
		}
	}
}

func (s *Service) findRecalls(ctx context.Context) {
	for _, name := range s.wanted() {
		c := s.current(name)
		if c == nil || ctx.Err() != nil {
			continue
		}
		deadline, err := s.cfg.Authority.RenewBy(ctx, c.Leaf)
		if err != nil {
			s.cfg.Logger.Debug("the authority did not say when to renew a certificate", "domain", name, "err", err)
			continue
		}
		// Renewal that is planned in time needs no help, and neither does a deadline that the next round will meet.
		if deadline.Before(c.renewAt()) && deadline.Before(s.cfg.Now().Add(day)) {
			s.cfg.Logger.Info("the authority wants a certificate replaced early", "domain", name)
			c.recalled.Store(true)
		}
	}
}
