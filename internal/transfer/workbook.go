package transfer

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"

	encodings "golang.org/x/text/encoding/unicode"

	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
	"ringlet/internal/transfer/xlsx"
)

// IsWorkbook reports whether the file is an .xlsx workbook.
func (f *File) IsWorkbook() bool { return f.table.Kind == table.Workbook }

// WriteWorkbook writes the workbook again, with the short URLs of result, which is what
// an import of it wrote to its job's Out. If that ends early, the other rows stay as they are.
func (f *File) WriteWorkbook(ctx context.Context, w io.Writer, result io.Reader) error {
	records := csv.NewReader(encodings.UTF8BOM.NewDecoder().Reader(result))
	records.FieldsPerRecord = -1
	records.ReuseRecord = true
	header, err := records.Read()
	if err != nil {
		return fmt.Errorf("read the short URLs: %w", err)
	}
	column := len(f.layout.header)
	if len(header) == column {
		column = slices.Index(f.layout.allWords, "shorturl")
	}
	entries := func(yield func(xlsx.Entry, error) bool) {
		for row, err := range f.rows(ctx) {
			var record []string
			if err == nil {
				record, err = records.Read()
			}
			if errors.Is(err, io.EOF) {
				return
			}
			short := cellAt(record, column)
			if err == nil && column < len(f.layout.header) && short == cell.GuardData(cellAt(f.outCells(row), column)) {
				continue
			}
			if !yield(xlsx.Entry{Line: row.Line, Text: short}, err) {
				return
			}
		}
	}
	return f.table.WriteWorkbook(ctx, w, column, cellAt(header, column), entries)
}

// outCells returns a row for CSV: as a spreadsheet shows it, but with the target of a destination's hyperlink, which CSV cannot hold.
func (f *File) outCells(row table.Row) []string {
	cells := f.table.Shown(row)
	column := f.layout.at[longURL]
	if target := row.Hyperlink(column).Target; target != "" {
		cells = append(cells, make([]string, max(column+1-len(cells), 0))...)
		cells[column] = target
	}
	return cells
}

// destination returns the row's URL, which for a hyperlink is its target.
func (r *rowReader) destination() string {
	link := r.row.Hyperlink(r.layout.at[longURL])
	if link.Fault != "" {
		r.check(longURL, errors.New(link.Fault))
	}
	if link.Target != "" {
		return cell.Trim(link.Target)
	}
	return r.exact(longURL)
}

// showsOtherURL holds for a hyperlink whose text is a URL that its target does not contain, as after a correction of the text alone.
func (r *rowReader) showsOtherURL() bool {
	target := r.row.Hyperlink(r.layout.at[longURL]).Target
	if target == "" {
		return false
	}
	text := r.exact(longURL)
	return urlStart.MatchString(text) && !strings.Contains(target, text)
}

// shownRef returns the ref as a spreadsheet shows it, since that is how other systems know the recipient.
func (r *rowReader) shownRef() string {
	if !r.IsWorkbook() || !r.HasRefs() {
		return r.text(ref)
	}
	shown := rowReader{File: r.File, row: table.Row{Cells: r.table.Shown(r.row)}}
	return shown.text(ref)
}

// formerRef returns the ref of an import that read only the cell's value, such as 42 for C-0042, or "" if that is the same.
func (f *File) formerRef(row table.Row, shown string) string {
	if value := (&rowReader{File: f, row: row}).text(ref); value != shown {
		return value
	}
	return ""
}

// identifyingURL returns the URL that goes into a row's identity. For a hyperlink that shows a URL it is the one
// that is shown, not the target, so that the row finds the link of an import that read only the cell's text.
func (f *File) identifyingURL(row table.Row, destination string) string {
	if row.Hyperlink(f.layout.at[longURL]).Target == "" {
		return destination
	}
	text := (&rowReader{File: f, row: row}).exact(longURL)
	if urlStart.MatchString(text) || strings.ContainsAny(text, ".:") && !strings.ContainsFunc(text, unicode.IsSpace) {
		return text
	}
	return destination
}
