package rig

import (
	"bytes"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"
)

// Client talks to one listener. It follows no redirect, uses no proxy and is
// safe for concurrent use.
type Client struct {
	// URL is the listener's scheme and address.
	URL string

	header http.Header
	http   *http.Client
}

// NewClient returns a client for a URL or a bare HOST:PORT. The key may be empty.
func NewClient(url, key string) *Client {
	if !strings.Contains(url, "://") {
		url = "http://" + url
	}
	c := &Client{URL: url, header: http.Header{}, http: &http.Client{
		Transport:     &http.Transport{MaxIdleConnsPerHost: 128, IdleConnTimeout: 5 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Timeout:       Patience,
	}}
	if key != "" {
		c.header.Set("Authorization", "Bearer "+key)
	}
	return c
}

// With returns a client that also sends the given header.
func (c *Client) With(name, value string) *Client {
	other := *c
	other.header = c.header.Clone()
	other.header.Set(name, value)
	return &other
}

// Dialer opens connections, as [net.Dialer.DialContext] does.
type Dialer func(ctx context.Context, network, address string) (net.Conn, error)

// Via returns a client with connections of its own, opened by dial unless that
// is nil, which gives up on a request after timeout.
func (c *Client) Via(dial Dialer, timeout time.Duration) *Client {
	transport := c.http.Transport.(*http.Transport).Clone()
	transport.DialContext = dial
	client := *c.http
	client.Transport = transport
	client.Timeout = timeout
	return &Client{URL: c.URL, header: c.header, http: &client}
}

// WithTLS returns a client with connections of its own, which reaches an https URL with the given settings.
func (c *Client) WithTLS(config *tls.Config) *Client {
	other := c.Via(nil, c.http.Timeout)
	other.http.Transport.(*http.Transport).TLSClientConfig = config
	return other
}

// Response is a whole answer.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// Do sends a request, with body as JSON unless it is nil. An error means that
// no whole answer came, so a write may or may not have happened.
func (c *Client) Do(method, path string, body any) (Response, error) {
	header := c.header.Clone()
	var payload []byte
	if form, isForm := body.(url.Values); isForm {
		payload = []byte(form.Encode())
		header.Set("Content-Type", "application/x-www-form-urlencoded")
	} else if body != nil {
		var err error
		if payload, err = json.Marshal(body); err != nil {
			return Response{}, err
		}
		header.Set("Content-Type", "application/json")
	}
	req, err := http.NewRequest(method, c.URL+path, bytes.NewReader(payload))
	if err != nil {
		return Response{}, err
	}
	req.Header = header
	res, err := c.http.Do(req)
	if err != nil {
		return Response{}, err
	}
	defer res.Body.Close()
	answer, err := io.ReadAll(res.Body)
	if err != nil {
		return Response{}, fmt.Errorf("%s %s: %w", method, path, err)
	}
	return Response{Status: res.StatusCode, Header: res.Header, Body: answer}, nil
}

// Call is Do that decodes the answer into out, unless that is nil. A status
// that is not wanted gives a [*StatusError].
func (c *Client) Call(method, path string, body, out any, want ...int) error {
	res, err := c.Do(method, path, body)
	if err != nil {
		return err
	}
	if !slices.Contains(want, res.Status) {
		return newStatusError(method+" "+path, res.Status, res.Body)
	}
	if out == nil {
		return nil
	}
	if err := json.Unmarshal(res.Body, out); err != nil {
		return newStatusError(method+" "+path+" ("+err.Error()+")", res.Status, res.Body)
	}
	return nil
}

// StatusError is an answer other than the one that was wanted.
type StatusError struct {
	Request string
	Status  int
	// Detail is the problem's detail, or else the whole body.
	Detail string
}

func newStatusError(request string, status int, body []byte) *StatusError {
	var problem struct{ Detail string }
	if json.Unmarshal(body, &problem) != nil || problem.Detail == "" {
		problem.Detail = string(body)
	}
	return &StatusError{Request: request, Status: status, Detail: problem.Detail}
}

func (e *StatusError) Error() string {
	return fmt.Sprintf("%s: status %d: %.300s", e.Request, e.Status, e.Detail)
}

// Status returns the status of the [*StatusError] in err, or 0 if there is none.
func Status(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status
	}
	return 0
}
