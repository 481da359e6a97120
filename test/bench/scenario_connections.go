package main

import (
	"context"
	"fmt"
	"log"
	"slices"

	"ringlet/test/rig"
)

// crowdedConnections is a hundred times the usual number.
const crowdedConnections = 100 * connections

// manyConnections measures how much of a node's rate is left when the same work comes over many kept-alive connections.
func manyConnections(ctx context.Context, l *lab) ([]figure, error) {
	node, links, err := l.startSeeded(ctx, "--cache-size", fmt.Sprint(smallestCache))
	if err != nil {
		return nil, err
	}
	reads, err := l.uniformReads(links)
	if err != nil {
		return nil, err
	}
	visits, err := l.compareCrowded(ctx, "Cold redirects", node, reads)
	if err != nil {
		return nil, err
	}
	creates, err := l.compareCrowded(ctx, "Creates", node, l.creates("create.lua"))
	if err != nil {
		return []figure{visits}, err
	}
	return []figure{visits, creates}, nil
}

// A crowdedRun is a load over few connections, and then over many.
type crowdedRun struct{ few, many wrkResult }

func (r crowdedRun) share() float64 { return r.many.rightPerSecond() / r.few.rightPerSecond() }

func (l *lab) compareCrowded(ctx context.Context, name string, node *rig.Node, work load) (_ figure, err error) {
	work.mayFail = true
	over := func(n int) (wrkResult, error) {
		if _, err := ringletUnder(node, work).cpuOnceDone(); err != nil {
			return wrkResult{}, err
		}
		work.connections = n
		got, err := l.wrk(ctx, node.URL, work)
		if err == nil {
			log.Printf("  %4d connections %7.0f right/s, %d failed", n, got.rightPerSecond(), got.Failed)
		}
		return got, err
	}
	runs := make([]crowdedRun, l.runs)
	for i := range runs {
		if runs[i].few, err = over(connections); err != nil {
			return figure{}, err
		}
		if runs[i].many, err = over(crowdedConnections); err != nil {
			return figure{}, err
		}
	}
	middle := medianBy(runs, crowdedRun.share)
	shares := each(runs, crowdedRun.share)
	return figure{
		name:  fmt.Sprintf("%s over %s connections", name, whole(crowdedConnections)),
		value: fmt.Sprintf("%.2f× the rate over %d", middle.share(), connections),
		detail: fmt.Sprintf("%s/s, with %d failed (%d × 429, %d × 503); over %d, %s/s; runs %.2f–%.2f×",
			whole(middle.many.rightPerSecond()), middle.many.Failed, middle.many.Limited, middle.many.Unavailable,
			connections, whole(middle.few.rightPerSecond()), slices.Min(shares), slices.Max(shares)),
	}, nil
}
