// Package store holds what the embedded and Cassandra stores have in common.
// The interfaces that they implement are declared by the services that use them.
package store

import (
	"context"
	"time"

	"ringlet/idgen"
)

// Region holds the parameters of a region's generated codes. They never change.
type Region struct {
	// Number is the datacenter number inside generated codes.
	Number int
	// ShuffleKey keys the permutation of IDs. With another key, new codes
	// would collide with old ones.
	ShuffleKey []byte
}

// A region that is cut off goes on minting beyond the last leases that others saw.
// These margins allow for ten days of that at full load, and for any sane clock.
const (
	timeSlack  = 10 * 24 * time.Hour
	countSlack = 1 << 30
)

// Reach is the highest time and counter that a region's leases are known to have granted.
type Reach struct {
	millis, count int64
}

// Extend returns a reach that covers leases too.
func (r Reach) Extend(leases map[string]idgen.Lease) Reach {
	for name, lease := range leases {
		if name == idgen.CompactLease {
			r.count = max(r.count, lease.Ceiling)
		} else {
			r.millis = max(r.millis, lease.Ceiling)
		}
	}
	return r
}

// Plausible reports whether the region may have minted an ID that bears its number.
func (r Reach) Plausible(id idgen.ID, now time.Time) bool {
	if id.Style == idgen.Compact {
		return id.Sequence < r.count+countSlack
	}
	return id.Time.Before(time.UnixMilli(max(r.millis, now.UnixMilli())).Add(timeSlack))
}

const (
	// peakCodesPerSecond is four times the burst that a region is sized for.
	peakCodesPerSecond = 20_000
	// leasedAhead covers the compact codes that nodes had leased but not yet used.
	leasedAhead = 10_000_000
	// clockLead is how far a node's codes may have run ahead of the clock.
	clockLead = time.Hour
)

// SkipIssuedCodes moves a region's restored leases past every code that can
// have been issued since the backup, which is age old. Those links are lost,
// but their codes must not lead somewhere else.
func SkipIssuedCodes(ctx context.Context, leases idgen.Leases, age time.Duration, now time.Time) error {
	return idgen.Advance(ctx, leases, clockLead, mostCodesIn(age), now)
}

// SkipScatteredCodes is [SkipIssuedCodes] for the embedded store, whose generator scatters its codes.
func SkipScatteredCodes(ctx context.Context, leases idgen.Leases, age time.Duration, now time.Time) error {
	return idgen.AdvanceScattered(ctx, leases, clockLead, mostCodesIn(age), now)
}

// IssuedSince widens the extent that a backup has by every code that can have been issued since it was taken.
func IssuedSince(codes idgen.Extent, taken, now time.Time) idgen.Extent {
	return codes.Later(clockLead, mostCodesIn(max(now.Sub(taken), 0)), now)
}

func mostCodesIn(age time.Duration) int64 {
	return int64(age.Seconds())*peakCodesPerSecond + leasedAhead
}
