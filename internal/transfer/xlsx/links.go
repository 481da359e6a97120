package xlsx

import (
	"context"
	"strings"
)

// Hyperlink is where a click on a cell leads.
type Hyperlink struct {
	Target string
	// Label is what a formula shows, for a file that was saved without its formulas' results.
	Label string
	// Fault says why a formula's target is not known.
	Fault string
}

// A linkedArea is the cells of one hyperlink. Excel keeps the part of its URL after the # apart. Both are numbers of texts.
type linkedArea struct {
	area
	target, fragment int
}

// linkFinder finds the hyperlinks of a sheet's rows, which it must be given in order.
type linkFinder struct {
	sheet *Sheet
	// ahead holds the areas that begin below the latest row. begun holds the others by column, the latest last.
	ahead []linkedArea
	begun map[int][]*linkedArea
	// groups holds the first cell of each shared formula that makes a hyperlink, and groupBytes is their size.
	groups     map[string]placedFormula
	groupBytes int
}

func (s *Sheet) newLinkFinder() *linkFinder {
	return &linkFinder{sheet: s, ahead: s.outline.links, begun: map[int][]*linkedArea{}, groups: map[string]placedFormula{}}
}

// addLinks prefers a hyperlink to a formula in the same cell, as a click does.
func (f *linkFinder) addLinks(ctx context.Context, row *Row) error {
	if err := f.addFormulaLinks(ctx, row); err != nil {
		return err
	}
	for ; len(f.ahead) > 0 && f.ahead[0].top <= row.Line; f.ahead = f.ahead[1:] {
		for column := f.ahead[0].left; column <= f.ahead[0].right; column++ {
			f.begun[column] = append(f.begun[column], &f.ahead[0])
		}
	}
	// A hyperlink over a whole column must not make rows of the empty ones.
	if len(row.Cells) == 0 {
		return nil
	}
	for column, areas := range f.begun {
		for len(areas) > 0 && areas[len(areas)-1].bottom < row.Line {
			areas = areas[:len(areas)-1]
		}
		if len(areas) == 0 {
			delete(f.begun, column)
			continue
		}
		f.begun[column] = areas
		target, err := f.target(areas[len(areas)-1])
		if err != nil {
			return err
		}
		row.setLink(column, Hyperlink{Target: target})
		if len(target)*len(row.Links) > maxUnitBytes {
			*row = Row{Line: row.Line, TooLong: true}
			return nil
		}
	}
	return nil
}

func (f *linkFinder) target(a *linkedArea) (string, error) {
	texts := f.sheet.book.texts
	target, err := texts.get(a.target)
	if err != nil {
		return "", err
	}
	fragment, err := texts.get(a.fragment)
	if fragment != "" && !strings.Contains(target, "#") {
		target += "#" + fragment
	}
	return target, err
}

func (f *linkFinder) addFormulaLinks(ctx context.Context, row *Row) error {
	for i := range row.Cells {
		c := &row.Cells[i]
		if c.formula == nil {
			continue
		}
		source := placedFormula{text: c.formula.text, column: c.Column, line: row.Line}
		switch group := c.formula.group; {
		case source.text == "":
			source = f.groups[group]
		case group != "" && callsHyperlink(source.text):
			f.groups[group] = source
			f.groupBytes += len(group) + len(source.text) + 64
		}
		if f.groupBytes > maxSettingsBytes {
			return tooLarge("it has more than %d MiB of shared HYPERLINK formulas", maxSettingsBytes>>20)
		}
		if !callsHyperlink(source.text) {
			continue
		}
		if link, ok := f.sheet.formulaLink(ctx, source, row, c); ok {
			row.setLink(c.Column, link)
		}
	}
	return ctx.Err()
}

func (r *Row) setLink(column int, link Hyperlink) {
	if r.Links == nil {
		r.Links = map[int]Hyperlink{}
	}
	r.Links[column] = link
}
