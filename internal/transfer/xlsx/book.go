// Package xlsx reads the sheets of an .xlsx workbook a row at a time, and writes the workbook
// back with one column filled. It streams from the archive and copies what it need not change,
// where excelize would hold the whole file in memory; excelize only formats the numbers.
package xlsx

import (
	"archive/zip"
	"cmp"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"
)

// maxSheets is how many of a workbook's sheets can be read.
const maxSheets = 256

// Book is an open workbook. It is not safe for concurrent use.
type Book struct {
	Sheets []*Sheet

	limits  limits
	archive *zip.Reader
	// parts holds the archive's files by [partKey].
	parts map[string]*zip.File
	// texts holds the shared texts, of which there are sharedTexts, and after them the targets of hyperlinks.
	texts       *textList
	sharedTexts int
	formats     *formats
	// fixedCells holds the cells that formulas have named outside their own row.
	fixedCells map[fixedCell]*string
}

// Open reads what a workbook's sheets have in common. With inMemory it makes no temporary file, and takes only a small workbook.
func Open(ctx context.Context, file io.ReaderAt, size int64, inMemory bool) (*Book, error) {
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return nil, damaged(err)
	}
	b := &Book{limits: limitsFor(inMemory, size), archive: archive, parts: map[string]*zip.File{}, fixedCells: map[fixedCell]*string{}}
	if err := b.limits.checkUnpacked(archive); err != nil {
		return nil, err
	}
	if !slices.ContainsFunc(archive.File, func(part *zip.File) bool { return strings.HasPrefix(partKey(part.Name), "xl/") }) {
		return nil, errors.New("this is a zip file, but no .xlsx workbook; unpack it, or save the sheet as .xlsx or CSV")
	}
	for _, part := range archive.File {
		b.parts[partKey(part.Name)] = part
	}
	b.texts = &textList{limits: b.limits}
	if err := b.load(ctx); err != nil {
		_ = b.Close() // err matters more
		return nil, err
	}
	return b, nil
}

// Close drops the workbook's temporary file.
func (b *Book) Close() error { return b.texts.close() }

func (b *Book) load(ctx context.Context) error {
	name := "xl/workbook.xml"
	err := b.relationships(ctx, "", func(r relationship) error {
		if r.kind == "officeDocument" {
			name = r.part
		}
		return nil
	})
	if err != nil {
		return err
	}
	byID, byKind := map[string]string{}, map[string]string{}
	err = b.relationships(ctx, name, func(r relationship) error {
		byID[r.id], byKind[r.kind] = r.part, r.part
		return checkSettings(b.parts[relationshipsOf(name)])
	})
	if err != nil {
		return err
	}
	if b.parts[name] == nil {
		return damaged(errors.New("it has no list of sheets"))
	}
	from1904 := false
	err = b.settings(ctx, name, func(parent string, e xml.StartElement) {
		switch {
		case e.Name.Local == "workbookPr" && parent == "workbook":
			from1904 = isTrue(attribute(e, "date1904"))
		case e.Name.Local == "sheet" && len(b.Sheets) < maxSheets:
			visible := cmp.Or(attribute(e, "state"), "visible") == "visible"
			b.Sheets = append(b.Sheets, &Sheet{Name: attribute(e, "name"), Visible: visible, book: b, part: byID[attribute(e, "id")]})
		}
	})
	if err != nil {
		return err
	}
	if b.formats, err = b.readFormats(ctx, cmp.Or(byKind["styles"], "xl/styles.xml"), from1904); err != nil {
		return err
	}
	return b.readSharedTexts(ctx, cmp.Or(byKind["sharedStrings"], "xl/sharedstrings.xml"))
}

// partKey spells a part's name in one way, since programs differ in letter case and slashes.
func partKey(name string) string {
	return strings.TrimPrefix(path.Clean("/"+strings.ToLower(strings.ReplaceAll(name, `\`, "/"))), "/")
}

// A relationship leads from a part to another part, or to a URL.
type relationship struct {
	id string
	// kind is the last word of the relationship's type, such as hyperlink.
	kind string
	// target is as the file has it, and part is its [partKey].
	target, part string
}

func relationshipsOf(part string) string {
	folder, name := path.Split(part)
	return folder + "_rels/" + name + ".rels"
}

func (b *Book) relationships(ctx context.Context, from string, visit func(relationship) error) error {
	return b.elements(ctx, relationshipsOf(from), func(_ *scanner, e xml.StartElement) error {
		if e.Name.Local != "Relationship" {
			return nil
		}
		r := relationship{id: attribute(e, "Id"), kind: path.Base(attribute(e, "Type")), target: attribute(e, "Target")}
		r.part = partKey(r.target)
		if !strings.HasPrefix(r.target, "/") {
			r.part = partKey(path.Dir(from) + "/" + r.target)
		}
		return visit(r)
	})
}

// settings visits the elements of a part that must be small, because what it says is kept in memory.
func (b *Book) settings(ctx context.Context, part string, visit func(parent string, e xml.StartElement)) error {
	return b.elements(ctx, part, func(in *scanner, e xml.StartElement) error {
		visit(in.parent(), e)
		return checkSettings(b.parts[part])
	})
}

func damaged(cause error) error {
	return fmt.Errorf("this is not a readable .xlsx workbook (%w); save it again as .xlsx or CSV", cause)
}
