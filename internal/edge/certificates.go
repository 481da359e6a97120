package edge

import (
	"crypto/tls"
	"errors"
	"sync/atomic"

	"ringlet/internal/server"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/edges/protocol"
)

// Certificates are those that the origin has got by ACME. They are only ever in memory.
type Certificates struct {
	store      *Store
	hasFiles   bool
	challenges challenges
	held       atomic.Pointer[heldCertificates]
}

type heldCertificates struct {
	server.Ordered
	byName map[string]*tls.Certificate
}

// FollowCertificates must be called before [Store.Run]. With files, the first of those is the fallback.
func FollowCertificates(s *Store, hasFiles bool) *Certificates {
	c := &Certificates{store: s, hasFiles: hasFiles, challenges: challenges{origins: s.cfg.Origins}}
	c.drop()
	Follow(s, protocol.DocumentCertificates, c.set)
	s.documents[protocol.DocumentCertificates].drop = c.drop
	return c
}

func (c *Certificates) set(sent protocol.Certificates) {
	log := c.store.cfg.Logger
	if !sent.ACME {
		// Those of another origin, or from before its restart, stay in use.
		log.Error("the origin has no --acme, so it has no certificates for this edge; start it with --acme, or give the edge --tls-cert instead")
		return
	}
	byName := map[string]*tls.Certificate{}
	for name, pair := range sent.ByName {
		parsed, err := certificates.Parse(pair.Chain, pair.Key)
		if err != nil {
			log.Error("passing over a damaged certificate from the origin", "domain", name, "err", err)
			continue
		}
		byName[name] = parsed
	}
	c.hold(byName, sent.Default)
	log.Info("got the origin's certificates", "count", len(byName))
}

func (c *Certificates) drop() { c.hold(nil, "") }

func (c *Certificates) hold(byName map[string]*tls.Certificate, fallback string) {
	held := &heldCertificates{byName: byName}
	held.Named = func(name string) *tls.Certificate { return byName[name] }
	held.AnswerTLS = c.challenges.answer
	if !c.hasFiles {
		held.Fallback = fallback
	}
	c.held.Store(held)
}

// Certificate is a [listener.Source].
func (c *Certificates) Certificate(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	return c.held.Load().Certificate(hello)
}

// Health fails while no visitor could connect over HTTPS.
func (c *Certificates) Health() error {
	if !c.hasFiles && len(c.held.Load().byName) == 0 {
		return errors.New("this edge has no certificate")
	}
	return nil
}
