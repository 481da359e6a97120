package table

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

func must(t *testing.T, errs ...error) {
	t.Helper()
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
}

func saved(t *testing.T, book *excelize.File) []byte {
	t.Helper()
	data, err := book.WriteToBuffer()
	must(t, err, book.Close())
	return data.Bytes()
}

func TestWorkbookCellsAreReadAsStored(t *testing.T) {
	for _, from1904 := range []bool{false, true} {
		book := excelize.NewFile()
		_, err := book.NewSheet("Links")
		must(t, err, book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}),
			book.SetCellValue("Sheet1", "A1", "Read me"), book.SetCellValue("Links", "A1", "Spring"),
			book.SetSheetRow("Links", "A3", &[]string{"url", "value"}))
		when := time.Date(2024, 2, 1, 18, 5, 59, 0, time.UTC)
		want := "url¦value"
		for i, c := range []struct {
			value any
			style excelize.Style
			want  string
		}{
			{when, excelize.Style{NumFmt: 14}, "5:2024-02-01 18:05:59"},
			{when, excelize.Style{CustomNumFmt: new("dd/mm/yy")}, "6:2024-02-01 18:05:59"},
			{when.Truncate(24 * time.Hour), excelize.Style{NumFmt: 22}, "7:2024-02-01"},
			{4915112345678, excelize.Style{NumFmt: 11}, "8:4915112345678"},
			{int64(1234567890123456789), excelize.Style{}, "9:1234567890123456789"},
			{1204, excelize.Style{CustomNumFmt: new(`#,##0.00 "days"`)}, "10:1204"},
			{1067, excelize.Style{CustomNumFmt: new("00000")}, "11:01067"},
			{4915112345678, excelize.Style{CustomNumFmt: new(`\+0`)}, "12:+4915112345678"},
			{"007", excelize.Style{NumFmt: 14}, "13:007"},
			{true, excelize.Style{}, "14:TRUE"},
		} {
			name, _ := excelize.CoordinatesToCellName(1, 5+i)
			style, err := book.NewStyle(&c.style)
			must(t, err, book.SetCellValue("Links", name, c.value), book.SetCellStyle("Links", name, name, style))
			want += " " + c.want
		}
		data := saved(t, book)
		expect(t, string(data), want)
		if got := dump(t, FromBytes(data), Options{Sheet: "sheet1"}); got != "Read me " {
			t.Errorf("the named sheet gives %q", got)
		}
	}
}

// withParts returns an empty workbook with some of its parts replaced or added.
func withParts(t *testing.T, parts map[string]string) []byte {
	t.Helper()
	data := saved(t, excelize.NewFile())
	plain, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	must(t, err)
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	for _, part := range plain.File {
		if parts[part.Name] == "" {
			must(t, archive.Copy(part))
		}
	}
	for name, content := range parts {
		w, err := archive.Create(name)
		must(t, err)
		_, err = io.WriteString(w, content)
		must(t, err)
	}
	must(t, archive.Close())
	return out.Bytes()
}

const sheetPart, textsPart = "xl/worksheets/sheet1.xml", "xl/sharedStrings.xml"

func sheetOf(rows string) string { return "<worksheet><sheetData>" + rows + "</sheetData></worksheet>" }

func TestWorkbookThatWouldCostTooMuchIsRefused(t *testing.T) {
	t.Parallel()
	many := func(open, element string, n int, end string) string { return open + strings.Repeat(element, n) + end }
	const wideRow = `<worksheet><sheetData><row><c t="str"><v>url</v></c><c r="XFD1"><v>1</v></c></row></sheetData><hyperlinks>`
	for name, parts := range map[string]map[string]string{
		"styles":       {"xl/styles.xml": many("<styleSheet><cellXfs>", "<xf/>", 7<<20, "</cellXfs></styleSheet>")},
		"many texts":   {textsPart: many("<sst>", "<si/>", 200_000, "</sst>")},
		"long texts":   {textsPart: many("<sst>", "<si><t>"+strings.Repeat("x", 500_000)+"</t></si>", 100, "</sst>")},
		"one long row": {sheetPart: sheetOf(many("<row>", `<c r="A1"/>`, 300_000, "</row>"))},
		"deep nesting": {sheetPart: many("<worksheet>", "<a>", 100, "")},
		"hyperlinks": {
			sheetPart:                             many(wideRow, `<hyperlink ref="A:XFD" id="a"/>`, 100, "</hyperlinks></worksheet>"),
			"xl/worksheets/_rels/sheet1.xml.rels": `<Relationships><Relationship Id="a" Type="hyperlink" Target="a.test"/></Relationships>`,
		},
	} {
		_, err := Open(t.Context(), FromBytes(withParts(t, parts)), Options{Score: hasURLColumn})
		if !errors.Is(err, ErrTooLarge) {
			t.Errorf("%s: got %v", name, err)
		}
	}
	picture := withParts(t, map[string]string{"xl/media/image1.png": strings.Repeat("0", 33<<20)})
	if _, err := Open(t.Context(), FromBytes(picture), Options{Score: hasURLColumn, InMemory: true}); !errors.Is(err, ErrTooLarge) {
		t.Errorf("a large picture in memory: got %v", err)
	}
}

