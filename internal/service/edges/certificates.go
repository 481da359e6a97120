package edges

import (
	"context"

	"ringlet/internal/link/destination"
	"ringlet/internal/service/access"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/edges/protocol"
)

// ACME is what a node that orders certificates has for its edges.
type ACME struct {
	Certificates *certificates.Service
	// OpenTLS returns the key authorizations of the open TLS-ALPN-01 challenges, by name.
	OpenTLS func() map[string]string
}

func (s *Service) offerCertificates() {
	if s.cfg.ACME == nil {
		s.offer(protocol.DocumentCertificates, func() any { return 0 }, func() any { return protocol.Certificates{} })
		return
	}
	s.offer(protocol.DocumentCertificates, s.cfg.ACME.Certificates.Version, s.certificates)
}

func (s *Service) certificates() any {
	offered := protocol.Certificates{
		ACME: true, ByName: map[string]protocol.Certificate{}, Default: destination.Host(s.cfg.Domains.Hosts().Default.URL),
	}
	s.cfg.ACME.Certificates.Each(func(name string, chain [][]byte, key []byte) {
		offered.ByName[name] = protocol.Certificate{Chain: chain, Key: key}
	})
	return offered
}

// Challenges returns what an edge needs to answer the authority over TLS.
func (s *Service) Challenges(_ context.Context, caller Caller, _ *struct{}) (*protocol.Challenges, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	if s.cfg.ACME == nil {
		return &protocol.Challenges{}, nil
	}
	return &protocol.Challenges{ByName: s.cfg.ACME.OpenTLS()}, nil
}
