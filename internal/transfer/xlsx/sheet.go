package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"
)

// MaxRowBytes bounds the texts of a row.
const MaxRowBytes = 256 << 10

// Sheet is one of a workbook's sheets.
type Sheet struct {
	Name    string
	Visible bool

	book *Book
	part string
	// The rest is set by [Sheet.Inspect].
	headerLine int
	header     []string
	outline    outline
}

// Row is a row of a sheet.
type Row struct {
	// Line counts from 1.
	Line int
	// Cells are those that the file has, which may leave gaps.
	Cells []Cell
	// Links has the row's hyperlinks by their columns.
	Links map[int]Hyperlink
	// TooLong marks a row beyond [MaxRowBytes], which has no cells.
	TooLong bool
}

type cellKind int

const (
	// An otherCell is a truth value, an error or empty, and has no format.
	otherCell cellKind = iota
	textCell
	numberCell
)

// Cell is a cell of a row.
type Cell struct {
	// Column counts from 0.
	Column int
	// Text has a number in full and a date as 2006-01-02 15:04:05, however the sheet shows them.
	Text string

	kind  cellKind
	style int
	// stored is the value as the file has it, and storedType says how to read it.
	stored, storedType string
	// formula is nil if there is none.
	formula *formula
}

// Shown returns a cell as Excel shows it.
func (s *Sheet) Shown(c *Cell) string { return s.book.formats.shown(c) }

// errStop ends a scan early.
var errStop = errors.New("stop")

// Rows yields the sheet's rows, each time from the first. An error ends them.
// Hyperlinks other than formulas are known only after [Sheet.Inspect].
func (s *Sheet) Rows(ctx context.Context) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		finder := s.newLinkFinder()
		err := s.scanRows(ctx, func(row Row) error {
			if err := s.fill(&row); err != nil {
				return err
			}
			if err := finder.addLinks(ctx, &row); err != nil {
				return err
			}
			if !yield(row, nil) {
				return errStop
			}
			return nil
		})
		if err != nil && !errors.Is(err, errStop) {
			yield(Row{}, err)
		}
	}
}

// scanRows visits the rows as they are stored, without their texts.
func (s *Sheet) scanRows(ctx context.Context, visit func(Row) error) error {
	if s.book.parts[s.part] == nil {
		return damaged(errors.New("a sheet is missing"))
	}
	var row Row
	return s.book.elements(ctx, s.part, func(in *scanner, e xml.StartElement) (err error) {
		if !isRow(in, e) {
			return nil
		}
		if row, err = s.readRow(in, e, row); err != nil {
			return err
		}
		return visit(row)
	})
}

func isRow(in *scanner, e xml.StartElement) bool {
	return e.Name.Local == "row" && in.parent() == "sheetData"
}

// lineOf returns the number of the row that has just begun.
func lineOf(in *scanner, e xml.StartElement, previous int) (int, error) {
	line, _ := strconv.Atoi(attribute(e, "r")) // a row without a number is the next
	line = cmp.Or(line, previous+1)
	if line <= previous || line > maxRows {
		return 0, in.damaged("row %d follows row %d", line, previous)
	}
	return line, nil
}

// columnOf returns the column of the cell that has just begun.
func columnOf(in *scanner, e xml.StartElement, previous int) (int, error) {
	column := previous + 1
	if name := attribute(e, "r"); name != "" {
		number, err := excelize.ColumnNameToNumber(strings.TrimRight(name, "0123456789"))
		if err != nil {
			return 0, in.damaged("there is a cell %.20q", name)
		}
		column = number - 1
	}
	if column >= maxColumns {
		return 0, in.damaged("a row has more than %d cells", maxColumns)
	}
	return column, nil
}

func (s *Sheet) readRow(in *scanner, start xml.StartElement, previous Row) (row Row, err error) {
	if row.Line, err = lineOf(in, start, previous.Line); err != nil {
		return row, err
	}
	row.Cells = make([]Cell, 0, len(previous.Cells))
	column := -1
	err = in.descendants(func(e xml.StartElement) (err error) {
		if e.Name.Local != "c" {
			return nil
		}
		if column, err = columnOf(in, e, column); err != nil {
			return err
		}
		c, err := s.readCell(in, e)
		c.Column = column
		if c.stored != "" || c.formula != nil {
			row.Cells = append(row.Cells, c)
		}
		return err
	})
	return row, err
}

func (s *Sheet) readCell(in *scanner, start xml.StartElement) (Cell, error) {
	c := Cell{storedType: attribute(start, "t")}
	if style := attribute(start, "s"); style != "" {
		c.style, _ = strconv.Atoi(style) // one that is no number is the first
	}
	err := in.descendants(func(e xml.StartElement) (err error) {
		switch {
		case e.Name.Local == "v":
			c.stored, err = in.text()
		case e.Name.Local == "is" && c.storedType == "inlineStr":
			c.stored, err = in.richText()
		case e.Name.Local == "f":
			c.formula = &formula{}
			if attribute(e, "t") == "shared" {
				c.formula.group = attribute(e, "si")
			}
			c.formula.text, err = in.text()
		}
		return err
	})
	if err == nil && c.storedType == "s" && c.stored != "" {
		if number, err := strconv.Atoi(strings.TrimSpace(c.stored)); err != nil || number < 0 || number >= s.book.sharedTexts {
			return c, in.damaged("a cell names the text %.20q, which the workbook does not have", c.stored)
		}
	}
	return c, err
}

// fill gives a row's cells their texts.
func (s *Sheet) fill(row *Row) error {
	size := 0
	for i := range row.Cells {
		if err := s.book.fillCell(&row.Cells[i]); err != nil {
			return err
		}
		size += len(row.Cells[i].Text)
		if size > MaxRowBytes {
			*row = Row{Line: row.Line, TooLong: true}
			return nil
		}
	}
	return nil
}

func (b *Book) fillCell(c *Cell) (err error) {
	c.Text = c.stored
	switch {
	case c.stored == "", c.storedType == "e":
	case c.storedType == "s":
		number, _ := strconv.Atoi(strings.TrimSpace(c.stored)) // readCell has checked it
		c.kind = textCell
		c.Text, err = b.texts.get(number)
	case c.storedType == "str", c.storedType == "inlineStr":
		c.kind = textCell
	case c.storedType == "b" && c.stored == "1":
		c.Text = "TRUE"
	case c.storedType == "b" && c.stored == "0":
		c.Text = "FALSE"
	default:
		if c.storedType == "d" {
			c.stored = dayNumber(c.stored)
		}
		c.kind = numberCell
		c.Text = b.formats.plain(c.stored, c.style)
	}
	return err
}

// dayNumber turns a date that is stored as text into the number that other dates are stored as.
func dayNumber(date string) string {
	const secondsPerDay, daysBefore1970 = 24 * 60 * 60, 25569
	for _, layout := range []string{"20060102T150405", "20060102T150405Z", "2006-01-02T15:04:05Z", "2006-01-02 15:04:05Z"} {
		if t, err := time.Parse(layout, date); err == nil {
			return strconv.FormatFloat(float64(t.UnixMilli())/1000/secondsPerDay+daysBefore1970, 'G', 15, 64)
		}
	}
	return date
}
