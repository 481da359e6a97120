// Package tlsclient reads the files with which Ringlet reaches another server over TLS.
package tlsclient

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"os"
)

// Files are PEM files, each optional. Flag is what their flags' names start with, for errors.
type Files struct {
	Flag          string
	CA, Cert, Key string
}

// Config returns a configuration that reads the certificate anew for each connection.
// Unless on is set or a file is named, it returns nil.
func (f Files) Config(on bool) (*tls.Config, error) {
	if (f.Cert == "") != (f.Key == "") {
		return nil, fmt.Errorf("%[1]s-cert and %[1]s-key go together: give both or neither", f.Flag)
	}
	if !on && f.CA == "" && f.Cert == "" {
		return nil, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if f.CA != "" {
		authorities, err := ReadAuthorities(f.CA)
		if err != nil {
			return nil, fmt.Errorf("%s-ca: %w", f.Flag, err)
		}
		config.RootCAs = authorities
	}
	if f.Cert != "" {
		config.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return f.pair() }
		if _, err := f.pair(); err != nil {
			return nil, fmt.Errorf("%[1]s-cert and %[1]s-key: %w", f.Flag, err)
		}
	}
	return config, nil
}

// ReadAuthorities returns the certificates in a PEM file.
func ReadAuthorities(path string) (*x509.CertPool, error) {
	text, err := readPEM(path)
	if err != nil {
		return nil, err
	}
	authorities := x509.NewCertPool()
	if !authorities.AppendCertsFromPEM(text) {
		return nil, fmt.Errorf("%s holds no PEM certificate", path)
	}
	return authorities, nil
}

func (f Files) pair() (*tls.Certificate, error) {
	cert, certErr := readPEM(f.Cert)
	key, keyErr := readPEM(f.Key)
	if err := cmp.Or(certErr, keyErr); err != nil {
		return nil, err
	}
	pair, err := tls.X509KeyPair(cert, key)
	return &pair, err
}

// readPEM drops the byte order mark that some editors add, which would hide the first block.
func readPEM(path string) ([]byte, error) {
	text, err := os.ReadFile(path)
	return bytes.TrimPrefix(text, []byte("\ufeff")), err
}
