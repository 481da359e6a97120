package transfer

import (
	"archive/zip"
	"bytes"
	"encoding/csv"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func TestWorkbookIsReturnedAsCSVWithWhatExcelShows(t *testing.T) {
	when := time.Date(2024, 2, 1, 18, 5, 0, 0, time.UTC)
	cases := []struct {
		value, format any
		want          string
	}{
		{612345678, `0#" "##" "##" "##" "##`, "06 12 34 56 78"},
		{612345678, `00\ 00\ 00\ 00\ 00`, "06 12 34 56 78"},
		{21341234, `00000\-0000`, "02134-1234"},
		{21341234, `00000-0000`, "02134-1234"},
		{42, `"C-"0000`, "C-0042"},
		{42, `\C\-0000`, "C-0042"},
		{6175551234, `[<=9999999]###\-####;\(###\)\ ###\-####`, "(617) 555-1234"},
		{5551234, `[<=9999999]###\-####;\(###\)\ ###\-####`, "555-1234"},
		{2134, `[<=99999]00000;00000\-0000`, "02134"},
		{21341234, `[<=99999]00000;00000\-0000`, "02134-1234"},
		{33612345678, `\+00\ 0\ 00\ 00\ 00\ 00`, "+33 6 12 34 56 78"},
		{when, "dd/mm/yyyy", "01/02/2024"},
		{when, 14, "2024-02-01"},
		{when, 15, "1-Feb-24"},
		{0.125, 10, "12.50%"},
		{1234.5, `#,##0.00\ "€"`, "1,234.50 €"},
		{1234.5, 44, "$1,234.50"},
		{0, `0.00;\-0.00;"free"`, "free"},
		{-1234.5, `"$"#,##0.00`, "-$1,234.50"},
		{-1234.5, `#,##0.00\ [$€-40C];[Red]\-#,##0.00\ [$€-40C]`, "-1,234.50 €"},
		{0, `_-* #,##0.00\ "€"_-;\-* #,##0.00\ "€"_-;_-* "-"??\ "€"_-;_-@_-`, "- €"},
		{42, `"C-"General`, "C-42"},
		{4.25, `General" kg"`, "4.25 kg"},
		{4111111111111111, `0000\ 0000\ 0000\ 0000`, "4111111111111111"},
		{4915112345678, "General", "4915112345678"},
		{4915112345678, 49, "4915112345678"},
		{"007", `"ID-"@`, "ID-007"},
		{"007", 44, "007"},
	}
	b := newTestBook(t)
	b.row(1, "URL", "Customer ID")
	for i, c := range cases {
		b.row(i+2, "https://a.test/", c.value)
		b.format(fmt.Sprint("B", i+2), c.format)
	}
	result := importBook(t, b.bytes())
	if !strings.HasPrefix(result.csv, "\ufeff") {
		t.Error("the CSV lacks the byte-order mark that Excel needs for the € of a format")
	}
	records, err := csv.NewReader(strings.NewReader(result.csv)).ReadAll()
	b.must(err)
	for i, c := range cases {
		if got, ref := records[i+1][1], result.sent[i].Ref; got != c.want || ref != c.want {
			t.Errorf("%v as %v: the cell is %q and the ref %q, want %q", c.value, c.format, got, ref, c.want)
		}
	}
}

// edited returns a workbook with some text of its sheet replaced, for what excelize cannot write.
func edited(b testBook, oldAndNew ...string) []byte {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for name, content := range partsOf(b, b.bytes()) {
		if name == "xl/worksheets/sheet1.xml" {
			content = strings.NewReplacer(oldAndNew...).Replace(content)
		}
		w, err := archive.Create(name)
		b.must(err)
		_, err = io.WriteString(w, content)
		b.must(err)
	}
	b.must(archive.Close())
	return out.Bytes()
}

func partsOf(b testBook, data []byte) map[string]string {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	b.must(err)
	parts := map[string]string{}
	for _, part := range archive.File {
		r, err := part.Open()
		b.must(err)
		content, err := io.ReadAll(r)
		b.must(err)
		parts[part.Name] = string(content)
	}
	return parts
}

func (r *importedBook) destinations() (all []string) {
	for _, row := range r.sent {
		all = append(all, row.LongURL)
	}
	return all
}

func TestHyperlinkIsShortenedFromItsTarget(t *testing.T) {
	b := newTestBook(t)
	b.row(1, "Name", "Link", "Email")
	for line := 2; line <= 7; line++ {
		b.row(line, "Ada", "Your offer", "ada@a.test")
	}
	b.row(8, "Ada", "https://a.test/plain")
	b.link("B2", "https://a.test/?token=1")
	b.link("C2", "mailto:ada@a.test")
	b.link("B3", "https://a.test/range")
	b.link("B4", "https://a.test/inside")
	b.link("B6", "https://a.test/page")
	b.must(b.SetCellHyperLink(testSheet, "B7", "Sheet1!A1", "Location"))
	result := importBook(t, edited(b, `ref="B3"`, `ref="B3:C5"`, `ref="B6"`, `ref="B6" location="top"`))
	want := []string{
		"https://a.test/?token=1", "https://a.test/range", "https://a.test/inside", "https://a.test/range", "https://a.test/page#top",
		"Your offer", "https://a.test/plain",
	}
	if got := result.destinations(); !slices.Equal(got, want) {
		t.Errorf("the destinations are %q", got)
	}
	if !strings.Contains(result.csv, "\nAda,https://a.test/?token=1,ada@a.test,https://s.test/1\n") {
		t.Errorf("the CSV lacks the target:\n%s", result.csv)
	}
}

func TestHyperlinkFormulaIsShortenedFromItsTarget(t *testing.T) {
	for _, c := range []struct{ formula, shown, want string }{
		{`HYPERLINK("https://a.test/?q=""x""","Open")`, "Open", `https://a.test/?q="x"`},
		{`HYPERLINK("https://a.test/","Open")`, "", "https://a.test/"},
		{`HYPERLINK("https://a.test/?id="&A2&"&n="&_xlfn.ENCODEURL(B2), "Open")`, "Open", "https://a.test/?id=42&n=Zo%C3%AB%20A"},
		{`HYPERLINK(CONCATENATE('My settings'!$B$1,TEXT(A2,"000"),LOWER($A$1)),B2)`, "Zoë A", "https://base.test/042id"},
		{`HYPERLINK("https://a.test/"&People[[#This Row],[ID]],"Open")`, "Open", "https://a.test/42"},
		{`HYPERLINK(VLOOKUP(A2,D:E,2))`, "https://a.test/found", "https://a.test/found"},
		{`IF(A2>0,HYPERLINK("https://a.test/yes","Open"),"https://a.test/no")`, "Open", "https://a.test/yes"},
		{`IF(A2<0,HYPERLINK("https://a.test/yes","Open"),"https://a.test/no")`, "https://a.test/no", "https://a.test/no"},
		{`HYPERLINK(VLOOKUP(A2,D:E,2),"https://a.test/")`, "https://a.test/", "the function VLOOKUP"},
		{`HYPERLINK("https://a.test/"&A2+1,"Open")`, "Open", `with "+"`},
		{`IF(A2>0,HYPERLINK("https://a.test/1","Open"),HYPERLINK("https://a.test/2","Open"))`, "Open", "several links"},
	} {
		b := newTestBook(t)
		_, err := b.NewSheet("My settings")
		b.must(err, b.SetCellValue("My settings", "B1", "https://base.test/"))
		b.row(1, "ID", "Name", "URL")
		b.row(2, 42, "Zoë A")
		b.format("A2", `"C-"0000`)
		b.must(b.SetCellFormula(testSheet, "C2", c.formula))
		result := importBook(t, edited(b, "</f>", "</f><v>"+c.shown+"</v>"))
		isRefused := len(result.problems) == 1 && strings.Contains(result.problems[0], c.want) && !strings.Contains(c.want, "://")
		if !isRefused && !slices.Equal(result.destinations(), []string{c.want}) {
			t.Errorf("%s gives %q and %q, want %s", c.formula, result.destinations(), result.problems, c.want)
		}
	}
}

func TestSharedHyperlinkFormulaFollowsItsRows(t *testing.T) {
	b := newTestBook(t)
	b.row(1, "ID", "URL")
	b.row(2, 7)
	b.row(3, 8)
	shared := excelize.FormulaOpts{Type: new(excelize.STCellFormulaTypeShared), Ref: new("B2:B3")}
	b.must(b.SetCellFormula(testSheet, "B2", `HYPERLINK("https://a.test/"&A$1&A2,"Open")`, shared))
	if got := importBook(t, b.bytes()).destinations(); !slices.Equal(got, []string{"https://a.test/ID7", "https://a.test/ID8"}) {
		t.Errorf("the destinations are %q", got)
	}
}

// returned imports a workbook, and opens the one that comes back.
func returned(b testBook, data []byte) (testBook, []byte) {
	result := importBook(b.t, data)
	var out bytes.Buffer
	b.must(result.file.WriteWorkbook(b.t.Context(), &out, strings.NewReader(result.csv)))
	book, err := excelize.OpenReader(bytes.NewReader(out.Bytes()))
	b.must(err)
	return testBook{book, b.t}, out.Bytes()
}

func (b testBook) expectRows(want string) {
	b.t.Helper()
	rows, err := b.GetRows(testSheet)
	b.must(err)
	if got := fmt.Sprintf("%q", rows); got != want {
		b.t.Errorf("the sheet has\n%s, want\n%s", got, want)
	}
}

func TestWorkbookComesBackWithOneMoreColumn(t *testing.T) {
	b := newTestBook(t)
	_, err := b.NewSheet("Notes")
	b.must(err, b.SetCellValue("Notes", "A1", "Keep me"))
	b.row(1, "Spring <mailing>", nil, nil, nil, nil, nil, "far away")
	b.row(3, "Customer ID", "URL", "Double")
	b.row(4, 42, "https://a.test/1")
	b.row(5, 43, "")
	b.row(7, 44, "Offer")
	b.link("B7", "https://a.test/3")
	b.format("A4", `"C-"0000`)
	b.format("C3", 49)
	b.format("F4", 49)
	b.must(b.SetCellFormula(testSheet, "C4", "A4*2"), b.SetColWidth(testSheet, "B", "B", 55), b.SetColVisible(testSheet, "D:H", false),
		b.AddTable(testSheet, &excelize.Table{Range: "A3:C7", Name: "People"}), b.SetSheetDimension(testSheet, "A1:C7"))
	before := b.bytes()

	got, after := returned(b, before)
	got.expectRows(`[["Spring <mailing>" "" "" "" "" "" "far away"] [] ["Customer ID" "URL" "Double" "shortUrl"] ` +
		`["C-0042" "https://a.test/1" "" "https://s.test/1"] ["43"] [] ["44" "Offer" "" "https://s.test/2"]]`)
	formula, _ := got.GetCellFormula(testSheet, "C4")
	width, _ := got.GetColWidth(testSheet, "B")
	newIsVisible, _ := got.GetColVisible(testSheet, "D")
	nextIsVisible, _ := got.GetColVisible(testSheet, "E")
	_, target, _ := got.GetCellHyperLink(testSheet, "B7")
	size, _ := got.GetSheetDimension(testSheet)
	tables, _ := got.GetTables(testSheet)
	kept := fmt.Sprintln(formula, width, newIsVisible, nextIsVisible, target, size, tables[0].Range)
	if kept != "A4*2 55 true false https://a.test/3 A1:D7 A3:D7\n" {
		t.Errorf("the sheet has %s", kept)
	}
	headerStyle, _ := got.GetCellStyle(testSheet, "C3")
	if style, _ := got.GetCellStyle(testSheet, "D3"); style != headerStyle {
		t.Errorf("the new header has the style %d, and the one before it %d", style, headerStyle)
	}
	parts := partsOf(b, after)
	for name, content := range partsOf(b, before) {
		if parts[name] != content && name != "xl/worksheets/sheet1.xml" && name != "xl/tables/table1.xml" {
			t.Errorf("%s has changed", name)
		}
	}
	if table := parts["xl/tables/table1.xml"]; !strings.Contains(table, `<tableColumn id="4" name="shortUrl"/>`) {
		t.Errorf("the table lacks the column: %s", table)
	}

	// Once mended, the workbook has its own column filled.
	got.must(got.SetCellValue(testSheet, "B5", "https://a.test/2"))
	again, _ := returned(got, got.bytes())
	again.expectRows(`[["Spring <mailing>" "" "" "" "" "" "far away"] [] ["Customer ID" "URL" "Double" "shortUrl"] ` +
		`["C-0042" "https://a.test/1" "" "https://s.test/1"] ["43" "https://a.test/2" "" "https://s.test/2"] [] ` +
		`["44" "Offer" "" "https://s.test/2"]]`)
}

func TestNewColumnOverwritesNothing(t *testing.T) {
	b := newTestBook(t)
	b.row(1, "URL", "shortUrl")
	b.row(2, "https://a.test/1")
	b.row(3, "https://a.test/2", nil, "a note without a header")
	b.must(b.SetCellFormula(testSheet, "B2", `IF(A2="","none","")`), b.AutoFilter(testSheet, "A1:C3", nil))
	got, data := returned(b, b.bytes())
	got.expectRows(`[["URL" "shortUrl" "" "newShortUrl"] ["https://a.test/1" "" "" "https://s.test/1"] ` +
		`["https://a.test/2" "" "a note without a header" "https://s.test/2"]]`)
	if sheet := partsOf(b, data)["xl/worksheets/sheet1.xml"]; !strings.Contains(sheet, `<autoFilter ref="A1:D3"`) {
		t.Errorf("the filter leaves out the new column: %s", sheet)
	}
}
