package main

import (
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/gocql/gocql"
)

// A race is one operation, done through Ringlet and with the bare driver.
type race struct {
	// name is of the rate, and unit of one operation.
	name, unit    string
	ringlet, bare runner
	// least is the target for Ringlet's rate, as a share of the bare one.
	least float64
	// cold says that seeding did not warm Cassandra up for this work.
	cold bool
	// profile, if not empty, names a CPU profile of the node under work.
	profile string
	work    load
}

func (r race) warmUp(duration time.Duration) error {
	if !r.cold {
		return nil
	}
	if _, _, err := r.ringlet(duration); err != nil {
		return fmt.Errorf("%s: warm up: %w", r.name, err)
	}
	return nil
}

// A runner makes one run. The sample counts the operations that were answered
// in time, and begun also those that were still in flight at the end.
type runner func(duration time.Duration) (s sample, begun float64, err error)

// A storeRun is a run with Cassandra's work for each operation.
type storeRun struct {
	sample
	cost tally
}

func (r storeRun) p99Millis() float64 { return r.p99.Seconds() * 1000 }

func tallied(session *gocql.Session, side string, run runner, duration time.Duration) (storeRun, error) {
	before, err := readTally(session)
	if err != nil {
		return storeRun{}, err
	}
	taken, begun, err := run(duration)
	if err != nil {
		return storeRun{}, fmt.Errorf("%s: %w", side, err)
	}
	after, err := readTally(session)
	cost := after.per(begun, before)
	log.Printf("    %-8s %9.0f/s; each %v", side, taken.perSecond(), cost)
	return storeRun{taken, cost}, err
}

// runRace interleaves the two sides. They take turns to go first, since the
// JVM gets faster and the tables larger as the runs go on.
func (l *lab) runRace(session *gocql.Session, r race) ([]figure, error) {
	log.Printf("  %s", r.name)
	var ours, theirs []storeRun
	sides := []struct {
		name string
		run  runner
		runs *[]storeRun
	}{{"ringlet", r.ringlet, &ours}, {"gocql", r.bare, &theirs}}
	for range l.runs {
		for _, side := range sides {
			run, err := tallied(session, side.name, side.run, l.duration)
			if err != nil {
				return nil, err
			}
			*side.runs = append(*side.runs, run)
		}
		slices.Reverse(sides)
	}
	return []figure{rateFigure(r.name, r.least, ours, theirs), costFigure(r.unit, ours, theirs)}, nil
}

func rateFigure(name string, least float64, ours, theirs []storeRun) figure {
	ratios := make([]float64, len(ours))
	for i := range ratios {
		ratios[i] = ours[i].perSecond() / theirs[i].perSecond()
	}
	describe := func(runs []storeRun) string {
		text := whole(median(each(runs, storeRun.perSecond))) + "/s"
		if p99 := median(each(runs, storeRun.p99Millis)); p99 > 0 {
			text += fmt.Sprintf(", p99 %.1f ms", p99)
		}
		return text
	}
	return figure{
		name:   name,
		value:  fmt.Sprintf("%.2f× bare gocql", median(ratios)),
		target: fmt.Sprintf("at least %g×", least),
		missed: !(median(ratios) >= least),
		detail: fmt.Sprintf("%s; gocql %s; runs %.2f–%.2f×", describe(ours), describe(theirs), slices.Min(ratios), slices.Max(ratios)),
	}
}

// costFigure fails if the baseline no longer does what Ringlet does.
func costFigure(unit string, ours, theirs []storeRun) figure {
	// This allows for a node's polling. A statement more or less would give 1.
	const noise = 0.2
	our, their := medianTally(ours), medianTally(theirs)
	return figure{
		name:   "Statements per " + unit,
		value:  fmt.Sprintf("%.2f", our.statements),
		target: fmt.Sprintf("as bare gocql (within %g)", noise),
		missed: !(our.gap(their) <= noise),
		detail: fmt.Sprintf("%v; gocql %v", our, their),
	}
}
