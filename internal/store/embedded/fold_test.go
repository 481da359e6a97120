package embedded

import (
	"bytes"
	"log/slog"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
)

// openIdle opens a store that folds and sweeps only when the test says so.
func openIdle(t testing.TB, cfg Config) *Store {
	cfg.Dir = "/data"
	if cfg.fs == nil {
		cfg.fs = vfs.NewMem()
	}
	s := open(t, cfg)
	s.stop()
	s.background.Wait()
	return s
}

func foldNow(t *testing.T, s *Store) {
	t.Helper()
	s.journal.since = time.Time{}
	storetest.Must(t, s.fold(t.Context()))
	if s.Unfolded() != 0 {
		t.Fatalf("%d batches are not folded", s.Unfolded())
	}
}

func TestABatchCountsOnceAcrossRestarts(t *testing.T) {
	t.Parallel()
	disk := vfs.NewCrashableMem()
	batch, subjects := oneClickEach(1, 3)
	storetest.Must(t, open(t, Config{Dir: "/data", fs: disk}).AddClicks(t.Context(), batch))
	after := open(t, Config{Dir: "/data", fs: disk.CrashClone(vfs.CrashCloneCfg{})})
	storetest.Must(t, after.AddClicks(t.Context(), batch))
	wantBots(t, after, subjects, 1)
}

func TestUnfoldedClicksDoNotBringATotalBack(t *testing.T) {
	t.Parallel()
	var ahead atomic.Int64
	s := openIdle(t, Config{Now: func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }})
	sweepLater := func() {
		ahead.Add(int64(time.Hour))
		_, err := s.sweep(t.Context())
		storetest.Must(t, err)
	}
	wantNoRows := func(space byte) {
		t.Helper()
		storetest.Must(t, s.each([]byte{space}, []byte{space + 1}, func(key, _ []byte) bool {
			if string(key) != string(totalKey(clicks.OfWorkspace(""))) {
				t.Errorf("the row %q is left", key)
			}
			return true
		}))
	}
	r := storetest.NewRecord()
	r.Deleted, r.PurgeAt = true, time.Now().Add(time.Minute)
	storetest.Must(t, s.Insert(t.Context(), []link.Record{r})...)
	storetest.Must(t, s.AddClicks(t.Context(), storetest.OneClick(r)))

	// The fold comes long after the purge, as on a disk that was full.
	for range 3 {
		sweepLater()
	}
	foldNow(t, s)
	wantNoRows(spaceTotal)

	// This is what a fold leaves if it read the total just before the purge.
	storetest.Must(t, s.db.Set(totalKey(clicks.OfLink(r.ID)), new(total).append(nil), pebble.NoSync))
	sweepLater()
	for _, space := range []byte{spaceTotal, spaceRemoved, spaceDue} {
		wantNoRows(space)
	}
}

func TestDamagedRowsDoNotStallTheFold(t *testing.T) {
	t.Parallel()
	const links = 1000
	_, subjects := oneClickEach(1, links)
	first := subjects[0][:]
	for name, row := range map[string][]byte{
		"a chunk of the journal": journalKey(2, first),
		"a total":                totalKey(subjects[0]),
		"a day":                  appendRowKey(nil, clicks.Row{Day: true, Start: 96}, first),
		"a quarter":              appendRowKey(nil, clicks.Row{Start: 100}, first),
	} {
		t.Run(name, func(t *testing.T) {
			var log bytes.Buffer
			s := openIdle(t, Config{Logger: slog.New(slog.NewTextHandler(&log, nil))})
			add := func(sequence int64) {
				batch, _ := oneClickEach(sequence, links)
				storetest.Must(t, s.AddClicks(t.Context(), batch))
			}
			read := func() {
				reporter := clicks.Reporter{Store: s, Now: clicks.Quarter(200).Time}
				_, err := reporter.Report(t.Context(), subjects[0], clicks.Query{Zone: time.UTC})
				storetest.Must(t, err)
			}
			add(1)
			foldNow(t, s)
			add(2)
			storetest.Must(t, s.db.Set(row, []byte{0x80}, pebble.NoSync))
			read()
			foldNow(t, s)
			wantBots(t, s, subjects[links/4:], 2)
			if s.DamagedClickRows() == 0 || !strings.Contains(log.String(), "damaged rows of clicks") {
				t.Errorf("%d damaged rows are counted, and the log has %q", s.DamagedClickRows(), &log)
			}

			found := s.DamagedClickRows()
			add(3)
			foldNow(t, s)
			read()
			if s.DamagedClickRows() != found {
				t.Error("the row is still damaged")
			}
		})
	}
}

func TestAFoldAddsToTheRowsOfEarlierFolds(t *testing.T) {
	t.Parallel()
	s := openIdle(t, Config{})
	var subject clicks.Subject
	// A new day comes, and then late clicks of the day before. Last, the total is damaged.
	quarters := []byte{1, 1, 100, 1, 100, 100}
	for i, quarter := range quarters {
		batch, subjects := oneClickEach(int64(i+1), 1)
		subject = subjects[0]
		batch.Entries[0].Detail[0] = quarter
		if i == len(quarters)-1 {
			storetest.Must(t, s.db.Set(totalKey(subject), []byte{0x80}, pebble.NoSync))
		}
		storetest.Must(t, s.AddClicks(t.Context(), batch))
		foldNow(t, s)
	}
	for _, row := range []clicks.Row{{Start: 1}, {Start: 100}, {Day: true, Start: 0}, {Day: true, Start: 96}} {
		stored, err := s.get(appendRowKey(nil, row, subject[:]))
		storetest.Must(t, err)
		var count clicks.Count
		cutNumbers(stored, &count.People, &count.Bots)
		if count.Bots != 3 {
			t.Errorf("the row %+v has %d visits, not 3", row, count.Bots)
		}
	}
}
