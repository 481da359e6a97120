package listener

import (
	"bytes"
	"cmp"
	"crypto/tls"
	"fmt"
	"log/slog"
	"os"
	"sync"
	"time"
)

const certCheckEvery = time.Second

// KeyPair names the PEM files of a certificate and of its private key.
type KeyPair struct{ CertFile, KeyFile string }

// watchedPair follows the changes to a pair's files. It compares contents rather
// than times, since Kubernetes swaps a secret's files by moving a link.
type watchedPair struct {
	KeyPair
	logger *slog.Logger

	mu              sync.Mutex
	checked         time.Time
	certPEM, keyPEM []byte
	current         *tls.Certificate
}

// get returns the last good certificate, with its Leaf.
func (p *watchedPair) get() *tls.Certificate {
	p.mu.Lock()
	defer p.mu.Unlock()
	if time.Since(p.checked) >= certCheckEvery {
		if err := p.reload(); err != nil {
			p.logger.Error("keeping the previous TLS certificate", "file", p.CertFile, "err", err)
		}
	}
	return p.current
}

func (p *watchedPair) reload() error {
	p.checked = time.Now()
	certPEM, certErr := os.ReadFile(p.CertFile)
	keyPEM, keyErr := os.ReadFile(p.KeyFile)
	if p.current != nil && bytes.Equal(certPEM, p.certPEM) && bytes.Equal(keyPEM, p.keyPEM) {
		return nil
	}
	p.certPEM, p.keyPEM = certPEM, keyPEM
	if certErr != nil || keyErr != nil {
		return fmt.Errorf("cannot read --tls-cert and --tls-key: %w", cmp.Or(certErr, keyErr))
	}
	if bytes.Contains(keyPEM, []byte("ENCRYPTED")) {
		return fmt.Errorf("--tls-key %s is protected by a passphrase: remove that, as with `openssl pkey`", p.KeyFile)
	}
	const byteOrderMark = "\ufeff"
	pair, err := tls.X509KeyPair(bytes.TrimPrefix(certPEM, []byte(byteOrderMark)), bytes.TrimPrefix(keyPEM, []byte(byteOrderMark)))
	if err != nil {
		return fmt.Errorf("--tls-cert %s and --tls-key %s must be a matching pair of PEM files in plain ASCII: %w", p.CertFile, p.KeyFile, err)
	}
	p.current = &pair
	return nil
}
