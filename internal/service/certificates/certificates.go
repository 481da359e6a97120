// Package certificates keeps a certificate from an authority for each short domain, and for no other name.
//
// Certificates and failures are rows of the registry, so every node serves and shows the same. Each node looks for
// what is due, and a lock in the store lets one of them order it. No handshake leads to an order.
package certificates

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"log/slog"
	"sync/atomic"
	"time"

	"ringlet/internal/link/destination"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/registry"
)

// Authority issues certificates.
type Authority interface {
	// ID tells this authority from those that the store has known before.
	ID() string
	// Unsupported says why a name is not worth an order, or returns "".
	Unsupported(name string) string
	// Issue orders a certificate with a new key. Its error is an [*OrderError].
	Issue(ctx context.Context, name string) (*tls.Certificate, error)
	// RenewBy returns the end of the time in which the authority wants a certificate replaced.
	RenewBy(ctx context.Context, leaf *x509.Certificate) (time.Time, error)
}

// Config holds the collaborators of a [Service]. All are required.
type Config struct {
	Registry  registry.Store
	Locks     *Locks
	Authority Authority
	Domains   *domains.Set
	// FromFile returns the operator's own certificate for a name, or nil. Such a name needs no order.
	FromFile func(name string) *x509.Certificate
	// ReadOnly stops orders during a move, which leaves them to the new server.
	ReadOnly func() bool
	Audit    *audit.Log
	Now      func() time.Time
	Logger   *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	cfg      Config
	stored   *registry.Table[storedCertificate]
	failures *registry.Table[failure]
	held     atomic.Pointer[heldCertificates]
	wake     chan struct{}

	issued, failed atomic.Uint64
}

// Open loads the certificates, and follows other nodes' changes to them. It does not call the authority.
func Open(ctx context.Context, cfg Config) (s *Service, err error) {
	s = &Service{cfg: cfg, wake: make(chan struct{}, 1)}
	s.held.Store(&heldCertificates{})
	s.stored, err = registry.Open(ctx, cfg.Registry, "certificates", registry.Options[storedCertificate]{Changed: s.index, Now: cfg.Now})
	if err != nil {
		return nil, err
	}
	s.failures, err = registry.Open(ctx, cfg.Registry, "certificate-failures", registry.Options[failure]{Now: cfg.Now})
	if err != nil {
		return nil, err
	}
	return s, nil
}

// rowName keeps each authority's rows apart. Nodes that differ in their authority, as during a
// rolling restart, would otherwise replace each other's certificates for ever.
func (s *Service) rowName(name string) string { return name + " " + s.cfg.Authority.ID() }

// hostOf returns a domain's name without the port that the default one may have.
func hostOf(d *domains.Domain) string { return destination.Host(d.URL) }

// wanted returns the names that the authority should have issued a certificate for, the default domain's first.
func (s *Service) wanted() (names []string) {
	for _, d := range s.cfg.Domains.All() {
		name := hostOf(d)
		if s.cfg.FromFile(name) == nil && s.cfg.Authority.Unsupported(name) == "" {
			names = append(names, name)
		}
	}
	return names
}
