package geodns

import (
	"fmt"
	"net/http"

	"github.com/miekg/dns"
	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

// metrics is a collector of the regions' state, and holds the counters.
type metrics struct {
	queries, answers            *prometheus.CounterVec
	stale                       *prometheus.GaugeVec
	healthy, drained, addresses *prometheus.Desc
	view                        func() *view
}

func newMetrics(view func() *view) *metrics {
	const prefix = "ringlet_geodns_"
	counter := func(name, help, label string) *prometheus.CounterVec {
		return prometheus.NewCounterVec(prometheus.CounterOpts{Name: prefix + name, Help: help}, []string{label})
	}
	ofRegion := func(name, help string) *prometheus.Desc {
		return prometheus.NewDesc(prefix+name, help, []string{"region"}, nil)
	}
	m := &metrics{
		queries: counter("queries_total", "Queries, by the reply's code.", "rcode"),
		answers: counter("answers_total", "Replies with a region's addresses.", "region"),
		stale: prometheus.NewGaugeVec(prometheus.GaugeOpts{
			Name: prefix + "reload_failed", Help: "1 while a file is broken and its last good version is in use.",
		}, []string{"file"}),
		healthy:   ofRegion("region_healthy", "1 if the region passes its health check."),
		drained:   ofRegion("region_drained", "1 if the configuration drains the region."),
		addresses: ofRegion("region_addresses", "The region's known addresses."),
		view:      view,
	}
	m.stale.WithLabelValues("config")
	m.stale.WithLabelValues("geoip")
	return m
}

func (m *metrics) count(reply *dns.Msg, steered steering) {
	rcode := dns.RcodeToString[reply.Rcode]
	if reply.Rcode == dns.RcodeBadVers {
		rcode = "BADVERS" // It shares its number with BADSIG.
	}
	m.queries.WithLabelValues(rcode).Inc()
	if steered.region != "" && !reply.Truncated {
		m.answers.WithLabelValues(steered.region).Inc()
	}
}

func (m *metrics) Describe(out chan<- *prometheus.Desc) {
	out <- m.healthy
	out <- m.drained
	out <- m.addresses
}

func (m *metrics) Collect(out chan<- prometheus.Metric) {
	for name, t := range m.view().targets {
		out <- prometheus.MustNewConstMetric(m.healthy, prometheus.GaugeValue, number(t.monitor.healthy.Load()), name)
		out <- prometheus.MustNewConstMetric(m.drained, prometheus.GaugeValue, number(t.drained), name)
		out <- prometheus.MustNewConstMetric(m.addresses, prometheus.GaugeValue, float64(len(t.currentAddresses())), name)
	}
}

func number(b bool) float64 {
	if b {
		return 1
	}
	return 0
}

// internalRoutes stays ready while regions are down: that is when DNS is needed most.
func (m *metrics) internalRoutes() http.Handler {
	registry := prometheus.NewRegistry()
	registry.MustRegister(m, m.queries, m.answers, m.stale,
		collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /-/healthz", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintln(w, "ok") })
	mux.HandleFunc("GET /-/readyz", func(w http.ResponseWriter, _ *http.Request) {
		if _, best := m.view().offers(true); best == addressless {
			http.Error(w, "no region's address is known yet", http.StatusServiceUnavailable)
			return
		}
		fmt.Fprintln(w, "ok")
	})
	return mux
}
