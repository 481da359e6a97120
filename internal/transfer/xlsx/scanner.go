package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"

	"golang.org/x/net/html/charset"

	"ringlet/internal/concurrency/admission"
)

// scanner reads a part's XML within the limits. Names keep their prefixes, so that tokens can be written back as they were.
type scanner struct {
	part    string
	decoder *xml.Decoder
	// budget is what the current token, or the row or text around it, may still take.
	budget *io.LimitedReader
	// open holds the elements that have begun and not ended. unitDepth is the depth of the row or text among them, or zero.
	open      []xml.Name
	unitDepth int
}

// scan hands each token of a part to visit, which may read on by itself. A missing part has none.
func (b *Book) scan(ctx context.Context, part string, visit func(*scanner, xml.Token) error) error {
	if b.parts[part] == nil {
		return nil
	}
	content, err := b.parts[part].Open()
	if err != nil {
		return damaged(err)
	}
	defer content.Close()
	in := &scanner{part: part, budget: &io.LimitedReader{R: content}}
	in.decoder = xml.NewDecoder(in.budget)
	in.decoder.CharsetReader = charset.NewReaderLabel
	for ctx.Err() == nil {
		admission.Yield(ctx)
		token, err := in.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err != nil {
			return err
		}
		if err := visit(in, token); err != nil {
			return err
		}
	}
	return ctx.Err()
}

// elements is [Book.scan] for the tokens that begin an element.
func (b *Book) elements(ctx context.Context, part string, visit func(*scanner, xml.StartElement) error) error {
	return b.scan(ctx, part, func(in *scanner, token xml.Token) error {
		if e, ok := token.(xml.StartElement); ok {
			return visit(in, e)
		}
		return nil
	})
}

// next returns io.EOF only at the end of a whole part.
func (in *scanner) next() (xml.Token, error) {
	if in.unitDepth == 0 {
		in.budget.N = maxUnitBytes
	}
	token, err := in.decoder.RawToken()
	switch {
	case in.budget.N == 0 || len(in.open) > maxDepth:
		return nil, tooLarge("a row or text in it has more than %d MiB, or is nested too deeply", maxUnitBytes>>20)
	case errors.Is(err, io.EOF) && len(in.open) > 0:
		return nil, in.damaged("it is cut off")
	case errors.Is(err, io.EOF):
		return nil, io.EOF
	case err != nil:
		return nil, in.damaged("%v", err)
	}
	switch e := token.(type) {
	case xml.StartElement:
		in.open = append(in.open, e.Name)
		if in.unitDepth == 0 && (e.Name.Local == "row" || e.Name.Local == "si") {
			in.unitDepth = len(in.open)
		}
	case xml.EndElement:
		if len(in.open) == 0 || in.open[len(in.open)-1] != e.Name {
			return nil, in.damaged("the element %.20s ends where it has not begun", e.Name.Local)
		}
		if len(in.open) == in.unitDepth {
			in.unitDepth = 0
		}
		in.open = in.open[:len(in.open)-1]
	}
	return token, nil
}

// parent names the element around the one that has just begun.
func (in *scanner) parent() string {
	if len(in.open) < 2 {
		return ""
	}
	return in.open[len(in.open)-2].Local
}

// content hands visit the tokens inside the element that has just begun, and reads its end. visit may read on by itself.
func (in *scanner) content(visit func(xml.Token) error) error {
	for depth := len(in.open); ; {
		token, err := in.next()
		if err != nil || len(in.open) < depth {
			return err
		}
		if err := visit(token); err != nil {
			return err
		}
	}
}

// descendants is [scanner.content] for the tokens that begin an element.
func (in *scanner) descendants(visit func(xml.StartElement) error) error {
	return in.content(func(token xml.Token) error {
		if e, ok := token.(xml.StartElement); ok {
			return visit(e)
		}
		return nil
	})
}

func (in *scanner) skip() error { return in.content(func(xml.Token) error { return nil }) }

// text reads the element that has just begun, and returns its characters.
func (in *scanner) text() (string, error) {
	var text []byte
	err := in.content(func(token xml.Token) error {
		if data, ok := token.(xml.CharData); ok {
			text = append(text, data...)
		}
		return nil
	})
	return string(text), err
}

func (in *scanner) damaged(format string, args ...any) error {
	return damaged(fmt.Errorf("%.60s: %s", in.part, fmt.Sprintf(format, args...)))
}

// attribute returns the value of an attribute with any prefix, or "".
func attribute(e xml.StartElement, name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

func isTrue(value string) bool { return value == "1" || value == "true" }
