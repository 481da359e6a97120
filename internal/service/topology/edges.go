package topology

import (
	"context"
	"math"

	"ringlet/client/wire"
	"ringlet/internal/service/edges"
)

// laggingAfterSeconds is the time within which a change is promised to hold at an edge.
const laggingAfterSeconds = 3

func (s *Service) edges(ctx context.Context) (list []wire.EdgeStatus) {
	for _, edge := range s.Edges.List(ctx) {
		r := &edge.Report
		list = append(list, wire.EdgeStatus{
			Name: edge.Name, Host: r.Host, State: edgeState(edge), Region: edge.Region, LagSeconds: math.Round(edge.LagSeconds()*10) / 10,
			CacheLinks: r.CacheLinks, CacheBytes: r.CacheBytes, CacheLimitBytes: r.CacheLimitBytes,
			HitRate: float64(r.Hits) / max(float64(r.Hits)+float64(r.Misses), 1), WaitingClicks: r.WaitingClicks, Version: r.Version,
		})
	}
	return list
}

// edgeState goes by the lag that the edge gave, since the time that its report took to get here is no fault of the edge's.
func edgeState(edge *edges.Sighting) string {
	switch {
	case edge.Silent():
		return wire.EdgeSilent
	case edge.Report.LagSeconds > laggingAfterSeconds:
		return wire.EdgeLagging
	}
	return wire.EdgeCurrent
}
