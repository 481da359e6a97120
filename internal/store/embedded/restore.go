package embedded

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/store"
)

// Restore is a data folder as a [backup.Target]. Nothing runs in its background.
type Restore struct {
	// store does not sync its writes. Pebble's log keeps them in order, so [Restore.commit] makes all earlier ones durable too.
	store *Store
	// id is the backup's, and loaded is how many of its pages are stored.
	id     string
	loaded int
}

// OpenRestore locks the folder in cfg.Dir, creating it if need be.
func OpenRestore(cfg Config) (*Restore, error) {
	r := &Restore{store: newStore(cfg)}
	if err := r.checkFolder(); err != nil {
		return nil, err
	}
	if err := r.store.lockFolder(); err != nil {
		return nil, explain(cfg.Dir, err)
	}
	return r, nil
}

// Close releases the folder.
func (r *Restore) Close() error { return r.store.release() }

// checkFolder refuses a folder that is not Ringlet's, since its name is likely a mistake.
func (r *Restore) checkFolder() error {
	cfg := r.store.cfg
	names, err := cfg.fs.List(cfg.Dir)
	if errors.Is(err, fs.ErrNotExist) || slices.Contains(names, pebbleDir) {
		return nil
	}
	if err != nil {
		return explain(cfg.Dir, err)
	}
	slices.Sort(names)
	for _, name := range names {
		if !slices.Contains([]string{jobFilesDir, "clicks", "move", "backups", "lost+found"}, name) && !r.isBackup(name) {
			return fmt.Errorf("the folder %s holds other files, such as %q: give a new or empty --data-dir", cfg.Dir, name)
		}
	}
	return nil
}

// isBackup reports whether a file in the folder is a backup. A container may have no other place for it.
func (r *Restore) isBackup(name string) bool {
	cfg := r.store.cfg
	path := filepath.Join(cfg.Dir, name)
	if info, err := cfg.fs.Stat(path); err != nil || !info.Mode().IsRegular() {
		return false
	}
	file, err := cfg.fs.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = backup.NewReader(file)
	return err == nil
}

// Begin implements [backup.Target].
func (r *Restore) Begin(ctx context.Context, h backup.Header) (loaded int, err error) {
	if err := r.openEmpty(); err != nil {
		return 0, r.explain(err)
	}
	progress, err := r.store.get(metaKey(metaRestore))
	if err != nil {
		return 0, r.explain(err)
	}
	r.id = h.ID
	if len(progress) >= 8 && string(progress[8:]) == h.ID {
		r.loaded = int(readInt(progress))
		return r.loaded, nil
	}
	r.loaded = 0
	return 0, r.explain(r.clear(ctx))
}

// openEmpty opens the database for writing, unless it has data. A store that is refused keeps every byte.
func (r *Restore) openEmpty() error {
	s := r.store
	if s.db != nil {
		return checkEmpty(s.db)
	}
	opts := s.options()
	opts.ReadOnly = true
	db, err := pebble.Open(s.disk.dir, opts)
	if err == nil {
		err = errors.Join(checkEmpty(db), db.Close())
	}
	if err != nil && !errors.Is(err, pebble.ErrDBDoesNotExist) {
		return err
	}
	if err := s.openDB(); err != nil {
		return err
	}
	s.log.sync = func() error { return nil }
	return nil
}

func checkEmpty(db *pebble.DB) error {
	format, err := get(db, metaKey(metaFormat))
	if err != nil || string(format) == formatRestoring {
		return err
	}
	if format != nil {
		if err := checkFormat(format); err != nil {
			return err
		}
	}
	found := ""
	err = each(db, []byte{spaceLink}, []byte{spaceLink + 1}, func(_, _ []byte) bool {
		found = "links"
		return false
	})
	if err == nil && found == "" {
		err = each(db, []byte{spaceEntry}, []byte{spaceEntry + 1}, func(key, _ []byte) bool {
			if table, _ := cutName(key[1:]); backup.HoldsData(table) {
				found = table
			}
			return found == ""
		})
	}
	if found != "" {
		return fmt.Errorf("%w: it has %s", backup.ErrNotEmpty, found)
	}
	return err
}

// clear marks the store and empties it, in one write. The backup is named only once no file of an earlier one is left.
func (r *Restore) clear(ctx context.Context) error {
	s := r.store
	err := r.commit(func(b batch) error {
		if err := r.deleteAll(b); err != nil {
			return err
		}
		b.set(metaKey(metaFormat), []byte(formatRestoring))
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.cfg.fs.RemoveAll(filepath.Join(s.cfg.Dir, jobFilesDir)); err != nil {
		return err
	}
	if err := s.syncDir(s.cfg.Dir); err != nil {
		return err
	}
	// This gives the space back. As in reclaim, a compaction that has begun runs to its end.
	if err := s.db.Compact(context.WithoutCancel(ctx), []byte{0}, []byte{0xff}, false); err != nil {
		return err
	}
	return r.commit(func(b batch) error {
		r.putProgress(b, 0)
		return nil
	})
}

// deleteAll deletes only the key spaces that have rows. One range over all would be written as a table for each byte.
func (r *Restore) deleteAll(b batch) error {
	it, err := r.store.db.NewIter(nil)
	if err != nil {
		return err
	}
	for found := it.First(); found && err == nil; {
		first, end := []byte{it.Key()[0]}, []byte{it.Key()[0] + 1}
		err = b.b.DeleteRange(first, end, nil)
		found = it.SeekGE(end)
	}
	return errors.Join(err, it.Close())
}

func (r *Restore) putProgress(b batch, loaded int) {
	b.set(metaKey(metaRestore), append(appendInt(nil, int64(loaded)), r.id...))
}

// commit applies what fill puts in a batch, all or nothing, and waits for the disk.
func (r *Restore) commit(fill func(b batch) error) error {
	if err := r.store.write(spaceLink, fill); err != nil {
		return err
	}
	return r.store.db.LogData(nil, pebble.Sync)
}

// Finish implements [backup.Target].
func (r *Restore) Finish(ctx context.Context, h backup.Header) error {
	return r.explain(r.finish(ctx, h))
}

func (r *Restore) finish(ctx context.Context, h backup.Header) error {
	s := r.store
	if err := r.spanTotals(ctx); err != nil {
		return err
	}
	if err := store.IssuedSince(h.Identity.Codes, h.Taken, s.cfg.Now()).SkipScattered(ctx, s); err != nil {
		return err
	}
	return r.commit(func(b batch) error {
		b.set(metaKey(metaShuffleKey), h.Identity.ShuffleKey)
		if len(h.Identity.AdminKey) > 0 {
			b.set(metaKey(metaAdminKey), h.Identity.AdminKey)
		}
		b.delete(metaKey(metaRestore))
		b.set(metaKey(metaFormat), []byte(strconv.Itoa(formatVersion)))
		return nil
	})
}

func (r *Restore) explain(err error) error {
	dir := r.store.cfg.Dir
	switch {
	case err == nil:
		return nil
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, link.ErrNoSpace):
		return fmt.Errorf("the disk that holds %s is full: free some space, and run the restore again to go on", dir)
	}
	return fmt.Errorf("cannot restore into the data folder %s: %w", dir, err)
}
