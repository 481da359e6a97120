package node_test

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/node"
)

func TestKeyGuardsEveryOperation(t *testing.T) {
	t.Parallel()
	s := start(t, func(cfg *node.Config) { cfg.FailedLoginRate = 0 })
	made := s.create(object{"longUrl": page})
	document := decode[struct {
		OpenAPI string
		Paths   map[string]map[string]struct{ Security []any }
	}](s.visit("api/openapi.json").is(200))
	mentions(t, document.OpenAPI, "3.1.")

	var open []string
	for pattern, operations := range document.Paths {
		url := s.node.URL() + strings.ReplaceAll(pattern, "{code}", made.Code)
		for method, operation := range operations {
			method = strings.ToUpper(method)
			if len(operation.Security) == 0 {
				open = append(open, method+" "+pattern)
				// Signing in and out is refused here as a forgery, and this link has no form. Both are tested by themselves.
				refusal := map[string]int{"/api/session": 403, "/{code}": 405}[pattern]
				if r := s.send(method, url, object{}); !slices.Contains([]int{200, 302, cmp.Or(refusal, 200)}, r.status) {
					t.Errorf("%s %s without a key: status %d", method, pattern, r.status)
				}
				continue
			}
			for _, wrong := range []string{"", "Bearer", "Bearer " + adminKey + "x", "Bearer " + adminKey[:20], "Basic " + adminKey, adminKey} {
				s.send(method, url, object{"longUrl": otherPage}, "Authorization", wrong).
					has("WWW-Authenticate", "Bearer").refused(401, "Authorization")
			}
		}
	}
	slices.Sort(open)
	equal(t, "operations without a key", open, []string{
		"DELETE /api/session", "GET /-/healthz", "GET /-/readyz", "GET /-/region-health", "GET /api/session",
		"GET /api/urls/{code}", "GET /api/v1/{code}", "GET /{code}", "POST /api/session", "POST /{code}",
	})
	equal(t, "link", s.get(made.Code).link(200), made)
	s.holds(1)
}

func TestKeyGuardsOtherSpellings(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.send(http.MethodHead, s.node.URL()+linksPath, nil).is(401)
	for _, path := range []string{"api", "api/v1/keys", "api/v1/links/", "api//v1/links", "api/v1/links?key=" + adminKey} {
		s.visit(path).refused(401, "key")
	}
	s.visit("api/v1/links", "Authorization", "bearer "+adminKey).is(200)
}
