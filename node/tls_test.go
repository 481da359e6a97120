package node_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"log/slog"
	"math/big"
	"net"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/node"
)

// writeCertificate writes a new self-signed pair, and returns a client's configuration that trusts it alone.
func writeCertificate(t *testing.T, certFile, keyFile string) *tls.Config {
	t.Helper()
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	public, private, err := ed25519.GenerateKey(nil)
	check(err)
	template := &x509.Certificate{SerialNumber: big.NewInt(1), NotAfter: time.Now().Add(day), IPAddresses: []net.IP{{127, 0, 0, 1}}}
	cert, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(err)
	certPEM := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: cert})
	check(os.WriteFile(certFile, certPEM, 0o600))
	check(os.WriteFile(keyFile, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}), 0o600))
	roots := x509.NewCertPool()
	roots.AppendCertsFromPEM(certPEM)
	return &tls.Config{RootCAs: roots}
}

// logWatch notices a phrase in the log.
type logWatch struct {
	phrase string
	seen   atomic.Bool
}

func (w *logWatch) Write(line []byte) (int, error) {
	if strings.Contains(string(line), w.phrase) {
		w.seen.Store(true)
	}
	return len(line), nil
}

func TestTLSFollowsItsFiles(t *testing.T) {
	t.Parallel()
	dir, complaint := t.TempDir(), &logWatch{phrase: "previous TLS certificate"}
	certFile, keyFile := filepath.Join(dir, "cert.pem"), filepath.Join(dir, "key.pem")
	trust := writeCertificate(t, certFile, keyFile)
	s := start(t, func(c *node.Config) {
		c.TLSCert, c.TLSKey, c.Logger = certFile, keyFile, slog.New(slog.NewTextHandler(complaint, nil))
	})
	s.transport.TLSClientConfig, s.transport.DisableKeepAlives = trust, true
	mentions(t, s.node.URL(), "https://")
	made := s.create(object{"longUrl": page})
	s.post(padded(`{}`, 1<<20)).refused(413, "64 KiB")

	// A renewal that is half done: the new certificate beside the old key.
	writeCertificate(t, certFile, filepath.Join(dir, "elsewhere.pem"))
	eventually(t, "the broken pair is noticed", func() bool {
		s.visit(made.Code).leadsTo(page)
		return complaint.seen.Load()
	})

	s.transport = s.transport.Clone()
	s.transport.TLSClientConfig = writeCertificate(t, certFile, keyFile)
	eventually(t, "the new certificate is served", func() bool { return s.visit(made.Code).status == 302 })
}
