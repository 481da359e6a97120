package backup

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// differing has the GET routes whose answers rightly change with a move, and why. All others are compared.
var differing = map[string]string{
	"/api/v1/ring":                 "it lists the running nodes",
	"/api/v1/ring/locate/{code}":   "it names the running nodes",
	"/api/v1/backup":               "each has its own ID and time",
	"/api/v1/move":                 "it lists the running nodes",
	"/api/v1/domains/{name}/probe": "each is random",
	"/-/region-health":             "it describes the region",

	"/api/v1/webhooks/{id}/deliveries":            "they are in no backup",
	"/api/v1/webhooks/{id}/deliveries/{delivery}": "they are in no backup",
}

// visitRoutes count a click, so they are asked last.
var visitRoutes = []string{"/{code}", "/api/v1/{code}", "/api/urls/{code}"}

// queries returns those that a route is asked with, beside the empty one.
func queries(route string) []string {
	now := time.Now().UTC()
	from := now.Add(-2*day - 20*time.Minute).Format(time.RFC3339)
	stats := []string{"unit=hour&from=" + from, "tz=Asia/Kathmandu&from=" + now.Add(-day).Format(time.DateOnly)}
	return map[string][]string{
		"/api/v1/links": {
			"limit=5", "tag=kept", "ref=c3", "ref=forget-me", "q=zür", "q=example.com", "domain=" + secondHost, "state=expired",
			"tag=" + campaign + "&clicked=true", "tag=" + campaign + "&clicked=false", "tag=kept&clicked=true",
		},
		"/api/v1/links/{code}":       {"domain=" + secondHost},
		"/api/v1/links/{code}/stats": stats,
		"/api/v1/tags/{tag}/stats":   stats,
		"/api/v1/stats":              stats,
		"/api/v1/tags":               {"q=spr", "limit=2"},
		"/api/v1/jobs":               {"tag=" + campaign, "state=done"},
		"/api/v1/audit":              {"action=link.deleted", "actor=sender", "limit=3"},
		"/api/v1/imports/campaign":   {"tag=" + campaign},
	}[route]
}

var parameter = regexp.MustCompile(`[^/]*/\{\w+\}`)

// paths fills a route in with each of the things that it can name.
func (s *story) paths(route string) (paths []string) {
	found := parameter.FindString(route)
	if found == "" {
		return []string{route}
	}
	kind, name, _ := strings.Cut(found, "/")
	values := map[string][]string{
		"tags": s.tags, "jobs": s.jobs, "workspaces": {"default", team}, "domains": {mainHost, secondHost}, "webhooks": {s.webhook.ID},
	}[kind]
	if name == "{code}" {
		values = slices.Compact(slices.Clone(s.codes))
	}
	if values == nil {
		s.t.Errorf("say what %s can name, or why its answer may change with a move", route)
	}
	for _, value := range values {
		if isFile := !strings.HasSuffix(route, name); !isFile || !slices.Contains(s.withFiles, value) {
			paths = append(paths, strings.Replace(route, name, url.PathEscape(value), 1))
		}
	}
	return paths
}

// getRoutes returns those of the OpenAPI document.
func getRoutes(t *testing.T, n *rig.Node) (routes []string) {
	var document struct{ Paths map[string]map[string]any }
	rig.Check(t, n.Call(http.MethodGet, "/api/openapi.json", nil, &document, http.StatusOK))
	for route, methods := range document.Paths {
		if methods["get"] != nil && differing[route] == "" && !slices.Contains(visitRoutes, route) {
			routes = append(routes, route)
		}
	}
	slices.Sort(routes)
	return routes
}

// withoutFiles leaves out what jobs show of their files. Those may hold personal data, and so are in no backup.
func withoutFiles(path string, body []byte) string {
	var answer map[string]any
	if !strings.HasPrefix(path, "/api/v1/jobs") || json.Unmarshal(body, &answer) != nil {
		return string(body)
	}
	listed, _ := answer["jobs"].([]any)
	for _, job := range append(listed, answer) {
		for _, field := range []string{"upload", "problems", "hasFiles", "hasResult"} {
			delete(job.(map[string]any), field)
		}
	}
	return fmt.Sprint(answer)
}

// sameAnswer returns the status that two servers give, or an error unless their whole answers are equal.
func sameAnswer(old, moved *rig.Client, path string) (status int, err error) {
	var texts [2]string
	for i, client := range []*rig.Client{moved, old} {
		res, err := client.Do(http.MethodGet, path, nil)
		if err != nil {
			return 0, err
		}
		status = res.Status
		texts[i] = fmt.Sprintln(status, res.Header["Content-Type"], res.Header["Etag"], res.Header["Location"], withoutFiles(path, res.Body))
	}
	if texts[0] != texts[1] {
		return status, fmt.Errorf("GET %s:\n%s", path, storetest.Difference(texts[0], texts[1]))
	}
	return status, nil
}

// compareRoute asks two servers all that a route can be asked, with each of some keys.
func (s *story) compareRoute(old, moved *rig.Node, route string, keys []string) error {
	var errs []error
	succeeded := false
	for _, key := range keys {
		ask := func(n *rig.Node) *rig.Client { return n.With("Authorization", "Bearer "+key) }
		for _, path := range s.paths(route) {
			for _, query := range append(queries(route), "") {
				if strings.HasPrefix(route, "/api/v1/audit") {
					// An operator's reading of the log is itself an event.
					query += "&to=" + s.backedUp.UTC().Format(time.RFC3339Nano)
				}
				status, err := sameAnswer(ask(old), ask(moved), path+"?"+query)
				succeeded = succeeded || status == http.StatusOK
				errs = append(errs, err)
			}
		}
	}
	if !succeeded {
		errs = append(errs, fmt.Errorf("no request to %s succeeds, so it proves nothing", route))
	}
	return errors.Join(errs...)
}

// compare holds a server to the answers of the one that it was moved from.
func (s *story) compare(old, moved *rig.Node) {
	check := func(route string, keys ...string) {
		// A quarter of an hour may end between two answers.
		if err := rig.Poll(time.Second, func() error { return s.compareRoute(old, moved, route, keys) }); err != nil {
			s.t.Errorf("%.3000v", err)
		}
	}
	// The keys come first, since they show when they were last used.
	const keysRoute = "/api/v1/keys"
	check(keysRoute, rig.AdminKey)
	for _, route := range getRoutes(s.t, old) {
		if route != keysRoute {
			check(route, rig.AdminKey, s.teamAdmin.Key)
		}
	}
	paths := []string{"/", "/nothing", "/.well-known/apple-app-site-association"}
	for _, route := range visitRoutes {
		paths = append(paths, s.paths(route)...)
	}
	for _, host := range []string{mainHost, secondHost} {
		for _, path := range paths {
			if _, err := sameAnswer(visitor(old, host, bot), visitor(moved, host, bot), path); err != nil {
				s.t.Errorf("%s: %v", host, err)
			}
		}
	}
}
