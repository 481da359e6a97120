package schedule

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/dustin/go-humanize"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/backup/draft"
)

// A backup leaves a third of its disk free, or mostFree if that is less. The embedded store, which may be on the
// same disk, refuses writes at a quarter or 192 MiB.
const mostFree = 512 << 20

// CheckFolder makes a folder if there is none, and fails unless a backup can be written to it.
func CheckFolder(dir string) error {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	if _, err := os.ReadDir(dir); err != nil {
		return err
	}
	probe, err := draft.New(dir, "ringlet-probe-")
	if err == nil {
		probe.Discard()
	}
	return err
}

// folder has one store's backups. It leaves all else in it alone.
type folder struct {
	dir string
	// label is in the names of this store's files.
	label string
	space func(dir string) (size, free uint64)
}

// newFolder tells stores apart by their shuffle keys, which their nodes share and a restore keeps.
func newFolder(dir string, shuffleKey []byte) folder {
	sum := sha256.Sum256(fmt.Appendf(nil, "backups %x", shuffleKey))
	return folder{dir: dir, label: fmt.Sprintf("%x-", sum[:6]), space: diskSpace}
}

// file is a backup that was verified before it got its name.
type file struct {
	name  string
	taken time.Time
	bytes int64
}

// list returns the store's backups, oldest first, and the names of its drafts.
func (f folder) list() (files []file, drafts []string, err error) {
	entries, err := os.ReadDir(f.dir)
	for _, entry := range entries {
		name := entry.Name()
		if draft.Is(name, f.label) {
			drafts = append(drafts, name)
		}
		_, ending, _ := strings.Cut(name, f.label)
		taken, err := time.Parse(backup.NameLayout, ending)
		if err != nil || name != backup.FileName(f.label, taken) {
			continue
		}
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, file{name: name, taken: taken, bytes: info.Size()})
		}
	}
	return files, drafts, err
}

func (f folder) remove(names []string) (err error) {
	for _, name := range names {
		if failure := os.Remove(filepath.Join(f.dir, name)); !errors.Is(failure, fs.ErrNotExist) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// add writes a backup, reads it back, and only then gives it its name.
func (f folder) add(ctx context.Context, taken time.Time, write func(io.Writer) error) (file, error) {
	next, err := draft.New(f.dir, f.label)
	if err != nil {
		return file{}, err
	}
	defer next.Discard()
	if err := write(sparingWriter{f, next}); err != nil {
		return file{}, err
	}
	r, err := backup.NewReader(io.NewSectionReader(next, 0, math.MaxInt64))
	if err == nil {
		err = r.Verify(ctx, func(backup.Progress) { admission.Yield(ctx) })
	}
	if err != nil {
		return file{}, fmt.Errorf("the new file cannot be read back: %w", err)
	}
	added := file{name: backup.FileName(f.label, taken), taken: taken, bytes: r.Progress().Bytes}
	return added, next.Commit(added.name)
}

// prune removes the oldest backups beyond keep. The one just added stays, even if a wrong clock has dated others after it.
func (f folder) prune(added file, keep int) error {
	files, _, err := f.list()
	if err != nil {
		return err
	}
	var others []string
	for _, file := range files {
		if file.name != added.name {
			others = append(others, file.name)
		}
	}
	return f.remove(others[:max(len(others)+1-keep, 0)])
}

// sparingWriter fails before it fills the folder's disk.
type sparingWriter struct {
	folder folder
	out    io.Writer
}

func (w sparingWriter) Write(b []byte) (int, error) {
	size, free := w.folder.space(w.folder.dir)
	spare := min(size/3, mostFree)
	if size > 0 && free < spare+uint64(len(b)) {
		return 0, fmt.Errorf("it would leave less than %s free on the disk; make room, or use a larger one", humanize.IBytes(spare))
	}
	return w.out.Write(b)
}
