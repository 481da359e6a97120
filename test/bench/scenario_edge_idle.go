package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"strconv"
	"strings"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/rig"
)

const idleEdgeCount = 100

// idleEdges reports what edges with no visitors cost a far origin.
func idleEdges(ctx context.Context, l *lab) ([]figure, error) {
	near, far, closeNetwork, err := farApart()
	if err != nil {
		return nil, err
	}
	defer closeNetwork()
	origin, err := l.startOrigin(place{l.serverCPU, far})
	if err != nil {
		return nil, err
	}
	if _, err := l.seed(ctx, origin.Client, l.links); err != nil {
		return nil, err
	}
	// After a restart, the edges' memory cannot hide in the garbage from storing the links.
	if err := cmp.Or(origin.Stop(), l.start(origin.Node)); err != nil {
		return nil, err
	}
	// The full method's window has one round of the calls that keep an edge's spare connections open.
	window := 2 * l.duration
	alone, err := watchIdle(ctx, origin, window)
	if err != nil {
		return nil, err
	}

	log.Printf("  starting %d edges", idleEdgeCount)
	edges := make([]*rig.Node, idleEdgeCount)
	for i := range edges {
		if edges[i], err = l.newEdge(origin, fmt.Sprint("edge-", i)); err != nil {
			return nil, err
		}
	}
	if err := l.startAt(place{l.loadCPU, near}, edges...); err != nil {
		return nil, err
	}
	followed, err := watchIdle(ctx, origin, window)
	if err != nil {
		return nil, err
	}
	if err := allFollow(edges); err != nil {
		return nil, err
	}
	edgeMiB, err := residentMiB(edges[0].PID())
	if err != nil {
		return nil, err
	}

	row := func(what, format string, with, without float64) figure {
		return figure{
			name:  fmt.Sprintf("An origin's %s with %d idle edges", what, idleEdgeCount),
			value: fmt.Sprintf(format, with), detail: fmt.Sprintf(format+" with none", without),
		}
	}
	return []figure{
		row("CPU", "%.1f%% of a core", followed.cpuPercent, alone.cpuPercent),
		row("memory", "%.0f MiB", followed.mib, alone.mib),
		row("connections", "%.0f", followed.connections, alone.connections),
		row("traffic in", "%.0f kB/s", followed.kbIn, alone.kbIn),
		row("traffic out", "%.0f kB/s", followed.kbOut, alone.kbOut),
		{
			name: "Memory of an idle edge", value: fmt.Sprintf("%.0f MiB", edgeMiB),
			note: fmt.Sprintf("Idle edges are %v of round trip from their origin, which is watched for %v without them and with them.",
				originDistance, window),
		},
	}, nil
}

// idleCost has rates over a window, and levels at its end.
type idleCost struct{ cpuPercent, kbIn, kbOut, mib, connections float64 }

// watchIdle begins after a lead-in, in which starting up ends and the benchmark's own connections close.
func watchIdle(ctx context.Context, o origin, window time.Duration) (idleCost, error) {
	const leadIn = 5 * time.Second
	wait.For(ctx, leadIn)
	cpuBefore, cpuErr := cpuTime(o.PID())
	inBefore, outBefore, trafficErr := traffic(o.PID())
	if err := cmp.Or(cpuErr, trafficErr); err != nil {
		return idleCost{}, err
	}
	wait.For(ctx, window)
	cpu, cpuErr := cpuTime(o.PID())
	in, out, trafficErr := traffic(o.PID())
	mib, memoryErr := residentMiB(o.PID())
	connections, metricErr := o.Metric("ringlet_connections")
	return idleCost{
		cpuPercent: 100 * (cpu - cpuBefore).Seconds() / window.Seconds(),
		kbIn:       (in - inBefore) / 1000 / window.Seconds(),
		kbOut:      (out - outBefore) / 1000 / window.Seconds(),
		mib:        mib, connections: connections,
	}, cmp.Or(ctx.Err(), cpuErr, trafficErr, memoryErr, metricErr)
}

// traffic returns the bytes of the IP packets that a process's region has received from the others, and sent to them.
func traffic(pid int) (in, out float64, err error) {
	const receivedColumn, sentColumn = 0, 8
	columns := strings.Fields(procValue(fmt.Sprintf("/proc/%d/net/dev", pid), "wan"))
	if len(columns) <= sentColumn {
		return 0, 0, fmt.Errorf("process %d is in no region", pid)
	}
	in, inErr := strconv.ParseFloat(columns[receivedColumn], 64)
	out, outErr := strconv.ParseFloat(columns[sentColumn], 64)
	return in, out, cmp.Or(inErr, outErr)
}

// allFollow fails if an edge has fallen behind its origin, and so costs it less than it should.
func allFollow(edges []*rig.Node) error {
	const mostSeconds = 3
	for i, edge := range edges {
		lag, err := edge.Metric("ringlet_edge_lag_seconds")
		if err != nil || lag > mostSeconds {
			return cmp.Or(err, fmt.Errorf("edge %d is %.1f s behind its origin", i, lag))
		}
	}
	return nil
}
