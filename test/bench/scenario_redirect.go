package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"time"

	"ringlet/test/rig"
)

const (
	allocationsMetric = "go_memstats_mallocs_total"
	redirectsMetric   = "ringlet_redirects_total"
	storeReadsMetric  = "ringlet_store_link_reads_total"
)

// cachedRedirects measures Zipf reads of links that are all in the cache.
func cachedRedirects(ctx context.Context, l *lab) ([]figure, error) {
	if l.against != "" {
		return cachedRedirectsOfTwo(ctx, l)
	}
	node, links, err := l.startSeeded(ctx)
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
	// Each run pays for one roll-up of its clicks, which under steady load comes every minute or two.
	nginx.load.duration = 3 * l.duration
	figures, err := l.compareCached(ctx, nginx, ringletUnder(node, nginx.load), "cached redirect", 1.15)
	if err != nil {
		return nil, err
	}
	figures[0].note = fmt.Sprintf("Runs of cached redirects on the embedded store last %v.", nginx.load.duration)
	return figures, l.profile(ctx, "redirect", node, nginx.load)
}

// cachedRedirectsOfTwo is cachedRedirects with another Ringlet as the baseline. Each has links of its own.
func cachedRedirectsOfTwo(ctx context.Context, l *lab) ([]figure, error) {
	measured := l.binary
	l.binary = l.against
	baseline, err := l.startWarm(ctx)
	l.binary = measured
	if err != nil {
		return nil, err
	}
	baseline.name = filepath.Base(l.against)
	ours, err := l.startWarm(ctx)
	if err != nil {
		return nil, err
	}
	const noise = 1.05
	return l.compareCached(ctx, baseline, ours, "cached redirect", noise)
}

// startWarm returns a node that has all its links in the cache, under the load of cachedRedirects.
func (l *lab) startWarm(ctx context.Context) (subject, error) {
	node, links, err := l.startSeeded(ctx)
	if err != nil {
		return subject{}, err
	}
	work, err := l.zipfReads(links)
	if err != nil {
		return subject{}, err
	}
	work.duration = 3 * l.duration
	return ringletUnder(node, work), visitAll(ctx, node.Client, links)
}

// compareCached measures a warm node by turns with the baseline, and judges its CPU
// time, which may be most times the baseline's, and its allocations.
func (l *lab) compareCached(ctx context.Context, baseline, ours subject, what string, most float64) ([]figure, error) {
	node := ours.node
	before, err := counters(node, redirectsMetric, storeReadsMetric)
	if err != nil {
		return nil, err
	}
	ours.counted = true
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

// awaitClicks waits until a node has stored all its redirects' clicks and, on the
// embedded store, rolled them up. It fails if any were dropped. An edge's are stored once its origin has them.
func awaitClicks(node *rig.Node) error {
	const storedMetric, droppedMetric = "ringlet_clicks_stored_total", "ringlet_clicks_dropped_total"
	// Asking seldom keeps the scrapes out of the CPU time.
	for deadline := time.Now().Add(2 * rig.Patience); time.Now().Before(deadline); time.Sleep(500 * time.Millisecond) {
		now, err := counters(node, redirectsMetric, storedMetric, droppedMetric)
		if err != nil || now[droppedMetric] > 0 {
			return cmp.Or(err, fmt.Errorf("%.0f clicks were dropped", now[droppedMetric]))
		}
		if now[storedMetric] == now[redirectsMetric] {
			if unfolded, _ := node.Metric("ringlet_click_journal_batches"); unfolded == 0 { // Cassandra has no journal
				return nil
			}
		}
	}
	return errors.New("the clicks are still not stored")
}

// newReferrers measures memory while every request names a site of its own.
func newReferrers(ctx context.Context, l *lab) ([]figure, error) {
	node, links, err := l.startSeeded(ctx)
	if err != nil {
		return nil, err
	}
	file, err := l.writeCodes(links)
	if err = cmp.Or(err, visitAll(ctx, node.Client, links)); err != nil {
		return nil, err
	}
	work := load{script: "referrers.lua", args: func() []string { return []string{file, fmt.Sprint(rand.Int32())} }}
	var peaks []float64
	requests := 0
	for range l.runs + 1 {
		run, err := l.measure(ctx, ringletUnder(node, work))
		peak, peakErr := peakResidentMiB(node.PID())
		if err := cmp.Or(err, peakErr); err != nil {
			return nil, err
		}
		peaks = append(peaks, peak)
		requests += run.requests
	}
	const most = 1.25
	growth := peaks[l.runs] / peaks[0]
	return []figure{{
		name: "Peak memory with a new Referer on every request", value: fmt.Sprintf("%.0f MiB", peaks[l.runs]),
		target: fmt.Sprintf("at most %g× that of the first run", most), missed: growth > most,
		detail: fmt.Sprintf("%.2f× after %d runs and %s sites", growth, len(peaks), whole(float64(requests))),
	}}, nil
}

// cachedOnCassandra is cachedRedirects with the clicks going to Cassandra, whose own CPU is not counted.
func cachedOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	k, err := l.sharedKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := l.startFleet(k, fleet{cacheBytes: []int{256 << 20}, pinned: true})
	if err != nil {
		return nil, err
	}
	nginx, err := l.startNginx(ctx, k.links)
	if err = cmp.Or(err, visitAll(ctx, nodes[0].Client, k.links)); err != nil {
		return nil, err
	}
	runs, err := l.interleave(ctx, nginx, ringletUnder(nodes[0], nginx.load))
	if err != nil {
		return nil, err
	}
	reported := runs.figure("CPU per cached redirect on Cassandra", 0)
	reported.target, reported.missed = "", false
	return []figure{reported}, nil
}
