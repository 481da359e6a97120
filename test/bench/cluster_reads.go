package main

import (
	"context"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"

	"ringlet/test/rig"
)

// sharedCacheReads counts store reads when the links fill four of a node's
// caches. The share of misses goes by that proportion, so a small set will do.
func (l *lab) sharedCacheReads(ctx context.Context, k *keyspace) ([]figure, error) {
	links := k.links[:min(len(k.links), 2000)]
	cacheBytes := len(links) * links[0].weight() / 4
	if cacheBytes < smallestCache {
		return nil, fmt.Errorf("%d links do not fill four of the smallest caches; raise -links", len(links))
	}
	var figures []figure
	for _, n := range []int{1, 3, 6} {
		sizes := slices.Repeat([]int{cacheBytes}, n)
		apart, err := l.readsPerRequest(ctx, k, fleet{cacheBytes: sizes}, links)
		if err != nil {
			return figures, err
		}
		together, err := l.readsPerRequest(ctx, k, fleet{cacheBytes: sizes, clustered: true}, links)
		if err != nil {
			return figures, err
		}
		log.Printf("  ring of %d: %.3f store reads per request, %.3f unclustered", n, together, apart)
		figures = append(figures, figure{
			name:  fmt.Sprintf("Store reads per redirect, ring of %d", n),
			value: fmt.Sprintf("%.3f", together),
			detail: fmt.Sprintf("%.3f unclustered; uniform reads of %s links, four times a node's cache",
				apart, whole(float64(len(links)))),
		})
	}
	return figures, nil
}

// readsPerRequest starts the nodes, warms them up, counts and stops them.
func (l *lab) readsPerRequest(ctx context.Context, k *keyspace, f fleet, links []link) (float64, error) {
	defer l.stopServers()
	nodes, err := l.startFleet(k, f)
	if err != nil {
		return 0, err
	}
	requests := 3 * len(links)
	visitAtRandom := func() error {
		return firstOf(rig.Each(requests, connections, func(i int) error {
			if err := ctx.Err(); err != nil {
				return err
			}
			visited := links[rand.IntN(len(links))]
			return nodes[i%len(nodes)].Redirects(visited.code, visited.longURL)
		}))
	}
	// Opening each link once leaves no first visit to the count, and the random
	// visits then fill every node's cache.
	if err := visitAll(ctx, nodes[0].Client, links); err != nil {
		return 0, firstOf(err)
	}
	if err := visitAtRandom(); err != nil {
		return 0, err
	}
	reads, err := growth(storeReadsMetric, nodes, visitAtRandom)
	return reads / float64(requests), err
}
