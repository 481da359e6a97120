package move

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"syscall"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/service/clicks"
)

const (
	// A node goes on to a new file after whichever of these comes first.
	fileAge   = time.Hour
	fileBytes = 16 << 20
)

// folder writes this node's files. Other nodes, also those of the new server, may share it.
type folder struct {
	cfg Config
	// dir is empty on a node that has no data folder, and so is name, which is HOST:PATH.
	dir, name string

	mu sync.Mutex
	// file is the one that batches are added to, or nil.
	file   *os.File
	move   string
	opened time.Time
	size   int64
	// written has the paths of the files that this run has closed.
	written map[string]bool
	// sent has those that the new server has whole, oldest first. They stay for a cancel, unless the disk is full.
	sent []File
	// err is why the last batch could not be kept.
	err error
}

func newFolder(cfg Config) *folder {
	f := &folder{cfg: cfg, written: map[string]bool{}}
	if cfg.DataDir != "" {
		f.dir = Folder(cfg.DataDir)
		host, _ := os.Hostname()
		absolute, _ := filepath.Abs(cfg.DataDir) // the name is only for people
		f.name = host + ":" + absolute
	}
	return f
}

// check finds out whether files can be made.
func (f *folder) check() error {
	if f.dir == "" {
		return errors.New("there is no data folder")
	}
	return f.withRoom(1, func() error {
		if err := os.MkdirAll(f.dir, 0o700); err != nil {
			return err
		}
		probe, err := os.CreateTemp(f.dir, "probe")
		if err != nil {
			return err
		}
		return cmp.Or(probe.Close(), os.Remove(probe.Name()))
	})
}

// keep adds a batch to the open file, and syncs that. If it fails, the batch is left with the entries that are not in a file.
func (f *folder) keep(ctx context.Context, move string, batch *clicks.Batch) error {
	var err error
	for len(batch.Entries) > 0 && err == nil {
		admission.Yield(ctx)
		line, rest := packLine(batch.Entries)
		if err = f.withRoom(len(line), func() error { return f.add(move, line) }); err == nil {
			batch.Entries = rest
		}
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.file != nil && f.file.Sync() != nil {
		f.closeLocked() // which says so
	}
	f.err = err
	return err
}

func (f *folder) add(move string, line []byte) (err error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.move != move || f.size >= fileBytes || time.Since(f.opened) >= fileAge {
		f.closeLocked()
	}
	if f.file == nil {
		if f.file, err = f.create(filePath(f.dir, move, newID())); err != nil {
			return err
		}
		f.move, f.opened, f.size = move, time.Now(), 0
	}
	if _, err := f.file.Write(line); err != nil {
		f.closeLocked() // nothing may follow a part of a line
		return err
	}
	f.size += int64(len(line))
	return nil
}

// save writes the whole file of a source. Doing so again writes the same bytes to the same places.
func (f *folder) save(move, source string, entries []clicks.Entry) error {
	var content, line []byte
	for len(entries) > 0 {
		line, entries = packLine(entries)
		content = append(content, line...)
	}
	return f.withRoom(len(content), func() error {
		file, err := f.create(filePath(f.dir, move, source))
		if err != nil {
			return err
		}
		_, err = file.Write(content)
		return cmp.Or(err, file.Sync(), file.Close())
	})
}

func (f *folder) create(path string) (*os.File, error) {
	if err := os.MkdirAll(f.dir, 0o700); err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err == nil {
		clicks.SyncFolder(f.dir)
		clicks.SyncFolder(f.cfg.DataDir)
	}
	return file, err
}

// withRoom repeats a write that finds the disk full, for as long as room can be made.
func (f *folder) withRoom(size int, write func() error) error {
	err := write()
	for errors.Is(err, syscall.ENOSPC) && f.removeSent() {
		err = write()
	}
	if errors.Is(err, syscall.ENOSPC) && f.cfg.MakeRoom != nil && f.cfg.MakeRoom(size) {
		err = write()
	}
	if err != nil {
		return fmt.Errorf("keep clicks for the move: %w", err)
	}
	return nil
}

// removeSent removes the oldest file that the new server has, and reports whether there was one.
func (f *folder) removeSent() bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, file := range f.sent {
		if f.removeLocked(file) {
			f.cfg.Logger.Warn("the disk is full, so clicks that the new server has were removed here; "+
				"cancelling the move will not bring them back", "file", file.Path)
			return true
		}
	}
	return false
}

func (f *folder) noteSent(files []File) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.sent = files
}

// remove removes a file, unless it has grown since it was listed or may yet grow.
func (f *folder) remove(file File) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.removeLocked(file)
}

func (f *folder) removeLocked(file File) bool {
	open := f.file != nil && f.file.Name() == file.Path
	closed := f.written[file.Path] || f.cfg.Alone || time.Since(file.Modified) > 2*fileAge
	info, err := os.Stat(file.Path)
	return !open && closed && err == nil && info.Size() == file.Size && os.Remove(file.Path) == nil
}

func (f *folder) closeFile() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closeLocked()
	f.err = nil
}

func (f *folder) closeLocked() {
	if f.file == nil {
		return
	}
	path := f.file.Name()
	// The lines may have been sent already, so they must not be written again to another file.
	if err := cmp.Or(f.file.Sync(), f.file.Close()); err != nil {
		f.cfg.Logger.Error("cannot sync a file of clicks, so a power cut may lose the last of them", "file", path, "err", err)
	}
	f.file = nil
	if f.size == 0 {
		_ = os.Remove(path) // an empty file does no harm
		return
	}
	f.written[path] = true
}

// failure returns why the last batch could not be kept, or nil.
func (f *folder) failure() error {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.err
}
