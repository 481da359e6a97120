package table

import (
	"context"
	"errors"
	"io"
	"iter"
	"strings"

	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/xlsx"
)

// ErrTooLarge marks a workbook that would take too much memory or disk.
var ErrTooLarge = xlsx.ErrTooLarge

func (t *Table) openWorkbook(ctx context.Context, src *Source, opts Options) error {
	t.Kind = Workbook
	t.Converted = true
	if src.Streaming() {
		if _, err := io.Copy(io.Discard, src.open()); err != nil { // a zip file's index is at its end
			return err
		}
	}
	book, err := xlsx.Open(ctx, src.data, src.size, opts.InMemory)
	if err != nil {
		return err
	}
	t.release = book.Close
	if err := t.findSheet(ctx, book, opts); err != nil {
		return err
	}
	return t.sheet.Inspect(ctx, t.HeaderLine, t.Header)
}

func (t *Table) noSuchSheet(name string, all []string) error {
	return option.Errorf("%s: there is no %s %q with rows in it; the %[2]ss are %.40[4]q",
		option.Sheet, t.SheetNoun(), name, all[:min(len(all), 20)])
}

// findSheet takes the sheet that was named, or else the first visible one with a header that scores.
func (t *Table) findSheet(ctx context.Context, book *xlsx.Book, opts Options) error {
	var best candidate
	var names []string
	for _, sheet := range book.Sheets {
		names = append(names, sheet.Name)
		wanted := strings.EqualFold(sheet.Name, opts.Sheet) || opts.Sheet == "" && sheet.Visible
		if !wanted {
			continue
		}
		rows, err := firstRows(sheetRows(ctx, sheet), 0)
		if err != nil {
			return err
		}
		header := findHeader(rows, opts.Score)
		switch {
		case best.score > 0 && header.score > 0:
			t.OtherSheets = append(t.OtherSheets, sheet.Name)
		case best.score == 0 && header.beats(best), t.sheet == nil && len(rows) > 0:
			best = header
			t.sheet = sheet
		}
	}
	switch {
	case t.sheet == nil && opts.Sheet != "":
		return t.noSuchSheet(opts.Sheet, names)
	case t.sheet == nil:
		return errors.New("the workbook is empty")
	}
	t.Sheet = t.sheet.Name
	t.all = sheetRows(ctx, t.sheet)
	t.setHeader(best)
	return nil
}

func sheetRows(ctx context.Context, sheet *xlsx.Sheet) reader {
	return func(yield func(Row, error) bool) {
		for stored, err := range sheet.Rows(ctx) {
			row := Row{Line: stored.Line, stored: stored.Cells, links: stored.Links}
			if stored.TooLong {
				row.Fault = tooLong
			}
			row.Cells = make([]string, 0, len(stored.Cells))
			for _, c := range stored.Cells {
				row.Cells = put(row.Cells, c.Column, c.Text)
			}
			if !yield(row, err) {
				return
			}
		}
	}
}

// put sets a cell, and adds empty ones before it as needed.
func put(cells []string, column int, text string) []string {
	if column >= len(cells) {
		cells = append(cells, make([]string, column+1-len(cells))...)
	}
	cells[column] = text
	return cells
}

// Shown returns a row's cells as a spreadsheet shows them. Only those of a workbook differ from the row's own.
func (t *Table) Shown(row Row) []string {
	if t.sheet == nil {
		return row.Cells
	}
	cells := make([]string, len(row.Cells))
	for i := range row.stored {
		c := &row.stored[i]
		cells[c.Column] = t.sheet.Shown(c)
		if c.Text == "" {
			cells[c.Column] = row.links[c.Column].Label
		}
	}
	return cells
}

// Hyperlink returns the hyperlink of a cell. It is zero for a cell without one.
func (r Row) Hyperlink(column int) xlsx.Hyperlink { return r.links[column] }

// Destination returns the target of a cell's hyperlink, or else the cell. One that is not there is empty.
func (r Row) Destination(column int) string {
	if target := r.links[column].Target; target != "" || column < 0 || column >= len(r.Cells) {
		return target
	}
	return r.Cells[column]
}

// WriteWorkbook writes a workbook again, with texts in a column of its sheet. A column that is past
// the header is added, under the name. The entries must be in the order of their rows.
func (t *Table) WriteWorkbook(ctx context.Context, w io.Writer, column int, name string, entries iter.Seq2[xlsx.Entry, error]) error {
	if column < len(t.Header) {
		return t.sheet.Fill(ctx, w, column, entries)
	}
	return t.sheet.Append(ctx, w, name, entries)
}

// CanFill reports whether [Table.WriteWorkbook] can put texts in one of the file's own columns.
func (t *Table) CanFill(column int) bool { return t.sheet == nil || t.sheet.CanFill(column) }
