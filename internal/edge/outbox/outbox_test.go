package outbox_test

import (
	"context"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ringlet/internal/edge/outbox"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// second makes an origin the second choice.
var second = protocol.Status{Problem: "drained"}

func TestABatchStaysWithTheRegionThatWasOfferedIt(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	us, eu := newRegion(t, 1, http.StatusServiceUnavailable, protocol.Status{}), newRegion(t, 2, http.StatusOK, second)
	b := open(t, dir, us, eu)
	b.run()
	b.add(1)
	storetest.Eventually(t, "the first batch is offered", func() bool { return len(us.offered()) > 0 })
	b.add(10)
	b.awaitStored(10)
	b.stop()

	us.status.Store(http.StatusOK)
	b = open(t, dir, us, eu)
	b.run()
	b.awaitStored(1)
	offers := us.offered()
	first, last := offers[0], offers[len(offers)-1]
	if first.Repeat || !last.Repeat || last.Source != first.Source || last.Sequence != first.Sequence || visitsIn(t, last) != 1 {
		t.Errorf("the batch was %+v, and then %+v", first, last)
	}
	if got := visitsIn(t, eu.offered()...); got != 10 {
		t.Errorf("the other region was offered %d visits", got)
	}
}

func TestARefusalFreesOnlyABatchThatIsOfferedForTheFirstTime(t *testing.T) {
	t.Parallel()
	moving := newRegion(t, 3, http.StatusOK, protocol.Status{ReadOnly: true})
	us, eu := newRegion(t, 1, http.StatusConflict, protocol.Status{}), newRegion(t, 2, http.StatusOK, second)
	b := open(t, t.TempDir(), moving, us, eu)
	b.run()
	b.add(1)
	b.awaitStored(1)
	if len(moving.offered()) > 0 {
		t.Error("a read-only origin was offered a new batch")
	}

	us = newRegion(t, 1, http.StatusServiceUnavailable, protocol.Status{})
	b = open(t, t.TempDir(), us, eu)
	b.run()
	b.add(1)
	storetest.Eventually(t, "the batch is offered", func() bool { return len(us.offered()) > 0 })
	us.status.Store(http.StatusConflict)
	storetest.Eventually(t, "it is offered there twice more", func() bool { return len(us.offered()) > 2 })
	if got := b.Stats().Stored; got != 0 {
		t.Errorf("the other region took %d visits", got)
	}
}

func TestAFullOutboxDropsEventsAndThenRefusesCounts(t *testing.T) {
	t.Parallel()
	us := newRegion(t, 1, http.StatusOK, protocol.Status{Streams: true})
	dir := t.TempDir()
	// This takes the room as a damaged file would, but for that of three small ones.
	rig.Check(t, os.Mkdir(filepath.Join(dir, "outbox"), 0o700))
	rig.Check(t, os.WriteFile(filepath.Join(dir, "outbox", "old.damaged"), make([]byte, outbox.MinBytes-4*4096), 0o600))
	b := open(t, dir, us)
	b.Send(&clicks.Event{ID: "1", Time: time.Now()})
	ended, end := context.WithCancel(t.Context())
	end()
	b.SaveEvents(ended)
	if got := b.Stats(); got.EventsWaiting != 1 {
		t.Fatalf("with one event: %+v", got)
	}

	large := batchOf(4500)
	if err := b.AddClicks(t.Context(), large); err == nil || !strings.Contains(err.Error(), "--clicks-disk") {
		t.Fatalf("a batch beyond the bound gave %v", err)
	}
	if got := b.Stats(); got.Waiting != 3000 || got.EventsDropped != 1 || got.Bytes > outbox.MinBytes {
		t.Fatalf("when it is full: %+v", got)
	}
	b.run()
	b.awaitStored(3000)
	rig.Check(t, b.AddClicks(t.Context(), large))
	b.awaitStored(4500)
	offers := us.offered()
	if got := visitsIn(t, offers...); got != 4500 || len(offers[0].Packs) != 2 {
		t.Errorf("%d visits were offered, at first in %d files", got, len(offers[0].Packs))
	}
	for i, offer := range offers {
		if offer.Sequence != int64(i+1) || offer.After != int64(100*i) {
			t.Errorf("offer %d has the sequence %d, and comes after %d", i, offer.Sequence, offer.After)
		}
	}
}

func TestADamagedFileIsSetAside(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	b := open(t, dir, newRegion(t, 1, http.StatusOK, protocol.Status{}))
	b.add(1)
	b.add(10)
	files, err := filepath.Glob(filepath.Join(dir, "outbox", "*.counts"))
	rig.Check(t, err)
	rig.Check(t, os.Truncate(files[0], 20))
	b.run()
	b.awaitStored(10)
	_, err = os.Stat(files[0] + ".damaged")
	if got := b.Stats(); got.DamagedFiles != 1 || got.Waiting != 0 || err != nil {
		t.Errorf("got %+v, and for the file %v", got, err)
	}
}

func TestAFolderIsForOneEdge(t *testing.T) {
	t.Parallel()
	cfg := outbox.Config{DataDir: t.TempDir()}
	first, err := outbox.Open(cfg)
	rig.Check(t, err)
	defer first.Close()
	if _, err := outbox.Open(cfg); err == nil || !strings.Contains(err.Error(), "another edge") {
		t.Errorf("a second edge got %v", err)
	}
}
