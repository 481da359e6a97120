package idgen

import (
	"errors"
	"fmt"
	"testing"
	"time"
)

// runScattered starts a generator, takes n codes of each style, and crashes it. It returns the last IDs.
func runScattered(t *testing.T, seen *ledger, rows *table, now func() time.Time, n int) (snowflake, compact ID) {
	t.Helper()
	g := start(t, Config{Leases: rows, Scatter: true, Now: now})
	defer crash(g)
	return seen.draw(t, g, Snowflake, n), seen.draw(t, g, Compact, n)
}

func countOf(id ID) int64 { return int64(id.Datacenter)*compactShare + id.Sequence }

func TestOneCopyRestoredManyTimesRepeatsNoCode(t *testing.T) {
	t.Parallel()
	for name, prepare := range map[string]func(*table){
		"a new store": func(*table) {},
		"a store that counted in order, and crashed": func(rows *table) {
			rows.set(workerLease(0), Lease{Holder: "crashed", Ceiling: noon().Add(DefaultLease).UnixMilli()})
			rows.set(CompactLease, Lease{Holder: "crashed", Ceiling: blockSize})
		},
		"a store whose numbers are all ahead of the clock": func(rows *table) {
			must(t, AdvanceScattered(t.Context(), rows, time.Hour, 0, noon()))
		},
	} {
		t.Run(name, func(t *testing.T) {
			var seen ledger
			rows, clock := newTable(), newClock(noon())
			prepare(rows)
			for range 20 {
				runScattered(t, &seen, &table{rows: rows.backup()}, clock.now, 10)
				clock.set(clock.now().Add(time.Second))
			}
		})
	}
}

func TestCopiesWhoseClocksGoBackTooTakeDifferentNumbers(t *testing.T) {
	t.Parallel()
	datacenters, workers := map[int]bool{}, map[int]bool{}
	for range 100 {
		id, _ := runScattered(t, &ledger{}, newTable(), noon, 1)
		datacenters[id.Datacenter], workers[id.Worker] = true, true
	}
	if len(datacenters) < Datacenters/2 || len(workers) < Workers/2 {
		t.Errorf("100 starts took %d datacenter numbers and %d worker numbers", len(datacenters), len(workers))
	}
}

func TestACrashLoopCostsABlockAndSecondsForEachStart(t *testing.T) {
	t.Parallel()
	const starts = 200
	var seen ledger
	rows := newTable()
	for range starts {
		id, _ := runScattered(t, &seen, rows, noon, 1)
		if id.Time.After(noon().Add(time.Hour)) {
			t.Fatalf("codes have run ahead to %v", id.Time)
		}
	}
	_, used := runsInWindow(rows.backup())
	top := rows.row(CompactLease).Ceiling
	if top != windowSize || used > 2*starts*blockSize {
		t.Errorf("%d counts are used, and the window ends at %d", used, top)
	}
}

func TestRunsGoRoundEachOtherAndOnToTheNextWindow(t *testing.T) {
	t.Parallel()
	// Runs take just under half of the window, in stripes.
	const stripe = windowSize / 1000
	rows := newTable()
	rows.set(CompactLease, Lease{Holder: openWindow, Ceiling: windowSize})
	for first := int64(0); first < windowSize; first += stripe {
		rows.set(fmt.Sprint(runPrefix, first), Lease{Ceiling: first + stripe/2 - 1})
	}
	for range 50 {
		s := &scatterer{leases: &table{rows: rows.backup()}}
		b, err := s.lease(t.Context())
		must(t, err)
		if b.next%stripe < stripe/2-1 || s.limit != (b.next/stripe+1)*stripe {
			t.Fatalf("a run began at %d, and may go up to %d", b.next, s.limit)
		}
	}

	s := &scatterer{leases: rows, run: block{next: stripe - 1005, end: stripe - 5}, limit: stripe}
	last, err := s.lease(t.Context())
	must(t, err)
	next, err := s.lease(t.Context())
	must(t, err)
	if last != (block{next: stripe - 5, end: stripe}) || next.next < windowSize {
		t.Errorf("the run ended with %+v, and the next began with %+v", last, next)
	}

	rows.set(CompactLease, Lease{Holder: "advanced", Ceiling: pow7 - windowSize + 1})
	_, err = (&scatterer{leases: rows}).lease(t.Context())
	if !errors.Is(err, errNoWindow) {
		t.Errorf("with no room for a window: %v", err)
	}
}

func TestAdvanceScatteredSkipsAllThatTheLostRunCouldReach(t *testing.T) {
	t.Parallel()
	for startsBefore := range 2 {
		var seen ledger
		rows := newTable()
		for range startsBefore {
			runScattered(t, &seen, rows, noon, 1)
		}
		backup := rows.backup()
		// Each round loses the run before it, and advances once more than that did.
		for advances := range 3 {
			restored := &table{rows: (&table{rows: backup}).backup()}
			for range advances {
				must(t, AdvanceScattered(t.Context(), restored, time.Hour, 1000, noon()))
			}
			snowflake, compact := runScattered(t, &seen, restored, noon, 1)
			for name, lost := range rows.backup() {
				inReach := name == CompactLease && countOf(compact) < lost.Ceiling ||
					name == workerLease(snowflake.Worker) && snowflake.Time.UnixMilli() <= lost.Ceiling
				if advances > 0 && inReach {
					t.Errorf("after %d advances, %+v or %+v is within the lost lease %s: %+v", advances, snowflake, compact, name, lost)
				}
			}
			rows = restored
		}
	}
}

func TestGrantedTellsIssuedCodesFromGuesses(t *testing.T) {
	t.Parallel()
	rows := newTable()
	rows.set(CompactLease, Lease{Holder: "in order", Ceiling: blockSize})
	snowflake, compact := runScattered(t, &ledger{}, rows, noon, 1)
	otherWorker := snowflake
	otherWorker.Worker = (snowflake.Worker + 1) % Workers
	for id, want := range map[ID]bool{
		snowflake: true, compact: true, compactID(5): true,
		otherWorker: false, compactID(countOf(compact) - 1): false, compactID(pow7 - 1): false,
	} {
		if Granted(rows.backup(), id) != want {
			t.Errorf("%+v: want %t", id, want)
		}
	}
}
