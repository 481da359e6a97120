package main

import (
	"context"
	"fmt"

	"ringlet/test/rig"
)

const (
	allocationsMetric = "go_memstats_mallocs_total"
	redirectsMetric   = "ringlet_redirects_total"
	storeReadsMetric  = "ringlet_store_link_reads_total"
)

// cachedRedirects measures Zipf reads of links that are all in the cache.
func cachedRedirects(ctx context.Context, l *lab) ([]figure, error) {
	node, err := l.startRinglet()
	if err != nil {
		return nil, err
	}
	links, err := l.seed(ctx, node.Client, l.links)
	if err != nil {
		return nil, err
	}
	nginx, err := l.startNginx(ctx, links)
	if err != nil {
		return nil, err
	}
	if err := visitAll(ctx, node.Client, links); err != nil {
		return nil, err
	}
	figures, err := l.compareCached(ctx, nginx, node, "cached redirect", 1.3)
	if err != nil {
		return nil, err
	}
	return figures, l.profile(ctx, "redirect", node, nginx.load)
}

// compareCached puts a warm node under the baseline's load, and judges its CPU
// time, which may be most times the baseline's, and its allocations.
func (l *lab) compareCached(ctx context.Context, baseline subject, node *rig.Node, what string, most float64) ([]figure, error) {
	before, err := counters(node, redirectsMetric, storeReadsMetric)
	if err != nil {
		return nil, err
	}
	ours := ringletUnder(node, baseline.load)
	ours.counted = node
	runs, err := l.interleave(ctx, baseline, ours)
	if err != nil {
		return nil, err
	}
	after, err := counters(node, redirectsMetric, storeReadsMetric)
	if err != nil {
		return nil, err
	}
	grew := func(metric string) float64 { return after[metric] - before[metric] }

	var requests, allocations float64
	for _, run := range runs.subject {
		requests += float64(run.requests)
		allocations += run.allocations
	}
	if grew(redirectsMetric) < requests {
		return nil, fmt.Errorf("wrk got %.0f answers, but the node counts %.0f redirects", requests, grew(redirectsMetric))
	}

	// The counter covers the whole process: new connections, timers and the
	// scrape itself. Anything done for each redirect would give 1 or more.
	const noise = 0.05
	perRedirect := allocations / requests
	return []figure{
		runs.figure("CPU per "+what, most),
		{
			name:   "Heap allocations per " + what,
			value:  fmt.Sprintf("%.3f", perRedirect),
			target: fmt.Sprintf("none (under %g)", noise),
			missed: perRedirect >= noise,
			detail: fmt.Sprintf("%s in the whole process over %s redirects, with %s store reads",
				whole(allocations), whole(requests), whole(grew(storeReadsMetric))),
		},
	}, nil
}
