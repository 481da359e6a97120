package node

import (
	"strconv"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"

	"ringlet/internal/service/clicks"
	"ringlet/internal/store/embedded"
)

// newRegistry returns one that has the metrics of the process.
func newRegistry() *prometheus.Registry {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	return registry
}

// newMetrics returns a registry, and a function that counts and times an API call in it. No label value comes from a request.
func newMetrics() (*prometheus.Registry, func(operation string, status int, took time.Duration)) {
	calls := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "ringlet_api_requests_total", Help: "API calls by operation and status.",
	}, []string{"operation", "status"})
	latency := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "ringlet_api_request_seconds", Help: "Time taken by API calls.", Buckets: prometheus.ExponentialBuckets(0.0005, 2.5, 11),
	}, []string{"operation"})
	registry := newRegistry()
	registry.MustRegister(calls, latency)
	return registry, func(operation string, status int, took time.Duration) {
		calls.WithLabelValues(operation, strconv.Itoa(status)).Inc()
		latency.WithLabelValues(operation).Observe(took.Seconds())
	}
}

// collect reads the parts' own counters at each scrape, so they need not know of Prometheus.
func (n *Node) collect(out chan<- prometheus.Metric) {
	n.collectVisits(out)
	n.collectServing(out)
	n.collectLinks(out)
	n.collectLimits(out)
	n.collectDeliveries(out)
	n.collectWebhooks(out)
	n.collectStore(out)
	n.collectMove(out)
	n.collectBackups(out)
	n.collectCertificates(out)
}

// collectVisits has the metrics that a node and an edge share.
func (f *frame) collectVisits(out scrape) {
	gauge(out, "ringlet_build_info", "Always 1.", 1, "version", f.front.Version)
	visits := f.visits.Stats()
	counter(out, "ringlet_redirects_total", "Visits answered with a redirect.", visits.Redirects)
	failed := map[string]uint64{"404": visits.Unknown, "410": visits.Gone, "429": visits.Limited, "503": visits.Unavailable}
	for status, count := range failed {
		counter(out, "ringlet_visit_errors_total", "Visits answered with an error page.", count, "status", status)
	}
	connections := f.public.Stats()
	gauge(out, "ringlet_connections", "Open public connections.", connections.Open)
	gauge(out, "ringlet_connections_limit", "Their bound.", connections.Limit)
	counter(out, "ringlet_connections_evicted_total", "Idle connections closed to make room.", connections.Evicted)
	counter(out, "ringlet_abandoned_total", "Requests dropped because their clients had left.", connections.Abandoned)
	cache := f.resolver.Stats()
	gauge(out, "ringlet_cache_links", "Links in the cache.", cache.Links)
	gauge(out, "ringlet_cache_bytes", "Estimated size of the cache.", cache.Bytes)
	gauge(out, "ringlet_cache_limit_bytes", "The cache's bound.", f.front.CacheSize)
	counter(out, "ringlet_cache_hits_total", "Visits answered from this node's cache.", cache.Hits)
	counter(out, "ringlet_cache_misses_total", "Visits that this node's cache could not answer.", cache.Misses)
	counter(out, "ringlet_store_link_reads_total", "Lookups of visited links that went to the store.", cache.Loads)
}

func collectClicks(out scrape, stats clicks.Stats, damagedRows uint64) {
	counter(out, "ringlet_clicks_stored_total", "Visits whose count is in the store.", stats.Stored)
	counter(out, "ringlet_clicks_dropped_total", "Visits left uncounted, for want of room or at a stop.", stats.Dropped)
	counter(out, "ringlet_click_flush_failures_total", "Flushes of clicks that failed, and are retried.", stats.FlushFailures)
	damaged := damagedRows + stats.DamagedFiles
	counter(out, "ringlet_click_rows_damaged_total", "Times that a damaged row or file of clicks was passed over.", damaged)
}

func (n *Node) collectServing(out scrape) {
	guesses := n.guesses.Stats()
	results := map[string]uint64{"right": guesses.Right, "wrong": guesses.Wrong, "limited": guesses.Limited, "busy": guesses.Busy}
	for result, count := range results {
		counter(out, "ringlet_password_guesses_total", "Passwords that visitors sent.", count, "result", result)
	}
	calls := n.api.Stats()
	queues := map[string]int{"cpu": n.cpu.Waiting(), "calls": calls.Waiting, "hashes": n.hasher.Waiting()}
	if n.shared != nil {
		queues["statements"] = n.shared.Stats().Waiting
	}
	collectOverload(out, map[string]uint64{"visit": n.visits.Stats().Shed, "api": calls.Shed}, queues)
	gauge(out, "ringlet_edges_heard", "Edges that have asked this node for changes in the last 10 s.", n.edgeDirectory.Heard())
}

func collectOverload(out scrape, shed map[string]uint64, queues map[string]int) {
	for kind, count := range shed {
		counter(out, "ringlet_shed_total", "Requests turned away because of overload.", count, "kind", kind)
	}
	for queue, waiting := range queues {
		gauge(out, "ringlet_waiting", "Work that waits for its turn.", waiting, "queue", queue)
	}
}

