package clicks

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"ringlet/internal/link"
)

func newLabel(n uint64, tags ...string) *link.Label {
	return &link.Label{ID: link.NewID(time.Unix(1, 0), n), Key: link.Key{Code: "code"}, Workspace: "w", Tags: tags}
}

func TestBatchesAreOfferedInOrderUntilTheyAreStored(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		recovery := start.Add(LateAfter + 2*flushEvery)
		var c *Counter
		var stored []Batch
		c = newTestCounter(nil, func(batch *Batch) error {
			if batch.Sequence != int64(len(stored)+1) {
				t.Errorf("batch %d is offered when %d are stored", batch.Sequence, len(stored))
			}
			if c.Stats().FlushFailures == 0 {
				if waited := time.Since(start); waited != flushEvery || batch.Late {
					t.Errorf("the first batch is offered after %v; late: %t", waited, batch.Late)
				}
				c.Count(&Visit{Link: newLabel(2)}, 0)
			}
			if time.Now().Before(recovery) {
				return errors.New("the store is down")
			}
			stored = append(stored, *batch)
			return nil
		})
		c.Count(&Visit{Link: newLabel(1)}, 0)
		runFor(time.Minute, c.Run)

		must(t, c.Err())
		if len(stored) != 2 || !stored[0].Late || stored[1].Entries[0].Subject != OfLink(newLabel(2).ID) {
			t.Fatalf("the store has %+v", stored)
		}
		if stats := c.Stats(); stats.Stored != 2 || stats.Dropped != 0 || stats.FlushFailures == 0 {
			t.Errorf("the counter has %+v", stats)
		}
	})
}

type hungStore struct{}

func (hungStore) AddClicks(ctx context.Context, _ *Batch) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestAStopWaitsLongerForAWriteThanForARetry(t *testing.T) {
	down := writerFunc(func(*Batch) error { return errors.New("the store is down") })
	for want, store := range map[time.Duration]Writer{stopFor: hungStore{}, stopRetryingAfter: down} {
		synctest.Test(t, func(t *testing.T) {
			spool := &Spool{Dir: t.TempDir()}
			c := newTestCounter(spool, nil)
			c.cfg.Store = store
			c.Count(&Visit{Link: newLabel(1)}, 0)
			start := time.Now()
			runFor(0, c.Run)
			must(t, c.Err())
			if took := time.Since(start); took != want || len(filesIn(t, spool)) != 1 {
				t.Errorf("the stop took %v, want %v, and left %v", took, want, filesIn(t, spool))
			}
		})
	}
}

func TestABatchHasOneEntryForEachSubjectInOrder(t *testing.T) {
	var entries []Entry
	c := newTestCounter(nil, func(batch *Batch) error {
		entries = batch.Entries
		return nil
	})
	// Each link is retagged between its clicks, and so has several cells.
	for revision, tag := range []string{"a", "b", "a"} {
		for n := range uint64(100) {
			label := newLabel(n*0x9e3779b97f4a7c15, tag)
			label.Revision = int64(revision)
			c.Count(&Visit{Link: label, Automatic: true}, 0)
		}
	}
	runFor(0, c.Run)

	if len(entries) != 103 || !slices.IsSortedFunc(entries, func(a, b Entry) int { return slices.Compare(a.Subject[:], b.Subject[:]) }) {
		t.Fatalf("%d entries, or out of order", len(entries))
	}
	for _, e := range entries {
		want, isGroup := map[Subject]int64{OfTag("w", "a"): 200, OfTag("w", "b"): 100, OfWorkspace("w"): 300}[e.Subject]
		if !isGroup {
			want = 3
		}
		if e.Count != (Count{Bots: want}) || isGroup != (e.Key == link.Key{}) {
			t.Errorf("the entry %+v should have %d bots", e, want)
		}
	}
}

func TestAFullInboxDropsVisitsAndCountsThem(t *testing.T) {
	c := newTestCounter(nil, func(*Batch) error { return nil })
	visit := &Visit{Link: newLabel(1)}
	for range maxVisits + 3 {
		c.Count(visit, 0)
	}
	runFor(0, c.Run)
	if stats := c.Stats(); stats.Stored != maxVisits || stats.Dropped != 3 {
		t.Errorf("the counter has %+v", stats)
	}
}
