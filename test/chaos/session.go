package main

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ringlet/test/chaos/checker"
	"ringlet/test/chaos/history"
	"ringlet/test/chaos/network"
	"ringlet/test/chaos/plant"
	"ringlet/test/chaos/schedule"
)

const (
	program     = "ringlet/test/chaos/stepped"
	plantLength = 20 * time.Second
)

// session runs the plants and the seeds on one start of Cassandra.
func (o *options) session(ctx context.Context, s scenario) (err error) {
	w := &world{scenario: s}
	if w.network, err = network.New(s.regions()...); err != nil {
		return err
	}
	defer w.network.Close()
	dir, err := os.MkdirTemp("", "ringlet-chaos-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	for i, place := range edgePlaces() {
		site, err := newSite(place, s.regions(), i, dir)
		if err != nil {
			return err
		}
		defer site.network.Close()
		w.sites = append(w.sites, site)
	}
	sound, err := plant.Plant{}.Build(program, dir)
	if err != nil {
		return err
	}
	log.Printf("starting Cassandra in %v", s.cassandra)
	if err := w.startCassandra(o.hints); err != nil {
		return err
	}
	defer w.cluster.Close()
	if err := w.migrate(ctx, sound, dir); err != nil {
		return err
	}

	var failures error
	if o.plants {
		failures = o.runPlants(ctx, w, dir)
	}
	sum := newReport()
	for seed := o.seed; seed < o.seed+uint64(o.seeds); seed++ {
		r := &run{world: w, name: fmt.Sprint(o.scenario, "-seed-", seed), program: sound, dir: dir, seed: seed, length: o.length, rate: o.rate}
		r.burst = o.burst
		r.lanes = schedule.New(seed, o.length, s.places(), edgePlaces())
		violations, err := o.judge(ctx, r, func(found []checker.Violation) bool { return len(found) == 0 })
		if err != nil {
			return errors.Join(failures, err)
		}
		sum.add(r.recorder.History(), violations)
		if len(violations) > 0 {
			failures = errors.Join(failures, fmt.Errorf("%s broke a promise", r.name))
		}
	}
	if o.seeds > 0 {
		sum.print(os.Stdout)
	}
	return failures
}

func (o *options) chosenPlants() []plant.Plant {
	return slices.DeleteFunc(plant.All(), func(p plant.Plant) bool { return o.plant != "" && p.Name != o.plant })
}

func (o *options) runPlants(ctx context.Context, w *world, dir string) (failures error) {
	for _, p := range o.chosenPlants() {
		broken, err := p.Build(program, dir)
		if err != nil {
			return errors.Join(failures, err)
		}
		caught := func(found []checker.Violation) bool { return len(byPromise(found)[p.Breaks]) > 0 }
		r := &run{world: w, name: p.Name, program: broken, dir: dir, seed: o.seed, length: plantLength, rate: 2 * o.rate, planted: true}
		// A cut holds replication back, which on a slow machine could otherwise beat a follow.
		first := history.Place{Region: w.regions()[0]}
		r.lanes = []schedule.Lane{{{Place: first, Kind: history.Cut, At: plantLength - 2*time.Second, For: 2 * time.Second}}}
		violations, err := o.judge(ctx, r, caught)
		if err != nil {
			return errors.Join(failures, err)
		}
		if caught(violations) {
			log.Printf("the plant %s was caught", p.Name)
		} else {
			failures = errors.Join(failures, fmt.Errorf("the plant %s was not caught breaking %v", p.Name, p.Breaks))
		}
	}
	return failures
}

// judge executes a run and checks it. It keeps the history unless the outcome is as wanted.
func (o *options) judge(ctx context.Context, r *run, wanted func([]checker.Violation) bool) (violations []checker.Violation, err error) {
	log.Print(r.name)
	if err = r.execute(ctx); err == nil {
		violations = check(r.name, r.recorder.History())
	}
	if ctx.Err() == nil && (err != nil || o.keepAll || !wanted(violations)) {
		dir := filepath.Join(o.keepIn, r.name)
		log.Printf("the history and logs are in %s", dir)
		err = errors.Join(err, r.keep(dir))
	}
	return violations, err
}

// check logs the first few violations of each promise.
func check(name string, h *history.History) []checker.Violation {
	const shown = 5
	violations := checker.New(h).Check()
	log.Printf("%s: %d operations, %d faults, %d violations", name, len(h.Ops), len(h.Faults), len(violations))
	for promise, found := range byPromise(violations) {
		log.Printf("  %v was broken %d times", promise, len(found))
		for _, v := range found[:min(len(found), shown)] {
			log.Printf("    %v %s", v.Op, v.Reason)
		}
	}
	return violations
}

func byPromise(violations []checker.Violation) map[checker.Promise][]checker.Violation {
	groups := map[checker.Promise][]checker.Violation{}
	for _, v := range violations {
		groups[v.Promise] = append(groups[v.Promise], v)
	}
	return groups
}

// checkKept checks and sums up the histories of earlier runs.
func checkKept(pattern string) (failures error) {
	files, err := filepath.Glob(pattern)
	if err != nil || len(files) == 0 {
		return fmt.Errorf("-check %q matches no file", pattern)
	}
	sum := newReport()
	for _, file := range files {
		var h history.History
		encoded, err := os.ReadFile(file)
		if err == nil {
			err = json.Unmarshal(encoded, &h)
		}
		if err != nil {
			return fmt.Errorf("read the history %s: %w", file, err)
		}
		violations := check(file, &h)
		sum.add(&h, violations)
		if len(violations) > 0 {
			failures = errors.Join(failures, fmt.Errorf("%s shows a broken promise", file))
		}
	}
	sum.print(os.Stdout)
	return failures
}
