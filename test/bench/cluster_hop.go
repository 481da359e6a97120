package main

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"ringlet/ring"
	"ringlet/test/rig"
)

// ownedByFirst returns the links that the first node of a ring of two owns.
func ownedByFirst(links []link) []link {
	pair := ring.New([]string{nodeName(0), nodeName(1)})
	return slices.DeleteFunc(slices.Clone(links), func(k link) bool { return pair.Owner(k.code) != nodeName(0) })
}

// hopCosts compares visits to the owner, which has the links cached, with
// visits to an entry node that has to ask it.
func (l *lab) hopCosts(ctx context.Context, links []link, owner, entry *rig.Node) ([]figure, error) {
	work, err := l.orderedReads(links)
	if err != nil {
		return nil, err
	}
	work.duration = max(l.duration/5, time.Second) // No target hangs on these runs.
	var atEntry, atOwner, both, rates []float64
	for range l.runs {
		run, ownerCPU, err := l.measureHops(ctx, work, owner, entry)
		if err != nil {
			return nil, err
		}
		atEntry, atOwner = append(atEntry, run.cpuMicros()), append(atOwner, ownerCPU)
		both, rates = append(both, run.cpuMicros()+ownerCPU), append(rates, run.perSecond())
	}
	direct, hopped, err := latencies(links[:min(len(links), 2000)], owner, entry)
	if err != nil {
		return nil, err
	}
	return []figure{{
		name:  "CPU of both nodes per redirect from the owner's cache",
		value: fmt.Sprintf("%.1f µs", median(both)),
		detail: fmt.Sprintf("%.1f µs on the node that is asked and %.1f µs on the owner, at %s/s",
			median(atEntry), median(atOwner), whole(median(rates))),
		note: fmt.Sprintf("For the hop, both nodes share the server's core, and runs last %v.", work.duration),
	}, {
		name:   "Latency added by a hop",
		value:  fmt.Sprintf("%.0f µs", hopped-direct),
		detail: fmt.Sprintf("medians of %.0f µs with it and %.0f µs without; one request at a time, on loopback", hopped, direct),
	}}, l.profileNodes(ctx, map[string]*rig.Node{"hop": entry, "hop-owner": owner}, entry.URL, work)
}

// measureHops makes one run on the entry node, and adds the owner's µs of CPU per request.
func (l *lab) measureHops(ctx context.Context, work load, owner, entry *rig.Node) (run sample, ownerMicros float64, err error) {
	before, err := cpuTime(owner.PID())
	if err != nil {
		return run, 0, err
	}
	nodes := []*rig.Node{owner, entry}
	var hops float64
	storeReads, err := growth(storeReadsMetric, nodes, func() (err error) {
		hops, err = growth("ringlet_peer_lookups_total", nodes, func() (err error) {
			run, err = l.measure(ctx, subject{name: "hop", server: entry.Process, url: entry.URL, load: work})
			return err
		})
		return err
	})
	if err != nil {
		return run, 0, err
	}
	if requests := float64(run.requests); hops < 0.98*requests || storeReads > 0.02*requests {
		return run, 0, fmt.Errorf("%.0f redirects that should each be one hop took %.0f hops and %.0f store reads", requests, hops, storeReads)
	}
	after, err := cpuTime(owner.PID())
	return run, float64((after - before).Microseconds()) / float64(run.requests), err
}

// latencies opens each link on both nodes in turn, and returns the median µs on each.
func latencies(links []link, owner, entry *rig.Node) (direct, hopped float64, err error) {
	micros := map[*rig.Node][]float64{}
	visit := func(node *rig.Node, k link) error {
		began := time.Now()
		err := node.Redirects(k.code, k.longURL)
		micros[node] = append(micros[node], time.Since(began).Seconds()*1e6)
		return err
	}
	for _, k := range links {
		if err := cmp.Or(visit(owner, k), visit(entry, k)); err != nil {
			return 0, 0, err
		}
	}
	return median(micros[owner]), median(micros[entry]), nil
}
