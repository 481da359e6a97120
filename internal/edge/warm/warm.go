// Package warm loads the campaigns that are sent ahead into an edge's cache, and shares the room among them.
package warm

import (
	"context"
	"log/slog"
	"sync/atomic"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/edge"
	"ringlet/internal/edge/origins"
	"ringlet/internal/link"
	"ringlet/internal/service/edges/protocol"
)

const (
	// idlePause is how soon the loader notices a new order, or a cache that was cleared.
	idlePause   = 100 * time.Millisecond
	retryAfter  = time.Second
	pageTimeout = 30 * time.Second
)

// Loader follows the origin's orders. It is safe for concurrent use.
type Loader struct {
	store   *edge.Store
	origins *origins.Set
	logger  *slog.Logger
	// given has the origin's orders until Run takes them.
	given atomic.Pointer[[]protocol.WarmOrder]
	// orders is never changed in place. Only Run may look into an order.
	orders   atomic.Pointer[orders]
	progress atomic.Pointer[progress]
	// generation is that of the cache which the orders describe. It belongs to Run.
	generation uint64
}

type progress struct {
	generation uint64
	orders     []protocol.WarmProgress
}

// New returns a loader. It must be called before the store runs.
func New(store *edge.Store, from *origins.Set, logger *slog.Logger) *Loader {
	l := &Loader{store: store, origins: from, logger: logger}
	l.orders.Store(&orders{})
	l.progress.Store(&progress{})
	edge.Follow(store, protocol.DocumentWarm, func(given []protocol.WarmOrder) { l.given.Store(&given) })
	return l
}

// Covers reports whether a link is in a campaign that is sent ahead.
func (l *Loader) Covers(r *link.Record) bool { return l.orders.Load().cover(r.Workspace, r.Tags) }

// Progress returns how far each order is. It returns none between a clearing of the cache and the new start.
func (l *Loader) Progress() []protocol.WarmProgress {
	if p := l.progress.Load(); p.generation == l.store.Generation() {
		return p.orders
	}
	return nil
}

// Run loads one page after another, until ctx ends.
func (l *Loader) Run(ctx context.Context) {
	for ctx.Err() == nil {
		if given := l.given.Swap(nil); given != nil {
			l.replaceOrders(*given)
		}
		l.restartIfCleared()
		l.publish()
		if o := l.orders.Load().next(time.Now()); o != nil {
			l.loadPage(ctx, o)
		} else {
			wait.For(ctx, idlePause)
		}
	}
}

// replaceOrders drops the links of the orders that have ended. One that is given anew keeps its links meanwhile.
func (l *Loader) replaceOrders(given []protocol.WarmOrder) {
	before, after := *l.orders.Load(), orders{}
	for _, g := range given {
		o := before[g.Campaign]
		if o == nil || o.ID != g.ID {
			o = newOrder(g)
		}
		if o.state == wire.WarmFull {
			o.state = wire.WarmLoading
		}
		after[g.Campaign] = o
	}
	l.orders.Store(&after)
	l.store.Cache.ReleaseAhead(func(label *link.Label) bool { return after.cover(label.Workspace, label.Tags) })
}

func (l *Loader) restartIfCleared() {
	generation := l.store.Generation()
	if generation == l.generation {
		return
	}
	l.generation = generation
	for _, o := range *l.orders.Load() {
		*o = *newOrder(o.WarmOrder)
	}
}

func (l *Loader) publish() {
	p := &progress{generation: l.generation}
	for _, o := range *l.orders.Load() {
		p.orders = append(p.orders, protocol.WarmProgress{Order: o.ID, State: o.state, Loaded: o.loaded})
	}
	l.progress.Store(p)
}

func (l *Loader) loadPage(ctx context.Context, o *order) {
	call, cancel := context.WithTimeout(ctx, pageTimeout)
	defer cancel()
	var page protocol.WarmAnswer
	if err := l.origins.Call(call, protocol.PathWarm, &protocol.WarmRequest{Campaign: o.Campaign, Below: o.below}, &page, 0); err != nil {
		if o.state != wire.WarmRetrying && ctx.Err() == nil {
			l.logger.Warn("cannot load a campaign's links; trying again", "workspace", o.Workspace, "tag", o.Tag, "err", err)
		}
		o.state = wire.WarmRetrying
		o.retryAt = time.Now().Add(retryAfter)
		return
	}
	o.state = wire.WarmLoading
	allFit := l.put(o, &page)
	switch {
	case !allFit && !l.makeRoom(o):
		o.state = wire.WarmFull
		l.logger.Warn("a campaign does not fit in --cache-size", "workspace", o.Workspace, "tag", o.Tag, "loaded", o.loaded)
	case allFit && page.Next == link.ID{}:
		o.state = wire.WarmDone
		l.logger.Info("loaded a campaign", "workspace", o.Workspace, "tag", o.Tag, "links", o.loaded)
	}
}

// put caches a page, and advances the order up to the first link for which there is no room.
func (l *Loader) put(o *order, page *protocol.WarmAnswer) (allFit bool) {
	reached := o.position
	allFit = true
	l.store.Put(&page.LinksAnswer, func(r *link.Record) bool {
		allFit = allFit && l.store.Cache.FitsAhead(r.Key)
		if allFit {
			reached = position{below: r.ID, loaded: reached.loaded + 1}
		}
		return true
	})
	if allFit {
		reached.below = page.Next
	}
	o.advance(reached)
	return allFit
}

// makeRoom drops the links that no order counts on, and then those of orders with larger shares. It reports whether that was enough.
func (l *Loader) makeRoom(o *order) bool {
	all := *l.orders.Load()
	for {
		l.store.Cache.ReleaseAhead(all.hold)
		if l.store.Cache.HasRoomAhead() {
			return true
		}
		if !all.takeRoom(o) {
			return false
		}
	}
}
