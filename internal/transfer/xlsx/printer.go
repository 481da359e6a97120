package xlsx

import (
	"bufio"
	"context"
	"encoding/xml"
	"io"
	"slices"
)

// printer writes a scanner's tokens. xml.Encoder will not do: it renames prefixes, and Excel refuses the result.
// A bufio.Writer keeps its error, so only the flush reports one.
type printer struct {
	out *bufio.Writer
	// unclosed is set while a start tag lacks its last character, which depends on whether the element is empty.
	unclosed bool
}

// rewrite copies a part to w through edit, which prints each token or whatever takes its place.
func (b *Book) rewrite(ctx context.Context, part string, w io.Writer, edit func(*scanner, *printer, xml.Token) error) error {
	p := &printer{out: bufio.NewWriterSize(w, 64<<10)}
	p.write(`<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n")
	err := b.scan(ctx, part, func(in *scanner, token xml.Token) error {
		if _, isEnd := token.(xml.EndElement); len(in.open) == 0 && !isEnd {
			return nil // outside the root
		}
		return edit(in, p, token)
	})
	if err != nil {
		return err
	}
	return p.out.Flush()
}

func (p *printer) write(texts ...string) {
	for _, text := range texts {
		_, _ = p.out.WriteString(text)
	}
}

func (p *printer) print(tokens ...xml.Token) {
	for _, token := range tokens {
		p.printToken(token)
	}
}

// printToken leaves out comments and instructions, which Excel does not keep either.
func (p *printer) printToken(token xml.Token) {
	_, isEnd := token.(xml.EndElement)
	wasUnclosed := p.unclosed
	p.unclosed = false
	if wasUnclosed && isEnd {
		p.write("/>")
		return
	}
	if wasUnclosed {
		p.write(">")
	}
	switch t := token.(type) {
	case xml.StartElement:
		p.name("<", t.Name)
		for _, a := range t.Attr {
			p.name(" ", a.Name)
			p.write(`="`)
			_ = xml.EscapeText(p.out, []byte(a.Value))
			p.write(`"`)
		}
		p.unclosed = true
	case xml.EndElement:
		p.name("</", t.Name)
		p.write(">")
	case xml.CharData:
		_ = xml.EscapeText(p.out, t)
	}
}

func (p *printer) name(before string, name xml.Name) {
	p.write(before)
	if name.Space != "" {
		p.write(name.Space, ":")
	}
	p.write(name.Local)
}

// printEmpty writes an element that has only attributes.
func (p *printer) printEmpty(e xml.StartElement) { p.print(e, e.End()) }

// element returns a new element with the prefix of another, and attributes that are given as names and values in turn.
func element(like xml.Name, name string, attributes ...string) xml.StartElement {
	e := xml.StartElement{Name: xml.Name{Space: like.Space, Local: name}}
	for pair := range slices.Chunk(attributes, 2) {
		e = with(e, pair[0], pair[1])
	}
	return e
}

// with returns a copy of an element with another value for an attribute, or without the attribute if the value is empty.
func with(e xml.StartElement, name, value string) xml.StartElement {
	full := xml.Name{Local: name}
	e.Attr = slices.DeleteFunc(slices.Clone(e.Attr), func(a xml.Attr) bool { return a.Name == full })
	if value != "" {
		e.Attr = append(e.Attr, xml.Attr{Name: full, Value: value})
	}
	return e
}
