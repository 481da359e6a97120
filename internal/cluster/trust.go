package cluster

import (
	"crypto/ed25519"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha512"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"slices"
)

// stretching slows the guessing of a secret that a person chose.
const stretching = 50_000

// trust holds what is derived from the secrets: a gossip key and a TLS identity
// for each. All nodes with a secret share its identity, so there is no
// authority and nothing to renew. The label is the salt, so one secret gives
// other keys in another region.
type trust struct {
	gossipKeys [][]byte
	identities []ed25519.PublicKey
	tls        *tls.Config
}

func newTrust(label string, secrets []string) (*trust, error) {
	t := &trust{}
	for _, secret := range secrets {
		derived, err := pbkdf2.Key(sha512.New, secret, []byte(label), stretching, 32+ed25519.SeedSize)
		if err != nil {
			return nil, fmt.Errorf("derive keys from the cluster secret: %w", err)
		}
		identity := ed25519.NewKeyFromSeed(derived[32:])
		t.gossipKeys = append(t.gossipKeys, derived[:32])
		t.identities = append(t.identities, identity.Public().(ed25519.PublicKey))
		if t.tls == nil {
			if t.tls, err = t.newTLS(identity); err != nil {
				return nil, err
			}
		}
	}
	return t, nil
}

// newTLS returns the configuration of both ends of a call.
func (t *trust) newTLS(identity ed25519.PrivateKey) (*tls.Config, error) {
	blank := &x509.Certificate{}
	certificate, err := x509.CreateCertificate(rand.Reader, blank, blank, identity.Public(), identity)
	return &tls.Config{
		MinVersion:   tls.VersionTLS13,
		Certificates: []tls.Certificate{{Certificate: [][]byte{certificate}, PrivateKey: identity}},
		ClientAuth:   tls.RequireAnyClientCert,
		// Names and dates mean nothing here. The handshake proves that the
		// other end holds the certificate's key, and verify checks the key.
		InsecureSkipVerify:     true,
		VerifyConnection:       t.verify,
		SessionTicketsDisabled: true,
		CurvePreferences:       []tls.CurveID{tls.X25519},
	}, err
}

func (t *trust) verify(state tls.ConnectionState) error {
	if len(state.PeerCertificates) > 0 {
		shown := state.PeerCertificates[0].PublicKey
		if slices.ContainsFunc(t.identities, func(known ed25519.PublicKey) bool { return known.Equal(shown) }) {
			return nil
		}
	}
	return errors.New("the peer has another cluster secret, or is in another cluster or region")
}
