package edge

import (
	"context"
	"crypto/tls"
	"fmt"
	"sync"
	"time"

	"ringlet/internal/edge/origins"
	"ringlet/internal/outbound/acme"
	"ringlet/internal/service/edges/protocol"
)

const (
	// askEvery is the least time between two calls, however many handshakes claim to be from an authority.
	askEvery = 250 * time.Millisecond
	// askTimeout leaves a handshake time to end.
	askTimeout = 2 * time.Second
)

// challenges answers an authority over TLS. They are no document, since the authority may come before the next sync.
type challenges struct {
	origins *origins.Set

	// mu is held through a call, whose answer serves all the handshakes that waited for it to begin.
	mu      sync.Mutex
	askedAt time.Time
	open    protocol.Challenges
	err     error
}

func (c *challenges) answer(name string) (*tls.Certificate, error) {
	open, err := c.openAt(time.Now())
	if err != nil {
		return nil, fmt.Errorf("ask for the open challenges: %w", err)
	}
	return acme.AnswerTLS(name, open.ByName[name])
}

// openAt returns the answer to a call that began no earlier than a time.
func (c *challenges) openAt(arrived time.Time) (protocol.Challenges, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.askedAt.After(arrived) {
		return c.open, c.err
	}
	time.Sleep(askEvery - time.Since(c.askedAt))
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	c.askedAt = time.Now()
	c.open = protocol.Challenges{}
	c.err = c.origins.Call(ctx, protocol.PathChallenges, struct{}{}, &c.open, askTimeout/2)
	return c.open, c.err
}
