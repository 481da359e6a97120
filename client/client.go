// Package client calls Ringlet's HTTP API. Requests and answers are the types of package [wire].
//
//	c, err := client.New("https://short.example", key)
//	...
//	link, err := c.CreateLink(ctx, wire.NewLink{LongURL: "https://example.com/spring-sale"})
//
// A request that fails returns an [*Error]. If the API itself refused it, that wraps a [*wire.Problem].
// Calls are made once, unless the client has the option [WithRetries].
package client

import (
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
)

// DefaultTimeout is the limit on one request without [WithTimeout].
const DefaultTimeout = 30 * time.Second

const (
	connectTimeout = 10 * time.Second
	// idleConnections lets parallel calls, such as an import's, each keep a connection.
	idleConnections = 16
)

// Client calls one server with one key. It is safe for concurrent use.
type Client struct {
	server    Server
	key       string
	workspace string
	userAgent string
	http      http.Client

	onRetry    func(error) // nil without retries
	onResponse func(Response)
	// serverName and timeoutName are what errors call those two settings.
	serverName, timeoutName string

	contact *contact
}

// contact tells a server that has gone away from one that was never there.
type contact struct {
	// reached is set by any HTTP answer, and answered by one of the API's own.
	reached, answered atomic.Bool
}

// New returns a client of the server at a URL, which [ParseServer] reads. It connects on the first call.
func New(serverURL, key string, options ...Option) (*Client, error) {
	server, err := ParseServer(serverURL)
	if err != nil {
		return nil, fmt.Errorf("bad server URL: %w", err)
	}
	transport := &http.Transport{
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		ForceAttemptHTTP2:   true,
		MaxIdleConnsPerHost: idleConnections,
	}
	if !server.Loopback() {
		transport.Proxy = http.ProxyFromEnvironment
	}
	c := &Client{server: server, key: strings.TrimSpace(key), userAgent: "ringlet-go", contact: new(contact)}
	c.http = http.Client{
		Transport: transport,
		Timeout:   DefaultTimeout,
		// Following a redirect would turn a POST into a GET, or carry the key elsewhere.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	return c.With(WithNames("the server URL", "the timeout")).With(options...), nil
}

// With returns a copy of the client with more options. The two share their connections.
func (c *Client) With(options ...Option) *Client {
	changed := *c
	for _, option := range options {
		option(&changed)
	}
	return &changed
}

// Close drops the connections that the client keeps open.
func (c *Client) Close() { c.http.CloseIdleConnections() }

// Option changes how a [Client] works.
type Option func(*Client)

// WithTimeout bounds each request, from connecting to the answer's last byte. Zero is no bound.
func WithTimeout(limit time.Duration) Option { return func(c *Client) { c.http.Timeout = limit } }

// WithUserAgent sets the User-Agent header.
func WithUserAgent(name string) Option { return func(c *Client) { c.userAgent = name } }

// WithWorkspace makes calls act in a workspace. Only an operator may name another than its key's, which is what "" means.
func WithWorkspace(name string) Option { return func(c *Client) { c.workspace = name } }

// WithRetries repeats, as [Retry] does, the calls that are safe to repeat: reads, creates with an idempotency
// key, PutMember, CancelJob, and DeleteLink without [IfMatch]. Until the API has answered once, a failure more likely means
// a wrong address, and is returned at once. Unless it is nil, notify is told of each failure that may pass.
func WithRetries(notify func(error)) Option {
	if notify == nil {
		notify = func(error) {}
	}
	return func(c *Client) { c.onRetry = notify }
}

// Response is an answer as the server sent it, with any fields that package wire does not know.
type Response struct {
	Status int
	Header http.Header
	Body   []byte
}

// WithResponseHook passes each 2xx answer to hook, before the call returns.
func WithResponseHook(hook func(Response)) Option { return func(c *Client) { c.onResponse = hook } }

// WithNames makes errors call the server's URL and the timeout by a program's own names for them, such as its flags.
func WithNames(server, timeout string) Option {
	return func(c *Client) {
		c.serverName = server
		c.timeoutName = timeout
	}
}

// Server is the checked address of a Ringlet server.
type Server struct {
	base     string
	loopback bool
}

// ParseServer reads an http or https URL, which may have a path if a proxy
// serves the API below one. A bare host gets https, or http if it is loopback.
func ParseServer(s string) (Server, error) {
	s = strings.TrimSpace(s)
	bare := !strings.Contains(s, "://")
	if bare {
		s = "https://" + s
	}
	u, err := url.Parse(s)
	if err != nil || u.Hostname() == "" || (u.Scheme != "http" && u.Scheme != "https") {
		return Server{}, errors.New("use a URL such as https://short.example or http://127.0.0.1:8080")
	}
	if u.User != nil || strings.ContainsAny(s, "?#") {
		return Server{}, errors.New("leave out the user name, password, query and fragment")
	}
	addr, _ := netip.ParseAddr(u.Hostname())
	loopback := addr.IsLoopback() || strings.EqualFold(u.Hostname(), "localhost")
	if bare && loopback {
		u.Scheme = "http"
	}
	return Server{base: strings.TrimRight(u.String(), "/"), loopback: loopback}, nil
}

// String returns the URL, without a trailing slash.
func (s Server) String() string { return s.base }

// Loopback reports whether the address itself says that the server is on this
// machine. Names other than localhost do not count: DNS can point them anywhere.
func (s Server) Loopback() bool { return s.loopback }
