// Package limits keeps the count behind a link's maxClicks: how many people it has let through.
//
// The count is stored apart from the record, by the link's ID, and only grows. So no edit resets it, and
// whatever a node has once seen of it stays a lower bound.
package limits

import (
	"context"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/maypok86/otter/v2"
	"golang.org/x/sync/singleflight"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/keylock"
	"ringlet/internal/link"
)

const (
	// maxRemembered is how many used-up links a node remembers. They take about 10 MB.
	maxRemembered = 1 << 16
	// readTimeout bounds a visitor's wait in [Service.Used].
	readTimeout = 2500 * time.Millisecond
)

// Limit is a link's click limit.
type Limit struct {
	ID  link.ID
	Key link.Key
	// Max leaves out the record's LaterClicksUsed. Floor is its ClicksUsed, from which the count goes on.
	Max, Floor int64
}

// Of returns a record's limit.
func Of(r *link.Record) Limit {
	return Limit{ID: r.ID, Key: r.Key, Max: r.MaxClicks - r.LaterClicksUsed, Floor: r.ClicksUsed}
}

// Request asks a store for some of a link's clicks.
type Request struct {
	Limit
	Clicks int64
	// Source names a run of a node, which makes one request at a time for a link.
	Source uint64
}

// Grant is a store's answer to a [Request].
type Grant struct {
	// Taken is how many of the clicks were left, and Used the count with them.
	Taken, Used int64
}

// Grant returns what a request gets from a stored count.
func (r Request) Grant(stored int64) Grant {
	used := max(stored, r.Floor)
	taken := max(min(r.Clicks, r.Max-used), 0)
	return Grant{Taken: taken, Used: used + taken}
}

// Store keeps the counts. A link that has none counts as zero, and a count goes only when its link has.
type Store interface {
	// TakeClicks adds to a count as [Request.Grant] says, atomically among all nodes, and durably before it returns.
	// After an error the clicks may have been taken.
	TakeClicks(ctx context.Context, r Request) (Grant, error)
	// ClicksUsed returns a count that includes every grant so far, or fails.
	ClicksUsed(ctx context.Context, id link.ID) (int64, error)
	// LocalClicksUsed returns a count that may lag, and needs no other region.
	LocalClicksUsed(ctx context.Context, id link.ID) (int64, error)
}

// Service is safe for concurrent use.
type Service struct {
	store  Store
	source uint64
	// usedUp has the counts of links that were seen at their limits. A raised limit is above such a count.
	usedUp *otter.Cache[link.ID, int64]
	reads  singleflight.Group

	// writing is held for a link while its count is being written.
	writing keylock.Set[link.ID]
	mu      sync.Mutex
	// gathering has the groups that visitors can still join.
	gathering map[Limit]*group
	waiting   int

	taken, refused, failed, writes atomic.Uint64
}

// New returns a service.
func New(store Store) *Service {
	return &Service{
		store: store, source: rand.Uint64(), gathering: map[Limit]*group{},
		usedUp: otter.Must(&otter.Options[link.ID, int64]{MaximumSize: maxRemembered}),
	}
}

// Used returns how many clicks are used at least, for a visitor who takes none. It may lag.
// For a link that is known to be used up it does not ask the store.
func (s *Service) Used(ctx context.Context, l Limit) (int64, error) {
	known := s.known(l)
	if known >= l.Max {
		return known, nil
	}
	stored, err, _ := s.reads.Do(string(l.ID[:]), func() (any, error) {
		ctx, cancel := forVisitors(ctx, readTimeout)
		defer cancel()
		return s.store.LocalClicksUsed(ctx, l.ID)
	})
	if err != nil {
		return known, err
	}
	used := max(known, stored.(int64))
	s.remember(l, used)
	return used, nil
}

// Count returns how many clicks are used, in all regions. If the store cannot tell, it fails,
// unless partial is set: it then returns what this region knows.
func (s *Service) Count(ctx context.Context, l Limit, partial bool) (int64, error) {
	stored, err := s.store.ClicksUsed(ctx, l.ID)
	if err != nil && partial {
		stored, err = s.store.LocalClicksUsed(ctx, l.ID)
	}
	return max(s.known(l), stored), err
}

// known returns the count as far as it is known without the store.
func (s *Service) known(l Limit) int64 {
	used, _ := s.usedUp.GetIfPresent(l.ID)
	return max(used, l.Floor)
}

func (s *Service) remember(l Limit, used int64) {
	if used >= l.Max {
		s.usedUp.Set(l.ID, used)
	}
}

// forVisitors returns the context of a store call that several visitors wait for, and that so must outlive the first.
func forVisitors(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeout(admission.WithFlow(context.WithoutCancel(ctx), admission.Visits), timeout)
}

// Stats counts what the service has done since it started.
type Stats struct {
	// Taken, Refused and Failed count the calls of [Service.Take] by their result.
	Taken, Refused, Failed uint64
	// Writes counts the requests to the store, each for a group of visitors.
	Writes uint64
	// Waiting is how many visitors wait for one now.
	Waiting int
}

// Stats returns the current figures.
func (s *Service) Stats() Stats {
	s.mu.Lock()
	defer s.mu.Unlock()
	return Stats{Taken: s.taken.Load(), Refused: s.refused.Load(), Failed: s.failed.Load(), Writes: s.writes.Load(), Waiting: s.waiting}
}
