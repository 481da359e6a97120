// Package webhook signs a delivery as Standard Webhooks say, and posts it to an address that is allowed.
package webhook

import (
	"bytes"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strconv"
	"strings"
	"syscall"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"

	"ringlet/internal/service/webhooks"
)

const (
	timeout = 15 * time.Second
	// maxAnswerBytes bounds an answer's header, and what is read of its body to keep the connection.
	maxAnswerBytes = 64 << 10
)

// Sender implements [webhooks.Sender].
type Sender struct {
	guard     Guard
	userAgent string
	client    *http.Client
}

// NewSender returns one that uses no proxy, since the guard could not see where that connects.
func NewSender(guard Guard, userAgent string) *Sender {
	// The address is judged after the lookup, so a name cannot lead elsewhere than when it was checked.
	dialer := &net.Dialer{Timeout: timeout, Control: func(_, address string, _ syscall.RawConn) error {
		if to, err := netip.ParseAddrPort(address); err != nil || !guard.Allows(to.Addr()) {
			return errPrivate
		}
		return nil
	}}
	transport := &http.Transport{
		DialContext: dialer.DialContext, TLSHandshakeTimeout: timeout, DisableCompression: true, MaxResponseHeaderBytes: maxAnswerBytes,
		MaxIdleConns: 256, MaxIdleConnsPerHost: 16, IdleConnTimeout: time.Minute,
	}
	noRedirects := func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return &Sender{guard, userAgent, &http.Client{Transport: transport, Timeout: timeout, CheckRedirect: noRedirects}}
}

// Close ends the idle connections.
func (s *Sender) Close() error {
	s.client.CloseIdleConnections()
	return nil
}

// CheckURL looks no name up. What it lets pass is judged again at each connection.
func (s *Sender) CheckURL(text string) error {
	parsed, err := url.Parse(text)
	if err != nil || parsed.Scheme != "http" && parsed.Scheme != "https" || parsed.Hostname() == "" || strings.Contains(text, " ") {
		return errors.New("must be a whole http or https URL, as in https://example.com/hooks/ringlet")
	}
	if port, err := strconv.ParseUint(parsed.Port(), 10, 16); parsed.Port() != "" && (err != nil || port == 0) {
		return errors.New("its port must be from 1 to 65535")
	}
	if address, err := netip.ParseAddr(parsed.Hostname()); err == nil && !s.guard.Allows(address) {
		return errPrivate
	}
	return nil
}

// Send makes one attempt. Of the answer it keeps only the status, so a webhook cannot be used to read a page.
func (s *Sender) Send(ctx context.Context, r webhooks.Request) webhooks.Answer {
	request, err := s.newRequest(ctx, r)
	if err != nil {
		return webhooks.Answer{Problem: err.Error()}
	}
	response, err := s.client.Do(request)
	if err != nil {
		return webhooks.Answer{Problem: explain(err)}
	}
	defer response.Body.Close()
	_, _ = io.CopyN(io.Discard, response.Body, maxAnswerBytes)
	answer := webhooks.Answer{Status: response.StatusCode}
	if answer.Status/100 == 2 {
		return answer
	}
	answer.Problem = strings.TrimSpace(fmt.Sprintf("the receiver answered %d %s", answer.Status, http.StatusText(answer.Status)))
	if answer.Status/100 == 3 {
		answer.Problem += "; redirects are not followed, so give the webhook the URL that it leads to"
	}
	if seconds, err := strconv.ParseUint(response.Header.Get("Retry-After"), 10, 31); err == nil {
		answer.RetryAfter = time.Duration(seconds) * time.Second
	}
	return answer
}

func (s *Sender) newRequest(ctx context.Context, r webhooks.Request) (*http.Request, error) {
	now := time.Now()
	signatures := make([]string, len(r.Secrets))
	for i, secret := range r.Secrets {
		signer, err := standardwebhooks.NewWebhook(secret)
		if err != nil {
			return nil, err
		}
		if signatures[i], err = signer.Sign(r.ID, now, r.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, r.URL, bytes.NewReader(r.Body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("User-Agent", s.userAgent)
	request.Header.Set(standardwebhooks.HeaderWebhookID, r.ID)
	request.Header.Set(standardwebhooks.HeaderWebhookTimestamp, strconv.FormatInt(now.Unix(), 10))
	request.Header.Set(standardwebhooks.HeaderWebhookSignature, strings.Join(signatures, " "))
	// This sends no header, and lets Go repeat the request if the receiver has just closed an idle connection.
	request.Header["Idempotency-Key"] = nil
	return request, nil
}

// explain says why a request got no answer. Go's own words would name the server's addresses, and quote what it was sent.
func explain(err error) string {
	if certificate, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fmt.Sprintf("the receiver's certificate was refused: %.200s", certificate.Err)
	}
	_, unknownName := errors.AsType[*net.DNSError](err)
	timedOut, _ := errors.AsType[net.Error](err)
	switch {
	case errors.Is(err, errPrivate):
		return "the receiver " + errPrivate.Error()
	case unknownName:
		return "the receiver's name was not found"
	case timedOut != nil && timedOut.Timeout():
		return "the receiver did not answer within " + timeout.String()
	case errors.Is(err, syscall.ECONNREFUSED):
		return "the receiver refused the connection"
	case errors.Is(err, http.ErrSchemeMismatch):
		return "the receiver speaks plain HTTP, and the URL says https"
	}
	return "the connection to the receiver failed before it answered"
}
