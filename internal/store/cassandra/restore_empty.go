package cassandra

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/registry"
)

// checkIdleAndEmpty looks for data first, so that nobody is told to stop the nodes of a keyspace that would be refused anyway.
func (r *Restore) checkIdleAndEmpty(ctx context.Context) error {
	if err := r.checkEmpty(ctx); err != nil {
		return err
	}
	for _, region := range r.store.regions() {
		if err := r.checkIdle(ctx, region); err != nil {
			return err
		}
	}
	return nil
}

func (r *Restore) checkEmpty(ctx context.Context) error {
	has := func(what string) error {
		return fmt.Errorf("%w: the keyspace %s has %s; restore into a new one, made with `ringlet migrate --keyspace NAME`",
			backup.ErrNotEmpty, r.store.access.Keyspace, what)
	}
	err := scanLinks().each(ctx, r.store, func(row *linkRow) error {
		if row.record != nil {
			return has("links")
		}
		return nil
	})
	if err != nil {
		return err
	}
	return r.store.eachEntry(ctx, func(table string, e *registry.Entry) error {
		if backup.HoldsData(table) && len(e.Value) > 0 {
			return has("rows in its list of " + table)
		}
		return nil
	})
}

// clear removes what servers, or an earlier restore, have left. Truncating needs every Cassandra node, so a new keyspace is spared it.
// One that was in use is truncated even if it looks empty, since its tombstones would hide what is loaded.
func (r *Restore) clear(ctx context.Context, begun bool) error {
	s := r.store
	names, err := allEverywhere(ctx, s, cql("SELECT name FROM meta"), func(name *string) []any { return []any{name} })
	if err != nil {
		return err
	}
	// Any node that has run has left rows here, such as its admin key.
	leftOver := slices.DeleteFunc(names, isKeptMeta)
	used := begun || len(leftOver) > 0
	tables := slices.DeleteFunc(allTables(), func(t table) bool { return t.name == "meta" || t.name == "leases" })
	if err := r.lock.confirm(ctx); err != nil {
		return err
	}
	err = fanout.Each(len(tables), len(tables), func(i int) error {
		return s.retryEverywhere(ctx, func(session *session) error { return r.truncate(ctx, session, tables[i].name, used) })
	})
	if err != nil {
		return fmt.Errorf("clear the keyspace %s, for which every Cassandra node must be up: %w", s.access.Keyspace, err)
	}
	for _, name := range leftOver {
		if err := r.putMeta(ctx, name, nil); err != nil {
			return err
		}
	}
	return nil
}

// isKeptMeta reports whether a row of the meta table describes the keyspace, and not its contents.
func isKeptMeta(name string) bool {
	kept := []string{metaSchema, metaShuffleKey, metaRegions, metaRestoreLock, metaRestoreProgress}
	return slices.Contains(kept, name) || strings.HasPrefix(name, drainedPrefix)
}

func (r *Restore) truncate(ctx context.Context, session *session, table string, evenIfEmpty bool) error {
	if !evenIfEmpty {
		st := cql("SELECT * FROM " + table + " LIMIT 1").at(r.store.levelEverywhere())
		var rows int
		err := session.read(ctx, st, func(ctx context.Context) error {
			iter := session.query(ctx, st).Iter()
			rows = iter.NumRows()
			return iter.Close()
		})
		if rows == 0 && !tooManyTombstones(err) {
			return err
		}
	}
	err := session.exec(ctx, cql("TRUNCATE "+table))
	if _, down := errors.AsType[*gocql.RequestErrUnavailable](err); down {
		return refusal{err}
	}
	return err
}
