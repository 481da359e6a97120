package xlsx

import (
	"encoding/xml"
	"slices"
	"strings"
)

// A newCell is a cell that is yet to be written. One without a text is not written.
type newCell struct{ name, style, text string }

// row copies a row, with its entry if it has one. A new header looks like the one before it.
func (w *sheetWriter) row(in *scanner, p *printer, start xml.StartElement) (err error) {
	if w.line, err = lineOf(in, start, w.line); err != nil {
		return err
	}
	if err := w.seek(w.line); err != nil {
		return err
	}
	c := newCell{name: cellName(w.column, w.line)}
	isHeader := w.line == w.sheet.headerLine
	if isHeader {
		c.text = w.name
	} else if w.entry.Line == w.line {
		c.text = w.entry.Text
	}
	p.print(with(start, "spans", "")) // only a hint at the row's columns
	column := -1
	err = in.content(func(token xml.Token) (err error) {
		e, isStart := token.(xml.StartElement)
		if !isStart || c.text == "" || in.parent() != "row" {
			p.print(token)
			return nil
		}
		if column, err = columnOf(in, e, column); err != nil {
			return err
		}
		switch {
		case e.Name.Local != "c", column > w.column:
			c.flush(p, start.Name)
		case column == w.column:
			if !isHeader {
				c.style = attribute(e, "s")
			}
			return c.replace(in, p, e)
		case isHeader:
			c.style = attribute(e, "s")
		}
		p.print(e)
		return nil
	})
	c.flush(p, start.Name)
	p.print(start.End())
	return err
}

// replace takes the place of the cell that has just begun. A formula stays, since the workbook's list of formulas names its cell.
func (c *newCell) replace(in *scanner, p *printer, start xml.StartElement) error {
	old := []xml.Token{start}
	err := in.content(func(token xml.Token) error {
		old = append(old, xml.CopyToken(token))
		return nil
	})
	if slices.Contains(old, xml.Token(element(start.Name, "f").End())) {
		c.text = ""
		p.print(append(old, start.End())...)
	}
	c.flush(p, start.Name)
	return err
}

// flush writes the cell, once. Its text is its own, so the shared texts need not change, and is never taken for a formula.
func (c *newCell) flush(p *printer, like xml.Name) {
	if c.text == "" {
		return
	}
	text := c.text
	if strings.Contains(text, "_x") { // an alias may look like an escape
		text = escape.ReplaceAllString(text, "_x005F$0")
	}
	cell, is, t := element(like, "c", "r", c.name, "s", c.style, "t", "inlineStr"), element(like, "is"), element(like, "t")
	p.print(cell, is, t, xml.CharData(text), t.End(), is.End(), cell.End())
	c.text = ""
}
