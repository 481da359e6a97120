package idgen

import (
	"context"
	"crypto/rand"
	"fmt"
	"time"
)

// Lease is one row of the store. Raising its Ceiling grants the range between
// the old value and the new to whoever made the swap.
type Lease struct {
	// Holder is, in a worker row, a token made at the generator's start, or ""
	// once the number is freed. In the compact row it is unique to the grant.
	Holder string
	// Ceiling is, in a worker row, the last Unix millisecond granted. In the
	// compact row it is the first count not yet granted.
	Ceiling int64
}

// Leases holds the rows of one region. Rows are permanent and change only by
// compare-and-swap. They are named "worker-00" to "worker-63" and [CompactLease].
// With [Config.Scatter] there is also a row for each start that issues a compact code.
type Leases interface {
	// Leases returns all rows in one read, which may be stale. A missing row
	// is the zero Lease.
	Leases(ctx context.Context) (map[string]Lease, error)
	// SwapLease atomically and durably sets a row to next if it equals old,
	// the zero Lease meaning that there is no row yet. Otherwise it returns the
	// row as it is. After an error the swap may or may not have been applied.
	SwapLease(ctx context.Context, name string, old, next Lease) (current Lease, swapped bool, err error)
}

// CompactLease names the row that counts compact codes.
const CompactLease = "compact"

const (
	storeTimeout = 5 * time.Second
	// maxLostSwaps ends a run of lost swaps. Each loss is another node's win,
	// so a sound store stays below it with every worker competing.
	maxLostSwaps = 4 * Workers
)

func workerLease(worker int) string {
	return fmt.Sprintf("worker-%02d", worker)
}

// WorkerLeases returns the names of the workers' rows.
func WorkerLeases() []string {
	names := make([]string, Workers)
	for worker := range names {
		names[worker] = workerLease(worker)
	}
	return names
}

// Advance makes leases safe to use after they were restored from a backup,
// which has forgotten the grants made since. It frees every worker number with
// a ceiling of at least now+by, and moves the compact counter on by codes.
//
// Run it before any generator starts. After an error, run it again: jumping
// twice only skips more codes.
func Advance(ctx context.Context, leases Leases, by time.Duration, codes int64, now time.Time) error {
	rows, err := advanceWorkers(ctx, leases, by, codes, now, func(ceiling int64) int64 {
		return max(ceiling, now.Add(by).UnixMilli(), epochMilli)
	})
	if err != nil {
		return err
	}
	_, err = updateLease(ctx, leases, CompactLease, rows[CompactLease], func(old Lease) (Lease, error) {
		if left := compactShare - old.Ceiling; codes > left {
			return Lease{}, fmt.Errorf("cannot skip %d compact codes: %d are left", codes, left)
		}
		return Lease{Holder: rand.Text(), Ceiling: old.Ceiling + codes}, nil
	})
	return err
}

// advanceWorkers checks an advance, frees every worker number with a raised ceiling, and returns the rows as they were.
func advanceWorkers(
	ctx context.Context, leases Leases, by time.Duration, codes int64, now time.Time, raise func(ceiling int64) int64,
) (map[string]Lease, error) {
	if by < 0 || codes < 0 {
		return nil, fmt.Errorf("cannot advance by %s and %d codes: leases only move forward", by, codes)
	}
	until := now.Add(by)
	if until.UnixMilli() > lastMilli {
		return nil, timeOutOfRange(until)
	}
	rows, err := readLeases(ctx, leases)
	if err != nil {
		return nil, err
	}
	// Missing rows too: their numbers may have been first used after the backup.
	for worker := range Workers {
		name := workerLease(worker)
		_, err := updateLease(ctx, leases, name, rows[name], func(old Lease) (Lease, error) {
			return Lease{Ceiling: raise(old.Ceiling)}, nil
		})
		if err != nil {
			return nil, err
		}
	}
	return rows, nil
}

// updateLease swaps a row for change(row) and returns what it wrote. It starts
// from a guess at the row and learns the truth from each swap that it loses.
func updateLease(ctx context.Context, leases Leases, name string, row Lease, change func(Lease) (Lease, error)) (Lease, error) {
	for range maxLostSwaps {
		next, err := change(row)
		if err != nil {
			return Lease{}, err
		}
		current, swapped, err := swapLease(ctx, leases, name, row, next)
		if err != nil {
			return Lease{}, err
		}
		if swapped {
			return next, nil
		}
		row = current
	}
	return Lease{}, fmt.Errorf("swap lease %s: lost %d times in a row", name, maxLostSwaps)
}

func readLeases(ctx context.Context, leases Leases) (map[string]Lease, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	rows, err := leases.Leases(ctx)
	if err != nil {
		return nil, fmt.Errorf("read leases: %w", err)
	}
	return rows, nil
}

func swapLease(ctx context.Context, leases Leases, name string, old, next Lease) (Lease, bool, error) {
	ctx, cancel := context.WithTimeout(ctx, storeTimeout)
	defer cancel()
	current, swapped, err := leases.SwapLease(ctx, name, old, next)
	if err != nil {
		return Lease{}, false, fmt.Errorf("swap lease %s: %w", name, err)
	}
	return current, swapped, nil
}
