package transfercmd

import (
	"context"
	"io"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ringlet/internal/transfer"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/scratch"
	"ringlet/internal/transfer/table"
)

// outFile is the file that --out names. It stays as it was until it is committed.
type outFile struct {
	next *scratch.Replacement
	// csv takes the rows. For a workbook it is draft, and otherwise next.
	csv   io.Writer
	draft *scratch.File
}

func isWorkbookName(path string) bool { return strings.EqualFold(filepath.Ext(path), ".xlsx") }

func newOutFile(path string) (*outFile, error) {
	next, err := scratch.Replace(path)
	if err != nil {
		return nil, err
	}
	if !isWorkbookName(path) {
		return &outFile{next: next, csv: next}, nil
	}
	draft, err := scratch.New("")
	if err != nil {
		_ = next.Close() // err matters more
		return nil, err
	}
	return &outFile{next: next, csv: draft, draft: draft}, nil
}

func (o *outFile) commit(ctx context.Context, file *transfer.File) error {
	if o.draft != nil {
		if err := file.WriteWorkbook(ctx, o.next, io.NewSectionReader(o.draft, 0, math.MaxInt64)); err != nil {
			return err
		}
	}
	return o.next.Commit()
}

// Close drops the temporary files.
func (o *outFile) Close() {
	_ = o.next.Close() // a commit has reported its own errors
	if o.draft != nil {
		_ = o.draft.Close()
	}
}

// earlierLinks returns the short URLs that an import has written to a file. One that is not there, or is no table, has none.
func earlierLinks(ctx context.Context, path string) (shortURLs []string) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	src, err := table.FromReader(ctx, file)
	if err != nil {
		return nil
	}
	defer src.Close()
	t, err := table.Open(ctx, src, table.Options{Score: func(header []string) int { return min(shortURLColumn(header)+1, 1) }})
	if err != nil {
		return nil
	}
	defer t.Close()
	column := shortURLColumn(t.Header)
	if column < 0 {
		return nil
	}
	for row := range t.Rows() { // the rows before any damage count too
		if text := cell.Trim(row.Destination(column)); text != "" {
			shortURLs = append(shortURLs, strings.Clone(text))
		}
	}
	return shortURLs
}

// shortURLColumn returns the column that an import has added, or -1.
func shortURLColumn(header []string) int {
	for _, word := range []string{"newshorturl", "shorturl"} {
		if i := slices.IndexFunc(header, func(name string) bool { return cell.Word(name) == word }); i >= 0 {
			return i
		}
	}
	return -1
}
