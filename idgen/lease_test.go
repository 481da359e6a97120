package idgen

import (
	"context"
	"errors"
	"math"
	"testing"
	"time"
)

func TestAdvanceMakesARestoredBackupSafe(t *testing.T) {
	t.Parallel()
	var seen ledger
	run := func(rows *table) {
		g := start(t, Config{Leases: rows, Alone: true, Now: noon})
		seen.draw(t, g, Snowflake, 300)
		seen.draw(t, g, Compact, 300)
		must(t, g.Close(t.Context()))
	}
	rows := newTable()
	restored := &table{rows: rows.backup()}
	run(rows)
	must(t, Advance(t.Context(), restored, time.Hour, 1_000_000, noon()))
	run(restored)
}

func TestAdvanceFreesEveryNumberAndLowersNothing(t *testing.T) {
	rows := newTable()
	until := noon().Add(time.Hour).UnixMilli()
	rows.set(workerLease(1), Lease{Holder: "gone", Ceiling: until - 5})
	rows.set(workerLease(2), Lease{Holder: "gone", Ceiling: until + 5})
	rows.set(CompactLease, Lease{Holder: "gone", Ceiling: 70})
	must(t, Advance(t.Context(), &wire{table: rows, stale: map[string]Lease{}}, time.Hour, 30, noon()))
	for number := range Workers {
		want := Lease{Ceiling: until}
		if number == 2 {
			want.Ceiling += 5
		}
		if got := rows.row(workerLease(number)); got != want {
			t.Errorf("worker %d is %+v, want %+v", number, got, want)
		}
	}
	if got := rows.row(CompactLease).Ceiling; got != 100 {
		t.Errorf("the counter is at %d, want 100", got)
	}
}

func TestAdvanceReportsWhatItCannotDo(t *testing.T) {
	store := &wire{table: newTable()}
	for name, err := range map[string]error{
		"back in time":   Advance(t.Context(), store, -time.Second, 0, noon()),
		"back in counts": Advance(t.Context(), store, 0, -1, noon()),
		"out of time":    Advance(t.Context(), store, 0, 0, noon().AddDate(2000, 0, 0)),
		"out of counts":  Advance(t.Context(), store, 0, math.MaxInt64, noon()),
	} {
		if err == nil {
			t.Errorf("%s: no error", name)
		}
	}
	store.unknown.Store(1)
	if err := Advance(t.Context(), store, time.Hour, 1, noon()); !errors.Is(err, errStore) {
		t.Errorf("Advance = %v", err)
	}
}

// stubborn loses every swap, and refuses calls that could hang for ever.
type stubborn struct{}

func (stubborn) Leases(ctx context.Context) (map[string]Lease, error) {
	return nil, needDeadline(ctx)
}

func (stubborn) SwapLease(ctx context.Context, _ string, old, _ Lease) (Lease, bool, error) {
	return old, false, needDeadline(ctx)
}

func needDeadline(ctx context.Context) error {
	if _, ok := ctx.Deadline(); !ok {
		return errStore
	}
	return nil
}

func TestStoreCallsAreBounded(t *testing.T) {
	for _, err := range []error{
		Advance(t.Context(), stubborn{}, 0, 0, noon()),
		idleWorker(t, stubborn{}, newClock(noon())).take(t.Context()),
	} {
		if err == nil || errors.Is(err, errStore) {
			t.Errorf("got %v, want an error about lost swaps", err)
		}
	}
}
