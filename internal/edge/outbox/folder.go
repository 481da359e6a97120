package outbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"ringlet/internal/service/clicks"
)

var errFull = errors.New("those that wait for an origin have filled --clicks-disk")

func lockFolder(dir string) (*os.File, error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	lock, err := os.OpenFile(filepath.Join(dir, "lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return nil, err
	}
	if err := tryLock(lock); err != nil {
		return nil, errors.Join(err, lock.Close())
	}
	return lock, nil
}

func (o *Outbox) path(f file) string { return filepath.Join(o.dir, f.name()) }

// list reads the folder, whose names sort by age.
func (o *Outbox) list() error {
	entries, err := os.ReadDir(o.dir)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), clicks.DraftSuffix) {
			// Its save did not finish, and may have been repeated.
			_ = os.Remove(filepath.Join(o.dir, entry.Name()))
		}
		info, err := entry.Info()
		if err != nil || info.Size() == 0 && entry.Name() == "lock" {
			continue
		}
		f, waits := parseName(entry.Name())
		f.bytes = onDisk(info.Size())
		o.usedBytes += f.bytes
		if waits {
			o.enqueue(f)
		}
	}
	return nil
}

// enqueue adds the newest file. The caller holds the lock.
func (o *Outbox) enqueue(f file) {
	o.lastNumber = max(o.lastNumber, f.number)
	queue := o.queueOf(f)
	*queue = append(*queue, f)
}

// dequeue reports whether the file was still listed. The caller holds the lock.
func (o *Outbox) dequeue(f file) bool {
	queue := o.queueOf(f)
	i := slices.Index(*queue, f)
	if i >= 0 {
		// Files leave near the front, so those before it are moved, and not the whole backlog.
		copy((*queue)[1:], (*queue)[:i])
		*queue = (*queue)[1:]
	}
	return i >= 0
}

func (o *Outbox) queueOf(f file) *[]file {
	switch {
	case f.kind == kindEvents:
		return &o.events
	case f.pin == pin{}:
		return &o.counts
	}
	return &o.region(f.pin.region).pinned
}

// save adds a file. Counts take the room of the oldest events if they need it.
func (o *Outbox) save(kind string, visits int64, content []byte) error {
	o.saving.Lock()
	defer o.saving.Unlock()
	for {
		err := o.write(file{kind: kind, visits: visits, bytes: onDisk(int64(len(content)))}, content)
		full := errors.Is(err, errFull) || errors.Is(err, syscall.ENOSPC)
		if !full || kind == kindEvents || !o.dropOldestEvents() {
			return err
		}
	}
}

func (o *Outbox) write(f file, content []byte) error {
	o.mu.Lock()
	identified := o.identify()
	f.deployment = o.deployment
	f.number = max(time.Now().UnixMicro(), o.lastNumber+1)
	fits := o.usedBytes+f.bytes <= o.cfg.MaxBytes
	o.mu.Unlock()
	switch {
	case !identified:
		return errors.New("no origin has said whose they are")
	case !fits:
		return errFull
	}
	if err := clicks.WriteFile(o.path(f), content); err != nil {
		return err
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	o.usedBytes += f.bytes
	o.enqueue(f)
	return nil
}

// remove deletes files, and returns the visits of those that were still listed.
func (o *Outbox) remove(files ...file) (visits uint64) {
	for _, f := range files {
		err := os.Remove(o.path(f))
		gone := err == nil || errors.Is(err, fs.ErrNotExist)
		if !gone {
			o.cfg.Logger.Warn("cannot remove a file of clicks; they will not count twice", "err", err)
		}
		o.mu.Lock()
		if o.dequeue(f) {
			visits += uint64(f.visits)
			if gone {
				o.usedBytes -= f.bytes
			}
		}
		o.mu.Unlock()
	}
	return visits
}

const (
	// A call stops at whichever of these it reaches first. So it is short, and below the limits of proxies.
	callFiles   = 250
	callEntries = 2000
	callBytes   = 400 << 10
)

// load reads as many of some files as one call may have, but all of a pinned batch. It sets aside those that are damaged.
func (o *Outbox) load(files []file) (loaded []file, packs [][]byte, err error) {
	var entries, size int
	for _, f := range files {
		if f.pin == (pin{}) && (entries >= callEntries || size >= callBytes) {
			break
		}
		packed, err := os.ReadFile(o.path(f))
		if errors.Is(err, fs.ErrNotExist) {
			o.remove(f)
			continue
		}
		if err != nil && !errors.Is(err, syscall.EIO) {
			return nil, nil, err
		}
		moreEntries, moreSize, err := measure(f.kind, packed)
		if err != nil {
			o.setAside(f, err)
			continue
		}
		entries += moreEntries
		size += moreSize
		loaded = append(loaded, f)
		packs = append(packs, packed)
	}
	return loaded, packs, nil
}

// measure checks a file as the origin will, so that a bad one cannot hold up the rest.
func measure(kind string, packed []byte) (entries, size int, err error) {
	if kind == kindEvents {
		_, size, err = clicks.UnpackEvents(packed)
		return 0, size, err
	}
	unpacked, err := clicks.Unpack(packed)
	for _, e := range unpacked {
		size += len(e.Subject) + len(e.Key.Code) + len(e.Detail)
	}
	return len(unpacked), size, err
}

func (o *Outbox) setAside(f file, cause error) {
	o.damaged.Add(1)
	err := errors.Join(cause, os.Rename(o.path(f), o.path(f)+clicks.DamagedSuffix))
	o.cfg.Logger.Error("setting aside a damaged file of clicks", "file", o.path(f), "clicks", f.visits, "err", err)
	o.mu.Lock()
	defer o.mu.Unlock()
	o.dequeue(f)
}

// repin renames files to have a pin, or none, and returns them as they are now. It stops at a failure.
// Whichever of them a crash leaves pinned are a batch that no region has stored, which is safe.
func (o *Outbox) repin(files []file, to pin) (renamed []file, err error) {
	defer clicks.SyncFolder(o.dir)
	for _, old := range files {
		f := old
		f.pin = to
		if err := os.Rename(o.path(old), o.path(f)); err != nil {
			return renamed, fmt.Errorf("note the region of a file of clicks: %w", err)
		}
		o.mu.Lock()
		o.dequeue(old)
		queue := o.queueOf(f)
		place, _ := slices.BinarySearchFunc(*queue, f, func(a, b file) int { return cmp.Compare(a.number, b.number) })
		*queue = slices.Insert(*queue, place, f)
		o.mu.Unlock()
		renamed = append(renamed, f)
	}
	return renamed, nil
}
