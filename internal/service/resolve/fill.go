package resolve

import (
	"context"
	"errors"

	"github.com/maypok86/otter/v2"

	"ringlet/internal/link"
)

// fill loads a link into a cache, once for all concurrent lookups of its key.
func (r *Resolver) fill(key link.Key, owned bool) (*Entry, error) {
	if r.misses.holds(key, r.cfg.Now()) {
		return nil, link.ErrNotFound
	}
	into := r.hot
	if owned {
		into = r.owned
	}
	clears := r.clears.Load()
	e, err := into.Get(r.deadlines.next(), key, otter.LoaderFunc[link.Key, *Entry](func(ctx context.Context, key link.Key) (*Entry, error) {
		began := r.misses.begin(key, r.cfg.Now())
		record, err := r.fetch(ctx, key, owned)
		if absent, far := errors.AsType[*Absent](err); far {
			// The miss is not remembered, since news of the link's creation would come too late for its first visitor.
			r.aliases.Set(key, foundAlias{code: absent.Alias, began: r.misses.begin(key.Lower(), r.cfg.Now())})
			return nil, otter.ErrNotFound
		}
		if errors.Is(err, link.ErrNotFound) || err == nil && record.Purged(r.cfg.Now()) {
			r.misses.remember(key, began)
			return nil, otter.ErrNotFound
		}
		if err != nil {
			return nil, err
		}
		return r.newEntry(&record), nil
	}))
	if r.clears.Load() != clears {
		into.Invalidate(key)
	}
	if errors.Is(err, otter.ErrNotFound) {
		return nil, link.ErrNotFound
	}
	return e, err
}

// fetch asks at most one peer, and then the store unless the peer gave a current answer.
func (r *Resolver) fetch(ctx context.Context, key link.Key, owned bool) (link.Record, error) {
	peers := r.cfg.Peers
	switch {
	case !owned:
		record, err := peers.AskOwner(ctx, key)
		if (err == nil || errors.Is(err, link.ErrNotFound)) && r.floors.allow(key, record.Revision) {
			return record, err
		}
	case peers != nil:
		if record, ok := peers.AskFormerOwner(ctx, key); ok && r.floors.allow(key, record.Revision) {
			return record, nil
		}
	}
	r.loads.Add(1)
	return r.cfg.Links.Get(ctx, key)
}
