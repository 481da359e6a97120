package node

import "github.com/prometheus/client_golang/prometheus"

func (e *Edge) collect(out chan<- prometheus.Metric) {
	e.collectVisits(out)
	e.collectWarming(out)
	e.collectOutbox(out)
	e.collectOrigins(out)
	e.collectLoad(out)
	gauge(out, "ringlet_edge_lag_seconds", "Time since the edge last knew of every change that its origin did.", e.store.Lag().Seconds())
	counter(out, "ringlet_edge_cache_clears_total", "Times that the edge dropped its whole cache.", e.store.Clears())
}

func (e *Edge) collectOrigins(out scrape) {
	gauge(out, "ringlet_edge_serving", "Whether the edge has synced, and its key is not refused.", oneIf(e.store.Serving()))
	gauge(out, "ringlet_edge_key_refused", "Whether an origin refuses the edge's key, and none takes it.", oneIf(e.origins.Refusal() != nil))
	for _, o := range e.origins.All() {
		state := o.State()
		gauge(out, "ringlet_edge_origin_up", "Whether an origin answers the edge.", oneIf(state.Answers), "origin", o.URL)
		gauge(out, "ringlet_edge_origin_round_trip_seconds", "The shortest of the last checks of an origin.",
			state.RoundTrip.Seconds(), "origin", o.URL)
	}
}

func (e *Edge) collectLoad(out scrape) {
	collectOverload(out, map[string]uint64{"visit": e.visits.Stats().Shed},
		map[string]int{"cpu": e.cpu.Waiting(), "lookups": e.store.WaitingLookups()})
}
