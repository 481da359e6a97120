package xlsx

import (
	"cmp"
	"context"
	"encoding/xml"
	"slices"
	"strings"

	"github.com/xuri/excelize/v2"
)

// outline is what only the whole sheet can tell. It leaves out the rows above the header.
type outline struct {
	// width counts the columns up to the last that is in use.
	width int
	// openFormulas holds the columns that have a formula without a result.
	openFormulas map[int]bool
	// links are in the order of their first rows.
	links []linkedArea
}

// An area is a rectangle of cells. Its columns count from 0 and its rows from 1, and the last ones belong to it.
type area struct{ left, top, right, bottom int }

// parseArea reads B2, B2:C9 or B:C.
func parseArea(ref string) (area, bool) {
	from, to, _ := strings.Cut(strings.ReplaceAll(ref, "$", ""), ":")
	if !strings.ContainsAny(ref, "0123456789") {
		from, to = from+"1", to+"1048576"
	}
	left, top, err1 := excelize.CellNameToCoordinates(from)
	right, bottom, err2 := excelize.CellNameToCoordinates(cmp.Or(to, from))
	return area{left - 1, top, right - 1, bottom}, err1 == nil && err2 == nil && left <= right && top <= bottom
}

func (a area) String() string { return cellName(a.left, a.top) + ":" + cellName(a.right, a.bottom) }

func cellName(column, line int) string {
	name, _ := excelize.CoordinatesToCellName(column+1, line) // callers stay inside the sheet
	return name
}

// Inspect reads the sheet through once its header is known. That finds any damage
// before a row is used, and the hyperlinks, which a sheet lists after its rows.
func (s *Sheet) Inspect(ctx context.Context, headerLine int, header []string) error {
	s.headerLine, s.header = headerLine, header
	targets, err := s.readTargets(ctx)
	if err != nil {
		return err
	}
	o := outline{openFormulas: map[int]bool{}}
	var row Row
	linkedColumns := 0
	err = s.book.elements(ctx, s.part, func(in *scanner, e xml.StartElement) (err error) {
		if isRow(in, e) {
			row, err = s.readRow(in, e, row)
			if row.Line >= headerLine {
				o.addRow(row)
			}
			return err
		}
		a, ok := parseArea(attribute(e, "ref"))
		if !ok || a.bottom < headerLine {
			return nil
		}
		if e.Name.Local == "mergeCell" {
			o.width = max(o.width, a.right+1)
		}
		// A hyperlink without a target leads to a place in the workbook.
		target, ok := targets[attribute(e, "id")]
		if e.Name.Local != "hyperlink" || !ok || a.left >= o.width {
			return nil
		}
		a.right = min(a.right, o.width-1)
		linkedColumns += a.right - a.left + 1
		if linkedColumns > s.book.limits.entries {
			return tooLarge("it has too many hyperlinks for a file of its size")
		}
		link := linkedArea{area: a, target: target}
		link.fragment, err = s.book.texts.add(attribute(e, "location"))
		o.links = append(o.links, link)
		return err
	})
	slices.SortStableFunc(o.links, func(a, b linkedArea) int { return cmp.Or(a.top-b.top, b.bottom-a.bottom) })
	s.outline = o
	return err
}

func (o *outline) addRow(row Row) {
	for _, c := range row.Cells {
		o.width = max(o.width, c.Column+1)
		if c.stored == "" {
			o.openFormulas[c.Column] = true
		}
	}
}

// readTargets returns the number of each hyperlink's target among the workbook's texts, by the hyperlink's ID.
func (s *Sheet) readTargets(ctx context.Context) (map[string]int, error) {
	const maxIDBytes = 64
	targets := map[string]int{}
	err := s.book.relationships(ctx, s.part, func(r relationship) (err error) {
		if r.kind == "hyperlink" && len(r.id) <= maxIDBytes && r.target != "" && r.target[0] != '#' {
			targets[r.id], err = s.book.texts.add(r.target)
		}
		return err
	})
	return targets, err
}
