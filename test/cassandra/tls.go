package cassandra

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

// ServerName is in the nodes' certificate, beside their IP addresses.
const ServerName = "cassandra.test"

// TLSFiles are the PEM files that a client needs.
type TLSFiles struct {
	// CAFile has the authority behind the nodes' certificate and the client's.
	CAFile string
	// CertFile and KeyFile are a client certificate that the nodes accept.
	CertFile, KeyFile string

	serverFile string
}

func makeTLSFiles(dir string) (*TLSFiles, error) {
	authority, err := issue(&x509.Certificate{
		Subject: pkix.Name{CommonName: "test authority"}, IsCA: true, BasicConstraintsValid: true, KeyUsage: x509.KeyUsageCertSign,
	}, nil)
	if err != nil {
		return nil, err
	}
	var addresses []net.IP
	for k := 1; k <= MaxNodes; k++ {
		addresses = append(addresses, net.ParseIP(address(k)))
	}
	server, err := issue(&x509.Certificate{Subject: pkix.Name{CommonName: ServerName}, DNSNames: []string{ServerName}, IPAddresses: addresses}, authority)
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
	files := &TLSFiles{
		CAFile:     write("ca.pem", authority.certPEM),
		CertFile:   write("client.pem", client.certPEM),
		KeyFile:    write("client.key", client.keyPEM),
		serverFile: write("server.pem", server.keyPEM, server.certPEM, authority.certPEM),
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
	template.NotBefore, template.NotAfter = time.Now().Add(-time.Hour), time.Now().Add(24*time.Hour)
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
