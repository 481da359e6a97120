package xlsx

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"slices"
	"strconv"
	"strings"
)

// newColumnWidth fits a short URL, in characters.
const newColumnWidth = "36"

// Entry is the text for one row of a column.
type Entry struct {
	Line int
	Text string
}

// CanFill reports whether a column's empty cells can take texts, which they cannot if some are formulas.
func (s *Sheet) CanFill(column int) bool { return !s.outline.openFormulas[column] }

// Fill writes the workbook with texts in one of the sheet's columns. The entries must be in the order of their rows.
func (s *Sheet) Fill(ctx context.Context, w io.Writer, column int, entries iter.Seq2[Entry, error]) error {
	return s.write(ctx, w, &sheetWriter{sheet: s, column: column}, entries)
}

// Append is [Sheet.Fill] for a new column after the last that is in use.
// A filter or table that ends there takes the column in, or sorting would part the texts from their rows.
func (s *Sheet) Append(ctx context.Context, w io.Writer, name string, entries iter.Seq2[Entry, error]) error {
	if s.outline.width == maxColumns {
		return errors.New("the sheet has no room for another column; ask for CSV")
	}
	return s.write(ctx, w, &sheetWriter{sheet: s, column: s.outline.width, name: name, lacksWidth: true}, entries)
}

func (s *Sheet) write(ctx context.Context, w io.Writer, sw *sheetWriter, entries iter.Seq2[Entry, error]) error {
	next, stop := iter.Pull2(entries)
	defer stop()
	sw.nextEntry = next
	edits := map[string]func(*scanner, *printer, xml.Token) error{s.part: sw.edit}
	// Excel refuses a table with two columns of one name.
	fitsTables := sw.name != "" && !slices.ContainsFunc(s.header, func(name string) bool { return strings.EqualFold(name, sw.name) })
	err := s.book.relationships(ctx, s.part, func(r relationship) error {
		if r.kind == "table" && fitsTables && s.book.parts[r.part] != nil && r.part != s.part {
			edits[r.part] = (&tableWriter{sheetWriter: sw}).edit
		}
		return nil
	})
	if err != nil {
		return err
	}
	archive := zip.NewWriter(w)
	for _, part := range s.book.archive.File {
		key := partKey(part.Name)
		if edits[key] == nil || s.book.parts[key] != part {
			if err := archive.Copy(part); err != nil {
				return err
			}
			continue
		}
		content, err := archive.CreateHeader(&zip.FileHeader{Name: part.Name, Method: zip.Deflate, Modified: part.Modified})
		if err != nil {
			return err
		}
		if err := s.book.rewrite(ctx, key, content, edits[key]); err != nil {
			return err
		}
	}
	return archive.Close()
}

// sheetWriter puts the entries into a sheet's XML as it passes.
type sheetWriter struct {
	sheet  *Sheet
	column int
	// name is the header of a new column, and lacksWidth is set until that column has been given a width.
	name       string
	lacksWidth bool

	nextEntry func() (Entry, error, bool)
	// entry is the latest, and line the latest row's.
	entry Entry
	line  int
}

func (w *sheetWriter) edit(in *scanner, p *printer, token xml.Token) error {
	switch e := token.(type) {
	case xml.StartElement:
		switch name := e.Name.Local; {
		case isRow(in, e):
			return w.row(in, p, e)
		case name == "col" && w.lacksWidth:
			w.columnSettings(p, e)
			return in.skip()
		case name == "sheetData" && w.lacksWidth:
			list := element(e.Name, "cols")
			p.print(list)
			w.width(p, element(e.Name, "col"))
			p.print(list.End())
		case name == "dimension":
			if a, ok := parseArea(attribute(e, "ref")); ok {
				a.right = max(a.right, w.column)
				token = with(e, "ref", a.String())
			}
		case name == "autoFilter", name == "sortState":
			token, _ = w.widen(e)
		}
	case xml.EndElement:
		if e.Name.Local == "cols" && w.lacksWidth {
			w.width(p, element(e.Name, "col"))
		}
		if e.Name.Local == "sheetData" {
			if err := w.seek(maxRows + 1); err != nil {
				return err
			}
		}
	}
	p.print(token)
	return nil
}

// widen adds a new column to an element's area, if that ends just before it and has rows below the header.
func (w *sheetWriter) widen(e xml.StartElement) (_ xml.StartElement, widened bool) {
	a, ok := parseArea(attribute(e, "ref"))
	if !ok || w.name == "" || a.right != w.column-1 || a.bottom < w.sheet.headerLine {
		return e, false
	}
	a.right++
	return with(e, "ref", a.String()), true
}

// columnSettings copies the settings of a run of columns. The new column gets its own, in their order, so that it is not hidden.
func (w *sheetWriter) columnSettings(p *printer, e xml.StartElement) {
	first, _ := strconv.Atoi(attribute(e, "min")) // a run without numbers is copied as it is
	last, _ := strconv.Atoi(attribute(e, "max"))
	number := w.column + 1
	switch {
	case last < number:
		p.printEmpty(e)
	case first > number:
		w.width(p, element(e.Name, "col"))
		p.printEmpty(e)
	default:
		if first < number {
			p.printEmpty(with(e, "max", strconv.Itoa(number-1)))
		}
		w.width(p, with(e, "hidden", ""))
		if last > number {
			p.printEmpty(with(e, "min", strconv.Itoa(number+1)))
		}
	}
}

func (w *sheetWriter) width(p *printer, settings xml.StartElement) {
	number := strconv.Itoa(w.column + 1)
	settings = with(with(settings, "min", number), "max", number)
	p.printEmpty(with(with(settings, "width", newColumnWidth), "customWidth", "1"))
	w.lacksWidth = false
}

// seek moves to the first entry that is not above a line. After the last, the entry is empty and below every row.
func (w *sheetWriter) seek(line int) error {
	for w.entry.Line < line {
		entry, err, ok := w.nextEntry()
		if err != nil {
			return err
		}
		if !ok {
			entry.Line = maxRows + 1
		}
		w.entry = entry
	}
	return nil
}
