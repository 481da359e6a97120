package move

import (
	"context"
	"errors"
	"log/slog"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
)

const testMove = "00000000000000aa"

var errDown = errors.New("the store is down")

// flakyStore is a real store that can take a batch and then report a failure.
type flakyStore struct {
	*embedded.Store
	failing atomic.Bool
}

func (f *flakyStore) AddClicks(ctx context.Context, batch *clicks.Batch) error {
	err := f.Store.AddClicks(ctx, batch)
	if f.failing.Load() {
		return errDown
	}
	return err
}

// fixture is a store with one link.
type fixture struct {
	t     *testing.T
	store *flakyStore
	link  *link.Label
}

func newFixture(t *testing.T) *fixture {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	t.Cleanup(func() { storetest.Must(t, store.Close()) })
	r := storetest.NewRecord()
	storetest.Must(t, store.Insert(t.Context(), []link.Record{r})...)
	return &fixture{t: t, store: &flakyStore{Store: store}, link: &link.Label{ID: r.ID, Key: r.Key, Workspace: r.Workspace}}
}

// node returns a service that is not running.
func (f *fixture) node(region string) *Service {
	s, err := Open(f.t.Context(), Config{
		Store: f.store, Region: region, DataDir: f.t.TempDir(), Now: time.Now, Logger: slog.New(slog.DiscardHandler),
	})
	storetest.Must(f.t, err)
	f.t.Cleanup(s.folder.closeFile)
	return s
}

// newServer returns a node whose store has the mark of the move.
func (f *fixture) newServer(region string) *Service {
	s := f.node(region)
	storetest.Must(f.t, s.marks.Put(f.t.Context(), map[string]*mark{testMove: {}}))
	return s
}

type writerFunc func(context.Context, *clicks.Batch) error

func (w writerFunc) AddClicks(ctx context.Context, batch *clicks.Batch) error { return w(ctx, batch) }

// batch returns what a real counter makes of some visits to the link.
func (f *fixture) batch(visits int) (made *clicks.Batch) {
	c := clicks.NewCounter(clicks.Config{Now: time.Now, Store: writerFunc(func(_ context.Context, batch *clicks.Batch) error {
		made = batch
		return nil
	})})
	for range visits {
		c.Count(&clicks.Visit{Link: f.link, Agent: []byte(storetest.Browser), Destination: "https://example.com/"}, 0)
	}
	stopped, cancel := context.WithCancel(f.t.Context())
	cancel()
	c.Run(stopped)
	return made
}

// file returns a new file with a batch for each number of visits.
func (f *fixture) file(visits ...int) File {
	old := f.node("old")
	for _, n := range visits {
		storetest.Must(f.t, old.folder.keep(f.t.Context(), testMove, f.batch(n)))
	}
	return f.onlyFile(old.folder.dir)
}

func (f *fixture) onlyFile(dir string) File {
	f.t.Helper()
	files, err := Files(dir)
	if err != nil || len(files) != 1 {
		f.t.Fatalf("the folder has %v: %v", files, err)
	}
	return files[0]
}

func (f *fixture) send(file File, to *Service) (t Transfer, err error) {
	err = t.Send(f.t.Context(), file, TargetFunc(to.loadUnlessReadOnly))
	return t, err
}

func (f *fixture) request(file File) wire.ClickBatches {
	batches, err := file.read(0)
	storetest.Must(f.t, err)
	return wire.ClickBatches{Move: file.Move, Source: file.Source, Batches: batches}
}

func (f *fixture) hasClicks(want int64) {
	f.t.Helper()
	totals, err := f.store.ClickTotals(f.t.Context(), []clicks.Subject{clicks.OfLink(f.link.ID), clicks.OfWorkspace(f.link.Workspace)})
	if err != nil || totals[0].People != want || totals[1].People != want {
		f.t.Errorf("the link and its workspace have %v, want %d: %v", totals, want, err)
	}
}
