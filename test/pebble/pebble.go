// Package pebble runs Let's Encrypt's test authority inside a test. It really checks its challenges, on loopback.
package pebble

import (
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/letsencrypt/pebble/v2/ca"
	"github.com/letsencrypt/pebble/v2/core"
	"github.com/letsencrypt/pebble/v2/db"
	"github.com/letsencrypt/pebble/v2/va"
	"github.com/letsencrypt/pebble/v2/wfe"

	"ringlet/test/rig"
)

const (
	// Blocked is a name that the authority rejects.
	Blocked = "blocked.test"

	newAccountPath = "/sign-me-up"
	newOrderPath   = "/order-plz"
)

// Authority starts out as after [Authority.Hold].
type Authority struct {
	*names
	// Roots verify the certificates that it issues.
	Roots *x509.CertPool
	// RootFile has the same as PEM.
	RootFile string

	server     *httptest.Server
	caFile     string
	store      *db.MemoryStore
	tls, plain *relay

	mu       sync.Mutex
	released *sync.Cond
	held     bool
	down     bool
	orders   []string
	accounts int
}

// configure makes every order lead to a check, at once, and every request count once.
var configure = sync.OnceValue(func() error {
	return errors.Join(os.Setenv("PEBBLE_VA_NOSLEEP", "1"), os.Setenv("PEBBLE_VA_ALWAYS_VALID", "0"),
		os.Setenv("PEBBLE_AUTHZREUSE", "0"), os.Setenv("PEBBLE_WFE_NONCEREJECT", "0"))
})

// Start runs an authority whose certificates have the given life, until the test ends.
func Start(t testing.TB, life time.Duration) *Authority {
	t.Helper()
	rig.Check(t, configure())
	a := &Authority{names: serveNames(t), Roots: x509.NewCertPool(), store: db.NewMemoryStore(), tls: newRelay(t), plain: newRelay(t)}
	a.released = sync.NewCond(&a.mu)
	a.Hold()
	rig.Check(t, a.store.AddBlockedDomain(Blocked))

	silent := log.New(io.Discard, "", 0)
	issuer := ca.New(silent, a.store, "", "ecdsa", 0, 1, map[string]ca.Profile{"default": {ValidityPeriod: uint64(life.Seconds())}})
	a.Roots.AddCert(issuer.GetRootCert(0).Cert)
	checker := va.New(silent, a.plain.port(), a.tls.port(), true, a.address, a.store)
	front := wfe.New(silent, a.store, checker, issuer, []string{"pebble.test"}, true, false, 0, 0)
	a.server = httptest.NewUnstartedServer(a.watch(front.Handler()))
	a.server.Config.ErrorLog = silent
	a.server.StartTLS()
	t.Cleanup(func() {
		a.Route(nil, nil)
		a.server.Close()
	})

	a.RootFile = filepath.Join(t.TempDir(), "root.pem")
	rig.Check(t, os.WriteFile(a.RootFile, issuer.GetRootCert(0).PEM(), 0o600))
	a.caFile = filepath.Join(t.TempDir(), "pebble.pem")
	rig.Check(t, os.WriteFile(a.caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: a.server.Certificate().Raw}), 0o600))
	return a
}

// Flags make a node order from this authority.
func (a *Authority) Flags() []string {
	return []string{"--acme", "--acme-email", "ops@corp.test", "--acme-directory", a.server.URL + wfe.DirectoryPath, "--acme-ca", a.caFile}
}

// Client returns the settings of a client that asks for a name, and verifies the chain.
func (a *Authority) Client(name string) *tls.Config {
	return &tls.Config{ServerName: name, RootCAs: a.Roots}
}

// Route sends the checks of ports 443 and 80 to the given URLs' addresses in turn. With none, that port is closed.
// A check is three connections, so with two nodes each check reaches both.
func (a *Authority) Route(https, http []string) {
	a.tls.route(https)
	a.plain.route(http)
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held = false
	a.released.Broadcast()
}

// Hold keeps callers waiting until the next [Authority.Route], since a node orders before a test can know its ports.
func (a *Authority) Hold() {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.held = true
}

// SetDown makes the authority answer 503, or work again.
func (a *Authority) SetDown(down bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.down = down
}

// Recall makes the authority want a certificate renewed already, as Let's Encrypt does after revoking it.
func (a *Authority) Recall(leaf *x509.Certificate) error {
	window := core.SuggestedWindow{Start: time.Now().Add(-time.Hour), End: time.Now().Add(-30 * time.Minute)}
	answer, err := json.Marshal(core.RenewalInfo{SuggestedWindow: window})
	return errors.Join(err, a.store.SetARIResponse(leaf.SerialNumber, string(answer)))
}

// Orders returns the name of each order so far, sorted and separated by spaces.
func (a *Authority) Orders() string {
	a.mu.Lock()
	defer a.mu.Unlock()
	return strings.Join(slices.Sorted(slices.Values(a.orders)), " ")
}

// Accounts returns how many have been asked for.
func (a *Authority) Accounts() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.accounts
}

func (a *Authority) watch(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body) // Pebble refuses one that is cut
		r.Body = io.NopCloser(bytes.NewReader(body))
		if !a.note(r.URL.Path, body) {
			http.Error(w, "down for maintenance", http.StatusServiceUnavailable)
			return
		}
		next.ServeHTTP(w, r)
	})
}

// note counts a request, unless the authority is down.
func (a *Authority) note(path string, body []byte) (up bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for a.held {
		a.released.Wait()
	}
	switch {
	case a.down:
		return false
	case path == newAccountPath:
		a.accounts++
	case path == newOrderPath:
		a.orders = append(a.orders, orderedNames(body)...)
	}
	return true
}

// orderedNames finds none in a malformed order, which Pebble refuses.
func orderedNames(body []byte) (names []string) {
	var signed struct{ Payload string }
	var order struct{ Identifiers []struct{ Value string } }
	_ = json.Unmarshal(body, &signed)
	payload, _ := base64.RawURLEncoding.DecodeString(signed.Payload)
	_ = json.Unmarshal(payload, &order)
	for _, identifier := range order.Identifiers {
		names = append(names, identifier.Value)
	}
	return names
}
