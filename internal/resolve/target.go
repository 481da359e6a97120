package resolve

import (
	"sync/atomic"
	"time"

	"ringlet/internal/link"
)

// Outcome is what a visitor gets.
type Outcome uint8

// The outcomes of a lookup.
const (
	Unknown Outcome = iota
	Redirect
	Expired
	Disabled
	Deleted
)

// Answer is a link as it stands at the moment of a lookup.
type Answer struct {
	Outcome  Outcome
	Status   int
	Location string
	// Remaining is the time until the link expires, or zero if it never does.
	Remaining time.Duration
}

// target is the part of a record that a redirect needs. Only readAt changes.
type target struct {
	location           string
	revision           int64
	expiresAt, purgeAt int64 // Unix milliseconds; 0 is never
	status             uint16
	outcome            Outcome
	// readAt is the resolver's tick when the link was last read, or queued to be.
	readAt atomic.Uint32
}

// entryOverhead is what a cached link costs beyond its code and destination:
// the target, otter's node and table slot, and rounding by the allocator.
const entryOverhead = 200

func weigh(key link.Key, t *target) uint32 {
	return uint32(entryOverhead + len(key.Code) + len(t.location))
}

func newTarget(r *link.Record, tick uint32) *target {
	t := &target{revision: r.Revision, expiresAt: link.Millis(r.ExpiresAt), purgeAt: link.Millis(r.PurgeAt)}
	t.readAt.Store(tick)
	switch {
	case r.Deleted:
		t.outcome = Deleted
	case r.Disabled:
		t.outcome = Disabled
	default:
		t.outcome, t.location, t.status = Redirect, r.LongURL, uint16(r.Redirect)
	}
	return t
}

// answer judges expiry on every hit, so it is exact whatever the cache evicts.
// A link that never ends does not read the clock.
func (t *target) answer(clock func() time.Time) Answer {
	a := Answer{Outcome: t.outcome, Status: int(t.status), Location: t.location}
	if t.expiresAt == 0 && t.purgeAt == 0 {
		return a
	}
	now := clock().UnixMilli()
	switch {
	case t.purgeAt != 0 && now >= t.purgeAt:
		return Answer{Outcome: Unknown}
	case t.expiresAt == 0:
		return a
	case now >= t.expiresAt:
		return Answer{Outcome: Expired}
	}
	a.Remaining = time.UnixMilli(t.expiresAt).Sub(time.UnixMilli(now))
	return a
}
