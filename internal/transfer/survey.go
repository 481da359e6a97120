package transfer

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/table"
)

// survey is what only the whole file can tell.
type survey struct {
	rows int
	// workspaces counts the rows of each workspace that the file names.
	workspaces map[string]int
	// orders are those that no date rules out, and marks the decimal marks that the numbers show.
	orders []cell.Order
	marks  map[cell.Mark]bool
	// nonASCII is set if some text is not ASCII, and recoded if some is not UTF-8.
	nonASCII, recoded bool
	// ambiguous has a row for each spelling that has two readings, and seen has those spellings.
	ambiguous []table.Row
	seen      map[spelling]bool
	// undecided has those of the layout's undecided columns in which some row has a password.
	undecided map[int]bool
}

// A spelling stands for a column's dates or numbers with dots, or for those without. Its ambiguous cells are all read alike.
type spelling struct {
	column int
	dotted bool
}

// scan reads the whole file to make its survey, unless there is one, and fails if a cell stays ambiguous.
// For a stream, it waits for the end.
func (f *File) scan(ctx context.Context) error {
	if f.survey != nil {
		return nil
	}
	s := &survey{orders: cell.Orders(), marks: map[cell.Mark]bool{}, seen: map[spelling]bool{}, workspaces: map[string]int{}}
	s.undecided = map[int]bool{}
	s.nonASCII = slices.ContainsFunc(f.table.Header, isNonASCII)
	for row, err := range f.rows(ctx) {
		if err != nil {
			return err
		}
		s.rows++
		s.nonASCII = s.nonASCII || slices.ContainsFunc(f.outCells(row), isNonASCII)
		s.recoded = s.recoded || row.Recoded
		if f.malformed(row) == nil {
			s.addCells(f.layout, row)
		}
		if name := f.workspace(row); name != "" {
			s.workspaces[strings.Clone(name)]++ // the copy lets go of the rest of the row
		}
	}
	f.survey = s
	for _, row := range s.ambiguous {
		r := rowReader{File: f, row: row}
		r.link(ctx)
		if r.fatal != nil {
			return r.fatal
		}
	}
	return nil
}

// addCells takes in a row's passwords, dates and numbers.
func (s *survey) addCells(l *layout, row table.Row) {
	for _, i := range l.undecided {
		s.undecided[i] = s.undecided[i] || isSet(cell.Trim(cellAt(row.Cells, i)))
	}
	for f := range field(len(fields)) {
		text, _ := l.cell(row, f) // the row reports a bad one
		switch {
		case text == "":
		case fields[f].isTime:
			out := cell.RulesOut(text)
			s.orders = slices.DeleteFunc(s.orders, func(order cell.Order) bool { return slices.Contains(out, order) })
			if _, err := cell.Time(text, "", time.UTC); errors.Is(err, cell.ErrAmbiguous) {
				s.addAmbiguous(row, spelling{l.at[f], cell.Dotted(text)})
			}
		case f == clicks, f == importedClicks, f == clicksUsed, f == maxClicks:
			s.marks[cell.MarkOf(text)] = true
			if _, err := cell.Count(text, ""); errors.Is(err, cell.ErrAmbiguous) {
				s.addAmbiguous(row, spelling{l.at[f], strings.Contains(text, ".")})
			}
		}
	}
}

func (s *survey) addAmbiguous(row table.Row, how spelling) {
	if !s.seen[how] {
		s.seen[how] = true
		s.ambiguous = append(s.ambiguous, row)
	}
}

func isNonASCII(text string) bool { return utf8.RuneCountInString(text) != len(text) }

// dateOrder returns how to read an ambiguous date: by the options, by the file's other dates, or by its dots. Its error ends the import.
func (r *rowReader) dateOrder(ctx context.Context, f field) (cell.Order, error) {
	if r.opts.DateOrder != "" {
		return r.opts.DateOrder, nil
	}
	if err := r.scan(ctx); err != nil {
		return "", err
	}
	switch orders := r.survey.orders; {
	case len(orders) == 1:
		return orders[0], nil
	case cell.Dotted(r.raw(f)) && slices.Contains(orders, cell.DayFirst):
		return cell.DayFirst, nil
	}
	return "", option.Errorf("line %d: %s: %.40q does not show which number is the day, and the other rows do not settle it; "+
		"give %s dmy, mdy or ymd", r.row.Line, r.layout.name(f), r.raw(f), option.DateOrder)
}

// decimalMark returns how to read an ambiguous number: by the file's other numbers, or by its delimiter. Its error ends the import.
func (r *rowReader) decimalMark(ctx context.Context, f field) (cell.Mark, error) {
	if err := r.scan(ctx); err != nil {
		return "", err
	}
	point, comma := r.survey.marks[cell.Point], r.survey.marks[cell.Comma]
	if !point && !comma {
		// Spreadsheets write semicolons exactly where the comma is the decimal mark, and the point groups thousands.
		semicolons, dotted := r.table.Delimiter == ";", strings.Contains(r.raw(f), ".")
		point, comma = !semicolons && !dotted, semicolons && dotted
	}
	switch {
	case point && !comma:
		return cell.Point, nil
	case comma && !point:
		return cell.Comma, nil
	}
	return "", option.Errorf("line %d: %s: %.40q may have thousands or a fraction, and the other rows do not settle it; "+
		"give %s comma if 1.234 is over a thousand, or %[4]s point if 1,234 is", r.row.Line, r.layout.name(f), r.raw(f), option.Decimal)
}
