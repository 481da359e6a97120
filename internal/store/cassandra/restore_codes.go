package cassandra

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"ringlet/idgen"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/service/backup"
	"ringlet/internal/store"
)

// No node of any release serves without a worker number. So a restore takes them all, which stops the nodes
// that had read the schema version before it was marked.
const (
	restoreHolder = "restore"
	// holdWorkersFor outlasts the start of a node.
	holdWorkersFor = 10 * time.Minute
	// minCompactCodes is what a region's number must have left, or the region gets another.
	minCompactCodes = 1_000_000_000
)

var errInUse = errors.New("the keyspace is in use")

func nodesRunIn(r *region) error {
	return fmt.Errorf("%w: a Ringlet node is running in the region %s; stop every node first (one that was killed counts for %s more)",
		errInUse, r.Name, idgen.DefaultLease)
}

func (r *Restore) checkIdle(ctx context.Context, region *region) error {
	var holders []string
	err := r.store.retryEverywhere(ctx, func(*session) (err error) {
		holders, err = region.leaseHolders(ctx)
		return err
	})
	if slices.ContainsFunc(holders, func(holder string) bool { return holder != restoreHolder }) {
		return nodesRunIn(region)
	}
	return err
}

// inEachRegion works on each region's leases, through a session in that region.
func (r *Restore) inEachRegion(ctx context.Context, work func(*region) error) error {
	regions := r.store.regions()
	return fanout.Each(len(regions), len(regions), func(i int) error {
		return r.store.retryEverywhere(ctx, func(*session) error { return work(regions[i]) })
	})
}

// holdWorkers takes all of each region's worker numbers in one conditional write, unless a node has one.
func (r *Restore) holdWorkers(ctx context.Context) error {
	until := time.Now().Add(holdWorkersFor).UnixMilli()
	return r.inEachRegion(ctx, func(region *region) error {
		leases := region.leases()
		rows, err := leases.Leases(ctx)
		if err != nil {
			return err
		}
		if err := r.checkIdle(ctx, region); err != nil {
			return refusal{err}
		}
		var swaps []statement
		for _, name := range idgen.WorkerLeases() {
			held := idgen.Lease{Holder: restoreHolder, Ceiling: max(rows[name].Ceiling, until)}
			swaps = append(swaps, leases.swapStatement(name, rows[name], held))
		}
		if err := leases.swapAll(ctx, swaps); err != nil {
			return err
		}
		if rows, err = leases.Leases(ctx); err != nil {
			return err
		}
		if slices.ContainsFunc(idgen.WorkerLeases(), func(name string) bool { return rows[name].Holder != restoreHolder }) {
			return refusal{nodesRunIn(region)}
		}
		return nil
	})
}

// freeWorkers undoes holdWorkers.
func (r *Restore) freeWorkers(ctx context.Context) error {
	return r.inEachRegion(ctx, func(region *region) error {
		leases := region.leases()
		rows, err := leases.Leases(ctx)
		var swaps []statement
		for name, lease := range rows {
			if lease.Holder == restoreHolder {
				swaps = append(swaps, leases.swapStatement(name, lease, idgen.Lease{Ceiling: lease.Ceiling}))
			}
		}
		if err != nil || swaps == nil {
			return err
		}
		return leases.swapAll(ctx, swaps)
	})
}

// issuedCodes covers what the backup's store can have issued by now, and what this keyspace has.
func (r *Restore) issuedCodes(ctx context.Context, h backup.Header) (idgen.Extent, error) {
	codes := h.Identity.Codes
	err := r.store.addLeases(ctx, &codes)
	later := store.IssuedSince(codes, h.Taken, time.Now())
	for number, count := range h.Identity.Codes.Counts {
		// A store may have got this number after the backup. But if that guess could use a number up, an old backup would leave none.
		// A random start then keeps two restores of it apart.
		if count == 0 && later.Left(number) < minCompactCodes {
			later.Counts[number] = codes.Counts[number] + rand.Int64N(codes.Left(number)/2+1)
		}
	}
	return later, err
}

// renumber stores the regions' numbers for a backup. It comes before the load, since clicks are stored by number.
func (r *Restore) renumber(ctx context.Context, c *catalog, h backup.Header) error {
	codes, err := r.issuedCodes(ctx, h)
	if err != nil {
		return err
	}
	c.reserveNumbers(codes)
	stored, _ := json.Marshal(c.regions) // plain data
	if err := r.putMeta(ctx, metaRegions, stored); err != nil {
		return err
	}
	r.useNumbers(c)
	return nil
}

// reserveNumbers gives a new number, while there is one, to each region that is short of compact codes. It
// then lengthens the list, so that no region that is added later gets a number of the extent.
func (c *catalog) reserveNumbers(codes idgen.Extent) {
	fillUpTo := func(length int) {
		c.regions = append(c.regions, make([]regionEntry, max(length-len(c.regions), 0))...)
	}
	for number := range len(c.regions) {
		if !c.inUse(number) {
			continue
		}
		// The restore writes to every region, so none needs filling.
		c.regions[number].Founding = true
		if codes.Left(number) >= minCompactCodes {
			continue
		}
		for next := len(c.regions); next < idgen.Datacenters; next++ {
			if codes.Left(next) >= minCompactCodes {
				fillUpTo(next)
				c.regions = append(c.regions, c.regions[number])
				c.regions[number] = regionEntry{} // it has no clicks to look for
				break
			}
		}
	}
	for number, count := range codes.Counts {
		if count > 0 {
			fillUpTo(number + 1)
		}
	}
}

func (r *Restore) useNumbers(c *catalog) {
	for _, region := range r.store.regions() {
		region.number = c.number(region.Name)
	}
}

// skipCodes also frees the worker numbers.
func (r *Restore) skipCodes(ctx context.Context, h backup.Header) error {
	codes, err := r.issuedCodes(ctx, h)
	if err != nil {
		return err
	}
	err = r.inEachRegion(ctx, func(region *region) error { return codes.Skip(ctx, region.leases(), region.number) })
	if err != nil {
		return fmt.Errorf("skip the codes that may have been issued: %w", err)
	}
	return nil
}
