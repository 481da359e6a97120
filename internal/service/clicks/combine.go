package clicks

import (
	"bytes"
	"context"
	"fmt"
	"slices"

	"ringlet/internal/concurrency/admission"
)

// These bound what [Combine] unpacks.
const (
	maxCombinedEntries = 10_000
	maxCombinedBytes   = 16 << 20
)

// Combine unpacks several results of [Pack] into the entries of one batch, so that a store writes each subject once.
func Combine(ctx context.Context, packs [][]byte) ([]Entry, error) {
	var all []Entry
	size := 0
	for i, packed := range packs {
		admission.Yield(ctx)
		entries, err := Unpack(packed)
		if err != nil {
			return nil, fmt.Errorf("number %d cannot be read: %w", i+1, err)
		}
		all = append(all, entries...)
		for _, e := range entries {
			size += len(e.Detail)
		}
		if len(all) > maxCombinedEntries || size > maxCombinedBytes {
			return nil, fmt.Errorf("they have more than %d entries or %d MiB", maxCombinedEntries, maxCombinedBytes>>20)
		}
	}
	slices.SortStableFunc(all, func(a, b Entry) int { return bytes.Compare(a.Subject[:], b.Subject[:]) })
	var combined []Entry
	for _, e := range all {
		if len(combined) == 0 || combined[len(combined)-1].Subject != e.Subject {
			combined = append(combined, Entry{Subject: e.Subject})
		}
		sum := &combined[len(combined)-1]
		sum.Key = e.Key
		sum.Count.Add(e.Count)
		sum.Detail = append(sum.Detail, e.Detail...)
	}
	return combined, nil
}
