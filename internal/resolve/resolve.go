// Package resolve is the read path: it turns a code into an answer, through a
// bounded cache in front of the store.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/link"
)

// loadTimeout bounds a visitor's wait for the store.
const loadTimeout = 2500 * time.Millisecond

// Links is the store's role.
type Links interface {
	// Get returns the record under a key, deleted ones too, or [link.ErrNotFound].
	// It may still return a record that is past its PurgeAt.
	Get(ctx context.Context, key link.Key) (link.Record, error)
}

// Resolver answers lookups. It is safe for concurrent use.
type Resolver struct {
	links  Links
	now    func() time.Time
	cache  *otter.Cache[link.Key, *target]
	misses *misses
	loads  atomic.Uint64

	// ticks and stale belong to Refresh. Without it, ticks stays zero.
	ticks atomic.Uint32
	stale chan link.Key
}

// New returns a resolver whose cache holds at most cacheBytes.
func New(links Links, cacheBytes int64, now func() time.Time) *Resolver {
	return &Resolver{
		links:  links,
		now:    now,
		cache:  otter.Must(&otter.Options[link.Key, *target]{MaximumWeight: uint64(cacheBytes), Weigher: weigh}),
		misses: newMisses(),
		stale:  make(chan link.Key, refreshQueue),
	}
}

// Resolve returns the answer for a key, or an error if it cannot know. It does
// not keep key.Code, which may point into a request's buffer, and a cached
// link costs no allocation.
func (r *Resolver) Resolve(key link.Key) (Answer, error) {
	if t, ok := r.cache.GetIfPresent(key); ok {
		if answer := t.answer(r.now); answer.Outcome != Unknown {
			r.noteHit(key, t)
			return answer, nil
		}
		// The record is purged, so the key may belong to a new link.
		r.cache.Invalidate(key)
	}
	if r.misses.holds(key, r.now()) {
		return Answer{Outcome: Unknown}, nil
	}
	key.Code = strings.Clone(key.Code)
	ctx, cancel := context.WithTimeout(context.Background(), loadTimeout)
	defer cancel()
	t, err := r.cache.Get(ctx, key, otter.LoaderFunc[link.Key, *target](r.load))
	if errors.Is(err, otter.ErrNotFound) {
		return Answer{Outcome: Unknown}, nil
	}
	if err != nil {
		return Answer{}, fmt.Errorf("look up %s: %w", key.Code, err)
	}
	return t.answer(r.now), nil
}

// load runs once for all concurrent lookups of a key.
func (r *Resolver) load(ctx context.Context, key link.Key) (*target, error) {
	began := r.misses.begin(key, r.now())
	r.loads.Add(1)
	record, err := r.links.Get(ctx, key)
	if errors.Is(err, link.ErrNotFound) || err == nil && record.Purged(r.now()) {
		r.misses.remember(key, began)
		return nil, otter.ErrNotFound
	}
	if err != nil {
		return nil, err
	}
	return newTarget(&record, r.ticks.Load()), nil
}

// Changed tells the cache of a record that the store now holds. Calls may come
// in any order. A link that is not cached stays so: most new links are not
// opened soon, and would push out those that are.
func (r *Resolver) Changed(record *link.Record) {
	r.misses.forget(record.Key)
	r.cache.Compute(record.Key, func(cached *target, found bool) (*target, otter.ComputeOp) {
		switch {
		case !found:
			// This voids a load in flight, which may have read the old record.
			return nil, otter.InvalidateOp
		case cached.revision > record.Revision:
			return nil, otter.CancelOp
		}
		return newTarget(record, r.ticks.Load()), otter.WriteOp
	})
}

// Forget drops what is known of a key, after a write whose outcome is unknown.
func (r *Resolver) Forget(key link.Key) {
	r.misses.forget(key)
	r.cache.Invalidate(key)
}

// Stats describes the cache and the work behind it.
type Stats struct {
	Links int
	Bytes uint64
	// Loads counts the lookups that went to the store.
	Loads uint64
}

// Stats returns the current figures.
func (r *Resolver) Stats() Stats {
	return Stats{Links: r.cache.EstimatedSize(), Bytes: r.cache.WeightedSize(), Loads: r.loads.Load()}
}
