package table

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/transfer/xlsx"
)

var errUnsearchable = errors.New("a part of the file cannot be read")

// Mentions reports whether any cell of a file matches, as it is stored or shown. It looks
// above the header too, and in every sheet of a workbook. It fails if it cannot see all the cells.
func Mentions(ctx context.Context, src *Source, opts Options, match func(cell string) bool) (bool, error) {
	t, err := Open(ctx, src, opts)
	if err != nil {
		return false, err
	}
	defer t.Close()
	switch {
	case t.Kind == JSON && t.Sheet != "":
		return false, errUnsearchable // the other tables of a database
	case t.Kind != Workbook:
		return t.mentions(ctx, match)
	}
	book, err := xlsx.Open(ctx, src.data, src.size, opts.InMemory)
	if err != nil {
		return false, err
	}
	defer book.Close()
	for _, sheet := range book.Sheets {
		if err := sheet.Inspect(ctx, 0, nil); err != nil {
			return false, err
		}
		one := Table{sheet: sheet, all: sheetRows(ctx, sheet)}
		if found, err := one.mentions(ctx, match); found || err != nil {
			return found, err
		}
	}
	return false, nil
}

func (t *Table) mentions(ctx context.Context, match func(string) bool) (bool, error) {
	for row, err := range t.all {
		admission.Yield(ctx)
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return false, err
		}
		if row.Fault != "" {
			return false, errUnsearchable
		}
		if slices.ContainsFunc(row.Cells, match) || t.sheet != nil && slices.ContainsFunc(t.Shown(row), match) {
			return true, nil
		}
		for _, link := range row.links {
			if match(link.Target) {
				return true, nil
			}
		}
	}
	return false, nil
}
