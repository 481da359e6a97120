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
func (f *front) servesTLS() bool { return f.acme || len(f.keyPairs()) > 0 }

func (f *front) keyPairs() []KeyPair {
	if f.TLSCert == "" && f.TLSKey == "" {
		return f.MoreTLS
	}
	return append([]KeyPair{{CertFile: f.TLSCert, KeyFile: f.TLSKey}}, f.MoreTLS...)
}

func (f *front) loadCertificates() (err error) {
	if slices.ContainsFunc(f.keyPairs(), func(p KeyPair) bool { return p.CertFile == "" || p.KeyFile == "" }) {
		return errors.New("--tls-cert and --tls-key go together: give both or neither")
	}
	if f.HTTPListen != "" && !f.servesTLS() {
		return errors.New("--http-listen needs --tls-cert or --acme: without HTTPS, --listen already serves plain HTTP")
	}
	f.certificates, err = listener.LoadCertificates(f.keyPairs(), f.Logger)
	return err
}

func (f *front) scheme() string {
	if f.servesTLS() {
		return "https"
	}
	return "http"
}

// tlsConfig returns nil if Listen speaks plain HTTP.
func (f *frame) tlsConfig() *tls.Config {
	if !f.front.servesTLS() {
		return nil
	}
	return f.front.certificates.TLS(f.moreCertificates)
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

// HTTPURL returns where [Serving.HTTPListen] is reached from this machine, or "" if it is not set.
func (f *frame) HTTPURL() string {
	if f.plainPort == nil {
		return ""
	}
	return localURL("http", f.plainPort.Addr())
}
