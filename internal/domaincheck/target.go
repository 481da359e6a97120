package domaincheck

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/service/probes"
)

const (
	maxAnswer = 64 << 10
	// continueTimeout is how long a proxy has to refuse an announced body.
	continueTimeout = 2 * time.Second
)

// target is one address of a domain.
type target struct {
	Checker
	probe *wire.Probe
	// site is the URL that is requested.
	site    *url.URL
	address netip.AddrPort
}

// reply is how far one request got, and what came back.
type reply struct {
	// local is this end of the connection, or zero if none was made.
	local netip.AddrPort
	// chain is empty unless a TLS handshake was finished.
	chain  []*x509.Certificate
	status int
	header http.Header
	// answer is nil unless this Ringlet wrote it.
	answer *probes.Answer
	err    error
}

// send makes a request for the probe on a new connection. The body may be nil.
func (t *target) send(ctx context.Context, query string, body *filler) (r reply) {
	timeout := t.Timeout
	if body != nil {
		timeout += continueTimeout + body.sendFor
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	conn, err := t.connect(ctx, &r)
	if err != nil {
		r.err = err
		return r
	}
	defer conn.Close()
	r.err = t.exchange(ctx, conn, query, body, &r)
	return r
}

func (t *target) connect(ctx context.Context, r *reply) (net.Conn, error) {
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", t.address.String())
	if err != nil {
		return nil, err
	}
	r.local = conn.LocalAddr().(*net.TCPAddr).AddrPort()
	if t.site.Scheme != "https" {
		return conn, nil
	}
	// The certificate is judged apart, so that a bad one hides no other problem. Nothing that is sent is of use to a stranger.
	secure := tls.Client(conn, &tls.Config{ServerName: t.site.Hostname(), InsecureSkipVerify: true})
	if err := secure.HandshakeContext(ctx); err != nil {
		_ = conn.Close()
		return nil, err
	}
	r.chain = secure.ConnectionState().PeerCertificates
	return secure, nil
}

func (t *target) exchange(ctx context.Context, conn net.Conn, query string, body *filler, r *reply) error {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, t.site.String(), nil)
	if err != nil {
		return err
	}
	req.URL.RawQuery = query
	req.Header.Set("User-Agent", "ringlet domain check")
	req.Header.Set("Connection", probes.HopOption)
	if body != nil {
		req.Method = http.MethodPost
		req.Body = io.NopCloser(body)
		req.ContentLength = body.size
		req.Close = true // or the body would follow a refusal
		req.Header.Del("Connection")
		req.Header.Set("Expect", "100-continue")
	}
	dial := func(context.Context, string, string) (net.Conn, error) { return conn, nil }
	transport := &http.Transport{DialContext: dial, DialTLSContext: dial, ExpectContinueTimeout: continueTimeout}
	res, err := transport.RoundTrip(req)
	if err != nil {
		return err
	}
	defer res.Body.Close()
	r.status = res.StatusCode
	r.header = res.Header
	// A body that is cut or is not ours leaves the status to say what answered.
	text, _ := io.ReadAll(io.LimitReader(res.Body, maxAnswer))
	r.answer, _ = probes.Decrypt(t.probe.Secret, text)
	return nil
}

// cause returns an error's own words, without the calls and ports that led to it.
func cause(err error) string {
	if failure, ok := errors.AsType[*net.DNSError](err); ok {
		parts := strings.Split(failure.Err, ": ")
		return parts[len(parts)-1]
	}
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		return "it timed out"
	}
	if errors.Is(err, io.EOF) {
		return "the connection was closed"
	}
	for errors.Unwrap(err) != nil {
		err = errors.Unwrap(err)
	}
	return err.Error()
}
