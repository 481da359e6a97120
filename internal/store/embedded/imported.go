package embedded

import (
	"context"
	"slices"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

func importedKey(term link.Term, id link.ID) []byte {
	return slices.Concat([]byte{spaceImported}, term[:], id[:])
}

func (b batch) putImported(r *link.Record) {
	for _, term := range r.ImportedTerms() {
		b.set(importedKey(term, r.ID), appendNumbers(nil, r.ImportedClicks))
	}
}

func (b batch) dropImported(r *link.Record) {
	for _, term := range r.ImportedTerms() {
		b.delete(importedKey(term, r.ID))
	}
}

// ListImported implements [clicks.Backfiller].
func (s *Store) ListImported(ctx context.Context, records []link.Record) error {
	imported := slices.DeleteFunc(slices.Clone(records), func(r link.Record) bool { return r.ImportedClicks == 0 })
	return s.backfill(ctx, imported, func(b batch, r *link.Record) error {
		b.putImported(r)
		return nil
	})
}

// SumImported implements [clicks.Reader].
func (s *Store) SumImported(ctx context.Context, term link.Term) (sum int64, err error) {
	rows := 0
	// No ID begins with 0xff.
	err = s.each(importedKey(term, link.ID{}), importedKey(term, link.ID{0xff}), func(_, value []byte) bool {
		var imported int64
		cutNumbers(value, &imported)
		sum += imported
		rows++
		if rows%1024 == 0 {
			admission.Yield(ctx)
		}
		return true
	})
	return sum, err
}
