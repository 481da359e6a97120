package transfer

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/xuri/excelize/v2"

	"ringlet/client/wire"
	"ringlet/internal/transfer/table"
)

const testSheet = "Sheet1"

// testBook builds a workbook, and fails the test at the first error.
type testBook struct {
	*excelize.File
	t *testing.T
}

func newTestBook(t *testing.T) testBook { return testBook{excelize.NewFile(), t} }

func (b testBook) must(errs ...error) {
	b.t.Helper()
	if err := errors.Join(errs...); err != nil {
		b.t.Fatal(err)
	}
}

func (b testBook) row(line int, cells ...any) {
	b.must(b.SetSheetRow(testSheet, fmt.Sprint("A", line), &cells))
}

// format takes the number of a built-in format, or a code.
func (b testBook) format(name string, format any) {
	var style excelize.Style
	if code, ok := format.(string); ok {
		style.CustomNumFmt = &code
	} else {
		style.NumFmt, _ = format.(int)
	}
	id, err := b.NewStyle(&style)
	b.must(err, b.SetCellStyle(testSheet, name, name, id))
}

func (b testBook) link(name, target string) {
	b.must(b.SetCellHyperLink(testSheet, name, target, "External"))
}

func (b testBook) bytes() []byte {
	data, err := b.WriteToBuffer()
	b.must(err)
	return data.Bytes()
}

// importedBook is what an import of a workbook sent and wrote.
type importedBook struct {
	file     *File
	sent     []wire.ImportRow
	problems []string
	csv      string
}

// importBook imports a workbook of one batch to a server that numbers its links.
func importBook(t *testing.T, data []byte) *importedBook {
	t.Helper()
	file, err := Open(t.Context(), table.FromBytes(data), Options{Tags: []string{"spring"}})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = file.Close() })
	result := &importedBook{file: file}
	var csv bytes.Buffer
	_, err = file.Import(t.Context(), Job{
		Domains: []*wire.Domain{{Name: "s.test", URL: "https://s.test"}},
		Send: func(_ context.Context, rows []wire.ImportRow, _ bool) (results []wire.BatchResult, _ error) {
			for _, row := range rows {
				result.sent = append(result.sent, row)
				code := row.Code
				if code == "" {
					code = fmt.Sprint(len(result.sent))
				}
				results = append(results, wire.BatchResult{Status: http.StatusCreated, Link: &wire.Link{ShortURL: "https://s.test/" + code}})
			}
			return results, nil
		},
		Out: &csv,
		Problem: func(line int, detail error) {
			result.problems = append(result.problems, fmt.Sprint(line, ": ", detail))
		},
		Warning: func(int, error) {},
	})
	if err != nil {
		t.Fatal(err)
	}
	result.csv = csv.String()
	return result
}
