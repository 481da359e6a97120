package node

import (
	"net/http"
	"net/http/pprof"
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"ringlet/internal/cdn"
	"ringlet/internal/clicks"
	"ringlet/internal/cluster"
	"ringlet/internal/kafka"
	"ringlet/internal/overload"
	"ringlet/internal/store/cassandra"
	"ringlet/internal/store/embedded"
)

// metrics reads the parts' own counters when it is scraped, so they need not
// know of Prometheus. No label value comes from a request.
type metrics struct {
	registry *prometheus.Registry
	factory  promauto.Factory
	calls    *prometheus.CounterVec
	latency  *prometheus.HistogramVec
}

func (n *Node) newMetrics() *metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	m := &metrics{registry: registry, factory: promauto.With(registry)}

	m.calls = m.factory.NewCounterVec(prometheus.CounterOpts{
		Name: "ringlet_api_requests_total", Help: "API calls by operation and status.",
	}, []string{"operation", "status"})
	m.latency = m.factory.NewHistogramVec(prometheus.HistogramOpts{
		Name: "ringlet_api_request_seconds", Help: "Time taken by API calls.", Buckets: prometheus.ExponentialBuckets(0.0005, 2.5, 11),
	}, []string{"operation"})
	m.factory.NewGauge(prometheus.GaugeOpts{
		Name: "ringlet_build_info", Help: "Always 1.", ConstLabels: prometheus.Labels{"version": n.cfg.Version},
	}).Set(1)

	m.counter("ringlet_redirects_total", "Visits answered with a redirect.", nil, func() uint64 { return n.visits.Stats().Redirects })
	for status, read := range map[string]func() uint64{
		"404": func() uint64 { return n.visits.Stats().Unknown },
		"410": func() uint64 { return n.visits.Stats().Gone },
		"429": func() uint64 { return n.visits.Stats().Limited },
		"503": func() uint64 { return n.visits.Stats().Unavailable },
	} {
		m.counter("ringlet_visit_errors_total", "Visits answered with an error page.", prometheus.Labels{"status": status}, read)
	}
	m.counter("ringlet_store_link_reads_total", "Lookups of visited links that went to the store.", nil, func() uint64 { return n.resolver.Stats().Loads })
	m.counter("ringlet_links_created_total", "Creates answered with 201.", nil, func() uint64 { return n.links.Stats().Created })
	m.counter("ringlet_code_collisions_total", "Generated codes passed over because they were taken.", nil, func() uint64 { return n.links.Stats().Collisions })
	m.gauge("ringlet_cache_links", "Links in the cache.", func() float64 { return float64(n.resolver.Stats().Links) })
	m.gauge("ringlet_cache_bytes", "Estimated size of the cache.", func() float64 { return float64(n.resolver.Stats().Bytes) })
	m.gauge("ringlet_cache_limit_bytes", "The cache's bound.", func() float64 { return float64(n.cfg.CacheSize) })
	m.gauge("ringlet_worker_number", "The worker number inside this node's Snowflake codes.", func() float64 { return float64(n.codes.Worker()) })
	m.counter("ringlet_cache_hits_total", "Visits answered from this node's cache.", nil, func() uint64 { return n.resolver.Stats().Hits })
	m.counter("ringlet_cache_misses_total", "Visits that this node's cache could not answer.", nil, func() uint64 { return n.resolver.Stats().Misses })
	m.addOverload(n)
	m.addClicks(n.counter)
	if n.stream != nil {
		m.addKafka(n.stream)
	}
	m.addCluster(n.cluster)
	if n.purger != nil {
		m.addCDN(n.purger)
	}
	if n.shared != nil {
		m.addCassandra(n.shared)
	}
	if s, ok := n.store.(*embedded.Store); ok {
		m.gauge("ringlet_click_journal_batches", "Flushes of clicks that are stored but not yet rolled up.", func() float64 { return float64(s.Unfolded()) })
	}
	return m
}

func (m *metrics) addOverload(n *Node) {
	for kind, lane := range map[string]*overload.Lane{"visit": n.lookups, "api": n.calls} {
		m.counter("ringlet_shed_total", "Requests answered 503 because of overload.", prometheus.Labels{"kind": kind}, lane.Shed)
	}
	m.gauge("ringlet_admitted_ratio", "The share of API calls and uncached visits that is let in.", n.gate.Share)
	m.gauge("ringlet_connections", "Open public connections.", func() float64 { return float64(n.public.Stats().Open) })
	m.gauge("ringlet_connections_limit", "Their bound.", func() float64 { return float64(n.public.Stats().Limit) })
	m.counter("ringlet_connections_evicted_total", "Idle connections closed to make room.", nil, func() uint64 { return n.public.Stats().Evicted })
}

