package browser

import (
	"encoding/csv"
	"fmt"
	"html"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// site is a Ringlet process, and a server of the test's own for its links to lead to.
type site struct {
	*rig.Node
	t *testing.T
	// shop is the destinations' origin. Its pages say "Arrived at" and their path.
	shop string
}

func newSite(t *testing.T, flags ...string) *site {
	t.Helper()
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprintf(w, "<!doctype html><p>Arrived at %s", html.EscapeString(r.RequestURI))
	}))
	t.Cleanup(shop.Close)
	node := binaries.Serve(t, append(flags, "--trusted-proxies", "127.0.0.1/32")...)
	return &site{Node: node, t: t, shop: strings.Replace(shop.URL, "127.0.0.1", "shop.test", 1)}
}

// startEdge puts an edge in front of the site.
func (s *site) startEdge() *rig.Node {
	s.t.Helper()
	_, key, err := s.EdgeKey()
	rig.Check(s.t, err)
	edge := rig.NewEdge(s.Binary, s.t.TempDir(), "sydney", key, s.URL)
	s.t.Cleanup(edge.Close)
	rig.Check(s.t, edge.Start())
	return edge
}

// signedIn opens a page of the app, and signs in on the way.
func (s *site) signedIn(key, path string) *tab {
	s.t.Helper()
	p := newTab(s.t, s.URL)
	p.open(path)
	p.signIn(key)
	return p
}

// name is how the app shows a short link.
func (s *site) name(code string) string { return strings.TrimPrefix(s.URL, "http://") + "/" + code }

// post sets something up through the API.
func (s *site) post(route string, body rig.Fields, status int) {
	s.t.Helper()
	rig.Check(s.t, s.Call(http.MethodPost, "/api/v1/"+route, body, nil, status))
}

func (s *site) link(fields rig.Fields) rig.Link {
	s.t.Helper()
	made, err := s.Create(fields)
	rig.Check(s.t, err)
	return made
}

func (s *site) edit(code string, fields rig.Fields) {
	s.t.Helper()
	_, err := s.Edit(code, fields)
	rig.Check(s.t, err)
}

// stored returns a link with all its fields.
func (s *site) stored(code string) (l wire.Link) {
	s.t.Helper()
	rig.Check(s.t, s.Call(http.MethodGet, "/api/v1/links/"+code, nil, &l, http.StatusOK))
	return l
}

// recipients makes n links under a tag, with the refs r0, r1 and so on.
func (s *site) recipients(tag string, n int) []rig.Link {
	s.t.Helper()
	fields := make([]rig.Fields, n)
	for i := range fields {
		fields[i] = rig.Fields{"longUrl": fmt.Sprint(s.shop, "/old/", i), "ref": fmt.Sprint("r", i), "tags": []string{tag}}
	}
	made, err := s.Batch(fields)
	rig.Check(s.t, err)
	return made
}

func (s *site) key(name string, scopes ...string) (made struct{ ID, Key string }) {
	s.t.Helper()
	rig.Check(s.t, s.Call(http.MethodPost, "/api/v1/keys", rig.Fields{"name": name, "scopes": scopes}, &made, http.StatusCreated))
	return made
}

// visit clicks a link as a person, unless the headers, given as names and values, say otherwise.
func (s *site) visit(code string, headers ...string) {
	s.t.Helper()
	visitor := rig.NewClient(s.URL, "").With("User-Agent", person)
	for i := 0; i < len(headers); i += 2 {
		visitor = visitor.With(headers[i], headers[i+1])
	}
	rig.Check(s.t, visitor.Call(http.MethodGet, "/"+code, nil, nil, http.StatusFound))
}

// awaitClicks waits until the stats under path, such as "links/sale", have n clicks by people.
func (s *site) awaitClicks(path string, n int) {
	s.t.Helper()
	rig.Eventually(s.t, func() error {
		var stats struct{ Clicks int }
		if err := s.Call(http.MethodGet, "/api/v1/"+path+"/stats", nil, &stats, http.StatusOK); err != nil || stats.Clicks == n {
			return err
		}
		return fmt.Errorf("%s has %d clicks, want %d", path, stats.Clicks, n)
	})
}

func (s *site) hasLinks(n int) []rig.Link {
	s.t.Helper()
	all, err := s.List()
	rig.Check(s.t, err)
	if len(all) != n {
		s.t.Fatalf("there are %d links, want %d", len(all), n)
	}
	return all
}

func parseCSV(t *testing.T, text string) [][]string {
	t.Helper()
	records, err := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\uFEFF"))).ReadAll()
	rig.Check(t, err)
	return records
}

func equal[T comparable](t *testing.T, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

func contains(text, part string) error {
	if !strings.Contains(text, part) {
		return fmt.Errorf("%q does not hold %q", text, part)
	}
	return nil
}
