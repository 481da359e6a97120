package node

import "github.com/prometheus/client_golang/prometheus"

func (e *Edge) collect(out chan<- prometheus.Metric) {
	e.collectVisits(out)
	e.collectWarming(out)
	e.collectOutbox(out)
	gauge(out, "ringlet_edge_lag_seconds", "Time since the edge last knew of every change that its origin did.", e.store.Lag().Seconds())
	counter(out, "ringlet_edge_cache_clears_total", "Times that the edge dropped its whole cache.", e.store.Clears())
}
