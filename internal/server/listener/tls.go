package listener

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"time"
)

// challengeProtocol is the only protocol that an ACME authority offers when it checks a name over TLS.
const challengeProtocol = "acme-tls/1"

// IsChallenge reports whether a handshake is such a check.
func IsChallenge(hello *tls.ClientHelloInfo) bool {
	return slices.Equal(hello.SupportedProtos, []string{challengeProtocol})
}

// Source has certificates that are in no file. It returns nil or an error for a name that it has none for.
type Source func(hello *tls.ClientHelloInfo) (*tls.Certificate, error)

// Certificates are those of some files, which it follows. There may be none.
type Certificates struct {
	pairs []*watchedPair
}

// LoadCertificates reads the pairs. The first is for clients that ask for no name, or for an unknown one.
func LoadCertificates(pairs []KeyPair, logger *slog.Logger) (*Certificates, error) {
	c := &Certificates{}
	for _, pair := range pairs {
		watched := &watchedPair{KeyPair: pair, logger: logger}
		if err := watched.reload(); err != nil {
			return nil, err
		}
		c.pairs = append(c.pairs, watched)
	}
	return c, nil
}

// TLS returns a configuration that chooses a certificate by the handshake's name. A source, which may be
// nil if there are files, is asked for the names that no valid file covers, and for ACME's challenges.
func (c *Certificates) TLS(source Source) *tls.Config {
	cfg := &tls.Config{MinVersion: tls.VersionTLS12, NextProtos: []string{"http/1.1"}}
	cfg.GetCertificate = func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) { return c.choose(hello, source) }
	if source != nil {
		cfg.NextProtos = append(cfg.NextProtos, challengeProtocol)
	}
	return cfg
}

// Covering returns a file's certificate that is valid now for a name, or nil.
func (c *Certificates) Covering(name string) *x509.Certificate {
	for _, pair := range c.pairs {
		leaf := pair.get().Leaf
		if isCurrent(leaf) && leaf.VerifyHostname(name) == nil {
			return leaf
		}
	}
	return nil
}

func (c *Certificates) choose(hello *tls.ClientHelloInfo, source Source) (*tls.Certificate, error) {
	if source != nil && IsChallenge(hello) {
		return source(hello)
	}
	chosen := c.bestFor(hello)
	if chosen != nil && isCurrent(chosen.Leaf) {
		return chosen, nil
	}
	if source != nil && len(c.pairs) == 0 {
		return source(hello)
	}
	if source != nil && hello.ServerName != "" {
		if other, err := source(hello); err == nil && other != nil {
			return other, nil
		}
	}
	if chosen != nil {
		return chosen, nil
	}
	return c.pairs[0].get(), nil
}

// bestFor returns the best of the files' certificates that have the client's name and a kind of key that it can use, or nil.
func (c *Certificates) bestFor(hello *tls.ClientHelloInfo) (best *tls.Certificate) {
	if hello.ServerName == "" {
		return nil
	}
	for _, pair := range c.pairs {
		cert := pair.get()
		if hello.SupportsCertificate(cert) != nil {
			continue
		}
		if best == nil || isBetter(cert.Leaf, best.Leaf, hello.ServerName) {
			best = cert
		}
	}
	return best
}

// isBetter puts a valid certificate before one that is out of date, and then the name itself before a wildcard.
func isBetter(a, b *x509.Certificate, name string) bool {
	if isCurrent(a) != isCurrent(b) {
		return isCurrent(a)
	}
	isName := func(listed string) bool { return strings.EqualFold(listed, name) }
	return slices.ContainsFunc(a.DNSNames, isName) && !slices.ContainsFunc(b.DNSNames, isName)
}

func isCurrent(leaf *x509.Certificate) bool {
	now := time.Now()
	return !now.Before(leaf.NotBefore) && !now.After(leaf.NotAfter)
}

// notTLSAnswer is for a client that speaks plain HTTP to the TLS port.
const notTLSAnswer = "HTTP/1.0 400 Bad Request\r\nContent-Type: text/plain; charset=utf-8\r\nCache-Control: no-store\r\n\r\n" +
	"This port speaks HTTPS: begin the address with https:// instead of http://.\n" +
	"If the request had an API key, that has crossed the network unencrypted: replace it.\n"

// explainHandshake tells a client why its connection ends before the first request, if it can read that, and otherwise the log.
func (c *conn) explainHandshake(err error) {
	notTLS, ok := errors.AsType[tls.RecordHeaderError](err)
	// Conn is set only if this was the first thing that the client sent. Every HTTP method begins with a capital.
	if !ok || notTLS.Conn == nil || notTLS.RecordHeader[0] < 'A' || notTLS.RecordHeader[0] > 'Z' {
		c.server.cfg.Logger.Debug("a TLS connection ended before its first request", "err", err)
		return
	}
	if !c.server.conns.setBusy(c) {
		return
	}
	c.socket.beginAnswer(true)
	if _, err := c.socket.Write([]byte(notTLSAnswer)); err == nil {
		c.linger()
	}
}
