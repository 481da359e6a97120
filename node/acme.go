package node

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/url"
	"sync"

	"ringlet/client/wire"
	"ringlet/internal/link/destination"
	"ringlet/internal/outbound/acme"
	"ringlet/internal/server"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/edges"
)

// ACME says which authority issues the domains' certificates.
type ACME = acme.Config

func (s *settings) checkACME() error {
	if err := s.ACME.Check(); err != nil || !s.ACME.On {
		return err
	}
	base, err := url.Parse(s.BaseURL)
	if err != nil || base.Scheme != "https" {
		return errors.New("--acme needs an https:// --base-url that names the default domain, as in https://short.example")
	}
	name := destination.Host(s.BaseURL)
	if reason := s.ACME.Unsupported(name); reason != "" && s.front.certificates.Covering(name) == nil {
		return fmt.Errorf("--acme cannot get a certificate for --base-url %s. %s Choose another name, or cover it with --tls-cert",
			s.BaseURL, reason)
	}
	return nil
}

// openACME does not call the authority, so a node starts while that is down.
func (n *Node) openACME(ctx context.Context, base *url.URL) error {
	if !n.cfg.ACME.On {
		return nil
	}
	locks := &certificates.Locks{Rows: n.store, Now: n.cfg.Now}
	authority, err := acme.Open(ctx, n.cfg.ACME, acme.Node{
		Registry: n.store, Locks: locks, PlainHTTP: n.plainPort != nil, Bound: n.internalPort.Addr().(*net.TCPAddr), Now: n.cfg.Now,
	})
	if err != nil {
		return err
	}
	n.certificates, err = certificates.Open(ctx, certificates.Config{
		Registry: n.store, Locks: locks, Authority: authority, Domains: n.domains, FromFile: n.front.certificates.Covering,
		ReadOnly: n.move.ReadOnly, Audit: n.audit, Now: n.cfg.Now, Logger: n.cfg.Logger,
	})
	if err != nil {
		return err
	}
	ordered := &server.Ordered{Named: n.certificates.Certificate, AnswerTLS: authority.AnswerTLS}
	if len(n.front.keyPairs()) == 0 {
		ordered.Fallback = destination.Host(base.String())
	}
	n.moreCertificates = ordered.Certificate
	n.challenge = server.ServeChallenges(authority.AnswerHTTP)
	n.acmeForEdges = &edges.ACME{Certificates: n.certificates, OpenTLS: authority.OpenTLS}
	return nil
}

// startOrders returns the function that ends them. It must be called while the node can still answer their challenges.
func (n *Node) startOrders() (stop func()) {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	if n.certificates != nil {
		running.Go(func() { n.certificates.Run(ctx) })
	}
	return func() {
		cancel()
		running.Wait()
	}
}

func (n *Node) collectCertificates(out scrape) {
	if n.certificates == nil {
		return
	}
	stats := n.certificates.Stats()
	for result, count := range map[string]uint64{"issued": stats.Issued, "failed": stats.Failed} {
		counter(out, "ringlet_certificate_orders_total", "This node's orders of certificates.", count, "result", result)
	}
	counts := map[wire.CertificateState]int{}
	for name, c := range stats.Domains {
		counts[c.State]++
		if !c.ExpiresAt.IsZero() {
			gauge(out, "ringlet_certificate_expiry_timestamp_seconds", "When a domain's certificate expires.", c.ExpiresAt.Unix(), "domain", name)
		}
	}
	for _, state := range wire.CertificateStates() {
		gauge(out, "ringlet_certificates", "Domains by the state of their certificate.", counts[state], "state", string(state))
	}
}
