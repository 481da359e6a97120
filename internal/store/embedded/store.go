// Package embedded keeps everything in a Pebble database in one folder, for a
// single node. Every write is synced to disk before it returns.
package embedded

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"

	"github.com/cockroachdb/pebble/v2"
	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/keylock"
	"ringlet/internal/link"
	"ringlet/internal/store"
)

// Config says where the store is. Only Dir is required.
type Config struct {
	Dir string
	// Region is the name under which a backup has this store's clicks.
	Region string
	// MustExist refuses a folder that holds no store, rather than making one.
	MustExist bool
	// SweepEvery is the pause between sweeps of purged records. Zero means a minute.
	SweepEvery time.Duration
	// StatsRetention is how long the detail of clicks is kept. Zero is for ever.
	StatsRetention time.Duration
	// AuditRetention is how long audit events are kept. Zero is for ever.
	AuditRetention time.Duration
	// CPU gives the background work its turns.
	CPU    *admission.CPU
	Logger *slog.Logger
	Now    func() time.Time

	// fs lets tests cut the power.
	fs vfs.FS
	// closeWait is how long Close waits for the background work. Zero means 10 s.
	closeWait time.Duration
}

// Store implements every interface that the services need of a store.
type Store struct {
	cfg    Config
	db     *pebble.DB
	lock   *pebble.Lock
	disk   *disk
	log    syncer
	region store.Region
	// rows is held from a read until the write that depends on it is on disk.
	rows keylock.Set[string]
	// counting is held from reading tags' counts until their new values are applied.
	counting sync.Mutex
	journal  journal
	// listed has links that were queued to be listed as clicked, and queued says that the queue has grown.
	listed *store.Recent[link.ID]
	queued chan struct{}
	// dumps counts the backups that hold a snapshot.
	dumps atomic.Int64

	stop       context.CancelFunc
	background sync.WaitGroup
}

func newStore(cfg Config) *Store {
	cfg.SweepEvery = cmp.Or(cfg.SweepEvery, time.Minute)
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	cfg.fs = cmp.Or[vfs.FS](cfg.fs, privateFS{vfs.Default})
	if cfg.Now == nil {
		cfg.Now = time.Now
	}
	return &Store{cfg: cfg, listed: store.NewRecent[link.ID](), queued: make(chan struct{}, 1)}
}

// Open opens the store in cfg.Dir, creating it if need be.
func Open(cfg Config) (*Store, error) {
	s := newStore(cfg)
	if err := s.open(); err != nil {
		_ = s.release()
		return nil, explain(cfg.Dir, err)
	}
	ctx, stop := context.WithCancel(context.Background())
	s.stop = stop
	s.background.Go(func() { s.runSweeps(ctx) })
	s.background.Go(func() { s.runFolds(ctx) })
	s.background.Go(func() { s.runListing(ctx) })
	s.background.Go(func() { s.watchDisk(ctx) })
	return s, nil
}

var errInUse = errors.New("in use")

// Pebble has a folder of its own because it removes files that look like its own.
const pebbleDir = "pebble"

func (s *Store) open() error {
	if err := s.lockFolder(); err != nil {
		return err
	}
	if err := s.openDB(); err != nil {
		return err
	}
	if err := s.loadMeta(); err != nil {
		return err
	}
	return s.openJournal()
}

func (s *Store) lockFolder() (err error) {
	dir := filepath.Join(s.cfg.Dir, pebbleDir)
	_, err = s.cfg.fs.Stat(dir)
	if s.cfg.MustExist && errors.Is(err, fs.ErrNotExist) {
		return errors.New("it holds no store: give the --data-dir that the server uses")
	}
	if err := s.makeDir(dir); err != nil {
		return err
	}
	if s.lock, err = pebble.LockDirectory(dir, s.cfg.fs); err != nil {
		if _, opening := errors.AsType[*fs.PathError](err); opening {
			return err
		}
		return errInUse
	}
	s.disk = newDisk(s.cfg.fs, dir)
	return nil
}

func (s *Store) openDB() (err error) {
	if err := s.disk.reserve.fill(); err != nil {
		return err
	}
	if err := s.disk.roomToOpen(); err != nil {
		return err
	}
	if s.db, err = pebble.Open(s.disk.dir, s.options()); err != nil {
		return err
	}
	// The old logs are gone, and the reserve gets their space before another program does.
	if err := s.disk.reserve.fill(); err != nil {
		return err
	}
	s.log.sync = func() error { return s.db.LogData(nil, pebble.Sync) }
	s.log.cpu = s.cfg.CPU
	return nil
}

// makeDir creates dir for its owner alone, and syncs each folder that gains an entry.
func (s *Store) makeDir(dir string) error {
	_, err := s.cfg.fs.Stat(dir)
	parent := filepath.Dir(dir)
	if !errors.Is(err, fs.ErrNotExist) || parent == dir {
		return err
	}
	if err := s.makeDir(parent); err != nil {
		return err
	}
	if err := s.cfg.fs.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	return s.syncDir(parent)
}

func (s *Store) syncDir(dir string) error {
	folder, err := s.cfg.fs.OpenDir(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

func explain(dir string, err error) error {
	switch {
	case errors.Is(err, errInUse):
		return fmt.Errorf("the data folder %s is in use by another Ringlet: stop that one, or choose another --data-dir", dir)
	case errors.Is(err, errUnfinished):
		return fmt.Errorf("the data folder %s holds an unfinished restore: run `ringlet restore` again, with a whole backup", dir)
	case errors.Is(err, syscall.ENOSPC):
		return fmt.Errorf("the disk that holds %s is full: free some space and start again; no link is lost", dir)
	case errors.Is(err, syscall.ENOTDIR):
		return fmt.Errorf("the data folder %s is a file, or inside one: choose another --data-dir", dir)
	}
	return fmt.Errorf("cannot open the data folder %s: %w", dir, err)
}

// Close stops the background work and closes the database. No other call may be in progress.
// A long compaction is left to end, and to close the database, by itself: the process may exit meanwhile, and loses nothing.
func (s *Store) Close() error {
	s.stop()
	idle := make(chan struct{})
	go func() {
		s.background.Wait()
		close(idle)
	}()
	select {
	case <-idle:
		return s.release()
	case <-time.After(cmp.Or(s.cfg.closeWait, 10*time.Second)):
		s.cfg.Logger.Warn("stopping without waiting for a compaction, which loses nothing")
		go func() {
			<-idle
			_ = s.release()
		}()
		return nil
	}
}

func (s *Store) release() (err error) {
	if s.db != nil {
		err = s.db.Close()
	}
	if s.lock != nil {
		err = errors.Join(err, s.lock.Close())
	}
	return err
}

// Health reports whether the store can be read. A full disk does not fail it,
// since redirects go on.
func (s *Store) Health(context.Context) error {
	_, err := s.get(metaKey(metaFormat))
	return err
}
