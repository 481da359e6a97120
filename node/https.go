package node

import (
	"crypto/tls"
	"errors"
	"net"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"ringlet/internal/server/listener"
)

// KeyPair names the PEM files of a certificate and of its private key.
type KeyPair = listener.KeyPair

// servesTLS reports whether Listen speaks HTTPS.
func (s *settings) servesTLS() bool { return s.ACME.On || len(s.keyPairs()) > 0 }

func (s *settings) keyPairs() []KeyPair {
	if s.TLSCert == "" && s.TLSKey == "" {
		return s.MoreTLS
	}
	return append([]KeyPair{{CertFile: s.TLSCert, KeyFile: s.TLSKey}}, s.MoreTLS...)
}

func (s *settings) checkHTTPS() (err error) {
	if slices.ContainsFunc(s.keyPairs(), func(p KeyPair) bool { return p.CertFile == "" || p.KeyFile == "" }) {
		return errors.New("--tls-cert and --tls-key go together: give both or neither")
	}
	if s.HTTPListen != "" && !s.servesTLS() {
		return errors.New("--http-listen needs --tls-cert or --acme: without HTTPS, --listen already serves plain HTTP")
	}
	if s.certificates, err = listener.LoadCertificates(s.keyPairs(), s.Logger); err != nil {
		return err
	}
	return s.checkACME()
}

func (s *settings) scheme() string {
	if s.servesTLS() {
		return "https"
	}
	return "http"
}

// tlsConfig returns nil if Listen speaks plain HTTP.
func (n *Node) tlsConfig() *tls.Config {
	if !n.cfg.servesTLS() {
		return nil
	}
	return n.cfg.certificates.TLS(n.moreCertificates)
}

// secureBase returns where the plain port sends what needs HTTPS, or nil if there is no such port.
func (n *Node) secureBase(base *url.URL) *url.URL {
	if n.plainPort == nil {
		return nil
	}
	if base.Scheme == "https" {
		return base
	}
	// Short URLs name the plain port, so only the listener knows the other one.
	port := strconv.Itoa(n.publicPort.Addr().(*net.TCPAddr).Port)
	return &url.URL{Scheme: "https", Host: strings.TrimSuffix(net.JoinHostPort(base.Hostname(), port), ":443")}
}

// HTTPURL returns where [Config.HTTPListen] is reached from this machine, or "" if it is not set.
func (n *Node) HTTPURL() string {
	if n.plainPort == nil {
		return ""
	}
	return localURL("http", n.plainPort.Addr())
}