func (n *Node) collectLinks(out scrape) {
	writes := n.links.Stats()
	counter(out, "ringlet_links_created_total", "Creates answered with 201.", writes.Created)
	counter(out, "ringlet_code_collisions_total", "Generated codes passed over because they were taken.", writes.Collisions)
	gauge(out, "ringlet_worker_number", "The worker number inside this node's Snowflake codes.", n.codes.Worker())
	gauge(out, "ringlet_jobs_running", "Jobs that this node works on.", n.jobs.Running())
	peers := n.cluster.Stats()
	gauge(out, "ringlet_ring_nodes", "Nodes on the ring as this one sees it.", peers.Members)
	counter(out, "ringlet_peer_lookups_total", "Lookups answered by the link's owner.", peers.Hops)
	counter(out, "ringlet_peer_warmed_total", "Links taken over from their former owner's cache.", peers.Warmed)
	counter(out, "ringlet_peer_failures_total", "Calls to peers that got no answer.", peers.Failures)
	counter(out, "ringlet_peer_changes_dropped_total", "Changes that a peer was left to find in the change log.", peers.Dropped)
}

func (n *Node) collectLimits(out scrape) {
	clicks := n.limits.Stats()
	for result, count := range map[string]uint64{"taken": clicks.Taken, "used-up": clicks.Refused, "failed": clicks.Failed} {
		counter(out, "ringlet_limit_clicks_total", "Visitors who asked for a click of a link with a limit.", count, "result", result)
	}
	counter(out, "ringlet_limit_writes_total", "Requests to the store for such clicks, each for a group of visitors.", clicks.Writes)
	gauge(out, "ringlet_limit_waiting", "Visitors who wait for such a request.", clicks.Waiting)
}

func (n *Node) collectDeliveries(out scrape) {
	collectClicks(out, n.counter.Stats(), n.store.DamagedClickRows())
	if n.stream != nil {
		events := n.stream.Stats()
		counter(out, "ringlet_kafka_sent_total", "Click events that Kafka acknowledged.", events.Sent)
		counter(out, "ringlet_kafka_dropped_total", "Click events given up, for want of room or at a stop.", events.Dropped)
		gauge(out, "ringlet_kafka_buffered", "Click events waiting for Kafka.", events.Buffered)
	}
	if n.purger != nil {
		purges := n.purger.Stats()
		counter(out, "ringlet_cdn_purges_total", "Purge calls that the CDN accepted.", purges.Purged)
		counter(out, "ringlet_cdn_purge_failures_total", "Purge calls that failed, and are retried.", purges.Failures)
		counter(out, "ringlet_cdn_purges_dropped_total", "Purges given up, after a day or for want of room.", purges.Dropped)
		gauge(out, "ringlet_cdn_purges_pending", "Links whose purge is not yet accepted.", purges.Pending)
	}
}

func (n *Node) collectStore(out scrape) {
	if folder, ok := n.store.(*embedded.Store); ok {
		gauge(out, "ringlet_click_journal_batches", "Flushes of clicks that are stored but not yet rolled up.", folder.Unfolded())
		disk := folder.Disk()
		gauge(out, "ringlet_disk_size_bytes", "Size of the disk that holds the embedded store.", disk.Size)
		gauge(out, "ringlet_disk_free_bytes", "Free space on that disk.", disk.Free)
		gauge(out, "ringlet_disk_reserve_bytes", "Space held back for starting on a full disk.", disk.Reserve)
		gauge(out, "ringlet_disk_full", "Whether writes are refused for want of space.", oneIf(disk.Full))
		return
	}
	regions := n.shared.Stats()
	counter(out, "ringlet_store_home_reads_total", "Local misses looked up in another region.", regions.HomeReads)
	counter(out, "ringlet_store_replays_total", "Changes brought in from another region's log.", regions.Replays)
	for region, answers := range regions.Connected {
		gauge(out, "ringlet_store_connected", "Whether a region's Cassandra answers this node.", oneIf(answers), "region", region)
	}
	skew := n.shared.ClockSkew().Seconds()
	gauge(out, "ringlet_store_clock_skew_seconds", "How far this region's Cassandra clocks differed or jumped in the last minute.", skew)
	offset := n.shared.ClockOffset().Seconds()
	gauge(out, "ringlet_store_clock_offset_seconds", "How far Cassandra's clock is ahead of this machine's.", offset)
}

type scrape chan<- prometheus.Metric

// send takes as label either nothing, or a name and a value.
func (out scrape) send(kind prometheus.ValueType, name, help string, value float64, label []string) {
	names, values := label[:len(label)/2], label[len(label)/2:]
	out <- prometheus.MustNewConstMetric(prometheus.NewDesc(name, help, names, nil), kind, value, values...)
}

func counter(out scrape, name, help string, value uint64, label ...string) {
	out.send(prometheus.CounterValue, name, help, float64(value), label)
}

func gauge[N int | int64 | uint64 | float64](out scrape, name, help string, value N, label ...string) {
	out.send(prometheus.GaugeValue, name, help, float64(value), label)
}

func oneIf(holds bool) int {
	if holds {
		return 1
	}
	return 0
}
