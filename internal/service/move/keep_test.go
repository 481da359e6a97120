package move

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"syscall"
	"testing"
	"time"

	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
)

// beginMove stores the rows of a move, as another node does.
func (f *fixture) beginMove(s *Service) {
	storetest.Must(f.t, s.state.Put(f.t.Context(), map[string]*row{currentRow: {Move: testMove}, ownPrefix + testMove: {Move: testMove}}))
}

// storeUnconfirmed has the store take a batch, and report a failure.
func (f *fixture) storeUnconfirmed(s *Service, batch *clicks.Batch) {
	f.store.failing.Store(true)
	defer f.store.failing.Store(false)
	if err := s.AddClicks(f.t.Context(), batch); !errors.Is(err, errDown) {
		f.t.Fatal(err)
	}
}

func TestABatchThatTheStoreMayHaveIsNotKeptToo(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	s, first := f.node("us"), f.batch(1)
	f.storeUnconfirmed(s, first)
	f.beginMove(s)
	s.keeping.Store(new(testMove))
	storetest.Must(t, s.AddClicks(t.Context(), first), s.AddClicks(t.Context(), f.batch(10)))
	f.hasClicks(1)
	if kept := f.request(f.onlyFile(s.folder.dir)).Batches; len(kept) != 1 {
		t.Errorf("%d batches were kept", len(kept))
	}
}

func TestABatchThatTheBackupHasIsNotKeptAfterTheMark(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	s, first := f.newServer("us"), f.batch(1)
	f.storeUnconfirmed(s, first)
	f.beginMove(s)
	storetest.Must(t, s.AddClicks(t.Context(), first), s.AddClicks(t.Context(), f.batch(10)))
	storetest.Must(t, s.state.Put(t.Context(), map[string]*row{currentRow: nil}))
	_, err := f.send(f.onlyFile(s.folder.dir), s)
	storetest.Must(t, err)
	f.hasClicks(11)
}

func TestANodeThatWasOutOfTouchWritesNothing(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	writer, counter := f.node("us"), f.node("us")
	f.beginMove(f.newServer("us"))
	writer.cfg.OutOfTouch = func() bool { return true }
	counter.cfg.OutOfTouch = writer.cfg.OutOfTouch
	if _, err := writer.BeginWrite(t.Context()); !errors.Is(err, errReadOnly) {
		t.Errorf("a write: %v", err)
	}
	storetest.Must(t, counter.AddClicks(t.Context(), f.batch(1)))
	f.hasClicks(0)
	f.onlyFile(counter.folder.dir)
}

func TestASpoolThatTurnsUpAfterTheMarkIsKeptOnce(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	spool := &clicks.Spool{Dir: t.TempDir(), StoreID: "id"}
	cfg := clicks.Config{Spool: spool, Now: time.Now, Logger: slog.New(slog.DiscardHandler)}
	cfg.Store = writerFunc(func(context.Context, *clicks.Batch) error { return errDown })
	earlier := clicks.NewCounter(cfg)
	earlier.Count(&clicks.Visit{Link: f.link, Agent: []byte(storetest.Browser)}, 0)
	stopped, stop := context.WithCancel(t.Context())
	stop()
	earlier.Run(stopped)
	spare := filepath.Join(t.TempDir(), "spool")
	storetest.Must(t, os.CopyFS(spare, os.DirFS(spool.Dir)))

	s := f.newServer("us")
	f.beginMove(s)
	for _, dir := range []string{spool.Dir, spare} {
		cfg.Store, cfg.Spool = s, &clicks.Spool{Dir: dir, StoreID: "id"}
		later := clicks.NewCounter(cfg)
		go later.DeliverSpool(t.Context())
		storetest.Eventually(t, "the spool is delivered", func() bool { return !later.SpoolWaits() })
	}
	f.hasClicks(0)
	storetest.Must(t, s.state.Put(t.Context(), map[string]*row{currentRow: nil}))
	_, err := f.send(f.onlyFile(s.folder.dir), s)
	storetest.Must(t, err)
	f.hasClicks(1)
}

func TestAFileThatAnotherNodeMayAddToIsNotRemoved(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	writer, other := f.node("us"), f.node("us")
	storetest.Must(t, writer.folder.keep(t.Context(), testMove, f.batch(1)))
	other.folder.remove(f.onlyFile(writer.folder.dir))
	writer.folder.remove(f.onlyFile(writer.folder.dir))
	file := f.onlyFile(writer.folder.dir)
	writer.folder.closeFile()
	writer.folder.remove(file)
	if _, err := os.Stat(file.Path); err == nil {
		t.Error("a file that was closed is still there")
	}
}

func TestAFullDiskCostsOnlyFilesThatTheNewServerHas(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	folder := f.node("us").folder
	for range 3 {
		storetest.Must(t, folder.keep(t.Context(), testMove, f.batch(1)), folder.keep(t.Context(), testMove, f.batch(1)))
		folder.opened = folder.opened.Add(-fileAge)
	}
	files, err := Files(folder.dir)
	if err != nil || len(files) != 3 {
		t.Fatalf("three hours made the files %v: %v", files, err)
	}
	folder.closeFile()
	folder.noteSent(files[:2])
	if err := folder.withRoom(1, func() error { return syscall.ENOSPC }); !errors.Is(err, syscall.ENOSPC) {
		t.Error(err)
	}
	if left := f.onlyFile(folder.dir); left != files[2] {
		t.Errorf("%v is left", left)
	}
}
