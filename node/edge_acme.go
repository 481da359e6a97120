package node

import "ringlet/internal/edge"

func (e *Edge) followCertificates() {
	if e.cfg.ACME {
		e.certificates = edge.FollowCertificates(e.store, len(e.front.keyPairs()) > 0)
		e.moreCertificates = e.certificates.Certificate
	}
}

func (e *Edge) certificateHealth() error {
	if e.certificates == nil {
		return nil
	}
	return e.certificates.Health()
}
