// Package registry keeps small tables, such as keys and domains, whole in every
// node's memory. Any region may write alone, and the latest write to a name wins.
package registry

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"
)

// refreshTimeout lets a request fail soon. The store itself waits as long as a start may need.
const refreshTimeout = 2 * time.Second

// Entry is one version of a table's row.
type Entry struct {
	Name string
	// Value is empty for a row that was removed.
	Value []byte
	// Version orders the writes to a name.
	Version int64
	// Until, unless zero, is when the store may forget the row.
	Until time.Time
}

// Supersedes orders two versions of a row as Cassandra does.
func (e Entry) Supersedes(other Entry) bool {
	return cmp.Or(cmp.Compare(e.Version, other.Version), bytes.Compare(e.Value, other.Value)) > 0
}

// Store is the store's role.
type Store interface {
	// Entries returns a table's rows, removed ones too.
	Entries(ctx context.Context, table string) ([]Entry, error)
	// PutEntries raises each Version to the store's clock, in microseconds, and writes the rows.
	PutEntries(ctx context.Context, table string, entries []Entry) error
	// WatchEntries has merge called with a table's rows after another node has written to it.
	WatchEntries(table string, merge func([]Entry))
	// AwaitWatchers gives the other nodes the time they normally need to see a write.
	AwaitWatchers(ctx context.Context)
}

// Lagging is a [Store] in which a node may have missed a write, as one does that was frozen or cut off a moment ago.
type Lagging interface {
	// CatchUp returns once this node has been given each write to a table whose writer has awaited the watchers. It may need a majority.
	CatchUp(ctx context.Context, table string) error
}

// Options describe a table beyond its name. Each may be nil.
type Options[T any] struct {
	// Changed is given all values at the start, and after each change.
	Changed func(map[string]*T)
	// Now is the clock by which values expire. Without it they stay in memory.
	Now func() time.Time
}

// Table holds values of T, which are stored as JSON and never changed in place.
type Table[T any] struct {
	store   Store
	name    string
	options Options[T]

	mu      sync.Mutex
	entries map[string]Entry
	values  atomic.Pointer[map[string]*T]
}

// Open loads a table, and follows other nodes' changes to it.
func Open[T any](ctx context.Context, store Store, name string, options Options[T]) (*Table[T], error) {
	t := &Table[T]{store: store, name: name, options: options, entries: map[string]Entry{}}
	t.publish(map[string]*T{})
	if err := t.load(ctx); err != nil {
		return nil, err
	}
	store.WatchEntries(name, t.merge)
	return t, nil
}

// All returns the values by name. The caller must not change them.
func (t *Table[T]) All() map[string]*T { return *t.values.Load() }

// Refresh reads the table again, for a caller that must see what another node has just written.
func (t *Table[T]) Refresh(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, refreshTimeout)
	defer cancel()
	return t.load(ctx)
}

// CatchUp is for a caller that must not miss what another node has added. It costs nothing while this node keeps up.
func (t *Table[T]) CatchUp(ctx context.Context) error {
	if lagging, ok := t.store.(Lagging); ok {
		return lagging.CatchUp(ctx, t.name)
	}
	return nil
}

func (t *Table[T]) load(ctx context.Context) error {
	entries, err := t.store.Entries(ctx, t.name)
	if err != nil {
		return fmt.Errorf("read the %s: %w", t.name, err)
	}
	t.merge(entries)
	return nil
}

// Put stores values; nil removes a name. This node sees them when it returns.
func (t *Table[T]) Put(ctx context.Context, values map[string]*T) error {
	return t.PutUntil(ctx, values, time.Time{})
}

// PutUntil is Put for values that expire. An expired value is dropped at the next change or [Table.DropLapsed].
func (t *Table[T]) PutUntil(ctx context.Context, values map[string]*T, until time.Time) (err error) {
	entries := make([]Entry, 0, len(values))
	for name, value := range values {
		entry := Entry{Name: name, Version: t.version(name) + 1, Until: until}
		if value != nil {
			if entry.Value, err = json.Marshal(value); err != nil {
				return err
			}
		}
		entries = append(entries, entry)
	}
	if err := t.store.PutEntries(ctx, t.name, entries); err != nil {
		return err
	}
	t.merge(entries)
	return nil
}

// Add stores a value, and gives other nodes time to see it, since its caller may use it there at once.
func (t *Table[T]) Add(ctx context.Context, name string, value *T) error {
	err := t.Put(ctx, map[string]*T{name: value})
	if err == nil {
		t.store.AwaitWatchers(ctx)
	}
	return err
}

// DropLapsed forgets the values that have expired.
func (t *Table[T]) DropLapsed() { t.merge(nil) }

func (t *Table[T]) version(name string) int64 {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.entries[name].Version
}

func (t *Table[T]) merge(entries []Entry) {
	t.mu.Lock()
	defer t.mu.Unlock()
	// Readers hold the published map, so the first change goes to a copy.
	var values map[string]*T
	set := func(name string, stored []byte) {
		if values == nil {
			values = maps.Clone(t.All())
		}
		value := new(T)
		if json.Unmarshal(stored, value) == nil {
			values[name] = value
		} else {
			delete(values, name)
		}
	}
	for _, entry := range entries {
		if entry.Supersedes(t.entries[entry.Name]) {
			t.entries[entry.Name] = entry
			set(entry.Name, entry.Value)
		}
	}
	if t.options.Now != nil {
		now := t.options.Now()
		for name, entry := range t.entries {
			if !entry.Until.IsZero() && now.After(entry.Until) {
				delete(t.entries, name)
				set(name, nil)
			}
		}
	}
	if values != nil {
		t.publish(values)
	}
}

func (t *Table[T]) publish(values map[string]*T) {
	t.values.Store(&values)
	if t.options.Changed != nil {
		t.options.Changed(values)
	}
}
