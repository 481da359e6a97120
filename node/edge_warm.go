package node

import (
	"context"

	"github.com/prometheus/client_golang/prometheus"

	"ringlet/client/wire"
	"ringlet/internal/edge/warm"
)

func (e *Edge) startWarming() {
	e.warm = warm.New(e.store, e.origins, e.cfg.Logger)
	e.background(e.warm.Run)
	e.background(func(ctx context.Context) { e.store.Reload(ctx, e.warm.Covers) })
}

func (e *Edge) reportWarming() (packed []byte) {
	for _, p := range e.warm.Progress() {
		packed = p.Append(packed)
	}
	return packed
}

func (e *Edge) collectWarming(out chan<- prometheus.Metric) {
	var loading, full float64
	for _, p := range e.warm.Progress() {
		switch p.State {
		case wire.WarmLoading, wire.WarmRetrying:
			loading++
		case wire.WarmFull:
			full++
		}
	}
	links, bytes := e.resolver.SizeAhead()
	gauge(out, "ringlet_edge_warm_links", "Cached links of campaigns that were sent ahead.", float64(links))
	gauge(out, "ringlet_edge_warm_bytes", "The part of the cache that campaigns which were sent ahead take.", float64(bytes))
	gauge(out, "ringlet_edge_warm_campaigns_loading", "Campaigns of which the edge has more to load.", loading)
	gauge(out, "ringlet_edge_warm_campaigns_full", "Campaigns that do not fit in the edge's cache.", full)
}
