package idgen

import (
	"sync/atomic"
	"testing"
	"time"
)

func TestPoolOutlastsTheLeaseAndRefills(t *testing.T) {
	t.Parallel()
	store, wall := &wire{table: newTable()}, newClock(noon())
	g := start(t, Config{Leases: store, Now: wall.now})
	full := func() bool { return len(g.pool.codes) >= lowWater }
	eventually(t, "the pool is full", full)
	store.down.Store(true)
	wall.set(noon().Add(time.Hour))
	new(ledger).draw(t, g, Snowflake, lowWater)

	store.down.Store(false)
	eventually(t, "the pool is full again", full)
}

// Each pass reads the clock, so a slow clock stands in for a busy core.
func TestLatePassesMakeUpMissedMilliseconds(t *testing.T) {
	t.Parallel()
	var passes atomic.Int64
	g := start(t, Config{Leases: newTable(), Now: func() time.Time {
		passes.Add(1)
		time.Sleep(30 * time.Millisecond)
		return time.Now()
	}})
	new(ledger).draw(t, g, Snowflake, 4000)
	if n := passes.Load(); n > 40 {
		t.Errorf("4,000 codes took %d passes", n)
	}
}

func TestMintingNeverOutrunsRealTime(t *testing.T) {
	t.Parallel()
	began := time.Now()
	last := new(ledger).draw(t, start(t, Config{Leases: newTable(), Now: noon}), Snowflake, 4000)
	if lead, passed := last.Time.Sub(noon()), time.Since(began); lead > passed {
		t.Errorf("spent %s of the lease in %s", lead, passed)
	}
}

func TestRefillIsWokenOnlyBelowLowWater(t *testing.T) {
	p := newPool(Config{}, nil)
	for range lowWater + 1 {
		p.codes <- "code"
	}
	for _, want := range []bool{false, true} {
		_, err := p.next(t.Context(), nil)
		must(t, err)
		if woken := len(p.low) > 0; woken != want {
			t.Errorf("with %d codes left, woken = %v", len(p.codes), woken)
		}
	}
}
