package embedded

import (
	"bytes"
	"errors"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/cockroachdb/pebble/v2/vfs"
	"github.com/cockroachdb/pebble/v2/vfs/errorfs"

	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/registry"
	"ringlet/internal/store/storetest"
)

func place(cfg Config) storetest.Place {
	cfg.Region = storetest.Region
	return storetest.Place{
		Open:        func() (storetest.Source, error) { return Open(cfg) },
		OpenRestore: func() (storetest.Target, error) { return OpenRestore(cfg) },
		Scatter:     true,
	}
}

func TestBackupContract(t *testing.T) {
	t.Parallel()
	storetest.RunBackup(t, place(Config{Dir: t.TempDir()}), place(Config{Dir: t.TempDir()}))
}

func restore(t testing.TB, cfg Config, file []byte) error {
	t.Helper()
	reader, err := backup.NewReader(bytes.NewReader(file))
	storetest.Must(t, err)
	target, err := OpenRestore(cfg)
	if err != nil {
		return err
	}
	_, err = backup.Restore(t.Context(), reader, target, func(backup.Progress) {})
	return errors.Join(err, target.Close())
}

func wantRefusal(t *testing.T, err error, words string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), words) {
		t.Fatalf("the error is %v, and should say %q", err, words)
	}
}

// sample is a backup with a campaign and a job's journal.
type sample struct {
	file       []byte
	shuffleKey []byte
	campaign   []link.Record
	journal    jobs.File
}

func newSample(t *testing.T, padding int) sample {
	t.Helper()
	s := openIdle(t, Config{})
	campaign := storetest.Campaign(t, s, 40, func(r *link.Record) { r.LongURL += strings.Repeat("x", padding) })
	journal := jobs.File{Job: campaign[0].ID, Name: jobs.Journal}
	storetest.Must(t, s.AddClicks(t.Context(), storetest.Opening(campaign[:30]...)), s.PutPart(t.Context(), journal, jobs.Part{}))
	return sample{file: backUp(t, s), shuffleKey: s.region.ShuffleKey, campaign: campaign, journal: journal}
}

func (want sample) check(t *testing.T, cfg Config) {
	t.Helper()
	s, err := Open(cfg)
	storetest.Must(t, err)
	tagged, err := s.CountTagged(t.Context(), want.campaign[0].TagTerms()[0])
	storetest.Must(t, err)
	clicked, err := s.CountTagged(t.Context(), want.campaign[0].ClickedTerms()[0])
	storetest.Must(t, err)
	_, err = s.NextPart(t.Context(), want.journal, 0)
	storetest.Must(t, err)
	if people := storetest.People(t, s, want.campaign[0]); tagged != 40 || clicked != 30 || people != 1 {
		t.Errorf("the tag has %d links and %d clicked ones, and the first has %d clicks", tagged, clicked, people)
	}
	if !bytes.Equal(s.region.ShuffleKey, want.shuffleKey) {
		t.Error("the store has another shuffle key")
	}
	storetest.Must(t, s.Close())
}

func TestAPowerCutLeavesNothingOrEverything(t *testing.T) {
	t.Parallel()
	want := newSample(t, 0)
	disk := vfs.NewCrashableMem()
	var mu sync.Mutex
	var cuts []*vfs.MemFS
	cutBeforeSync := errorfs.InjectorFunc(func(op errorfs.Op) error {
		if op.Kind == errorfs.OpFileSync || op.Kind == errorfs.OpFileSyncData {
			mu.Lock()
			defer mu.Unlock()
			// All that is unsynced is kept, or none. With a random part, Pebble itself can lose the manifest of a database that it is creating.
			kept := vfs.CrashCloneCfg{UnsyncedDataPercent: len(cuts) % 2 * 100, RNG: rand.New(rand.NewPCG(1, uint64(len(cuts))))}
			cuts = append(cuts, disk.CrashClone(kept))
		}
		return nil
	})
	storetest.Must(t, restore(t, onSmallDisk(errorfs.Wrap(disk, cutBeforeSync)), want.file))
	want.check(t, onSmallDisk(disk.CrashClone(vfs.CrashCloneCfg{})))

	unfinished := 0
	for _, cut := range cuts {
		cfg := onSmallDisk(cut)
		s, err := Open(cfg)
		if err == nil {
			served := len(dumped(t, s)) > 0
			storetest.Must(t, s.Close())
			if served {
				want.check(t, cfg)
				continue
			}
		} else {
			wantRefusal(t, err, "run `ringlet restore` again")
			unfinished++
		}
		storetest.Must(t, restore(t, cfg, want.file))
		want.check(t, cfg)
	}
	if unfinished < 3 {
		t.Errorf("only %d of %d cuts fell within the restore", unfinished, len(cuts))
	}
}

func TestAnotherBackupReplacesTheFilesOfAnUnfinishedOne(t *testing.T) {
	t.Parallel()
	first, second := newSample(t, 0), newSample(t, 0)
	cfg := Config{Dir: "/data", fs: vfs.NewMem()}
	wantRefusal(t, restore(t, cfg, first.file[:len(first.file)-1]), "cut short")
	storetest.Must(t, restore(t, cfg, second.file))
	second.check(t, cfg)
	if _, err := open(t, cfg).NextPart(t.Context(), first.journal, 0); !errors.Is(err, link.ErrNotFound) {
		t.Errorf("the first backup's journal is still there: %v", err)
	}
}

