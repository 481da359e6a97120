// Package acme tests --acme with real processes, against Let's Encrypt's Pebble.
package acme

import (
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/test/cassandra"
	"ringlet/test/pebble"
	"ringlet/test/rig"
)

const (
	short = "short.test"
	day   = 24 * time.Hour
)

var (
	binaries rig.Binaries
	store    cassandra.Shared
)

func TestMain(m *testing.M) {
	rig.DefaultParallel(8)
	rig.Main(m, &store, &binaries)
}

// node is a process whose default domain is [short].
type node struct {
	*rig.Node
	t         *testing.T
	authority *pebble.Authority
	own       []string
	// https and plain are the URLs of the latest run's ports.
	https, plain string
}

func describe(t *testing.T, program string, authority *pebble.Authority, flags ...string) *node {
	return &node{Node: binaries.Node(t, program), t: t, authority: authority, own: flags}
}

var plainURL = regexp.MustCompile(`"url":"(http://[^"]+)"`)

func (n *node) configure() {
	n.Flags = slices.Concat(n.authority.Flags(), []string{"--base-url", "https://" + short}, n.own)
	n.TLS = n.authority.Client(short)
}

func (n *node) spawn() {
	n.t.Helper()
	n.configure()
	n.bind()
}

// bind starts the process, and returns once its ports are bound, which is before there may be a certificate.
func (n *node) bind() {
	n.t.Helper()
	rig.Check(n.t, n.Spawn())
	rig.Eventually(n.t, func() error {
		at, err := n.Serving()
		n.https = at.URL
		n.Internal = rig.NewClient(at.Internal, "")
		return err
	})
	if found := plainURL.FindStringSubmatch(n.Stderr()); found != nil {
		n.plain = found[1]
	}
}

// serve starts a lone node, lets the authority check it over TLS, and waits for the default domain's certificate.
func (n *node) serve() {
	n.t.Helper()
	n.spawn()
	n.authority.Route([]string{n.https}, nil)
	rig.Check(n.t, n.AwaitReady())
}

func (n *node) awaitLog(text string) {
	n.t.Helper()
	rig.Eventually(n.t, func() error {
		if !strings.Contains(n.Stderr(), text) {
			return fmt.Errorf("the log lacks %q", text)
		}
		return nil
	})
}

func (n *node) add(name string) {
	n.t.Helper()
	rig.Check(n.t, n.Call(http.MethodPost, "/api/v1/domains", rig.Fields{"name": name}, nil, http.StatusCreated))
}

func (n *node) remove(name string) {
	n.t.Helper()
	rig.Check(n.t, n.Call(http.MethodDelete, "/api/v1/domains/"+name, nil, nil, http.StatusNoContent))
}

// await returns a domain once its certificate has a state.
func (n *node) await(name string, state wire.CertificateState) (domain *wire.Domain) {
	n.t.Helper()
	rig.Eventually(n.t, func() error {
		var list wire.Domains
		if err := n.Call(http.MethodGet, "/api/v1/domains", nil, &list, http.StatusOK); err != nil {
			return err
		}
		i := slices.IndexFunc(list.Domains, func(d *wire.Domain) bool { return d.Name == name })
		if i < 0 {
			return fmt.Errorf("%s is not listed", name)
		}
		domain = list.Domains[i]
		if domain.Certificate.State != state {
			return fmt.Errorf("%s has %+v", name, *domain.Certificate)
		}
		return nil
	})
	return domain
}

func (n *node) handshake(config *tls.Config) (*x509.Certificate, error) {
	conn, err := tls.Dial("tcp", strings.TrimPrefix(n.https, "https://"), config)
	if err != nil {
		return nil, err
	}
	defer conn.Close()
	return conn.ConnectionState().PeerCertificates[0], nil
}

// leaf waits for a verified certificate for a name that is none of the earlier ones.
func (n *node) leaf(name string, earlier ...*x509.Certificate) (leaf *x509.Certificate) {
	n.t.Helper()
	rig.Eventually(n.t, func() (err error) {
		leaf, err = n.handshake(n.authority.Client(name))
		if err == nil && slices.ContainsFunc(earlier, leaf.Equal) {
			return fmt.Errorf("%s has the same certificate", name)
		}
		return err
	})
	return leaf
}

// visit requests a path of a name over HTTPS, and verifies the chain.
func (n *node) visit(name, path string) int {
	n.t.Helper()
	request, err := http.NewRequest(http.MethodGet, n.https+path, nil)
	rig.Check(n.t, err)
	request.Host = name
	answer, err := (&http.Transport{TLSClientConfig: n.authority.Client(name), DisableKeepAlives: true}).RoundTrip(request)
	rig.Check(n.t, err)
	defer answer.Body.Close()
	return answer.StatusCode
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
