// Package links is the write path: it checks, creates, lists, edits, deletes
// and restores the links of a workspace.
package links

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/geo"
	"ringlet/idgen"
	"ringlet/internal/concurrency/keylock"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/passwords"
	"ringlet/internal/service/webhooks"
)

// parallelism bounds the store calls that one request has in flight.
const parallelism = 32

// Codes hands out generated codes, none of them twice.
type Codes interface {
	Next(ctx context.Context, style idgen.Style) (string, error)
}

// Changes is told of every write before the write is acknowledged.
type Changes interface {
	Committed(record *link.Record)
	// Uncertain follows a write that may or may not have happened.
	Uncertain(key link.Key)
	// AwaitRoom holds a bulk edit back while the caches are behind with the changes so far.
	AwaitRoom(ctx context.Context) error
}

// Sharing is locked from the search for a reusable link until the new one is
// stored, so that concurrent requests for one URL make one link.
type Sharing interface {
	Lock(ctx context.Context, terms ...link.Term) (unlock func(), err error)
}

// Quotas holds callers to their monthly quotas.
type Quotas interface {
	// Spend counts links about to be made, or refuses them all. refund takes back those that were not made after all.
	Spend(ctx context.Context, caller *access.Principal, links int) (refund func(links int), err error)
}

// Workspaces knows which workspaces there are, and watches operators in them.
type Workspaces interface {
	// CheckWorkspace refuses a name that no workspace has.
	CheckWorkspace(ctx context.Context, name string) error
	// NoteHourly adds an event to the audit log, unless it has been added this hour.
	NoteHourly(ctx context.Context, event wire.Event)
}

// Config holds a service's collaborators and settings. All are required but Bulk, Webhooks, Gate, Places and DefaultTTL.
type Config struct {
	Links      Links
	Index      Index
	Versions   Versions
	Claims     Claims
	Bulk       Bulk
	Codes      Codes
	Changes    Changes
	Quotas     Quotas
	Sharing    Sharing
	Tags       Tags
	Limits     Limits
	Domains    *domains.Set
	Workspaces Workspaces
	Mends      *Mends
	Audit      *audit.Log
	Passwords  *passwords.Hasher
	Webhooks   *webhooks.Service
	// Env and Places are as for a visit.
	Env    *link.Env
	Places *geo.Database
	// Gate is nil on a store that serves one node.
	Gate       Gate
	Style      idgen.Style
	DefaultTTL time.Duration
	// DeletedFor and ExpiredFor are how long a link that has ended is kept.
	DeletedFor, ExpiredFor time.Duration
	Now                    func() time.Time
}

// Service is safe for concurrent use.
type Service struct {
	cfg Config
	// writing queues this node's swaps on a key, which would only defeat each
	// other in the store. Correctness does not rest on it.
	writing keylock.Set[link.Key]
	// retrying makes a retry wait for an attempt that is still running here.
	retrying keylock.Set[ClaimName]

	idMu   sync.Mutex
	lastID time.Time

	created, collisions atomic.Uint64
}

// New returns a service.
func New(cfg Config) *Service {
	return &Service{cfg: cfg}
}

// Stats counts what the service has done since it started.
type Stats struct {
	Created uint64
	// Collisions counts generated codes that were passed over because an alias held them.
	Collisions uint64
}

// Stats returns the current figures.
func (s *Service) Stats() Stats {
	return Stats{Created: s.created.Load(), Collisions: s.collisions.Load()}
}

// newID returns IDs in rising order, so that lists keep the order of a batch.
// If the clock was set back by a second or more, IDs go back with it. An imported
// link may bring its own time.
func (s *Service) newID(created time.Time) link.ID {
	if !created.IsZero() {
		return link.NewID(created, rand.Uint64())
	}
	s.idMu.Lock()
	defer s.idMu.Unlock()
	now := s.cfg.Now().Truncate(time.Microsecond)
	if ahead := s.lastID.Sub(now); ahead >= 0 && ahead < time.Second {
		now = s.lastID.Add(time.Microsecond)
	}
	s.lastID = now
	return link.NewID(now, rand.Uint64())
}
