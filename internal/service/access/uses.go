package access

import (
	"context"
	"fmt"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/registry"
)

const (
	usesTable = "key-uses"
	// usePrecision is how far a key's stored last use may lag, so that a busy key costs few writes.
	usePrecision = time.Minute
)

// lastUses knows when each key was last used. Its table changes too often for every node to follow, so it is read on demand.
type lastUses struct {
	store registry.Store

	mu sync.Mutex
	// own has this node's uses, and stored what the store is known to have.
	own, stored map[string]time.Time
}

func newLastUses(store registry.Store) *lastUses {
	return &lastUses{store: store, own: map[string]time.Time{}, stored: map[string]time.Time{}}
}

func (u *lastUses) note(id string, at time.Time) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.own[id] = at
}

func (u *lastUses) of(id string) time.Time {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.own[id].After(u.stored[id]) {
		return u.own[id]
	}
	return u.stored[id]
}

func (u *lastUses) load(ctx context.Context) error {
	entries, err := u.store.Entries(ctx, usesTable)
	if err != nil {
		return fmt.Errorf("read the keys' last uses: %w", err)
	}
	u.merge(entries)
	return nil
}

func (u *lastUses) merge(entries []registry.Entry) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for _, entry := range entries {
		var at time.Time
		if at.UnmarshalText(entry.Value) == nil && at.After(u.stored[entry.Name]) {
			u.stored[entry.Name] = at
		}
	}
}

// run stores the uses that are due each second, and a last time when ctx ends. A failure leaves them for the next round.
func (u *lastUses) run(ctx context.Context) {
	for live := true; live; {
		live = wait.For(ctx, time.Second)
		_ = u.save(context.WithoutCancel(ctx), usePrecision)
	}
}

// FlushUses stores when each key was last used on this node.
func (g *Guard) FlushUses(ctx context.Context) error { return g.uses.save(ctx, time.Nanosecond) }

// save stores the uses that the store lags behind by at least lag.
func (u *lastUses) save(ctx context.Context, lag time.Duration) error {
	entries := u.due(lag)
	if len(entries) == 0 {
		return nil
	}
	if err := u.store.PutEntries(ctx, usesTable, entries); err != nil {
		return fmt.Errorf("store the keys' last uses: %w", err)
	}
	u.merge(entries)
	return nil
}

func (u *lastUses) due(lag time.Duration) (entries []registry.Entry) {
	u.mu.Lock()
	defer u.mu.Unlock()
	for id, at := range u.own {
		if at.Sub(u.stored[id]) >= lag {
			entries = append(entries, registry.Entry{Name: id, Value: []byte(at.Format(time.RFC3339Nano))})
		}
	}
	return entries
}
