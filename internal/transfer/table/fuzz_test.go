package table

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"ringlet/internal/transfer/xlsx"
)

// readAll checks that whatever opens gives rows in order, in UTF-8.
func readAll(t *testing.T, content []byte) {
	t.Helper()
	table, err := Open(t.Context(), FromBytes(content), Options{Score: hasURLColumn, InMemory: true})
	if err != nil {
		return
	}
	defer table.Close()
	line := 0
	for row, err := range table.Rows() {
		if err == nil && (row.Line < line || !utf8.ValidString(strings.Join(row.Cells, ","))) {
			t.Fatalf("after line %d: %+v", line, row)
		}
		line = row.Line
		table.Shown(row)
	}
	if table.Kind != Workbook {
		return
	}
	entries := func(yield func(xlsx.Entry, error) bool) { yield(xlsx.Entry{Line: line, Text: "a"}, nil) }
	var out bytes.Buffer
	if table.WriteWorkbook(t.Context(), &out, len(table.Header), "b", entries) == nil {
		_, err := Open(t.Context(), FromBytes(out.Bytes()), Options{Score: hasURLColumn, InMemory: true})
		must(t, err)
	}
}

func fuzzText(f *testing.F, seeds ...string) {
	for _, seed := range seeds {
		f.Add([]byte(seed))
	}
	f.Fuzz(readAll)
}

func FuzzCSV(f *testing.F) {
	fuzzText(f, "n,url\n\"1,a\n", "\xff\xfeu\x00", "sep=;\nurl;", "Title\r\nn\turl\r\"a\r\n\"\"\"\tCaf\xe9")
}

func FuzzJSON(f *testing.F) {
	fuzzText(f, `{"data":[{"url":"a"},`, "// a\n[{\"url\":\"\\ud83d\",},7]", `{"links":{"link_1":{"url":"a"}},"stats":{"total":2}}`)
}

func FuzzDump(f *testing.F) {
	fuzzText(f, `[{"type":"header","version":"5"},{"type":"table","name":"a","data":[{"id":1}]},{"type":"table","data":[{"url":"a"}]}]`,
		"/* Export to JSON plugin for PHPMyAdmin */\n// db.links\n[{\"url\":\"a\"}]")
}

// FuzzWorkbook varies the parts, since a changed archive would only fail its checksums.
func FuzzWorkbook(f *testing.F) {
	const texts = "<si><t>url</t></si><si><t>_xD800_</t></si>"
	f.Add(`<row r="1"><c t="s"><v>0</v></c></row><row r="3"><c r="B3" s="1"><v>45322.5</v></c><c t="s"><v>1</v></c></row>`, texts, "d/m/yy")
	f.Add(`<row><c t="inlineStr"><is><t>url</t></is></c></row><row><c s="1"><v>1234567890123456789</v></c></row>`, texts, "00000")
	f.Add(`<row><c t="s"><v>0</v></c></row><row><c><f t="shared" si="0">HYPERLINK("a"&amp;TEXT(B$1,"0"),UPPER(C2))</f></c></row>`, texts, "@")
	f.Fuzz(func(t *testing.T, rows, texts, format string) {
		const space = ` xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">`
		readAll(t, withParts(t, map[string]string{
			"xl/worksheets/sheet1.xml": "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
			"xl/sharedStrings.xml":     "<sst" + space + texts + "</sst>",
			"xl/styles.xml": "<styleSheet" + space + `<numFmts><numFmt numFmtId="164" formatCode="` + format + `"/></numFmts>` +
				`<cellXfs><xf numFmtId="0"/><xf numFmtId="164"/></cellXfs></styleSheet>`,
		}))
	})
}
