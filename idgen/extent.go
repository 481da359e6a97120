package idgen

import (
	"context"
	"crypto/rand"
	"time"
)

// Extent bounds the IDs that a store has granted, so that another store can go on from there,
// whether or not either has [Config.Scatter].
type Extent struct {
	// Milli is the last Unix millisecond granted to any worker.
	Milli int64
	// Counts has the first compact count that is free in each datacenter. It is zero for one that is not in use.
	Counts [Datacenters]int64
}

// Add takes in the leases of a datacenter that is in use.
func (e *Extent) Add(datacenter int, rows map[string]Lease) {
	e.addWorkers(rows)
	e.Counts[datacenter] = max(e.Counts[datacenter], rows[CompactLease].Ceiling, 1)
}

func (e *Extent) addWorkers(rows map[string]Lease) {
	for worker := range Workers {
		e.Milli = max(e.Milli, rows[workerLease(worker)].Ceiling)
	}
}

// ScatteredExtent returns the extent of a generator with [Config.Scatter]. It has room for 25 billion more compact codes.
func ScatteredExtent(rows map[string]Lease) Extent {
	var e Extent
	e.addWorkers(rows)
	top := rows[CompactLease].Ceiling
	_, used := runsInWindow(rows)
	if rows[CompactLease].Holder != openWindow || used >= windowFull/2 {
		top += windowSize
	}
	for datacenter := range e.Counts {
		e.Counts[datacenter] = min(max(top-int64(datacenter)*compactShare, 0), compactShare)
	}
	return e
}

// Later returns an extent that also covers the grants up to now: of time that ran at most lead
// ahead, and of at most so many compact codes in each datacenter.
func (e Extent) Later(lead time.Duration, codes int64, now time.Time) Extent {
	e.Milli = max(e.Milli, now.UnixMilli(), epochMilli) + lead.Milliseconds()
	for datacenter, count := range e.Counts {
		if count > 0 {
			e.Counts[datacenter] = min(count+codes, compactShare)
		}
	}
	return e
}

// Left returns how many compact codes a datacenter has beyond the extent.
func (e Extent) Left(datacenter int) int64 { return compactShare - e.Counts[datacenter] }

// Skip makes a datacenter's leases go on beyond the extent. Run it before any generator starts. It is safe to repeat.
func (e Extent) Skip(ctx context.Context, leases Leases, datacenter int) error {
	return e.skipTo(ctx, leases, e.Counts[datacenter])
}

// SkipScattered is [Extent.Skip] for a generator with [Config.Scatter], whose counts go through all datacenters.
func (e Extent) SkipScattered(ctx context.Context, leases Leases) error {
	var top int64
	for datacenter, count := range e.Counts {
		if count > 0 {
			top = int64(datacenter)*compactShare + count
		}
	}
	return e.skipTo(ctx, leases, top)
}

func (e Extent) skipTo(ctx context.Context, leases Leases, count int64) error {
	rows, err := advanceWorkers(ctx, leases, 0, 0, time.UnixMilli(e.Milli), func(ceiling int64) int64 { return max(ceiling, e.Milli) })
	if err != nil {
		return err
	}
	_, err = updateLease(ctx, leases, CompactLease, rows[CompactLease], func(old Lease) (Lease, error) {
		return Lease{Holder: rand.Text(), Ceiling: max(old.Ceiling, count)}, nil
	})
	return err
}
