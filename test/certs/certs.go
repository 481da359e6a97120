// Package certs makes throwaway certificates for the servers that tests start.
package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"slices"
	"time"
)

// Files are PEM files, valid for a day.
type Files struct {
	// CAFile has the authority behind the server's certificate and the client's.
	CAFile string
	// CertFile and KeyFile are a client certificate that the server accepts.
	CertFile, KeyFile string
	// ServerFile has the server's key and its chain.
	ServerFile string
}

// Make writes the files of a new authority into dir, for a server of that name and those addresses.
func Make(dir, serverName string, addresses []net.IP) (*Files, error) {
	authority, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{Subject: pkix.Name{CommonName: serverName}, DNSNames: []string{serverName}, IPAddresses: addresses}
	server, err := issue(template, authority)
	if err != nil {
		return nil, err
	}
	client, err := issue(&x509.Certificate{Subject: pkix.Name{CommonName: "ringlet"}}, authority)
	if err != nil {
		return nil, err
	}
	write := func(name string, parts ...[]byte) string {
		path := filepath.Join(dir, name)
		err = errors.Join(err, os.WriteFile(path, slices.Concat(parts...), 0o600))
		return path
	}
	files := &Files{
		CAFile:     write("ca.pem", authority.certPEM),
		CertFile:   write("client.pem", client.certPEM),
		KeyFile:    write("client.key", client.keyPEM),
		ServerFile: write("server.pem", server.keyPEM, server.certPEM, authority.certPEM),
	}
	return files, err
}

type identity struct {
	cert            *x509.Certificate
	key             *ecdsa.PrivateKey
	certPEM, keyPEM []byte
}

// issue makes a key and its certificate, which is self-signed if signer is nil.
func issue(template *x509.Certificate, signer *identity) (*identity, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	if template.NotAfter.IsZero() {
		template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
	}
	if signer == nil {
		signer = &identity{cert: template, key: key}
	}
	certDER, err := x509.CreateCertificate(rand.Reader, template, signer.cert, key.Public(), signer.key)
	if err != nil {
		return nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	cert, err := x509.ParseCertificate(certDER)
	return &identity{
		cert: cert, key: key,
		certPEM: pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certDER}),
		keyPEM:  pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}),
	}, err
}
