package main

import (
	"context"
	"fmt"
	"slices"
)

const createdMetric = "ringlet_links_created_total"

// batchCreates measures full batches into one growing store.
//
// wrk leaves 64 batches in flight, which is seconds of work. So the node counts
// the links, and the clock runs until it has finished them and their compactions.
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
		before, err := node.Metric(createdMetric)
		if err != nil {
			return nil, err
		}
		run, err := l.measure(ctx, ringletUnder(node, work))
		if err != nil {
			return nil, err
		}
		after, err := node.Metric(createdMetric)
		if err != nil {
			return nil, err
		}
		rates = append(rates, (after-before)/(run.elapsed+run.tail).Seconds())
	}
	const least = 10_000
	return []figure{{
		name:   "Links made in batches of " + whole(batchSize),
		value:  whole(median(rates)) + "/s",
		target: "at least " + whole(least) + "/s",
		missed: median(rates) < least,
		detail: fmt.Sprintf("until the server is idle again; runs %s–%s/s", whole(slices.Min(rates)), whole(slices.Max(rates))),
	}}, l.profile(ctx, "batch", node, work)
}
