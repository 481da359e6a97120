package certs

import (
	"crypto/x509"
	"crypto/x509/pkix"
	"slices"
	"time"
)

// Authority issues certificates whose names and dates a test chooses.
type Authority struct{ *identity }

// NewAuthority returns an intermediate authority, or a root if parent is nil. It is valid for a year either side of now.
func NewAuthority(name string, parent *Authority) (*Authority, error) {
	var signer *identity
	if parent != nil {
		signer = parent.identity
	}
	made, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
		NotBefore: time.Now().AddDate(-1, 0, 0), NotAfter: time.Now().AddDate(1, 0, 0),
	}, signer)
	return &Authority{made}, err
}

// PEM returns the authority's own certificate.
func (a *Authority) PEM() []byte { return a.certPEM }

// Issue returns a server's key and its certificate as PEM, without the authority's.
func (a *Authority) Issue(from, until time.Time, names ...string) ([]byte, error) {
	server, err := issue(&x509.Certificate{DNSNames: names, NotBefore: from, NotAfter: until}, a.identity)
	if err != nil {
		return nil, err
	}
	return slices.Concat(server.keyPEM, server.certPEM), nil
}
