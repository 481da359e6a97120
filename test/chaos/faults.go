package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/history"
	"ringlet/test/chaos/schedule"
	"ringlet/test/rig"
)

// reconnectTime is the longest that Cassandra waits between attempts to reach a peer.
const reconnectTime = 2 * time.Second

// play injects a lane's faults. One that a slow machine has put off beyond the run's end is left out.
func (r *run) play(ctx context.Context, lane schedule.Lane) error {
	for _, step := range lane {
		if !wait.For(ctx, r.opened+step.At-r.recorder.Now()) || r.recorder.Now() > r.opened+r.length {
			break
		}
		log.Printf("  %5.1fs %s: %s for %v", r.recorder.Now().Seconds(), step.Kind, placeName(step.Place), step.For)
		if err := r.inject(ctx, step); err != nil {
			return fmt.Errorf("%s of %s: %w", step.Kind, placeName(step.Place), err)
		}
	}
	return ctx.Err()
}

func placeName(p history.Place) string {
	if p.Node != "" {
		return p.Node
	}
	return p.Region
}

// inject records a fault from its beginning until all has recovered.
func (r *run) inject(ctx context.Context, step schedule.Step) error {
	begin, end := r.actions(ctx, step)
	f := history.Fault{Place: step.Place, Kind: step.Kind, Step: step.Clock, Span: history.Span{Start: r.recorder.Now()}}
	if step.Kind == history.OriginCut {
		f.Origin = r.site(step.Place).origins[0]
	}
	if err := begin(); err != nil {
		return err
	}
	f.Held.Start = r.recorder.Now()
	if !wait.For(ctx, step.For) {
		return ctx.Err()
	}
	f.Held.End = r.recorder.Now()
	err := end()
	f.End = r.recorder.Now()
	switch {
	case err != nil:
	case step.Kind == history.Cut || step.Kind == history.StoreDown:
		err = r.awaitRecovery(ctx)
	case step.Kind == history.Freeze && !step.Edge:
		wait.For(ctx, reconnectTime)
	}
	f.Recovered = r.recorder.Now()
	r.recorder.Fault(f)
	return err
}

func (r *run) actions(ctx context.Context, step schedule.Step) (begin, end func() error) {
	always := func(do func()) func() error { return func() error { do(); return nil } }
	region, stores := r.network.Region(step.Region), r.cluster.Region(step.Region)
	switch step.Kind {
	case history.Cut:
		return always(region.Cut), always(region.Heal)
	case history.StoreDown:
		return stores[0].Stop, stores[0].Start
	case history.ReplicaLost:
		return always(stores[r.seed%uint64(len(stores))].Kill), always(func() {})
	case history.OriginsCut:
		edge := r.site(step.Place).inside()
		return always(edge.Cut), always(edge.Heal)
	case history.OriginCut:
		origin := r.site(step.Place).nearest()
		return always(origin.Cut), always(origin.Heal)
	}
	all := r.servers()
	n := all[slices.IndexFunc(all, func(n *node) bool { return n.place == step.Place })]
	start := func() error { return n.start(ctx) }
	switch step.Kind {
	case history.Kill:
		return func() error { defer n.server.Kill(); return n.leave() }, start
	case history.Restart:
		return func() error { return errors.Join(n.leave(), n.server.Stop()) }, start
	case history.Freeze:
		return n.server.Pause, n.server.Resume
	default:
		return func() error { return n.stepClock(step.Clock) }, func() error { return n.stepClock(0) }
	}
}

// awaitRecovery waits until TCP, Cassandra and Ringlet all have their connections back.
func (r *run) awaitRecovery(ctx context.Context) error {
	if err := errors.Join(rig.Poll(2*rig.Patience, r.network.Flowing), r.cluster.AwaitGossip(), r.awaitConnected()); err != nil {
		return err
	}
	wait.For(ctx, reconnectTime)
	return ctx.Err()
}

func (r *run) awaitConnected() error {
	return rig.Each(len(r.nodes), 1, func(i int) error {
		return rig.Poll(rig.Patience, func() error { return r.nodes[i].connected(len(r.regions())) })
	})
}
