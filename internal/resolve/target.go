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
	// CDNTTL is as in [link.Record].
	CDNTTL time.Duration
}

// target is the part of a record that a redirect needs. Only readAt changes.
type target struct {
	id                 link.ID
	location           string
	revision           int64
	expiresAt, purgeAt int64 // Unix milliseconds; 0 is never
	cdnSeconds         int32
	status             uint16
	outcome            Outcome
	// readAt is the resolver's tick when the link was last read, or queued to be.
	readAt atomic.Uint32
}

// entryOverhead is what a cached link costs beyond its code and destination:
// the target, otter's node and table slot, and rounding by the allocator.
const entryOverhead = 216

func weigh(key link.Key, t *target) uint32 {
	return uint32(entryOverhead + len(key.Code) + len(t.location))
}

func newTarget(r *link.Record, tick uint32) *target {
	t := &target{id: r.ID, revision: r.Revision, expiresAt: link.Millis(r.ExpiresAt), purgeAt: link.Millis(r.PurgeAt)}
	t.cdnSeconds = int32(r.CDNTTL / time.Second)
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

// record returns as much of the record as the target knows.
func (t *target) record(key link.Key) link.Record {
	r := link.Record{
		Key: key, ID: t.id, Revision: t.revision, LongURL: t.location, Redirect: int(t.status),
		Deleted: t.outcome == Deleted, Disabled: t.outcome == Disabled, CDNTTL: time.Duration(t.cdnSeconds) * time.Second,
	}
	if t.expiresAt != 0 {
		r.ExpiresAt = time.UnixMilli(t.expiresAt)
	}
	if t.purgeAt != 0 {
		r.PurgeAt = time.UnixMilli(t.purgeAt)
	}
	return r
}

func (t *target) purged(clock func() time.Time) bool {
	return t.purgeAt != 0 && clock().UnixMilli() >= t.purgeAt
}

// answer judges expiry on every hit, so it is exact whatever the cache evicts.
// A link that never ends does not read the clock.
func (t *target) answer(clock func() time.Time) Answer {
	a := Answer{Outcome: t.outcome, Status: int(t.status), Location: t.location, CDNTTL: time.Duration(t.cdnSeconds) * time.Second}
	if t.expiresAt == 0 {
		return a
	}
	now := clock().UnixMilli()
	if now >= t.expiresAt {
		return Answer{Outcome: Expired}
	}
	a.Remaining = time.UnixMilli(t.expiresAt).Sub(time.UnixMilli(now))
	return a
}
