package reindex

import (
	"context"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/store/embedded"
)

type fixture struct {
	*testing.T
	store  *embedded.Store
	config Config
	// ahead is added to the clock, and seen counts the links that the hook was given.
	ahead, seen atomic.Int64
	outdated    []string
	// hookErr is what the hook returns.
	hookErr atomic.Pointer[error]
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{T: t}
	f.hookErr.Store(new(error))
	now := func() time.Time { return time.Now().Add(time.Duration(f.ahead.Load())) }
	logger := slog.New(slog.DiscardHandler)
	var err error
	f.store, err = embedded.Open(embedded.Config{Dir: t.TempDir()})
	f.must(err)
	t.Cleanup(func() { _ = f.store.Close() })
	log := audit.New(f.store, 0, now, logger)
	running, err := jobs.Open(t.Context(), jobs.Config{Rows: f.store, Files: f.store, Registry: f.store, Audit: log, Now: now, Logger: logger})
	f.must(err)
	f.config = Config{
		Links: links.New(links.Config{Links: f.store, Index: f.store, Now: now}), Jobs: running, Registry: f.store, Now: now, Logger: logger,
		Workspaces: func() []string { return []string{"empty", "w"} },
		Outdated:   func(context.Context) []string { return f.outdated },
		BeginWrite: func(context.Context) (func(), error) { return func() {}, nil },
		Hooks: []Hook{func(_ context.Context, records []link.Record) error {
			f.seen.Add(int64(len(records)))
			return *f.hookErr.Load()
		}},
	}
	return f
}

func (f *fixture) must(errs ...error) {
	f.Helper()
	for _, err := range errs {
		if err != nil {
			f.Fatal(err)
		}
	}
}

// add stores links as this release or an earlier one does.
func (f *fixture) add(n int, indexed bool) {
	records := make([]link.Record, n)
	for i := range records {
		id := link.NewID(f.config.Now(), uint64(i))
		records[i] = link.Record{Key: link.Key{Code: id.String()}, ID: id, Revision: link.FirstRevision, Workspace: "w", Indexed: indexed}
	}
	f.must(f.store.Insert(f.Context(), records)...)
}

// start does what a node does at its start. stop ends its jobs.
func (f *fixture) start() (s *Service, stop func()) {
	f.ahead.Add(int64(time.Second))
	s, err := Open(f.Context(), f.config)
	f.must(err, s.checkForRollback(f.Context()))
	ctx, cancel := context.WithCancel(f.Context())
	var work sync.WaitGroup
	work.Go(func() { f.config.Jobs.Run(ctx) })
	stop = func() {
		cancel()
		work.Wait()
	}
	f.Cleanup(stop)
	return s, stop
}

// look has the service look once, waits for the jobs that it starts, and checks how many there have been.
func (f *fixture) look(s *Service, want int) {
	f.Helper()
	f.must(s.followNodes(f.Context()), s.startDue(f.Context()))
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		all, _, err := f.config.Jobs.List(f.Context(), serverIn("w"), jobs.Query{Limit: 100})
		f.must(err)
		if len(all) != want {
			f.Fatalf("there are %d jobs, want %d", len(all), want)
		}
		if want == 0 || all[0].State != wire.JobRunning {
			return
		}
	}
	f.Fatal("the job does not end")
}

func TestAStoreThatBeganWithThisReleaseNeedsNoJob(t *testing.T) {
	f := newFixture(t)
	for range 2 {
		s, stop := f.start()
		f.add(1, true)
		f.look(s, 0)
		stop()
	}
}

func TestEachRunOfAnEarlierReleaseIsFollowedByOneJob(t *testing.T) {
	f := newFixture(t)
	f.add(pageSize+1, false)
	s, stop := f.start()
	f.look(s, 1)
	f.look(s, 1)
	if f.seen.Load() != pageSize+1 {
		t.Errorf("the hook saw %d links", f.seen.Load())
	}

	f.outdated = []string{"old"}
	f.look(s, 1)
	f.look(s, 1)
	f.outdated = nil
	f.look(s, 2)
	stop()

	s, stop = f.start()
	f.look(s, 2)
	stop()

	f.add(1, false)
	s, _ = f.start()
	f.look(s, 3)
	f.look(s, 3)
}

func TestAJobThatFailedIsStartedAgainAfterAPause(t *testing.T) {
	f := newFixture(t)
	f.add(1, false)
	f.hookErr.Store(new(link.Invalidf("it is broken")))
	s, _ := f.start()
	f.look(s, 1)
	f.look(s, 1)
	f.hookErr.Store(new(error))
	f.ahead.Add(int64(restartAfter))
	f.look(s, 2)
	f.ahead.Add(int64(restartAfter))
	f.look(s, 2)
}
