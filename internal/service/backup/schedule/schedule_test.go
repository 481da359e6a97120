package schedule

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/internal/service/backup"
	"ringlet/internal/store/embedded"
	"ringlet/test/rig"
)

const day = 24 * time.Hour

// site is a real store, with a clock that stands still, and a hook before each dump.
type site struct {
	*embedded.Store
	t     *testing.T
	dir   string
	ahead atomic.Int64
	dumps atomic.Int64
	hook  func() error
}

func newSite(t *testing.T, dir string) *site {
	t.Helper()
	s := &site{t: t, dir: dir, hook: func() error { return nil }}
	var err error
	s.Store, err = embedded.Open(embedded.Config{Dir: t.TempDir(), Now: s.now})
	rig.Check(t, err)
	t.Cleanup(func() { rig.Check(t, s.Close()) })
	return s
}

func (s *site) now() time.Time {
	return time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC).Add(time.Duration(s.ahead.Load()))
}

func (s *site) advance(d time.Duration) { s.ahead.Add(int64(d)) }

func (s *site) Dump(ctx context.Context, add func(backup.Item) error) error {
	s.dumps.Add(1)
	if err := s.hook(); err != nil {
		return err
	}
	return s.Store.Dump(ctx, add)
}

// start returns the schedule of a node that has just started, and keeps two daily backups.
func (s *site) start(alone bool) *Schedule {
	s.t.Helper()
	logger := slog.New(slog.DiscardHandler)
	service := backup.New(backup.Config{Source: s, Flush: func(context.Context) error { return nil }, Now: s.now, Logger: logger})
	schedule, err := Open(s.t.Context(), Config{
		Dir: s.dir, Every: day, Keep: 2, Backups: service, ShuffleKey: s.Region().ShuffleKey,
		Rows: s, Registry: s, Alone: alone, Now: s.now, Logger: logger,
	})
	rig.Check(s.t, err)
	return schedule
}

func (s *site) look(schedule *Schedule) time.Duration {
	s.t.Helper()
	pause, err := schedule.takeIfDue(s.t.Context())
	rig.Check(s.t, err)
	return pause
}

// expect checks the dates, as in 0301, of the store's backups in the folder.
func (s *site) expect(want ...string) {
	s.t.Helper()
	files, drafts, err := newFolder(s.dir, s.Region().ShuffleKey).list()
	rig.Check(s.t, err)
	var got []string
	for _, f := range files {
		got = append(got, f.taken.Format("0102"))
	}
	if !slices.Equal(got, want) || len(drafts) > 0 {
		s.t.Fatalf("the folder has backups of %v and the drafts %v, want %v", got, drafts, want)
	}
}

func TestRestartsNeitherSkipBackupsNorRotateThemAway(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	for range 4 * 3 {
		s.look(s.start(true))
		s.advance(6 * time.Hour)
	}
	s.expect("0302", "0303")
	if status := s.start(true).Status(); s.dumps.Load() != 3 || status.Taken.Day() != 3 || status.Bytes == 0 {
		t.Errorf("after %d backups, a new node reports %+v", s.dumps.Load(), status)
	}
}

func TestOnlyTheStoresOwnFilesAreRemoved(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	lost, s := newSite(t, dir), newSite(t, dir)
	lost.look(lost.start(true))
	schedule := s.start(true)
	label := schedule.folder.label
	own := backup.FileName(label, s.now())
	others := []string{"notes.txt", backup.FileName("", s.now()), own + ".gpg", "old-" + own}
	for _, name := range append(others, "."+label+"KILLED.tmp") {
		rig.Check(t, os.WriteFile(filepath.Join(dir, name), nil, 0o600))
	}
	for range 4 {
		s.look(schedule)
		s.advance(day)
	}
	s.expect("0303", "0304")
	lost.expect("0301")
	for _, name := range others {
		_, err := os.Stat(filepath.Join(dir, name))
		rig.Check(t, err)
	}
}