func (m *metrics) addClicks(c *clicks.Counter) {
	m.counter("ringlet_clicks_stored_total", "Visits whose count is in the store.", nil, func() uint64 { return c.Stats().Stored })
	m.counter("ringlet_clicks_dropped_total", "Visits left uncounted, for want of room or at a stop.", nil, func() uint64 { return c.Stats().Dropped })
	m.counter("ringlet_click_flush_failures_total", "Flushes of clicks that failed, and are retried.", nil, func() uint64 { return c.Stats().FlushFailures })
}

func (m *metrics) addKafka(p *kafka.Producer) {
	m.counter("ringlet_kafka_sent_total", "Click events that Kafka acknowledged.", nil, func() uint64 { return p.Stats().Sent })
	m.counter("ringlet_kafka_dropped_total", "Click events given up, for want of room or at a stop.", nil, func() uint64 { return p.Stats().Dropped })
	m.gauge("ringlet_kafka_buffered", "Click events waiting for Kafka.", func() float64 { return float64(p.Stats().Buffered) })
}

func (m *metrics) addCluster(c *cluster.Cluster) {
	m.gauge("ringlet_ring_nodes", "Nodes on the ring as this one sees it.", func() float64 { return float64(c.Stats().Members) })
	m.counter("ringlet_peer_lookups_total", "Lookups answered by the link's owner.", nil, func() uint64 { return c.Stats().Hops })
	m.counter("ringlet_peer_warmed_total", "Links taken over from their former owner's cache.", nil, func() uint64 { return c.Stats().Warmed })
	m.counter("ringlet_peer_failures_total", "Calls to peers that got no answer.", nil, func() uint64 { return c.Stats().Failures })
	m.counter("ringlet_peer_changes_dropped_total", "Changes that a peer was left to find in the change log.", nil, func() uint64 { return c.Stats().Dropped })
}

func (m *metrics) addCDN(p *cdn.Purger) {
	m.counter("ringlet_cdn_purges_total", "Purge calls that the CDN accepted.", nil, func() uint64 { return p.Stats().Purged })
	m.counter("ringlet_cdn_purge_failures_total", "Purge calls that failed, and are retried.", nil, func() uint64 { return p.Stats().Failures })
	m.counter("ringlet_cdn_purges_dropped_total", "Purges given up, after a day or for want of room.", nil, func() uint64 { return p.Stats().Dropped })
	m.gauge("ringlet_cdn_purges_pending", "Purges not yet accepted.", func() float64 { return float64(p.Stats().Pending) })
}

func (m *metrics) addCassandra(store *cassandra.Store) {
	m.counter("ringlet_store_home_reads_total", "Local misses looked up in another region.", nil, func() uint64 { return store.Stats().HomeReads })
	m.counter("ringlet_store_replays_total", "Changes brought in from another region's log.", nil, func() uint64 { return store.Stats().Replays })
	connected := prometheus.NewDesc("ringlet_store_connected", "Whether a region's Cassandra answers this node.", []string{"region"}, nil)
	m.registry.MustRegister(prometheus.CollectorFunc(func(out chan<- prometheus.Metric) {
		for region, answers := range store.Stats().Connected {
			value := 0.0
			if answers {
				value = 1
			}
			out <- prometheus.MustNewConstMetric(connected, prometheus.GaugeValue, value, region)
		}
	}))
}

func (m *metrics) counter(name, help string, labels prometheus.Labels, read func() uint64) {
	m.factory.NewCounterFunc(prometheus.CounterOpts{Name: name, Help: help, ConstLabels: labels}, func() float64 { return float64(read()) })
}

func (m *metrics) gauge(name, help string, read func() float64) {
	m.factory.NewGaugeFunc(prometheus.GaugeOpts{Name: name, Help: help}, read)
}

func (m *metrics) observe(operation string, status int, took time.Duration) {
	m.calls.WithLabelValues(operation, strconv.Itoa(status)).Inc()
	m.latency.WithLabelValues(operation).Observe(took.Seconds())
}

// routes returns the internal listener's routes.
func (m *metrics) routes() *http.ServeMux {
	mux := http.NewServeMux()
	mux.Handle("GET /metrics", promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /debug/pprof/", pprof.Index)
	mux.HandleFunc("GET /debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("GET /debug/pprof/trace", pprof.Trace)
	return mux
}
