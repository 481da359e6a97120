package certificates

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"strings"
	"sync/atomic"
	"time"
)

// storedCertificate is a row. A renewal overwrites it, key and all, and the store drops it when it expires.
type storedCertificate struct {
	// Chain is DER, the leaf first, and Key is PKCS #8.
	Chain      [][]byte  `json:"chain"`
	Key        []byte    `json:"key"`
	ObtainedAt time.Time `json:"obtainedAt"`
}

// certificate is a row that is ready for handshakes.
type certificate struct {
	*tls.Certificate
	row *storedCertificate
	// recalled is set once the authority has told this node to replace the certificate early.
	recalled atomic.Bool
}

// renewAt leaves a third of a certificate's life for attempts.
func (c *certificate) renewAt() time.Time {
	life := c.Leaf.NotAfter.Sub(c.row.ObtainedAt)
	return c.Leaf.NotAfter.Add(-life / 3)
}

func (c *certificate) serial() string { return c.Leaf.SerialNumber.Text(16) }

type heldCertificates struct {
	byRow map[string]*certificate
	// byName also has those of an earlier authority, which serve until this one has issued its own.
	byName map[string]*certificate
}

// index parses only the rows that are new. The table calls it for one change at a time.
func (s *Service) index(rows map[string]*storedCertificate) {
	before := s.held.Load()
	held := &heldCertificates{byRow: map[string]*certificate{}, byName: map[string]*certificate{}}
	for rowName, row := range rows {
		name, _, _ := strings.Cut(rowName, " ")
		c := before.byRow[rowName]
		if c == nil || c.row != row {
			var err error
			if c, err = row.parse(); err != nil {
				s.cfg.Logger.Error("passing over a damaged certificate in the store", "domain", name, "err", err)
				continue
			}
		}
		held.byRow[rowName] = c
		if other := held.byName[name]; other == nil || row.ObtainedAt.After(other.row.ObtainedAt) {
			held.byName[name] = c
		}
	}
	for name := range held.byName {
		if own := held.byRow[s.rowName(name)]; own != nil {
			held.byName[name] = own
		}
	}
	s.held.Store(held)
}

func (row *storedCertificate) parse() (*certificate, error) {
	parsed, err := Parse(row.Chain, row.Key)
	return &certificate{Certificate: parsed, row: row}, err
}

// Parse takes a chain in DER, the leaf first, and its key in PKCS #8.
func Parse(chain [][]byte, key []byte) (*tls.Certificate, error) {
	if len(chain) == 0 {
		return nil, errors.New("the chain is empty")
	}
	leaf, err := x509.ParseCertificate(chain[0])
	if err != nil {
		return nil, err
	}
	private, err := x509.ParsePKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	return &tls.Certificate{Certificate: chain, PrivateKey: private, Leaf: leaf}, nil
}

// Each calls a function with each certificate that is served, in the form that [Parse] takes.
func (s *Service) Each(do func(name string, chain [][]byte, key []byte)) {
	for name, c := range s.held.Load().byName {
		do(name, c.row.Chain, c.row.Key)
	}
}

// Version returns something comparable that changes when the certificates do.
func (s *Service) Version() any { return s.held.Load() }

// Certificate returns the certificate and key for a lower-case name, or nil. It reads only memory.
// A removed domain keeps its certificate until that expires.
func (s *Service) Certificate(name string) *tls.Certificate {
	if c := s.held.Load().byName[name]; c != nil {
		return c.Certificate
	}
	return nil
}

// current returns what this authority has issued for a name, or nil.
func (s *Service) current(name string) *certificate { return s.held.Load().byRow[s.rowName(name)] }

func (s *Service) putCertificate(ctx context.Context, name string, issued *tls.Certificate) error {
	key, err := x509.MarshalPKCS8PrivateKey(issued.PrivateKey)
	if err != nil {
		return err
	}
	row := &storedCertificate{Chain: issued.Certificate, Key: key, ObtainedAt: s.cfg.Now()}
	return s.stored.PutUntil(ctx, map[string]*storedCertificate{s.rowName(name): row}, issued.Leaf.NotAfter)
}