func TestAFailedBackupRemovesNothingAndIsTriedAgain(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	for range 2 {
		s.look(s.start(true))
		s.advance(day)
	}
	var down atomic.Bool
	down.Store(true)
	s.hook = func() error {
		if down.Load() {
			return errors.New("the store is down")
		}
		return nil
	}
	schedule := s.start(true)
	var running sync.WaitGroup
	running.Go(func() { schedule.Run(t.Context()) })
	t.Cleanup(running.Wait)
	await := func(failures int, files int) {
		rig.Eventually(t, func() error {
			if s.start(true).Status().Failures != failures || schedule.Status().Taken.Day() != files {
				return errors.New("the status has not changed")
			}
			return nil
		})
	}
	await(1, 2)
	s.expect("0301", "0302")
	down.Store(false)
	s.advance(time.Minute)
	await(0, 3)
}

func TestAFileThatDoesNotVerifyGetsNoName(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	_, err := s.start(true).folder.add(t.Context(), s.now(), func(out io.Writer) error {
		_, err := io.WriteString(out, "ringlet backup 1\n")
		return err
	})
	if !errors.Is(err, backup.ErrCut) {
		t.Errorf("got %v", err)
	}
	s.expect()
}

func TestABackupLeavesRoomOnItsDisk(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	schedule := s.start(true)
	schedule.folder.space = func(string) (size, free uint64) { return 10 << 30, mostFree + 100 }
	if _, err := schedule.takeIfDue(t.Context()); err == nil || !strings.Contains(err.Error(), "512 MiB free") {
		t.Errorf("got %v", err)
	}
	s.expect()
}

func TestABackupFromAWrongClockHoldsNoneUp(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	schedule := s.start(true)
	for _, step := range []time.Duration{100 * day, day, -101 * day} {
		s.advance(step)
		s.look(schedule)
	}
	s.expect("0301", "0610")
	if pause := s.look(schedule); pause != day {
		t.Errorf("the next is due in %s", pause)
	}
}

func TestARestoredStoreCountsTheBackupsInItsFolder(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	s.look(s.start(true))
	restored := newSite(t, s.dir)
	schedule := restored.start(true)
	schedule.folder = s.start(true).folder
	if pause := restored.look(schedule); pause != day || !schedule.Status().Taken.Equal(s.now()) {
		t.Errorf("the next is due in %s, and the status is %+v", pause, schedule.Status())
	}
}

func TestOneNodeTakesEachBackup(t *testing.T) {
	t.Parallel()
	s := newSite(t, "")
	var nodes []*Schedule
	for range 5 {
		// With a folder each, and no news of the registry, they have only the lease to go by.
		s.dir = t.TempDir()
		nodes = append(nodes, s.start(false))
	}
	for range 3 * 2 {
		rig.Check(t, rig.Each(len(nodes), len(nodes), func(i int) error {
			_, err := nodes[i].takeIfDue(t.Context())
			return err
		}))
		s.advance(day / 2)
	}
	if got := s.dumps.Load(); got != 3 {
		t.Errorf("three days gave %d backups", got)
	}
}

func TestAnotherNodeTakesOverFromOneThatFailsOrDies(t *testing.T) {
	t.Parallel()
	s := newSite(t, t.TempDir())
	first, second := s.start(false), s.start(false)
	s.hook = func() error { return errors.New("failed") }
	if _, err := first.takeIfDue(t.Context()); err == nil {
		t.Fatal("the backup did not fail")
	}
	s.hook = func() error { return nil }
	s.look(second)
	s.expect("0301")

	s.advance(day)
	free, err := first.readLease(t.Context())
	rig.Check(t, err)
	rig.Check(t, first.hold(t.Context(), free))
	draft := filepath.Join(s.dir, "."+first.folder.label+"INPROGRESS.tmp")
	rig.Check(t, os.WriteFile(draft, nil, 0o600))
	s.look(second)
	if _, err := os.Stat(draft); err != nil || s.dumps.Load() != 2 {
		t.Errorf("while another node has the lease: %d dumps, and its draft: %v", s.dumps.Load(), err)
	}
	s.advance(leaseFor)
	s.look(second)
	s.expect("0301", "0302")
}