// smallDisk has the free space that a test gives it.
type smallDisk struct {
	vfs.FS
	free *atomic.Uint64
}

func (d smallDisk) GetDiskUsage(string) (vfs.DiskUsage, error) {
	return vfs.DiskUsage{TotalBytes: 64 << 20, AvailBytes: d.free.Load()}, nil
}

// onSmallDisk describes a store that opens quickly, since its memtables are small.
func onSmallDisk(disk vfs.FS) Config {
	var free atomic.Uint64
	free.Store(32 << 20)
	return Config{Dir: "/data", fs: smallDisk{disk, &free}}
}

func TestARestoreGoesOnOnceTheDiskHasRoom(t *testing.T) {
	t.Parallel()
	want := newSample(t, 60<<10)
	var free atomic.Uint64
	cfg := Config{Dir: "/data", fs: smallDisk{vfs.NewMem(), &free}}
	for _, tooLittle := range []uint64{0, 8<<20 + 1<<19} {
		free.Store(tooLittle)
		wantRefusal(t, restore(t, cfg, want.file), "the disk that holds /data is full")
	}
	free.Store(32 << 20)
	storetest.Must(t, restore(t, cfg, want.file))
	want.check(t, cfg)

	free.Store(0)
	if len(dumped(t, open(t, cfg))) == 0 {
		t.Error("a full disk gives an empty dump")
	}
}

// files returns the content of each file under a folder, and checks that all is its owner's alone.
func files(t *testing.T, dir string) map[string]string {
	t.Helper()
	found := map[string]string{}
	storetest.Must(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has the mode %s", path, info.Mode())
		}
		if err != nil || info.IsDir() {
			return err
		}
		content, err := os.ReadFile(path)
		found[path] = string(content)
		return err
	}))
	return found
}

func TestARefusedRestoreChangesNoFile(t *testing.T) {
	t.Parallel()
	want := newSample(t, 0)
	withLinks, withKeys := Config{Dir: filepath.Join(t.TempDir(), "new")}, Config{Dir: filepath.Join(t.TempDir(), "new")}
	storetest.Must(t, restore(t, withLinks, want.file))
	s, err := Open(withKeys)
	storetest.Must(t, err, s.PutEntries(t.Context(), "keys", []registry.Entry{{Name: "k", Value: []byte("{}")}}))
	wantRefusal(t, restore(t, withKeys, want.file), "is in use by another Ringlet")
	storetest.Must(t, s.Close())

	for has, cfg := range map[string]Config{"links": withLinks, "keys": withKeys} {
		before := files(t, cfg.Dir)
		wantRefusal(t, restore(t, cfg, want.file), "not empty: it has "+has)
		if !maps.Equal(files(t, cfg.Dir), before) {
			t.Errorf("the folder with %s has changed", has)
		}
	}
}

func TestARestoreRefusesAFolderThatIsNotRinglets(t *testing.T) {
	t.Parallel()
	want := newSample(t, 0)
	dir := t.TempDir()
	notes := filepath.Join(dir, "notes.txt")
	storetest.Must(t, os.WriteFile(notes, nil, 0o600), os.WriteFile(filepath.Join(dir, "monday"), want.file, 0o600),
		os.Mkdir(filepath.Join(dir, "lost+found"), 0o700))
	wantRefusal(t, restore(t, Config{Dir: dir}, want.file), `holds other files, such as "notes.txt"`)
	wantRefusal(t, restore(t, Config{Dir: notes}, want.file), "is a file")
	storetest.Must(t, os.Remove(notes), restore(t, Config{Dir: dir}, want.file))
}

func TestTheLaterOfTwoLinksUnderAKeyCounts(t *testing.T) {
	t.Parallel()
	cfg := Config{Dir: "/data", fs: vfs.NewMem()}
	h := backup.Header{ID: "id", Taken: time.Now(), Identity: backup.Identity{ShuffleKey: make([]byte, 32)}}
	r := storetest.NewRecord()
	tagged := func(tag string) backup.Link {
		r.Tags = []string{tag}
		return backup.Link{Key: r.Key, Record: r.Append(nil), Clicked: true}
	}
	target, err := OpenRestore(cfg)
	storetest.Must(t, err)
	_, err = target.Begin(t.Context(), h)
	storetest.Must(t, err, target.Load(t.Context(), 0, &backup.Page{Links: []backup.Link{tagged("a")}}),
		target.Load(t.Context(), 1, &backup.Page{Links: []backup.Link{tagged("b"), tagged("c")}}), target.Finish(t.Context(), h), target.Close())
	s := open(t, cfg)
	for tag, want := range map[string]int64{"a": 0, "b": 0, "c": 1} {
		for _, kind := range []link.TermKind{link.ByTag, link.ByClicked} {
			if count, err := s.CountTagged(t.Context(), link.NewTerm(r.Workspace, kind, tag)); count != want || err != nil {
				t.Errorf("the list %c of %s has %d links, %v", kind, tag, count, err)
			}
		}
	}
}
