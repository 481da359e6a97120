package main

import (
	"context"
	"fmt"

	"ringlet/test/rig"
)

// coldRedirectsOnEmbedded measures uniform reads of many more links than the cache holds.
func coldRedirectsOnEmbedded(ctx context.Context, l *lab) ([]figure, error) {
	b, err := l.newBigStore()
	if err != nil {
		return nil, err
	}
	if _, err := b.grow(ctx, l.memoryLinks); err != nil {
		return nil, err
	}
	nginx, err := b.startBaseline(ctx)
	if err != nil {
		return nil, err
	}
	reads, err := b.coldReads()
	if err != nil {
		return nil, err
	}
	runs, err := l.interleave(ctx, nginx, ringletUnder(b.node, reads))
	if err != nil {
		return nil, err
	}
	cold, err := coldShare(b.node)
	if err != nil {
		return nil, err
	}
	reported := runs.figure(fmt.Sprintf("CPU per cold redirect and its click, %s links", whole(float64(b.filled))), 4)
	reported.detail += fmt.Sprintf("; %.0f%% from the store", 100*cold)
	return []figure{reported}, l.profile(ctx, "cold", b.node, reads)
}

// coldShare returns the part of a node's redirects since its start that read the store.
func coldShare(node *rig.Node) (float64, error) {
	counts, err := counters(node, storeReadsMetric, redirectsMetric)
	return counts[storeReadsMetric] / counts[redirectsMetric], err
}
