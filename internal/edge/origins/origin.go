package origins

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/go-json-experiment/json"

	"ringlet/client/wire"
	"ringlet/internal/service/edges/protocol"
)

const (
	connectTimeout = 3 * time.Second
	// maxIdle connections stay open for idleTimeout, so a rush of misses pays for its handshakes once.
	maxIdle     = 512
	idleTimeout = 50 * time.Second
	// maxAnswerBytes is above that of the largest documents, and of a page of the largest links.
	maxAnswerBytes = 256 << 20
)

var errSlow = errors.New("it is too slow to answer")

// Origin is a server, or a region behind its load balancer.
type Origin struct {
	// URL has no path.
	URL       string
	set       *Set
	transport *http.Transport
	state     State
	// reachable ends when the origin stops answering, and is replaced when it answers again.
	reachable context.Context
	lose      context.CancelFunc
}

func newOrigin(set *Set, base string) *Origin {
	secure := cmp.Or(set.cfg.TLS, &tls.Config{MinVersion: tls.VersionTLS12}).Clone()
	secure.ServerName = (&url.URL{Host: set.cfg.Host}).Hostname()
	secure.ClientSessionCache = tls.NewLRUClientSessionCache(1)
	return &Origin{URL: base, set: set, transport: &http.Transport{
		DialContext: (&net.Dialer{Timeout: connectTimeout}).DialContext, TLSClientConfig: secure, TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: maxIdle, IdleConnTimeout: idleTimeout, DisableCompression: true, ExpectContinueTimeout: connectTimeout,
	}}
}

// RoundTrip sends a request for a URL of the origin, and names the edge in it. It follows no redirect.
func (o *Origin) RoundTrip(req *http.Request) (*http.Response, error) {
	req.Host = cmp.Or(o.set.cfg.Host, req.URL.Host)
	req.Header.Set(protocol.HeaderName, o.set.cfg.Name)
	return o.transport.RoundTrip(req)
}

// StatusError is an answer other than 200.
type StatusError struct {
	Status int
	// Problem is nil unless Ringlet itself has answered, and not a proxy in front of it.
	Problem *wire.Problem
}

func (e *StatusError) Error() string {
	switch {
	case e.Problem != nil:
		return e.Problem.Detail
	case e.Status < http.StatusInternalServerError:
		return fmt.Sprintf("it answers %d, so it is not a Ringlet that serves edges", e.Status)
	}
	return fmt.Sprintf("it answers %d", e.Status)
}

// isRefusal reports whether an error says that the edge's key is of no use.
func isRefusal(err error) bool {
	answer, ok := errors.AsType[*StatusError](err)
	return ok && answer.Problem != nil && (answer.Status == http.StatusUnauthorized || answer.Status == http.StatusForbidden)
}

// Call makes a call that is safe to repeat. Unless patience is zero, the answer must begin within it.
func (o *Origin) Call(ctx context.Context, path string, in, out any, patience time.Duration) error {
	err := o.call(ctx, path, in, out, patience)
	if err != nil {
		err = fmt.Errorf("the origin %s: %w", o.URL, err)
	}
	if isRefusal(err) {
		o.failed(err)
	}
	return err
}

func (o *Origin) call(ctx context.Context, path string, in, out any, patience time.Duration) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	body, err := json.Marshal(in)
	if err != nil {
		return err
	}
	req, err := http.NewRequestWithContext(ctx, http.MethodPost, o.URL+path, bytes.NewReader(body))
	if err != nil {
		return err
	}
	req.Header = http.Header{
		"Authorization": {"Bearer " + o.set.cfg.Key}, "Content-Type": {"application/json"}, "User-Agent": {"ringlet/" + o.set.cfg.Version},
		"Idempotency-Key": nil, // not sent, but has the request repeated if a kept connection turns out to be closed
	}
	begun := func() bool { return true }
	if patience > 0 {
		begun = time.AfterFunc(patience, func() { cancel(errSlow) }).Stop
	}
	res, err := o.RoundTrip(req)
	begun()
	if err != nil {
		return err
	}
	defer res.Body.Close()
	answer := io.LimitReader(res.Body, maxAnswerBytes)
	if res.StatusCode == http.StatusOK {
		return json.UnmarshalRead(answer, out)
	}
	failure := &StatusError{Status: res.StatusCode}
	var problem wire.Problem
	if json.UnmarshalRead(answer, &problem) == nil && problem.Status == res.StatusCode && problem.Detail != "" {
		failure.Problem = &problem
	}
	return failure
}
