// Package resolve finds the link under a key: in its own bounded cache, in that of the key's owner, or in the store.
package resolve

import (
	"context"
	"errors"
	"fmt"
	"hash/maphash"
	"runtime"
	"strings"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// hotShare is the part of the cache, as a divisor, for links that others own.
const hotShare = 10

// Links is the store's role.
type Links interface {
	// Get returns the record under a key, deleted ones too, or [link.ErrNotFound].
	// It may still return a record that is past its PurgeAt.
	Get(ctx context.Context, key link.Key) (link.Record, error)
}

// Peers are the other nodes that share the cache. Their records may be out of date,
// and those from release 5178fff hold only what its redirect needs.
type Peers interface {
	Owns(key link.Key) bool
	// AskOwner returns the record or [link.ErrNotFound]. Any other error leaves
	// the question to the store.
	AskOwner(ctx context.Context, key link.Key) (link.Record, error)
	// AskFormerOwner looks in the cache of whoever had the key until lately.
	AskFormerOwner(ctx context.Context, key link.Key) (link.Record, bool)
}

// Blocklist judges destinations.
type Blocklist interface {
	// Generation changes after the list does. Zero means that nothing is blocked.
	Generation() uint32
	Blocks(url string) bool
}

// Config describes a resolver. Peers may be nil. Only [Resolver.Alias] needs Index and Minted, and only [Resolver.Blocks] the Blocklist.
type Config struct {
	Links Links
	Index Index
	// Minted reports whether this deployment may have generated a code.
	Minted     func(code string) bool
	Peers      Peers
	Blocklist  Blocklist
	CacheBytes int64
	// Far says that Links is an edge's origin. It fails with [Absent], and takes the place of Index and Minted.
	Far bool
	Now func() time.Time
}

type cache = otter.Cache[link.Key, *Entry]

// Resolver answers lookups. It is safe for concurrent use.
type Resolver struct {
	cfg       Config
	deadlines deadlines
	// owned is filled from the store and hot from peers, each with its own loads
	// in flight. So two nodes that each take the other for the owner cannot wait
	// for each other. caches lists those in use.
	owned, hot *cache
	// ahead is nil unless the store is far.
	ahead      *cache
	caches     []*cache
	misses     *misses
	aliases    *otter.Cache[link.Key, foundAlias]
	floors     floors
	conditions conditions

	hits, missed, loads atomic.Uint64
	// clears counts the calls of Clear.
	clears atomic.Uint32

	// ticks and stale belong to Refresh. Without it, ticks stays zero.
	ticks atomic.Uint32
	stale chan link.Key
}

// New returns a resolver.
func New(cfg Config) *Resolver {
	r := &Resolver{cfg: cfg, misses: newMisses(), floors: floors{seed: maphash.MakeSeed()}, stale: make(chan link.Key, refreshQueue)}
	r.deadlines.parent = admission.WithFlow(context.Background(), admission.Visits)
	r.aliases = otter.Must(&otter.Options[link.Key, foundAlias]{MaximumSize: maxMisses})
	r.conditions = newConditions()
	if cfg.Peers == nil {
		r.owned = r.addCache(cfg.CacheBytes)
	} else {
		r.owned = r.addCache(cfg.CacheBytes - cfg.CacheBytes/hotShare)
		r.hot = r.addCache(cfg.CacheBytes / hotShare)
	}
	if cfg.Far {
		r.ahead = r.addCache(cfg.CacheBytes)
	}
	return r
}

func (r *Resolver) addCache(bytes int64) *cache {
	c := otter.Must(&otter.Options[link.Key, *Entry]{
		MaximumWeight: uint64(bytes),
		Weigher:       weigh,
		// The caller evicts. By default each insert starts a goroutine for that, which costs more than the eviction.
		Executor: func(upkeep func()) { upkeep() },
	})
	r.caches = append(r.caches, c)
	return c
}

// Peek returns a key's entry if it is cached, or nil, and counts no hit. It allocates
// nothing and does not keep key.Code, which may point into a request's buffer.
func (r *Resolver) Peek(key link.Key) *Entry {
	for _, c := range r.caches {
		e, ok := c.GetIfPresent(key)
		if !ok {
			continue
		}
		if e.purgeAt != 0 && r.cfg.Now().UnixMilli() >= e.purgeAt {
			c.Invalidate(key) // the key may belong to a new link by now
			continue
		}
		r.refreshIfOld(key, e)
		return e
	}
	return nil
}

// Recall is [Resolver.Peek], and counts the hit.
func (r *Resolver) Recall(key link.Key) *Entry {
	e := r.Peek(key)
	if e != nil {
		r.hits.Add(1)
	}
	return e
}

// Resolve is [Resolver.Recall], but loads what is not cached. It returns nil if there is no such link, and fails if it cannot know.
func (r *Resolver) Resolve(key link.Key) (*Entry, error) {
	if e := r.Recall(key); e != nil {
		return e, nil
	}
	r.missed.Add(1)
	key.Code = strings.Clone(key.Code)
	e, err := r.fill(key, r.cfg.Peers == nil || r.cfg.Peers.Owns(key))
	if err != nil && !errors.Is(err, link.ErrNotFound) {
		return nil, fmt.Errorf("look up %s: %w", key.Code, err)
	}
	// Other lookups that are ready go first, so that a busy node makes many in a row and then sends many answers. Each kind
	// of work then finds its code in the processor's cache. On the embedded store that saves a fifth of a cold redirect's cost.
	runtime.Gosched()
	return e, nil
}

// Cached returns a link's stored form if it is cached, for a peer.
func (r *Resolver) Cached(key link.Key) (stored string, ok bool) {
	if e := r.Peek(key); e != nil {
		return e.stored, true
	}
	return "", false
}

// Load returns a link's stored form for a peer that takes this node for its owner. It
// acts as the owner whatever this node thinks, so a lookup is never passed on.
func (r *Resolver) Load(key link.Key) (stored string, err error) {
	e, err := r.fill(key, true)
	if err != nil {
		return "", err
	}
	return e.stored, nil
}

// Changed tells the cache of a record that the store now holds. Calls may come
// in any order. A link that is not cached stays so: most new links are not
// opened soon, and would push out those that are.
func (r *Resolver) Changed(record *link.Record) {
	if record.Revision != link.FirstRevision {
		if r.cfg.Peers != nil {
			r.floors.raise(record.Key, record.Revision)
		}
		// This voids what was found in other letter cases.
		r.misses.forget(record.Key.Lower())
	}
	r.misses.forget(record.Key)
	for _, c := range r.caches {
		c.Compute(record.Key, func(cached *Entry, found bool) (*Entry, otter.ComputeOp) {
			switch {
			case !found:
				// This voids a load in flight, which may have read the old record.
				return nil, otter.InvalidateOp
			case cached.Label.Revision > record.Revision:
				return nil, otter.CancelOp
			}
			return r.newEntry(record), otter.WriteOp
		})
	}
}

// Forget drops what is known of a key, after a write whose outcome is unknown.
func (r *Resolver) Forget(key link.Key) {
	r.misses.forget(key)
	r.misses.forget(key.Lower())
	for _, c := range r.caches {
		c.Invalidate(key)
	}
}

// Each calls visit for every cached link.
func (r *Resolver) Each(visit func(link.Key, *Entry)) {
	for _, c := range r.caches {
		for key, e := range c.All() {
			visit(key, e)
		}
	}
}

// Stats describes the cache and the work behind it.
type Stats struct {
	Links int
	Bytes uint64
	// Hits and Misses count the lookups of this node's own visitors.
	Hits, Misses uint64
	// Loads counts the lookups that went to the store.
	Loads uint64
}

// Stats returns the current figures.
func (r *Resolver) Stats() Stats {
	s := Stats{Hits: r.hits.Load(), Misses: r.missed.Load(), Loads: r.loads.Load()}
	for _, c := range r.caches {
		s.Links += c.EstimatedSize()
		s.Bytes += c.WeightedSize()
	}
	return s
}
