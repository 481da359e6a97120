package embedded

import (
	"bytes"
	"crypto/rand"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/limits"
	"ringlet/internal/service/links"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func open(t testing.TB, cfg Config) *Store {
	t.Helper()
	s, err := Open(cfg)
	storetest.Must(t, err)
	t.Cleanup(func() { storetest.Must(t, s.Close()) })
	return s
}

func TestContract(t *testing.T) {
	t.Parallel()
	storetest.Run(t, open(t, Config{Dir: t.TempDir(), SweepEvery: 100 * time.Millisecond}))
}

// A killed process leaves its writes in the page cache, so only a power cut
// shows whether they were synced.
func TestEveryWriteSurvivesAPowerCut(t *testing.T) {
	t.Parallel()
	disk := vfs.NewCrashableMem()
	s := open(t, Config{Dir: "/data/ringlet", fs: disk})
	afterCut := func() *Store {
		return open(t, Config{Dir: "/data/ringlet", fs: disk.CrashClone(vfs.CrashCloneCfg{})})
	}
	if !bytes.Equal(afterCut().Region().ShuffleKey, s.Region().ShuffleKey) {
		t.Error("the shuffle key was lost")
	}

	r := storetest.NewRecord()
	storetest.Must(t, s.Insert(t.Context(), []link.Record{r})...)
	if _, err := afterCut().Get(t.Context(), r.Key); err != nil {
		t.Errorf("the create was lost: %v", err)
	}
	edited := storetest.Revise(r, func(r *link.Record) { r.Title = "edited" })
	storetest.Must(t, s.Swap(t.Context(), &r, &edited))
	if got, _ := afterCut().Get(t.Context(), r.Key); got.Title != "edited" {
		t.Error("the edit was lost")
	}
	_, _, err := s.SwapLease(t.Context(), "w", idgen.Lease{}, idgen.Lease{Holder: "a", Ceiling: 5})
	storetest.Must(t, err)
	if leases, _ := afterCut().Leases(t.Context()); leases["w"].Ceiling != 5 {
		t.Error("the lease was lost")
	}
	_, err = s.Claim(t.Context(), links.ClaimName{1}, []byte("plan"), time.Hour)
	storetest.Must(t, err)
	if value, _ := afterCut().Claimed(t.Context(), links.ClaimName{1}); string(value) != "plan" {
		t.Error("the claim was lost")
	}
	_, err = s.TakeClicks(t.Context(), limits.Request{Limit: limits.Limit{ID: r.ID, Max: 1}, Clicks: 1})
	storetest.Must(t, err)
	if used, _ := afterCut().ClicksUsed(t.Context(), r.ID); used != 1 {
		t.Error("the click that was used was lost")
	}
}

func TestANewerFormatIsRefused(t *testing.T) {
	t.Parallel()
	cfg := Config{Dir: t.TempDir()}
	s, err := Open(cfg)
	storetest.Must(t, err)
	storetest.Must(t, s.db.Set(metaKey(metaFormat), fmt.Append(nil, formatVersion+1), pebble.Sync), s.Close())
	for range 2 { // the first refusal must not leave the folder locked
		if _, err := Open(cfg); err == nil || !strings.Contains(err.Error(), "newer Ringlet") {
			t.Fatalf("Open = %v", err)
		}
	}
}

// This test is not parallel: the sweep pauses nine times as long as it takes, waiting for a processor included.
func TestTheSweepGivesDiskSpaceBack(t *testing.T) {
	var ahead atomic.Int64
	dir := t.TempDir()
	clock := func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	s := open(t, Config{Dir: dir, SweepEvery: 20 * time.Millisecond, Now: clock})
	records := storetest.NewRecords(3 * sweepChunk)
	for i := range records {
		records[i].PurgeAt = time.Now().Add(time.Hour)
		for range 20 {
			records[i].LongURL += rand.Text()
		}
	}
	kept := storetest.NewRecord()
	storetest.Must(t, s.Insert(t.Context(), append(records, kept))...)
	_, err := s.Claim(t.Context(), links.ClaimName{1}, []byte("plan"), time.Hour)
	storetest.Must(t, err, s.db.Flush())

	before := tableBytes(dir)
	ahead.Store(int64(2 * time.Hour))
	for deadline := time.Now().Add(3 * time.Minute); tableBytes(dir) > before/20; time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("tables took %d bytes, and still take %d", before, tableBytes(dir))
		}
	}
	rows := map[byte]int{}
	storetest.Must(t, s.each(nil, nil, func(key, _ []byte) bool { rows[key[0]]++; return true }))
	if rows[spaceLink] != 1 || rows[spacePosting] != len(kept.Terms()) || rows[spaceClaim]+rows[spaceDue] != 0 {
		t.Fatalf("rows left by kind: %v", rows)
	}
}

func tableBytes(dir string) (total int64) {
	_ = filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && filepath.Ext(path) == ".sst" {
			total += info.Size()
		}
		return nil
	})
	return total
}

func TestAFailedLogWriteEndsWithAPlainMessage(t *testing.T) {
	t.Parallel()
	var out bytes.Buffer
	code := 0
	sink := pebbleLog{logger: slog.New(slog.NewTextHandler(&out, nil)), dir: "/data", exit: func(c int) { code = c }}
	sink.Fatalf("pebble: fatal commit error: %v", &fs.PathError{Op: "write", Path: "/data/1.log", Err: syscall.ENOSPC})
	if code != 1 || !strings.Contains(out.String(), "the disk that holds /data is full") {
		t.Fatalf("exit code %d, log %q", code, &out)
	}
}

func TestCloseDoesNotWaitForALongCompaction(t *testing.T) {
	t.Parallel()
	cfg := Config{Dir: t.TempDir(), closeWait: time.Millisecond}
	s, err := Open(cfg)
	storetest.Must(t, err)
	records := storetest.NewRecords(1)
	storetest.Must(t, s.Insert(t.Context(), records)...)
	compacted := make(chan struct{})
	s.background.Go(func() { <-compacted })
	storetest.Must(t, s.Close())
	if _, err := Open(cfg); err == nil {
		t.Fatal("the folder was given up during the compaction")
	}
	close(compacted)
	rig.Eventually(t, func() (err error) {
		s, err = Open(Config{Dir: cfg.Dir})
		return err
	})
	_, err = s.Get(t.Context(), records[0].Key)
	storetest.Must(t, err, s.Close())
}
