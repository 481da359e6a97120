package cassandra

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/registry"
)

// A writer stores its rows and then changes a stamp. Every node polls the stamps in every
// region, reads a table again where its stamps have changed, and copies to its own region
// what that lacks. So nothing depends on hinted handoff or on a majority.
const (
	// stampSlots keeps writers apart, so that one's stamp cannot hide another's.
	stampSlots = 32
	// rereadEvery is the backstop for a writer that crashed before its stamp.
	rereadEvery = 5 * time.Minute
	// entryBatchRows keeps a batch of the largest entries well within a frame.
	entryBatchRows = 50
	// watchersNeed is the time in which a node that keeps up begins a poll and ends it.
	watchersNeed = 2 * pollEvery
)

const entryColumns = "name, value, WRITETIME(until), until"

type entryRow struct {
	name           string
	value          []byte
	version, until int64
}

func (r *entryRow) fields() []any { return []any{&r.name, &r.value, &r.version, &r.until} }

func (r *entryRow) entry() registry.Entry {
	return registry.Entry{Name: r.name, Value: r.value, Version: r.version, Until: link.FromMillis(r.until)}
}

func readEntries(ctx context.Context, s *session, table string) ([]registry.Entry, error) {
	rows, err := all(ctx, s, cql("SELECT "+entryColumns+" FROM registries WHERE registry = ?", table), (*entryRow).fields)
	entries := make([]registry.Entry, len(rows))
	for i := range rows {
		entries[i] = rows[i].entry()
	}
	return entries, err
}

// Entries implements [registry.Store]. A region that has just been added lacks the older rows, so it asks another too.
func (s *Store) Entries(ctx context.Context, table string) ([]registry.Entry, error) {
	entries, err := readEntries(ctx, s.session().admin(), table)
	if err != nil || s.local.filled.Load() {
		return entries, err
	}
	if source := s.filledRegion(); source != nil && source.connected() {
		older, _ := readEntries(ctx, source.session(), table) // else a later poll brings them
		entries = append(entries, older...)
	}
	return entries, nil
}

// PutEntries implements [registry.Store]. It needs only this region, and writes
// to the others too where it can, so that the change outlives this one.
func (s *Store) PutEntries(ctx context.Context, table string, entries []registry.Entry) error {
	for i := range entries {
		entries[i].Version = max(entries[i].Version, s.now().UnixMicro())
	}
	regions := s.regions()
	return fanout.Each(len(regions), len(regions), func(i int) error {
		if regions[i] == s.local {
			return s.writeEntries(ctx, s.local, table, entries)
		}
		if regions[i].connected() {
			_ = s.writeEntries(ctx, regions[i], table, entries) // its nodes will copy them
		}
		return nil
	})
}

func (s *Store) writeEntries(ctx context.Context, r *region, table string, entries []registry.Entry) error {
	for chunk := range slices.Chunk(entries, entryBatchRows) {
		statements := make([]statement, len(chunk))
		for i, e := range chunk {
			statements[i] = s.entryStatement(table, e)
		}
		if err := r.session().execBatch(ctx, statements); err != nil {
			return err
		}
	}
	// The stamp is named for the region that it is written in, so its arrival
	// by replication cannot pass for the arrival of the rows.
	return r.session().exec(ctx, cql("UPDATE registries SET value = ?, until = 0 WHERE registry = ? AND name = ?",
		[]byte(rand.Text()), stampsOf(r), fmt.Sprintf("%s %d", table, s.slot)))
}

// entryStatement writes a removal as an empty value: a tombstone would be forgotten, and the row come back from another region.
func (s *Store) entryStatement(table string, e registry.Entry) statement {
	return cql("UPDATE registries USING TIMESTAMP ? AND TTL ? SET value = ?, until = ? WHERE registry = ? AND name = ?",
		e.Version, s.ttl(e.Until), append([]byte{}, e.Value...), link.Millis(e.Until), table, e.Name)
}

const stampsPrefix = "stamps-"

func stampsOf(r *region) string { return fmt.Sprint(stampsPrefix, r.number) }

// WatchEntries implements [registry.Store]. It is called before [Store.Follow].
func (s *Store) WatchEntries(table string, merge func([]registry.Entry)) { s.watchers[table] = merge }

// AwaitWatchers implements [registry.Store].
func (*Store) AwaitWatchers(ctx context.Context) { wait.For(ctx, watchersNeed) }

// CatchUp implements [registry.Lagging].
func (s *Store) CatchUp(ctx context.Context, table string) error {
	polledLately := func(r *region) bool {
		polled := r.polled.Load()
		return polled != nil && time.Since(*polled) < watchersNeed
	}
	if s.isMajority(polledLately) {
		return nil
	}
	// Each region is asked by itself, since a read at QUORUM may fail for one that was just cut off.
	var read atomic.Int32
	wasRead := func(r *region) bool { return read.Load()&r.bit() != 0 }
	regions := s.regions()
	_ = fanout.Each(len(regions), len(regions), func(i int) error {
		if !regions[i].connected() {
			return nil
		}
		entries, err := readEntries(ctx, regions[i].session(), table)
		if err == nil {
			s.watchers[table](entries)
			read.Or(regions[i].bit())
		}
		return nil
	})
	if !s.isMajority(wasRead) {
		return errNoMajority
	}
	return nil
}

func (s *Store) watchEntries(ctx context.Context, r *region) {
	// seen has each table's stamps as they were when it was last read.
	seen := map[string]string{}
	cleared := time.Now()
	for len(s.watchers) > 0 {
		if time.Since(cleared) > rereadEvery {
			clear(seen)
			cleared = time.Now()
		}
		if r.connected() {
			s.pullChangedTables(ctx, r, seen)
		}
		if !wait.For(ctx, pollEvery) {
			return
		}
	}
}

// pullChangedTables leaves what fails to the next poll.
func (s *Store) pullChangedTables(ctx context.Context, r *region, seen map[string]string) {
	began := time.Now()
	rows, err := readEntries(ctx, r.session(), stampsOf(r))
	if err != nil {
		return
	}
	current := map[string]string{}
	for _, row := range rows {
		table, _, _ := strings.Cut(row.Name, " ")
		current[table] += string(row.Value)
	}
	complete := true
	for table, merge := range s.watchers {
		if last, read := seen[table]; read && last == current[table] {
			continue
		}
		if s.pullEntries(ctx, r, table, merge) != nil {
			complete = false
			continue
		}
		seen[table] = current[table]
	}
	if complete {
		r.polled.Store(&began)
	}
}

func (s *Store) pullEntries(ctx context.Context, from *region, table string, merge func([]registry.Entry)) error {
	theirs, err := readEntries(ctx, from.session().with(5*queryTimeout), table)
	merge(theirs)
	if err != nil || from == s.local || len(theirs) == 0 {
		return err
	}
	ours, err := readEntries(ctx, s.session(), table)
	if err != nil {
		return err
	}
	have := make(map[string]registry.Entry, len(ours))
	for _, e := range ours {
		have[e.Name] = e
	}
	missing := slices.DeleteFunc(theirs, func(e registry.Entry) bool { return !e.Supersedes(have[e.Name]) })
	if len(missing) == 0 {
		return nil
	}
	return s.writeEntries(ctx, s.local, table, missing)
}
