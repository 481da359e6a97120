// Chaos runs real Ringlet nodes on real Cassandra under seeded faults, and holds
// all that they answer against the promises. See docs/reference/reliability.md.
package main

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"ringlet/test/chaos/network"
)

type options struct {
	scenario, plant string
	seed            uint64
	seeds, rate     int
	burst           int
	length          time.Duration
	hints, plants   bool
	keepAll         bool
	keepIn, replay  string
}

func main() {
	var o options
	flag.StringVar(&o.scenario, "scenario", "regions", "regions: three of one replica each; replicas: one region that loses one of three")
	flag.Uint64Var(&o.seed, "seed", 1, "the first seed")
	flag.IntVar(&o.seeds, "seeds", 1, "how many seeds to run on one start of Cassandra")
	flag.DurationVar(&o.length, "for", 50*time.Second, "how long each seed's faults go on")
	flag.IntVar(&o.rate, "rate", 15, "stories begun each second; a story is about three operations")
	flag.IntVar(&o.burst, "heavy", 8, "lists, searches, stats and batches that a heavy workspace sends at once; 0 for none")
	flag.BoolVar(&o.hints, "hints", false, "turn Cassandra's hinted handoff on")
	flag.BoolVar(&o.plants, "plants", false, "before the seeds, run each planted fault, and fail unless it is caught")
	flag.StringVar(&o.plant, "plant", "", "as -plants, but only the one with this `name`")
	flag.StringVar(&o.keepIn, "out", filepath.Join("dist", "chaos"), "the `folder` for the history and logs of a run that fails")
	flag.BoolVar(&o.keepAll, "keep", false, "keep those of every run")
	flag.StringVar(&o.replay, "check", "", "run nothing, but check the kept history.json files that match this `pattern`")
	flag.Parse()
	log.SetFlags(log.Ltime)

	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop) // A second signal ends this process, and its children with it.
	err := o.execute(ctx)
	stop()
	if errors.Is(err, network.ErrUnavailable) {
		log.Printf("\n\n*** make chaos was NOT RUN: %v ***\n\n", err)
		if os.Getenv("CI") != "true" || os.Geteuid() != 0 {
			return
		}
	}
	if err != nil {
		log.Fatal("FAIL: ", err)
	}
	log.Print("PASS")
}

func (o *options) execute(ctx context.Context) error {
	s, known := scenarios()[o.scenario]
	o.plants = o.plants || o.plant != ""
	switch {
	case flag.NArg() > 0:
		return fmt.Errorf("%q is not a flag; -h lists them", flag.Arg(0))
	case o.replay != "":
		return checkKept(o.replay)
	case !known:
		return fmt.Errorf("-scenario %q must be regions or replicas", o.scenario)
	case len(o.chosenPlants()) == 0:
		return fmt.Errorf("-plant %q is not one of those in docs/reference/reliability.md", o.plant)
	case o.rate < 1 || o.rate > 1000 || o.length < time.Second:
		return errors.New("-rate must be from 1 to 1000, and -for at least 1s")
	case o.burst < 0 || o.burst > 1000:
		return errors.New("-heavy must be from 0 to 1000")
	case o.seeds < 0 || o.seeds == 0 && !o.plants:
		return errors.New("-seeds must be at least 1, or 0 with -plants")
	case o.scenario == "replicas" && (o.seeds > 1 || o.plants):
		return errors.New("-scenario replicas loses its replica for good, so it takes one seed and no -plants")
	}
	return o.session(ctx, s)
}
