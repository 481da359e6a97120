// Package acme orders certificates from one authority through certmagic, and answers the authority's challenges.
//
// It uses only certmagic's issuer. The cache around that would keep a certificate and its key in separate writes, fetch OCSP
// answers, and keep failures and their pauses in one node's memory.
package acme

import (
	"context"
	"crypto"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net"
	"time"

	"github.com/caddyserver/certmagic"
	"github.com/mholt/acmez/v3"
	"go.uber.org/zap"

	"ringlet/internal/service/certificates"
	"ringlet/internal/service/registry"
)

// Node is what an [Authority] needs of the server that it runs in.
type Node struct {
	Registry registry.Store
	Locks    *certificates.Locks
	// PlainHTTP is set if the node has a plain port. Without one, only TLS-ALPN challenges are tried.
	PlainHTTP bool
	// Bound is an address that the node listens on for as long as it orders. certmagic cannot be told
	// not to listen for challenges itself, but leaves them to whoever has the address that it is given.
	Bound *net.TCPAddr
	Now   func() time.Time
}

// Authority implements [certificates.Authority]. It is safe for concurrent use.
type Authority struct {
	Config
	*Challenges
	issuer *certmagic.ACMEIssuer
}

// Open loads the account and follows other nodes' challenges. It does not call the authority.
func Open(ctx context.Context, cfg Config, node Node) (*Authority, error) {
	roots, err := cfg.roots()
	if err != nil {
		return nil, err
	}
	storage, err := openStorage(ctx, node)
	if err != nil {
		return nil, err
	}
	// The service logs each order and its outcome.
	silent := zap.NewNop()
	issuer := certmagic.NewACMEIssuer(&certmagic.Config{Storage: storage, Logger: silent}, certmagic.ACMEIssuer{
		CA: cfg.directory(), TestCA: cfg.directory(), TrustedRoots: roots, Email: cfg.Email, Agreed: true, Logger: silent,
		DisableHTTPChallenge: !node.PlainHTTP,
		ListenHost:           node.Bound.IP.String(), AltHTTPPort: node.Bound.Port, AltTLSALPNPort: node.Bound.Port,
	})
	// This makes the issuer use the address. Without one, it would look for another account's.
	if cfg.Email != "" {
		if err := issuer.PreCheck(ctx, nil, false); err != nil {
			return nil, err
		}
	}
	return &Authority{Config: cfg, Challenges: storage.challenges, issuer: issuer}, nil
}

// ID implements [certificates.Authority].
func (a *Authority) ID() string { return a.issuer.IssuerKey() }

// Issue implements [certificates.Authority].
func (a *Authority) Issue(ctx context.Context, name string) (*tls.Certificate, error) {
	issued, err := a.issue(ctx, name)
	if err != nil {
		return nil, explain(name, err)
	}
	return issued, nil
}

func (a *Authority) issue(ctx context.Context, name string) (*tls.Certificate, error) {
	key, err := certmagic.StandardKeyGenerator{KeyType: certmagic.P256}.GenerateKey()
	if err != nil {
		return nil, err
	}
	keyPEM, err := certmagic.PEMEncodePrivateKey(key)
	if err != nil {
		return nil, err
	}
	request, err := acmez.NewCSR(key.(crypto.Signer), []string{name})
	if err != nil {
		return nil, err
	}
	issued, err := a.issuer.Issue(ctx, request)
	if err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(issued.Certificate, keyPEM)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errUnusable, err)
	}
	return &pair, nil
}

// RenewBy implements [certificates.Authority].
func (a *Authority) RenewBy(ctx context.Context, leaf *x509.Certificate) (time.Time, error) {
	info, err := a.issuer.GetRenewalInfo(ctx, certmagic.Certificate{Certificate: tls.Certificate{Leaf: leaf}})
	return info.SuggestedWindow.End, err
}
