package k8s

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// TestChartMatchesTheProduct catches a renamed flag or metric, which would otherwise fail in silence.
func TestChartMatchesTheProduct(t *testing.T) {
	var binaries rig.Binaries
	t.Cleanup(func() { rig.Check(t, binaries.Close()) })
	cdn := httptest.NewServer(http.NotFoundHandler())
	t.Cleanup(cdn.Close)
	// Neither need work for its metrics to be there.
	node := binaries.Serve(t, "--cdn-purge-url", cdn.URL+"/{key}", "--clicks-kafka", cdn.Listener.Addr().String())

	t.Run("variables", func(t *testing.T) {
		help := run(t, node.Binary, "serve", "--help") + run(t, node.Binary, "smoke", "--help")
		checkVariablesAreRead(t, render(t)+render(t, "-f", everything), help)
		checkVariablesAreRead(t, render(t, "-f", fullEdge), run(t, node.Binary, "edge", "--help"))
	})
	t.Run("ingress-nginx limits", func(t *testing.T) { testIngressLimits(t, node.URL) })
	t.Run("metrics", func(t *testing.T) {
		_, err := node.Create(rig.Fields{"longUrl": "https://example.test/"})
		rig.Check(t, err)
		_, key, err := node.EdgeKey()
		rig.Check(t, err)
		edge := node.ServeEdge(t, "sydney", key, node.URL)
		page, err := node.Internal.Do(http.MethodGet, "/metrics", nil)
		rig.Check(t, err)
		edgePage, err := edge.Internal.Do(http.MethodGet, "/metrics", nil)
		rig.Check(t, err)
		// The tests on a cluster look for these.
		clusterOnly := []string{
			"ringlet_ring_nodes", "ringlet_peer_failures_total", "ringlet_peer_lookups_total",
			"ringlet_store_connected", "ringlet_store_home_reads_total", "ringlet_store_replays_total", "ringlet_store_clock_skew_seconds",
			"ringlet_geodns_region_healthy", "ringlet_geodns_reload_failed",
			// And test/acme for these.
			"ringlet_certificates", "ringlet_certificate_expiry_timestamp_seconds",
		}
		for _, name := range MissingMetrics(t, chart, string(page.Body)+string(edgePage.Body)) {
			if !slices.Contains(clusterOnly, name) {
				t.Errorf("no node or edge exports %s", name)
			}
		}
	})
}

func checkVariablesAreRead(t *testing.T, objects, help string) {
	t.Helper()
	for _, name := range regexp.MustCompile(`RINGLET_\w+`).FindAllString(objects, -1) {
		if !strings.Contains(help, "["+name+"]") {
			t.Errorf("nothing reads %s", name)
		}
	}
}

func checkRules(t *testing.T, rules string) {
	t.Helper()
	Need(t, "promtool")
	_, err := Run(rules, "promtool", "check", "rules", "/dev/stdin")
	rig.Check(t, err)
}

func TestAlerts(t *testing.T) {
	object := render(t, "-f", everything, "-n", "links", "-s", "templates/prometheusrule.yaml")
	_, rules, _ := strings.Cut(object, "\nspec:\n")
	checkRules(t, rules)
	run(t, "promtool", "test", "rules", "testdata/alerts_test.yaml")

	if !strings.Contains(rules, `up{namespace="links", job="ringlet-peers"}`) || strings.Contains(rules, "-edge") {
		t.Errorf("the rules do not select the release's pods:\n%s", rules)
	}
	manual := read(t, "../../docs/operating/monitoring.md")
	for _, alert := range regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(rules, -1) {
		if !strings.Contains(manual, "`"+alert[1]+"`") {
			t.Errorf("docs/operating/monitoring.md does not explain %s", alert[1])
		}
	}
}

func TestDashboardQueriesParse(t *testing.T) {
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	rig.Check(t, json.Unmarshal([]byte(read(t, chart, "files/dashboard.json")), &dashboard))
	rules := "groups:\n- name: dashboard\n  rules:\n"
	for _, panel := range dashboard.Panels {
		for _, target := range panel.Targets {
			rules += "  - record: query\n    expr: '" + strings.ReplaceAll(target.Expr, "$__rate_interval", "5m") + "'\n"
		}
	}
	checkRules(t, rules)
}
