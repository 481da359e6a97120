package acme

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"fmt"
	"time"

	"github.com/mholt/acmez/v3"
	protocol "github.com/mholt/acmez/v3/acme"
	"golang.org/x/sync/singleflight"

	"ringlet/internal/service/registry"
)

const (
	// challengeLife outlasts an order, and ends the challenge of a node that crashed.
	challengeLife  = 5 * time.Minute
	catchUpTimeout = 2 * time.Second
)

// Challenges are those that any node has open. They are a table of the registry, so answering one, or a stranger, reads only memory.
type Challenges struct {
	store registry.Store
	table *registry.Table[protocol.Challenge]
	now   func() time.Time
	// catchingUp lets a node that lags read the store for one request at a time.
	catchingUp singleflight.Group
}

func openChallenges(ctx context.Context, store registry.Store, now func() time.Time) (*Challenges, error) {
	table, err := registry.Open(ctx, store, "acme-challenges", registry.Options[protocol.Challenge]{Now: now})
	return &Challenges{store: store, table: table, now: now}, err
}

// present returns once the other nodes can answer a challenge. Only then is the authority told to check it.
func (c *Challenges) present(ctx context.Context, name string, encoded []byte) error {
	var challenge protocol.Challenge
	if err := json.Unmarshal(encoded, &challenge); err != nil {
		return err
	}
	if err := c.put(ctx, name, &challenge); err != nil {
		return err
	}
	c.store.AwaitWatchers(ctx)
	return nil
}

func (c *Challenges) put(ctx context.Context, name string, challenge *protocol.Challenge) error {
	return c.table.PutUntil(ctx, map[string]*protocol.Challenge{name: challenge}, c.now().Add(challengeLife))
}

// open returns the open challenges by name.
func (c *Challenges) open() map[string]*protocol.Challenge {
	// This costs nothing while the node keeps up with the store.
	_, _, _ = c.catchingUp.Do("", func() (any, error) {
		ctx, cancel := context.WithTimeout(context.Background(), catchUpTimeout)
		defer cancel()
		return nil, c.table.CatchUp(ctx)
	})
	return c.table.All()
}

// AnswerHTTP returns the answer to an HTTP-01 challenge for a lower-case name, if it is open.
func (c *Challenges) AnswerHTTP(name, token string) (answer string, ok bool) {
	challenge := c.open()[name]
	if challenge == nil || challenge.Type != protocol.ChallengeTypeHTTP01 || challenge.Token != token {
		return "", false
	}
	return challenge.KeyAuthorization, true
}

// OpenTLS returns the key authorizations of the open TLS-ALPN-01 challenges, by name.
func (c *Challenges) OpenTLS() map[string]string {
	authorizations := map[string]string{}
	for name, challenge := range c.open() {
		if challenge.Type == protocol.ChallengeTypeTLSALPN01 {
			authorizations[name] = challenge.KeyAuthorization
		}
	}
	return authorizations
}

// AnswerTLS returns the certificate that answers a TLS-ALPN-01 challenge for a lower-case name.
func (c *Challenges) AnswerTLS(name string) (*tls.Certificate, error) {
	return AnswerTLS(name, c.OpenTLS()[name])
}

// AnswerTLS makes that certificate from the name's key authorization, which is empty if no challenge is open.
func AnswerTLS(name, authorization string) (*tls.Certificate, error) {
	if authorization == "" {
		return nil, fmt.Errorf("no challenge is open for %.100q", name)
	}
	identifier := protocol.Identifier{Type: "dns", Value: name}
	return acmez.TLSALPN01ChallengeCert(protocol.Challenge{Identifier: identifier, KeyAuthorization: authorization})
}
