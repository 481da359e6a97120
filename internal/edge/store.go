// Package edge is what an edge has in the place of a store: its origins, asked in a way that keeps its cache true.
//
// Twice a second it asks what has changed since its cursor. Any node may give it a link, and says how far it had
// followed the logs then. The edge moves its cursor back to there, so it hears again of whatever that node lacked.
package edge

import (
	"log/slog"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/edge/origins"
	"ringlet/internal/link"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/resolve"
)

// Config describes a [Store]. All fields are required.
type Config struct {
	Origins    *origins.Set
	CacheBytes int64
	// Report describes the edge to its origins.
	Report func() protocol.Report
	Now    func() time.Time
	Logger *slog.Logger
}

// Store is safe for concurrent use, once it runs.
type Store struct {
	// Cache is filled from the origins.
	Cache *resolve.Resolver

	cfg       Config
	documents map[string]*document
	hosts     atomic.Pointer[domains.Hosts]
	blocks    blocks
	mends     atomic.Pointer[map[string][]protocol.Mend]
	arrivals  arrivals
	reloads   reloads
	lookups   *admission.Queue
	// domainNames are for the events of clicks.
	domainNames atomic.Pointer[map[link.DomainID]string]
	// serving is false until the first sync, and while the key is refused.
	serving atomic.Bool
	// syncedAt is when the last sync that succeeded began, or else when the store was made.
	syncedAt atomic.Pointer[time.Time]
	// clears counts the times that the cache could not be vouched for.
	clears atomic.Uint64
	// generation also counts the clears that found the cache empty.
	generation atomic.Uint64
}

// New returns a store that is not yet running.
func New(cfg Config) *Store {
	s := &Store{cfg: cfg, documents: map[string]*document{}, reloads: newReloads()}
	s.Cache = resolve.New(resolve.Config{Links: s, Blocklist: &s.blocks, CacheBytes: cfg.CacheBytes, Far: true, Now: cfg.Now})
	s.lookups = admission.NewQueue(2*maxLookups, 0) // one flow gets half
	s.syncedAt.Store(new(time.Now()))
	Follow(s, protocol.DocumentSite, s.setSite)
	Follow(s, protocol.DocumentBlocks, s.blocks.set)
	Follow(s, protocol.DocumentMends, s.setMends)
	return s
}

// Serving reports whether the edge knows its domains, and its key is not refused. Otherwise it must serve nothing.
func (s *Store) Serving() bool { return s.serving.Load() }

// Lag returns the time since the edge last knew of every change that its origin did.
func (s *Store) Lag() time.Duration { return time.Since(*s.syncedAt.Load()) }

// Clears returns how often the whole cache was dropped, because the changes that the edge had missed could not be listed.
func (s *Store) Clears() uint64 { return s.clears.Load() }

// Generation changes after the cache has been cleared. What was put there under an earlier one may be gone.
func (s *Store) Generation() uint64 { return s.generation.Load() }

// WaitingLookups returns how many lookups wait for their turn to ask an origin.
func (s *Store) WaitingLookups() int { return s.lookups.Waiting() }
