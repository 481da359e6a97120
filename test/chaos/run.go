package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"ringlet/test/chaos/heavy"
	"ringlet/test/chaos/history"
	"ringlet/test/chaos/schedule"
	"ringlet/test/chaos/workload"
	"ringlet/test/rig"
)

// run is one seed, on Ringlet nodes and edges of its own.
type run struct {
	*world
	name, program, dir string
	seed               uint64
	length             time.Duration
	rate               int
	lanes              []schedule.Lane
	// burst is how many calls the heavy workspace sends at once. At zero there is none.
	burst int
	// planted spares the sweeps, which would wait a minute for what never comes.
	planted bool

	recorder     *history.Recorder
	nodes, edges []*node
	balancers    []*balancer
	heavy        *heavy.Workspace
	// opened is when the workload began.
	opened time.Duration
}

// execute fills the recorder. Its errors are the harness's, or a node's crash.
func (r *run) execute(ctx context.Context) error {
	r.recorder = history.NewRecorder()
	ctx, cancel := context.WithCancel(ctx)
	var watchers sync.WaitGroup
	defer watchers.Wait()
	defer cancel()
	for _, store := range r.cluster.Nodes {
		watchers.Go(func() { r.watchStore(ctx, store) })
	}

	users := &workload.Workload{Name: r.name, Seed: r.seed, Recorder: r.recorder}
	var onePerRegion []workload.Node
	for i, place := range r.places() {
		number := 1 + i%r.perRegion
		n, err := r.newNode(place, number)
		if err != nil {
			return err
		}
		defer n.server.Close()
		r.nodes = append(r.nodes, n)
		users.Nodes = append(users.Nodes, n)
		if number == 1 {
			onePerRegion = append(onePerRegion, n)
		}
	}
	defer r.closeEdges()
	phases := []func() error{
		func() error { return each(r.nodes, func(n *node) error { return n.start(ctx) }) },
		r.awaitConnected,
		func() error {
			return together(func() error { return cmp.Or(r.openHeavy(), users.MakeCampaign()) }, func() error { return r.openEdges(ctx, users) })
		},
		func() error { return r.disturb(ctx, users) },
	}
	sweeps := []func() error{
		func() error { return users.Sweep(ctx, slices.Concat(users.Nodes, users.Edges)) },
		func() error { return users.AwaitJobs(ctx) },
		// Caches could hide a loss, so the links are read again with none.
		func() error { return r.restartAll(ctx) },
		func() error { return users.ReadHistories(ctx, onePerRegion) },
		r.awaitDelivery,
		func() error {
			return together(func() error { return users.CountClicks(ctx, onePerRegion) }, func() error { return users.Sweep(ctx, onePerRegion) })
		},
	}
	if !r.planted {
		phases = append(phases, sweeps...)
	}
	for _, phase := range phases {
		if err := phase(); err != nil {
			return err
		}
	}
	return each(r.servers(), (*node).leave)
}

func (r *run) servers() []*node { return slices.Concat(r.nodes, r.edges) }

// each deals with all items at once.
func each[T any](items []T, do func(T) error) error {
	return rig.Each(len(items), len(items), func(i int) error { return do(items[i]) })
}

func together(steps ...func() error) error {
	return each(steps, func(step func() error) error { return step() })
}

// disturb runs the workload for the run's length, and returns when all has recovered from the last fault.
func (r *run) disturb(ctx context.Context, users *workload.Workload) error {
	r.opened = r.recorder.Now()
	open, cancel := context.WithTimeout(ctx, r.length)
	defer cancel()
	var working sync.WaitGroup
	working.Go(func() { users.Run(open, r.rate) })
	var heavyErr error
	working.Go(func() { heavyErr = r.sendBursts(open) })
	err := each(r.lanes, func(lane schedule.Lane) error { return r.play(ctx, lane) })
	if err != nil {
		cancel()
	}
	working.Wait()
	return cmp.Or(ctx.Err(), err, heavyErr)
}

// restartAll stops every node and edge before it starts any, or the new would warm from the old.
func (r *run) restartAll(ctx context.Context) error {
	f := history.Fault{Kind: history.Restart, Span: history.Span{Start: r.recorder.Now()}}
	err := each(r.servers(), func(n *node) error { return errors.Join(n.leave(), n.server.Stop()) })
	f.Held = history.Span{Start: r.recorder.Now(), End: r.recorder.Now()}
	if err == nil {
		err = each(r.servers(), func(n *node) error { return n.start(ctx) })
	}
	f.End = r.recorder.Now()
	f.Recovered = f.End
	for _, n := range r.servers() {
		f.Place = n.place
		r.recorder.Fault(f)
	}
	return err
}

// keep writes the history and all logs into a folder.
func (r *run) keep(dir string) error {
	encoded, err := json.Marshal(r.recorder.History())
	files := map[string]string{
		"history.json": strings.ReplaceAll(string(encoded), `,{"Start"`, ",\n"+`{"Start"`),
		"began.txt":    r.recorder.Began.Format(time.RFC3339Nano) + "\n",
	}
	for _, n := range r.servers() {
		for _, process := range n.logs {
			files[n.place.Node+".log"] += process.Stderr()
		}
	}
	for _, store := range r.cluster.Nodes {
		files[fmt.Sprintf("cassandra-%d-%s.log", store.Number, store.Region)] = store.Log()
	}
	err = errors.Join(err, os.MkdirAll(dir, 0o755))
	for name, text := range files {
		err = errors.Join(err, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o644))
	}
	return err
}
