package node

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/prometheus/client_golang/prometheus"
)

// test/k8s/live asks a real pod from another address.
func TestProfilesAreOnlyForLoopback(t *testing.T) {
	routes := internalRoutes(prometheus.NewRegistry(), nil, nil)
	for _, c := range []struct {
		peer, path string
		want       int
	}{
		{"127.0.0.1:5000", "/debug/pprof/heap", http.StatusOK},
		{"[::1]:5000", "/debug/pprof/", http.StatusOK},
		{"10.244.0.7:5000", "/metrics", http.StatusOK},
		{"10.244.0.7:5000", "/debug/pprof/heap", http.StatusForbidden},
		{"10.244.0.7:5000", "/debug/pprof/profile?seconds=1", http.StatusForbidden},
		{"[fd00::7]:5000", "/debug/pprof/trace", http.StatusForbidden},
	} {
		req, answer := httptest.NewRequest(http.MethodGet, c.path, nil), httptest.NewRecorder()
		req.RemoteAddr = c.peer
		req.Header.Set("X-Forwarded-For", "127.0.0.1")
		routes.ServeHTTP(answer, req)
		if answer.Code != c.want {
			t.Errorf("%s from %s: status %d, want %d", c.path, c.peer, answer.Code, c.want)
		}
	}
}
