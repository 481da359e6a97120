package table

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/html/charset"

	"ringlet/internal/concurrency/admission"
)

// limits bound what a workbook may cost.
type limits struct {
	// unpacked is the size of all parts, and held that of those which excelize keeps in memory.
	unpacked, held int64
	// spillAt is the size from which sheets and their texts go to temporary files.
	spillAt int64
}

func limitsFor(inMemory bool, fileSize int64) limits {
	if inMemory {
		return limits{unpacked: 32 << 20, held: 32 << 20, spillAt: 32 << 20}
	}
	// Only a large file has a reason for large pictures.
	return limits{unpacked: 4 << 30, held: min(32<<20+20*fileSize, 256<<20), spillAt: 1 << 20}
}

const (
	// maxParsedBytes and maxParsedElements bound the parts that excelize parses whole, such as the styles.
	maxParsedBytes    = 32 << 20
	maxParsedElements = 500_000
	// maxEntries bounds each of the lists of texts and of formulas, of which excelize keeps about 50 bytes an entry.
	maxEntries = 10_000_000
	// spareEntries is how many more entries than the sheets have cells such a list may have.
	spareEntries = 100_000
	// maxUnitBytes bounds the XML of one row or one text.
	maxUnitBytes = 1 << 20
	// maxSpreadBytes bounds a row whose every cell names the longest text.
	maxSpreadBytes = 16 << 20
)

// ErrTooLarge marks a workbook that would take too much memory.
var ErrTooLarge = errors.New("the workbook is too large")

func tooLarge(format string, args ...any) error {
	return fmt.Errorf("%w: %s; save the sheet as CSV", ErrTooLarge, fmt.Sprintf(format, args...))
}

// inspection goes through a workbook before excelize does, which trusts what
// a file unpacks to, takes a damaged sheet for one that ends there, and a cell
// whose shared text is missing for an empty one.
type inspection struct {
	limits
	mostCells, longestText int64
	// allCells counts the cells of the sheets.
	allCells                    int64
	parsedBytes, parsedElements int64
	// texts counts the shared texts, and textsNeeded how many there must be for every cell to find its own.
	texts, textsNeeded uint64
}

func inspect(ctx context.Context, src *Source, l limits) error {
	archive, err := zip.NewReader(src.data, src.size)
	if err != nil {
		return damaged(err)
	}
	in := inspection{limits: l}
	isWorkbook := false
	for _, part := range archive.File {
		// archive/zip fails a part that is longer than it says.
		size := int64(min(part.UncompressedSize64, 1<<40))
		name := strings.ToLower(part.Name)
		in.unpacked -= size
		if in.unpacked < 0 {
			return tooLarge("it unpacks to more than %d MiB", l.unpacked>>20)
		}
		if size <= l.spillAt || !strings.HasPrefix(name, "xl/worksheets/sheet") && name != textsPart {
			in.held -= size
			if in.held < 0 {
				return tooLarge("its styles, pictures and other parts have more than %d MiB, with %.60s", l.held>>20, part.Name)
			}
		}
		isWorkbook = isWorkbook || strings.HasPrefix(name, "xl/")
	}
	if !isWorkbook {
		return errors.New("this is a zip file, but no .xlsx workbook; unpack it, or save the sheet as .xlsx or CSV")
	}
	slices.SortStableFunc(archive.File, func(a, b *zip.File) int { return inspectionOrder(a) - inspectionOrder(b) })
	for _, part := range archive.File {
		switch err := in.part(ctx, part); {
		case errors.Is(err, ErrTooLarge), ctx.Err() != nil:
			return errors.Join(err, ctx.Err())
		case err != nil && strings.EqualFold(path.Ext(part.Name), ".xml"):
			return damaged(fmt.Errorf("%.60s: %w", part.Name, err))
		}
	}
	if in.mostCells*in.longestText > maxSpreadBytes {
		return tooLarge("it has rows of %d cells and texts of %d bytes", in.mostCells, in.longestText)
	}
	if in.texts < in.textsNeeded {
		return damaged(errors.New("a cell names a text that the workbook does not have"))
	}
	return nil
}

