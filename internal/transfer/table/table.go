// Package table reads the rows of a CSV, JSON or .xlsx file as people save
// them, a row at a time. It knows nothing of what the columns mean.
package table

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"ringlet/internal/transfer/xlsx"
)

const (
	bufferBytes = 64 << 10
	maxRowBytes = xlsx.MaxRowBytes
	tooLong     = "the row is longer than the limit of 256 KiB"
	// sampleRows is how far the header is looked for, and how many rows are shown with it.
	sampleRows = 50
)

// Kind is a file's format, which its content shows and not its name.
type Kind int

// The kinds of file.
const (
	CSV Kind = iota
	JSON
	Workbook
)

// Options say what a file does not show. Only Score is required.
type Options struct {
	// Score is positive for a row that can be the header, and higher for a likelier one.
	Score func(cells []string) int
	// Encoding applies to a file without a byte-order mark.
	Encoding encoding.Encoding
	Sheet    string
	// InMemory keeps a workbook out of temporary files. It must be small enough for that.
	InMemory bool
}

// Row is a row that is not empty.
type Row struct {
	// Line is where the row begins, counted from 1 as an editor or a spreadsheet does.
	Line  int
	Cells []string
	// Fault says why the row could not be read. Cells then holds what there is.
	Fault string
	// Recoded marks a row that was not UTF-8, and was read as Windows-1252.
	Recoded bool
	// Unterminated marks the last row of a CSV file if no line break follows it, which may mean that the file is cut off.
	Unterminated bool

	// stored and links are set for a workbook.
	stored []xlsx.Cell
	links  map[int]xlsx.Hyperlink
}

// Table is an open file. It is not safe for concurrent use.
type Table struct {
	Kind Kind
	// Header names the columns. That of JSON grows as rows with new names are read.
	Header     []string
	HeaderLine int
	// Sample holds the first rows.
	Sample []Row
	// Delimiter is that of a CSV file with several columns, and otherwise a comma.
	Delimiter string
	// HasBOM is set for a file with a byte-order mark, and Converted for one that is not UTF-8 text.
	HasBOM, Converted bool
	// Sheet is the sheet of a workbook, or the table of a database, that is read. OtherSheets are those that have a header too.
	Sheet       string
	OtherSheets []string
	// Total is how many links the last of an API's answers counts on all pages, and Held how many the file has.
	// HasNextPage says that the answer points to another. All are known once the rows have been read to their end.
	Total, Held int
	HasNextPage bool

	all reader
	// sheet is nil unless the file is a workbook.
	sheet   *xlsx.Sheet
	release func() error
}

// A reader yields every row of a file, empty ones too, each time from the first.
type reader = iter.Seq2[Row, error]

// Open finds a file's format and its header. Ending ctx also ends any later reading of a workbook.
func Open(ctx context.Context, src *Source, opts Options) (*Table, error) {
	head, err := io.ReadAll(io.LimitReader(src.open(), 1024))
	if err := cmp.Or(err, refuseBinary(head)); err != nil {
		return nil, err
	}
	t := &Table{Delimiter: ",", release: func() error { return nil }}
	if bytes.HasPrefix(head, []byte("PK\x03\x04")) {
		err = t.openWorkbook(ctx, src, opts)
	} else {
		err = t.openText(ctx, src, head, opts)
	}
	if err == nil {
		t.Sample, err = firstRows(t.all, t.HeaderLine)
	}
	if err != nil {
		_ = t.Close() // err matters more
		return nil, err
	}
	return t, nil
}

func (t *Table) openText(ctx context.Context, src *Source, head []byte, opts Options) error {
	charset := unmarkedEncoding(head, opts.Encoding)
	t.HasBOM = hasBOM(head)
	t.Converted = charset != encoding.Nop
	text := func() *bufio.Reader {
		return bufio.NewReaderSize(transform.NewReader(src.open(), unicode.BOMOverride(charset.NewDecoder())), bufferBytes)
	}
	head, _ = text().Peek(1024)
	if !jsonStart.Match(head) {
		return t.findDelimiter(text, string(head), opts.Score)
	}
	t.Kind = JSON
	if dumpStart.Match(head) {
		return t.findTable(ctx, text, opts)
	}
	t.all = t.jsonRows(text, nil)
	return nil
}

// Empty reports whether the file has neither a header nor a row.
func (t *Table) Empty() bool { return len(t.Header)+len(t.Sample) == 0 }

// SheetNoun is what the file calls its sheets.
func (t *Table) SheetNoun() string {
	if t.Kind == JSON {
		return "table"
	}
	return "sheet"
}

// Close drops a workbook's temporary files.
func (t *Table) Close() error { return t.release() }

// Rows yields the rows below the header, each time from the first. An error ends them.
func (t *Table) Rows() iter.Seq2[Row, error] { return rowsAfter(t.all, t.HeaderLine) }

func rowsAfter(all reader, line int) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		for row, err := range all {
			if err == nil && (row.Line <= line || row.empty()) {
				continue
			}
			if !yield(row, err) || err != nil {
				return
			}
		}
	}
}

func firstRows(all reader, after int) (rows []Row, _ error) {
	for row, err := range rowsAfter(all, after) {
		if err != nil {
			return nil, err
		}
		rows = append(rows, row)
		if len(rows) == sampleRows {
			break
		}
	}
	return rows, nil
}

// empty also holds for the code fence around a table that was copied from a chat.
func (r Row) empty() bool {
	if len(r.Cells) == 1 && strings.HasPrefix(r.Cells[0], "```") {
		return true
	}
	for _, link := range r.links {
		if link.Label != "" || link.Fault != "" {
			return false // a formula whose result was not saved
		}
	}
	return r.Fault == "" && !slices.ContainsFunc(r.Cells, filled)
}

// filled discounts bare delimiters, and the Ctrl-Z with which some programs still end a file.
func filled(text string) bool {
	return strings.Trim(strings.TrimSpace(text), ",;|\x00\x1a"+byteOrderMark) != ""
}
