package cassandra

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strconv"

	"ringlet/internal/service/backup"
)

const (
	// restoreMark follows the schema version during a restore. An earlier release
	// cannot read that as a number, and so refuses to start or migrate, and quotes it.
	restoreMark = ", but a restore has not finished: run `ringlet restore` again"
	// metaRestoreProgress has a [restoreProgress] once a marked keyspace has been found empty and made ready.
	metaRestoreProgress = "restore-progress"
	// noBackup is no backup's ID.
	noBackup = "-"
)

// restoreProgress is what an interrupted restore goes on from.
type restoreProgress struct {
	Backup string `json:"backup"`
	Pages  int    `json:"pages"`
	// Region is the number of the region whose partitions get the clicks.
	Region int `json:"region"`
}

// Restore loads a backup into a keyspace. It implements [backup.Target], and needs every region.
type Restore struct {
	store *Store
	// lock is nil until Begin has taken it.
	lock     *restoreLock
	progress restoreProgress
	// tried is how many pages may have been written, wholly or in part.
	tried int
	heads headCounts
	large largeTerms
}

// OpenRestore connects to a keyspace that has been migrated. It changes nothing. The retentions are those of what it will load.
func OpenRestore(ctx context.Context, cfg Config) (*Restore, error) {
	cfg.Logger = cmp.Or(cfg.Logger, slog.New(slog.DiscardHandler))
	s, err := connect(ctx, cfg, (*catalog).checkMigrated)
	if err != nil {
		return nil, err
	}
	return &Restore{store: s, heads: make(headCounts, headSlots)}, nil
}

// Close lets another restore begin at once, and disconnects. An unfinished restore keeps its mark.
func (r *Restore) Close() error {
	if r.lock != nil {
		r.lock.release()
	}
	return r.store.Close()
}

// Begin implements [backup.Target].
func (r *Restore) Begin(ctx context.Context, h backup.Header) (loaded int, err error) {
	if err := r.store.checkConnected(); err != nil {
		return 0, err
	}
	if r.lock == nil {
		if r.lock, err = lockRestore(ctx, r.store); err != nil {
			return 0, err
		}
	}
	c, err := r.store.readCatalogEverywhere(ctx)
	if err != nil {
		return 0, err
	}
	r.useNumbers(c)
	r.progress = restoreProgress{}
	if c.restoring {
		if err := r.readProgress(ctx); err != nil {
			return 0, err
		}
	}
	switch r.progress.Backup {
	case "":
		err = r.claimKeyspace(ctx, c.restoring)
	case h.ID:
		r.tried = r.progress.Pages + 1
		return r.progress.Pages, nil
	}
	if err != nil {
		return 0, err
	}
	return 0, r.prepare(ctx, c, h)
}

// claimKeyspace marks a keyspace that is empty and idle. It looks first, so that one in use is never marked, and
// again afterwards, for a node that was starting meanwhile.
func (r *Restore) claimKeyspace(ctx context.Context, marked bool) error {
	if !marked {
		if err := r.checkIdleAndEmpty(ctx); err != nil {
			return err
		}
		if err := r.putMeta(ctx, metaRestoreProgress, nil); err != nil {
			return err
		}
	}
	if err := r.putSchema(ctx, restoreMark); err != nil {
		return err
	}
	err := r.holdWorkers(ctx)
	if err == nil {
		err = r.checkEmpty(ctx)
	}
	if errors.Is(err, errInUse) || errors.Is(err, backup.ErrNotEmpty) {
		ctx = context.WithoutCancel(ctx)
		return errors.Join(err, r.freeWorkers(ctx), r.putSchema(ctx, ""))
	}
	return err
}

// prepare empties a keyspace that is the restore's own, and gives its regions their numbers.
func (r *Restore) prepare(ctx context.Context, c *catalog, h backup.Header) error {
	begun := r.progress.Backup != ""
	if begun {
		// The other backup must not go on from pages that are gone.
		r.progress = restoreProgress{Backup: noBackup}
		if err := r.saveProgress(ctx); err != nil {
			return err
		}
	}
	r.tried = 0
	if err := r.clear(ctx, begun); err != nil {
		return err
	}
	if err := r.renumber(ctx, c, h); err != nil {
		return err
	}
	// Links may reach their purge time before the first node starts.
	if err := r.putMeta(ctx, metaPurgesCursor, strconv.AppendInt(nil, slotOf(r.store.now()), 10)); err != nil {
		return err
	}
	r.progress = restoreProgress{Backup: h.ID, Region: r.store.local.number}
	return r.saveProgress(ctx)
}

// Load implements [backup.Target].
func (r *Restore) Load(ctx context.Context, number int, page *backup.Page) error {
	w := r.newPageWrite(number)
	w.addPage(page)
	if err := w.placePostings(ctx, number < r.tried); err != nil {
		return fmt.Errorf("read what an earlier attempt has written: %w", err)
	}
	r.tried = max(r.tried, number+1)
	if err := r.lock.confirm(ctx); err != nil {
		return err
	}
	if err := w.flush(ctx); err != nil {
		return fmt.Errorf("write to Cassandra: %w", err)
	}
	r.progress.Pages = number + 1
	return r.saveProgress(ctx)
}

// Finish implements [backup.Target].
func (r *Restore) Finish(ctx context.Context, h backup.Header) error {
	if err := r.countLargeTerms(ctx); err != nil {
		return err
	}
	if err := r.putMeta(ctx, metaShuffleKey, h.Identity.ShuffleKey); err != nil {
		return err
	}
	if err := r.putMeta(ctx, metaAdminKey, h.Identity.AdminKey); err != nil {
		return err
	}
	if err := r.skipCodes(ctx, h); err != nil {
		return err
	}
	return r.putSchema(ctx, "")
}

func (r *Restore) readProgress(ctx context.Context) error {
	stored, err := r.store.metaEverywhere(ctx, metaRestoreProgress)
	if err != nil || stored == nil {
		return err
	}
	return json.Unmarshal(stored, &r.progress)
}

func (r *Restore) saveProgress(ctx context.Context) error {
	stored, _ := json.Marshal(r.progress) // plain data
	return r.putMeta(ctx, metaRestoreProgress, stored)
}

func (r *Restore) putSchema(ctx context.Context, mark string) error {
	return r.putMeta(ctx, metaSchema, []byte(strconv.Itoa(schemaVersion())+mark))
}

// putMeta writes a row in every region, or with nil removes it. The write outranks the one before, whatever the clocks say.
func (r *Restore) putMeta(ctx context.Context, name string, value []byte) error {
	if err := r.lock.confirm(ctx); err != nil {
		return err
	}
	st := cql("SELECT WRITETIME(value) FROM meta WHERE name = ?", name)
	written, err := allEverywhere(ctx, r.store, st, func(at *int64) []any { return []any{at} })
	if err != nil {
		return err
	}
	at := slices.Max(append(written, r.store.now().UnixMicro())) + 1
	return r.store.execEverywhere(ctx, cql("UPDATE meta USING TIMESTAMP ? SET value = ? WHERE name = ?", at, value, name))
}
