package idgen

import (
	"context"
	"errors"
	"strings"
	"sync"
	"testing"
	"time"
)

func TestConcurrentCallersGetDistinctCodes(t *testing.T) {
	t.Parallel()
	g := start(t, Config{Leases: newTable(), Datacenter: 11})
	var seen ledger
	var callers sync.WaitGroup
	for style, n := range map[Style]int{Snowflake: 1000, Compact: blockSize} {
		for range 4 {
			callers.Go(func() {
				id := seen.draw(t, g, style, n)
				if id.Style != style || id.Datacenter != 11 || style == Snowflake && id.Worker != g.Worker() {
					t.Errorf("worker %d of datacenter 11 made %+v for style %s", g.Worker(), id, style)
				}
			})
		}
	}
	callers.Wait()
}

func TestBadInputIsNamed(t *testing.T) {
	t.Parallel()
	codec, rows := testCodec(t), newTable()
	for want, cfg := range map[string]Config{
		"Codec":         {Leases: rows},
		"Leases":        {Codec: codec},
		"datacenter 16": {Codec: codec, Leases: rows, Datacenter: 16},
		"datacenter -1": {Codec: codec, Leases: rows, Datacenter: -1},
		"too short":     {Codec: codec, Leases: rows, LeaseFor: -time.Second},
	} {
		if _, err := Start(t.Context(), cfg); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("Start = %v, want an error with %q", err, want)
		}
	}
	if _, err := start(t, Config{Leases: rows}).Next(t.Context(), "tiny"); err == nil {
		t.Error("Next accepted an unknown style")
	}
}

func TestGeneratorOutlivesTheContextOfStart(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	g, err := Start(ctx, Config{Codec: testCodec(t), Leases: newTable()})
	must(t, err)
	cancel()
	new(ledger).draw(t, g, Snowflake, 100)
	must(t, g.Close(t.Context()))
}

func TestStartGivesUpWithTheStoresError(t *testing.T) {
	t.Parallel()
	store := &wire{table: newTable()}
	store.down.Store(true)
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	if _, err := Start(ctx, Config{Codec: testCodec(t), Leases: store}); !errors.Is(err, errStore) {
		t.Fatalf("Start = %v", err)
	}
}

func TestWaitingEndsWithTheContextOrTheGenerator(t *testing.T) {
	t.Parallel()
	for _, style := range []Style{Snowflake, Compact} {
		store, wall := &wire{table: newTable()}, newClock(noon())
		g := start(t, Config{Leases: store, Now: wall.now})
		store.hung.Store(true)
		wall.set(noon().Add(time.Hour))
		exhaust := func(ctx context.Context) (err error) {
			for err == nil {
				_, err = g.Next(ctx, style)
			}
			return err
		}

		waiter := make(chan error)
		go func() { waiter <- exhaust(t.Context()) }()
		ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
		if err := exhaust(ctx); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("%s: Next = %v after its deadline", style, err)
		}
		cancel()

		store.hung.Store(false)
		must(t, g.Close(t.Context()))
		if err := <-waiter; !errors.Is(err, errClosed) {
			t.Errorf("%s: Next = %v after Close", style, err)
		}
	}
}

func TestCloseFreesTheNumberAtTheLastTimeMinted(t *testing.T) {
	t.Parallel()
	rows := newTable()
	g := start(t, Config{Leases: rows, Now: noon})
	var seen ledger
	last := seen.draw(t, g, Snowflake, 100)
	must(t, g.Close(t.Context()))
	for len(g.pool.codes) > 0 {
		last = seen.add(t, g, <-g.pool.codes)
	}
	must(t, g.Close(t.Context()))
	if got, want := rows.row(workerLease(g.Worker())), (Lease{Ceiling: last.Time.UnixMilli()}); got != want {
		t.Errorf("the row is %+v, want %+v", got, want)
	}
	if _, err := g.Next(t.Context(), Compact); !errors.Is(err, errClosed) {
		t.Errorf("Next = %v after Close", err)
	}
}
