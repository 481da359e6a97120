package browser

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"testing"

	"ringlet/test/rig"
)

// proxy stands in front of a site, and may answer in its place.
type proxy struct{ url string }

func newProxy(s *site, handle func(w http.ResponseWriter, r *http.Request, site http.Handler)) proxy {
	target, err := url.Parse(s.URL)
	rig.Check(s.t, err)
	site := httputil.NewSingleHostReverseProxy(target)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handle(w, r, site) }))
	s.t.Cleanup(server.Close)
	return proxy{server.URL}
}

// open signs in through the proxy.
func (x proxy) open(t *testing.T, path string) *tab {
	t.Helper()
	p := newTab(t, x.url)
	p.open(path)
	p.signIn(rig.AdminKey)
	return p
}
