package xlsx

import (
	"testing"

	"github.com/xuri/excelize/v2"
)

func TestADateNamesItsLanguageAndReadsTheSame(t *testing.T) {
	book := excelize.NewFile()
	write := func(code string, value any) string {
		style, _ := book.NewStyle(&excelize.Style{CustomNumFmt: &code})
		_ = book.SetCellValue(formatSheet, formatCell, value)
		_ = book.SetCellStyle(formatSheet, formatCell, formatCell, style)
		text, err := book.GetCellValue(formatSheet, formatCell)
		if err != nil {
			t.Fatal(err)
		}
		return text
	}
	for _, code := range []string{
		plainFormat(format{builtIn: 14}).code, "yyyy-mm-dd", `dd\.mm\.yy;@`, "DD/MM/YYYY", "dddd, mmmm d", "ddd d-mmm", "mmmmm", "h:mm", "mm:ss",
	} {
		named := newStyle(164, code).shown.code
		if named != english+code {
			t.Errorf("%s is applied as %s", code, named)
		}
		for _, value := range []any{-1, 0, 0.5, 1, 59, 60, 61, 32874, 45323.754155, 45323.9999999, 2958465, 3e6, 1e21, "text"} {
			if got, want := write(named, value), write(code, value); got != want {
				t.Errorf("%v as %s is %q, want %q", value, code, got, want)
			}
		}
	}
}
