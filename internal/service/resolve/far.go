package resolve

import (
	"github.com/maypok86/otter/v2"

	"ringlet/internal/link"
)

// This file is for an edge, whose store is far away. It hears of a change without the new record, and gets links that nobody has opened.

// AheadPercent is the most of an edge's cache that links which were sent ahead may take.
const AheadPercent = 80

// Absent is a far store's [link.ErrNotFound]. It saves [Resolver.Alias] a round trip.
type Absent struct{ Alias string }

func (*Absent) Error() string { return link.ErrNotFound.Error() }
func (*Absent) Unwrap() error { return link.ErrNotFound }

// Outdate drops a link unless it has reached a revision, and reports whether it did. Revision zero drops any.
func (r *Resolver) Outdate(key link.Key, revision int64) (dropped bool) {
	r.floors.raise(key, revision)
	for _, c := range r.caches {
		c.Compute(key, func(cached *Entry, found bool) (*Entry, otter.ComputeOp) {
			if found && revision != 0 && cached.Label.Revision >= revision {
				return nil, otter.CancelOp
			}
			dropped = dropped || found
			return nil, otter.InvalidateOp // this also voids a load in flight
		})
	}
	return dropped
}

// Clear drops every link, and those that are being loaded.
func (r *Resolver) Clear() {
	r.clears.Add(1)
	for _, c := range r.caches {
		c.InvalidateAll()
	}
	r.shareRoom()
}

// Put caches a link that no visitor has asked for. It reports false if a later revision has been heard of.
//
// A link that was sent ahead is kept apart while [Resolver.HasRoomAhead], since a full cache prefers any link that has been opened.
func (r *Resolver) Put(record *link.Record, ahead bool) (current bool) {
	into, other := r.owned, r.ahead
	if ahead && r.FitsAhead(record.Key) {
		into, other = other, into
	}
	into.Compute(record.Key, func(*Entry, bool) (*Entry, otter.ComputeOp) {
		// After a flood of changes the floor may be missing. The next sync then drops the link, if it is old.
		floor, _ := r.floors.of(record.Key)
		if current = record.Revision >= floor; !current {
			return nil, otter.CancelOp
		}
		return r.newEntry(record), otter.WriteOp
	})
	if current {
		other.Invalidate(record.Key)
	}
	r.shareRoom()
	return current
}

// FitsAhead reports whether a link that is sent ahead has its place already, or would get one.
func (r *Resolver) FitsAhead(key link.Key) bool {
	_, found := r.ahead.GetEntryQuietly(key)
	return found || r.HasRoomAhead()
}

// SizeAhead measures the links that were sent ahead.
func (r *Resolver) SizeAhead() (links int, bytes uint64) {
	return r.ahead.EstimatedSize(), r.ahead.WeightedSize()
}

// HasRoomAhead reports whether more links may be sent ahead.
func (r *Resolver) HasRoomAhead() bool {
	return int64(r.ahead.WeightedSize()) < r.cfg.CacheBytes/100*AheadPercent
}

// ReleaseAhead drops the links that were sent ahead, but for those that a function wants kept.
func (r *Resolver) ReleaseAhead(keep func(*link.Label) bool) {
	for key, e := range r.ahead.All() {
		if !keep(&e.Label) {
			r.ahead.Invalidate(key)
		}
	}
	r.shareRoom()
}

// shareRoom gives the opened links the room that those sent ahead do not use.
func (r *Resolver) shareRoom() {
	room := uint64(r.cfg.CacheBytes)
	r.owned.SetMaximum(room - min(r.ahead.WeightedSize(), room))
}
