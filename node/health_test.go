package node_test

import (
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"ringlet/node"
)

func TestHealthRoutes(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, path := range []string{"-/healthz", "-/readyz", "-/region-health"} {
		equal(t, path, decode[object](s.visit(path).is(200).has("Cache-Control", "private, no-store")), object{"status": "ok"})
		s.send(http.MethodHead, s.node.URL()+"/"+path, nil).is(200)
	}
	s.send(http.MethodGet, s.node.InternalURL()+"/-/readyz", nil).is(200)
}

func TestDrainingNodeIsUnreadyYetServes(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *node.Config) { c.DrainDelay = 6 * time.Second })
	made := s.create(object{"longUrl": page})
	s.beginStop()
	eventually(t, "readiness fails", func() bool { return s.visit("-/readyz").status != 200 })
	s.visit("-/readyz").refused(503, "stopping")
	s.send(http.MethodGet, s.node.InternalURL()+"/-/readyz", nil).is(503)
	s.transport.CloseIdleConnections()
	s.visit("-/healthz").is(200)
	s.send(http.MethodGet, s.node.InternalURL()+"/-/healthz", nil).is(200)
	s.visit(made.Code).leadsTo(page)
	s.create(object{"longUrl": otherPage})

	res, err := (&http.Client{Transport: s.transport}).Get(s.node.URL() + "/-/healthz")
	equal(t, "the error", err, nil)
	defer res.Body.Close()
	equal(t, "the connection ends with its answer", res.Close, true)
}

func (s *server) metric(series string) int {
	s.t.Helper()
	_, rest, _ := strings.Cut(s.send(http.MethodGet, s.node.InternalURL()+"/metrics", nil).is(200).body, "\n"+series+" ")
	text, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.Atoi(text)
	if err != nil {
		s.t.Fatalf("no whole number for %s: %v", series, err)
	}
	return value
}

func TestMetrics(t *testing.T) {
	t.Parallel()
	const redirects, reads = "ringlet_redirects_total", "ringlet_store_link_reads_total"
	s := start(t)
	made := s.create(object{"longUrl": page})
	equal(t, redirects, s.metric(redirects), 0)
	s.visit(made.Code).leadsTo(page)
	statuses, _ := atOnce(50, func(int) reply { return s.visit(made.Code) })
	equal(t, "statuses", statuses, map[int]int{302: 50})
	equal(t, reads+" for one link", s.metric(reads), 1)

	s.clock.holdAt(s.clock.now())
	for _, path := range []string{"none", "none", "no%00such", "favicon.ico"} {
		s.visit(path).is(404)
	}
	equal(t, reads+" after one possible code", s.metric(reads), 2)
	equal(t, redirects, s.metric(redirects), 51)
	equal(t, "404s", s.metric(`ringlet_visit_errors_total{status="404"}`), 4)
	equal(t, "creates", s.metric(`ringlet_api_requests_total{operation="createLink",status="201"}`), 1)

	s.visit("metrics").is(404)
	s.visit("debug/pprof/").is(404)
}
