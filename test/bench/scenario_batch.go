package main

import (
	"context"
	"fmt"
	"slices"
)

// batchCreates measures full batches into one growing store. Batches still in
// flight when a run ends are not counted, so the rate is a lower bound.
func batchCreates(ctx context.Context, l *lab) ([]figure, error) {
	node, err := l.startRinglet()
	if err != nil {
		return nil, err
	}
	if _, err := l.seed(ctx, node.Client, l.links); err != nil {
		return nil, err
	}
	work := l.creates("batch.lua")
	var rates []float64
	for range l.runs {
		run, err := l.measure(ctx, ringletUnder(node, work))
		if err != nil {
			return nil, err
		}
		rates = append(rates, run.perSecond()*batchSize)
	}
	const least = 10_000
	return []figure{{
		name:   "Links made in batches of " + whole(batchSize),
		value:  whole(median(rates)) + "/s",
		target: "at least " + whole(least) + "/s",
		missed: median(rates) < least,
		detail: fmt.Sprintf("runs %s–%s/s", whole(slices.Min(rates)), whole(slices.Max(rates))),
	}}, l.profile(ctx, "batch", node, work)
}
