package transfer

import (
	"cmp"
	"context"
	"slices"

	"ringlet/internal/link/shorturl"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// rowWriter writes a file's rows back with their short URLs.
type rowWriter struct {
	*table.Writer
	file  *File
	width int
	// column is where the short URL goes: one past the header, unless the file is the output of an import.
	column int
	// passwords lists the columns whose values are left out.
	passwords []int
}

func (f *File) newRowWriter(ctx context.Context, job *Job, d *domains) (*rowWriter, error) {
	// JSON has not shown all its columns before its end.
	if f.table.Kind == table.JSON {
		if err := f.scan(ctx); err != nil {
			return nil, err
		}
	}
	// Whoever saved the file with a byte-order mark, or not as UTF-8, has a spreadsheet that needs the mark.
	s := cmp.Or(f.survey, &survey{nonASCII: true})
	bom := f.table.HasBOM && f.table.Kind == table.CSV || s.recoded || f.table.Converted && s.nonASCII
	l := f.layout
	w := &rowWriter{file: f, width: len(l.header), column: len(l.header)}
	w.Writer = table.NewWriter(job.Out, f.table.Delimiter, bom && job.Skip == 0)

	if job.HidePasswords {
		w.passwords = l.passwordColumns()
	}

	name := "shortUrl"
	if i := slices.Index(l.allWords, "shorturl"); i != absent {
		foreign := l.anyIn(f.table.Sample, i, func(text string) bool { return text != "" && d.find(shorturl.ParseHost(text).Name) == nil })
		if foreign || l.at[code] != absent || !f.table.CanFill(i) {
			name = "newShortUrl"
		} else {
			name = l.header[i]
			w.column = i
		}
	}
	if job.Skip > 0 {
		return w, nil
	}
	return w, w.row(l.header, name)
}

// cells returns what is written back of a row.
func (w *rowWriter) cells(row table.Row) []string {
	cells := w.file.outCells(row)
	if len(w.passwords) == 0 {
		return cells
	}
	// In a row whose cells have slipped, any of them may be the password.
	if w.file.malformed(row) != nil {
		return []string{hiddenPassword}
	}
	cells = slices.Clone(cells)
	for _, i := range w.passwords {
		if isSet(cell.Trim(cellAt(cells, i))) {
			cells[i] = hiddenPassword
		}
	}
	return cells
}

func (w *rowWriter) row(cells []string, short string) error {
	out := make([]string, max(len(cells), w.width), max(len(cells), w.width)+1)
	for i, text := range cells {
		out[i] = cell.GuardData(text)
	}
	if w.column < w.width {
		out[w.column] = cmp.Or(short, out[w.column])
		return w.Write(out)
	}
	// Cells beyond the header go after the short URL, so that the column stays straight.
	for len(out) > w.width && out[len(out)-1] == "" {
		out = out[:len(out)-1]
	}
	return w.Write(slices.Insert(out, w.column, short))
}