func (in *inspection) part(ctx context.Context, part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return err
	}
	defer content.Close()
	budget := &io.LimitedReader{R: content, N: maxUnitBytes}
	decoder := xml.NewDecoder(budget)
	decoder.CharsetReader = charset.NewReaderLabel
	var (
		depth, unitDepth, row int
		cells, unitStart      int64
		entries               int64
		kind                  partKind
		// sharedCell is set if the latest cell has a shared text, and inTextNumber inside the element that says which.
		sharedCell, inTextNumber bool
	)
	for ctx.Err() == nil {
		token, err := decoder.Token()
		switch {
		case budget.N == 0 || depth > 64:
			return tooLarge("a row or text in it has more than %d MiB, or is nested too deeply", maxUnitBytes>>20)
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		}
		switch element := token.(type) {
		case xml.StartElement:
			admission.Yield(ctx)
			name := element.Name.Local
			depth++
			if depth == 1 {
				kind = in.kindOf(part, name)
			}
			if depth == 1 && kind == parsedPart {
				in.parsedBytes += int64(part.UncompressedSize64)
			}
			switch {
			case kind == parsedPart:
				in.parsedElements++
			case kind == listPart && (name == "si" || name == "c"):
				entries++
			case kind == sheetPart && name == "c":
				in.allCells++
			}
			if in.parsedBytes > maxParsedBytes || in.parsedElements > maxParsedElements || entries > min(in.allCells+spareEntries, maxEntries) {
				return tooLarge("it has too many distinct texts, styles or other settings, in %.60s", part.Name)
			}
			if name == "c" {
				sharedCell = slices.Contains(element.Attr, xml.Attr{Name: xml.Name{Local: "t"}, Value: "s"})
			}
			inTextNumber = sharedCell && name == "v"
			if name == "si" && strings.EqualFold(part.Name, textsPart) {
				in.texts++
			}
			if unitDepth == 0 && (name == "row" || name == "c" || name == "si") {
				unitDepth, unitStart = depth, decoder.InputOffset()
			}
			if name == "c" && (kind == sheetPart || depth > 2) { // the list of formulas has a c for each
				cells++
				in.mostCells = max(in.mostCells, cells)
			} else if number := rowNumber(element, row); name == "row" && number > row {
				// excelize joins rows whose numbers do not rise.
				row, cells = number, 0
			}
		case xml.CharData:
			if inTextNumber {
				number, err := strconv.ParseUint(strings.TrimSpace(string(element)), 10, 32)
				if err != nil {
					return fmt.Errorf("a cell names the text %.20q, which is no number", element)
				}
				in.textsNeeded = max(in.textsNeeded, number+1)
			}
		case xml.EndElement:
			inTextNumber = false
			if element.Name.Local == "si" {
				in.longestText = max(in.longestText, decoder.InputOffset()-unitStart)
			}
			depth--
			if depth < unitDepth {
				unitDepth = 0
			}
		}
		if unitDepth == 0 {
			budget.N = maxUnitBytes
		}
	}
	return nil
}

func rowNumber(element xml.StartElement, previous int) int {
	for _, attr := range element.Attr {
		if attr.Name.Local == "r" && element.Name.Local == "row" {
			number, _ := strconv.Atoi(attr.Value) // one that is no number does not rise
			return number
		}
	}
	return previous + 1
}

// A partKind says what excelize does with a part of a workbook, and so what the part costs.
type partKind int

const (
	// A parsedPart becomes a structure in memory. Any part that is not known to be otherwise counts as one.
	parsedPart partKind = iota
	// A sheetPart is read a row at a time.
	sheetPart
	// A listPart has an entry for each text or formula, so it grows with the sheets.
	listPart
	// An unreadPart is only held as bytes.
	unreadPart
)

const (
	sheetsFolder = "xl/worksheets/"
	textsPart    = "xl/sharedstrings.xml"
	formulasPart = "xl/calcchain.xml"
)

// kindOf goes by a part's root element too, since excelize refuses a part whose root is not the one it expects.
func (l limits) kindOf(part *zip.File, root string) partKind {
	name := strings.ToLower(part.Name)
	switch {
	case root == "worksheet" && strings.HasPrefix(name, sheetsFolder):
		return sheetPart
	case name == textsPart && int64(part.UncompressedSize64) > l.spillAt, root == "calcChain" && name == formulasPart:
		return listPart
	case root == "pivotCacheRecords", root == "pivotCacheDefinition", root == "externalLink", root == "comments", root == "chartSpace":
		return unreadPart
	}
	return parsedPart
}

// inspectionOrder ranks the parts. The small ones go first, so that a
// refusal comes quickly, and the lists after the sheets whose cells bound them.
func inspectionOrder(part *zip.File) int {
	name := strings.ToLower(part.Name)
	switch {
	case strings.HasPrefix(name, sheetsFolder):
		return 1
	case name == textsPart, name == formulasPart:
		return 2
	}
	return 0
}
