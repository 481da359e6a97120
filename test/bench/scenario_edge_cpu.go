package main

import (
	"context"
	"fmt"

	"ringlet/test/rig"
)

// cachedOnEdge is cachedRedirects for an edge, with a node as the baseline. Each has links of its own.
func cachedOnEdge(ctx context.Context, l *lab) ([]figure, error) {
	node, err := l.startWarm(ctx)
	if err != nil {
		return nil, err
	}
	node.name = "a node"
	edge, err := l.startWarmEdge(ctx)
	if err != nil {
		return nil, err
	}
	var runs comparison
	misses, err := growth(missesMetric, []*rig.Node{node.node, edge.node}, func() (err error) {
		runs, err = l.interleave(ctx, node, edge)
		return err
	})
	if err != nil {
		return nil, err
	}
	if misses > 0 {
		return nil, fmt.Errorf("%.0f redirects were not cached", misses)
	}
	onEdge := runs.figure("CPU per cached redirect on an edge", 1)
	onEdge.note = fmt.Sprintf("Runs of cached redirects on an edge last %v. Its origin is on wrk's core.", edge.load.duration)
	originMicros := func(s sample) float64 { return float64(s.originCPU.Microseconds()) / float64(s.requests) }
	atOrigin := figure{
		name: "The origin's CPU for each of those redirects", value: fmt.Sprintf("%.2f µs", median(each(runs.subject, originMicros))),
		detail: "until their clicks are stored and rolled up",
	}
	return []figure{onEdge, atOrigin}, l.profile(ctx, "edge-cpu", edge.node, edge.load)
}

// startWarmEdge is startWarm for an edge. Its origin is on the other core, and so takes no time from it.
func (l *lab) startWarmEdge(ctx context.Context) (subject, error) {
	origin, err := l.startOrigin(place{cpu: l.loadCPU})
	if err != nil {
		return subject{}, err
	}
	links, err := l.seed(ctx, origin.Client, l.links)
	if err != nil {
		return subject{}, err
	}
	edge, err := l.newEdge(origin, "near")
	if err != nil {
		return subject{}, err
	}
	if err := l.startAt(place{cpu: l.serverCPU}, edge); err != nil {
		return subject{}, err
	}
	work, err := l.zipfReads(links)
	if err != nil {
		return subject{}, err
	}
	work.duration = 3 * l.duration
	s := ringletUnder(edge, work)
	s.name = "an edge"
	s.origin = origin.Node
	return s, visitAll(ctx, edge.Client, links)
}