func TestDamagedWorkbookIsRefusedWhole(t *testing.T) {
	good := strings.Repeat(`<row><c t="str"><v>url</v></c></row>`, 2*sampleRows)
	for name, sheet := range map[string]string{
		"cut off in a cell":    "<worksheet><sheetData>" + good + "<row><c",
		"cut off between rows": "<worksheet><sheetData>" + good,
		"rows out of order":    sheetOf(good + `<row r="7"/>`),
		"a stray end":          sheetOf(good + "<row></c></row>"),
	} {
		_, err := Open(t.Context(), FromBytes(withParts(t, map[string]string{sheetPart: sheet})), Options{Score: hasURLColumn})
		if err == nil || !strings.Contains(err.Error(), "not a readable .xlsx workbook") {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestTextsOfALargeWorkbookComeBackFromItsTemporaryFile(t *testing.T) {
	t.Parallel()
	var texts, rows strings.Builder
	want := []string{"url"}
	for i := range 300 {
		want = append(want, strconv.Itoa(i)+strings.Repeat("x", 30_000))
	}
	for i, text := range want {
		fmt.Fprintf(&texts, "<si><t>%s</t></si>", text)
		fmt.Fprintf(&rows, `<row><c t="s"><v>%d</v></c></row>`, i)
		if i > 0 {
			want[i] = fmt.Sprintf("%d:%s", i+1, text)
		}
	}
	tooLong := "<row>" + strings.Repeat(`<c t="s"><v>1</v></c>`, 1000) + "</row>"
	data := withParts(t, map[string]string{sheetPart: sheetOf(rows.String() + tooLong), textsPart: "<sst>" + texts.String() + "</sst>"})
	expect(t, string(data), strings.Join(want, " ")+" 302:!")
}

func TestRichTextIsReadWithoutItsPhoneticReading(t *testing.T) {
	const rich = `<r><t>山</t></r><r><rPr><b/></rPr><t>田_x000A__x005F_x0041_</t></r><rPh><t>ヤマダ</t></rPh>`
	rows := `<row><c t="str"><v>url</v></c></row><row><c t="s"><v>0</v></c><c t="inlineStr"><is>` + rich + `</is></c></row>`
	data := withParts(t, map[string]string{sheetPart: sheetOf(rows), textsPart: "<sst><si>" + rich + "</si></sst>"})
	expect(t, string(data), "url 2:山田\n_x0041_¦山田\n_x0041_")
}

func TestWorkbookThatLacksASharedTextIsRefused(t *testing.T) {
	const texts = `<sst xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><si><t>url</t></si><si><t>a.test</t></si></sst>`
	naming := func(number string) []byte {
		rows := `<row><c t="s"><v>0</v></c></row><row><c t="s"> <v>` + number + `</v> </c></row><row><c><v>9</v></c><c t="s"><v/></c></row>`
		return withParts(t, map[string]string{
			"xl/worksheets/sheet1.xml": "<worksheet><sheetData>" + rows + "</sheetData></worksheet>",
			"xl/sharedStrings.xml":     texts,
		})
	}
	expect(t, string(naming("1")), "url 2:a.test 3:9")
	for _, number := range []string{"2", "-1", "x"} {
		_, err := Open(t.Context(), FromBytes(naming(number)), Options{Score: hasURLColumn})
		if err == nil || !strings.Contains(err.Error(), "a cell names") {
			t.Errorf("text %s: got %v", number, err)
		}
	}
}
