package idgen

import (
	"testing"
	"time"
)

// A lineage of stores, each restored from a backup of the last, while the last goes on. The clock stands still.
func TestStoresOfEitherKindGoOnBeyondAnExtent(t *testing.T) {
	t.Parallel()
	var seen ledger
	rows := newTable()
	scattered, datacenter := true, 0
	run := func() ID {
		g := start(t, Config{Leases: rows, Scatter: scattered, Datacenter: datacenter, Now: noon})
		defer crash(g)
		seen.draw(t, g, Snowflake, 50)
		return seen.draw(t, g, Compact, 50)
	}
	for _, nextScattered := range []bool{false, false, true, true, false, true} {
		run()
		var extent Extent
		if scattered {
			extent = ScatteredExtent(rows.backup())
		} else {
			extent.Add(datacenter, rows.backup())
		}
		last := run()
		extent = extent.Later(time.Hour, 4*blockSize, noon())
		for name, row := range rows.backup() {
			if len(name) == len(workerLease(0)) && row.Ceiling > extent.Milli {
				t.Fatalf("%s was granted %d, beyond the extent's %d", name, row.Ceiling, extent.Milli)
			}
		}

		rows, scattered = newTable(), nextScattered
		for extent.Left(datacenter) == 0 {
			datacenter++
		}
		for range 2 {
			if scattered {
				must(t, extent.SkipScattered(t.Context(), rows))
			} else {
				must(t, extent.Skip(t.Context(), rows, datacenter))
			}
		}
		if got := rows.row(workerLease(Workers - 1)); got != (Lease{Ceiling: extent.Milli}) {
			t.Fatalf("a worker's row is %+v, want it free from %d", got, extent.Milli)
		}
		if first := run(); countOf(first) <= countOf(last) {
			t.Fatalf("the restored store counts from %d, and the old one got to %d", countOf(first), countOf(last))
		}
	}
}

func TestAScatteredExtentCoversEachWindowThatMayBeInUse(t *testing.T) {
	for name, c := range map[string]struct {
		rows map[string]Lease
		want [2]int64
	}{
		"none is open": {nil, [2]int64{windowSize, 0}},
		"one is open":  {map[string]Lease{CompactLease: {openWindow, windowSize}}, [2]int64{windowSize, 0}},
		"it may be full by now": {
			map[string]Lease{CompactLease: {openWindow, 2 * windowSize}, runPrefix + "100000000000": {"", windowSize + windowFull/2}},
			[2]int64{compactShare, 3*windowSize - compactShare},
		},
	} {
		got := ScatteredExtent(c.rows).Counts
		if [2]int64(got[:2]) != c.want || got[2] != 0 {
			t.Errorf("%s: got %v, want %v", name, got, c.want)
		}
	}
}
