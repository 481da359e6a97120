package xlsx

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

// A formula may name up to maxFixedCells cells in other rows, such as one with a campaign's address, down to maxFixedLine.
const (
	maxFixedCells = 32
	maxFixedLine  = 1000
)

var cellReference = regexp.MustCompile(`^(?:(.+)!)?(\$?)([A-Za-z]{1,3})(\$?)(\d{1,7})$`)

// reference returns the value of a cell such as B2, $B$1 or Settings!B1.
func (e *evaluator) reference(ctx context.Context, name string) (string, error) {
	m := cellReference.FindStringSubmatch(name)
	if m == nil {
		return "", fmt.Errorf("the name %.40s", name)
	}
	at := fixedCell{sheet: e.sheet}
	at.column, _ = excelize.ColumnNameToNumber(m[3]) // a column beyond the last has no cell
	at.column--
	at.line, _ = strconv.Atoi(m[5]) // these are digits
	if m[2] == "" {
		at.column += e.right
	}
	if m[4] == "" {
		at.line += e.down
	}
	if m[1] != "" {
		sheets := e.sheet.book.Sheets
		i := slices.IndexFunc(sheets, func(s *Sheet) bool { return strings.EqualFold(s.Name, m[1]) })
		if i < 0 {
			return "", fmt.Errorf("the sheet %.40q", m[1])
		}
		at.sheet = sheets[i]
	}
	var value *string
	if at.sheet == e.sheet && at.line == e.row.Line {
		value = e.row.value(at.column)
	} else {
		value = e.sheet.book.fixedValue(ctx, at)
	}
	if value == nil {
		return "", fmt.Errorf("the cell %.40s, which has no saved value or is too far from its row", name)
	}
	return *value, nil
}

// value returns a cell as a formula sees it, without its format. It is nil for an error, and for a formula without a saved result.
func (r *Row) value(column int) *string {
	i := slices.IndexFunc(r.Cells, func(c Cell) bool { return c.Column == column })
	if i < 0 {
		return new("")
	}
	switch c := r.Cells[i]; {
	case c.storedType == "e", c.stored == "" && c.storedType != "str":
		return nil
	case c.kind == numberCell:
		return new(general(c.stored))
	default:
		return &c.Text
	}
}

// A fixedCell is a cell that a formula names outside its own row.
type fixedCell struct {
	sheet        *Sheet
	column, line int
}

// fixedValue is [Row.value] for a cell near the top of any sheet, and nil for others.
func (b *Book) fixedValue(ctx context.Context, at fixedCell) *string {
	value, known := b.fixedCells[at]
	if known || len(b.fixedCells) == maxFixedCells || at.line > maxFixedLine {
		return value
	}
	value = new("")
	err := at.sheet.scanRows(ctx, func(row Row) error {
		if row.Line < at.line {
			return nil
		}
		if row.Line == at.line {
			value = nil
			if at.sheet.fill(&row) == nil && !row.TooLong {
				value = row.value(at.column)
			}
		}
		return errStop
	})
	if err != nil && !errors.Is(err, errStop) {
		value = nil
	}
	b.fixedCells[at] = value
	return value
}
