package certificates

import (
	"context"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/domains"
)

// State describes a domain's certificate. A nil Service, that of a server with no authority, returns nil.
func (s *Service) State(d *domains.Domain) *wire.Certificate {
	if s == nil {
		return nil
	}
	name := hostOf(d)
	if leaf := s.cfg.FromFile(name); leaf != nil {
		return &wire.Certificate{State: wire.CertificateFromFile, ExpiresAt: leaf.NotAfter}
	}
	state := &wire.Certificate{State: wire.CertificatePending}
	if served := s.Certificate(name); served != nil {
		state.ExpiresAt = served.Leaf.NotAfter
	}
	if reason := s.cfg.Authority.Unsupported(name); reason != "" {
		state.State = wire.CertificateUnsupported
		state.Reason = reason
		return state
	}
	c, f := s.current(name), s.lastFailure(name)
	switch {
	case f == nil && c != nil:
		state.State = wire.CertificateIssued
		state.RenewsAt = inSeconds(c.renewAt())
	case f != nil && !f.Retrying:
		state.State = wire.CertificateFailed
		if f.Cause == Rejected && c == nil {
			state.State = wire.CertificateUnsupported
		}
		state.Reason = f.Reason
		state.FailedAt = inSeconds(f.At)
		state.NextTryAt = inSeconds(f.NextTry)
	}
	return state
}

func inSeconds(t time.Time) time.Time { return t.UTC().Truncate(time.Second) }

// Retry has a domain's failed order tried again at once, and returns the domain. It does nothing if no order has failed.
func (s *Service) Retry(ctx context.Context, caller *access.Principal, name string) (*domains.Domain, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	if s == nil {
		return nil, link.Errorf(link.ErrConflict, "this server orders no certificates: start it with --acme")
	}
	d, err := s.cfg.Domains.InUse(name)
	if err != nil {
		return nil, err
	}
	// The failure may be another node's, of a moment ago.
	if err := s.failures.Refresh(ctx); err != nil {
		return nil, err
	}
	if s.State(d).FailedAt.IsZero() {
		return d, nil
	}
	if err := s.retryNow(ctx, hostOf(d)); err != nil {
		return nil, err
	}
	// Whichever node the caller asks next must not show the old failure as the outcome.
	s.cfg.Registry.AwaitWatchers(ctx)
	return d, s.cfg.Audit.Record(ctx, caller.ServerEvent(wire.DomainRetried, d.Name))
}

// Added has a new domain's certificate ordered at once, even if its orders failed before it was removed.
// The add began at a time. In a cluster it outlasts the first order, whose failure must not be tried again.
func (s *Service) Added(ctx context.Context, d *domains.Domain, began time.Time) {
	if s == nil {
		return
	}
	if last := s.lastFailure(hostOf(d)); last != nil && last.At.After(began) {
		return
	}
	_ = s.retryNow(ctx, hostOf(d)) // else the domain shows its failure, and the next try
}

func (s *Service) retryNow(ctx context.Context, name string) error {
	defer wait.Offer(s.wake)
	last := s.lastFailure(name)
	if last == nil {
		return nil
	}
	f := *last
	f.Retrying = true
	f.NextTry = s.cfg.Now()
	return s.putFailure(ctx, name, &f)
}

// Stats are the figures of a [Service].
type Stats struct {
	// Issued and Failed count this node's orders.
	Issued, Failed uint64
	// Domains has each domain's certificate, by name.
	Domains map[string]*wire.Certificate
}

// Stats returns the current figures.
func (s *Service) Stats() Stats {
	stats := Stats{Issued: s.issued.Load(), Failed: s.failed.Load(), Domains: map[string]*wire.Certificate{}}
	for _, d := range s.cfg.Domains.All() {
		stats.Domains[hostOf(d)] = s.State(d)
	}
	return stats
}
