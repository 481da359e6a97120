package xlsx

import (
	"context"
	"encoding/xml"
	"errors"
	"regexp"
	"strconv"
	"strings"

	"github.com/xuri/excelize/v2"
)

const (
	// dateMark ends a cell that is a real date. It is a noncharacter, so no text does.
	dateMark = "\ufdd0"
	// maxCodeBytes is more than the 255 characters that Excel allows a number format.
	maxCodeBytes = 1024
	// english is the language of a format that names none. Unless it is named, excelize searches all its languages for each part of a date.
	english = "[$-409]"
)

var (
	// literals are the parts of a number format that stand for no digit.
	literals = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	// padded formats are how a sheet keeps the leading zeros of a postcode or the plus of a phone number.
	padded = regexp.MustCompile(`^(\\\+|"\+"|\+)?0{1,30}$`)
	// dateSymbols are those of a date or time that is written the same with [english] as without.
	dateSymbols = regexp.MustCompile(`^(?i)[dmyhs][dmyhs .,/:-]*(;@)?$`)

	rounded = regexp.MustCompile(`^-?\d(\.\d+)?E\+\d\d$`)
	integer = regexp.MustCompile(`^-?\d+$`)
)

// A format is a number format: its code or, without one, the built-in format of that number. The zero value is General.
type format struct {
	builtIn int
	code    string
}

// A style has the format in which its cells are shown, and the one in which they are read.
type style struct{ shown, plain format }

// formats applies a workbook's number formats. excelize formats only cells, so each value passes through one in a workbook of its own.
type formats struct {
	styles []*style
	book   *excelize.File
	// custom is the number of that workbook's one custom format, whose code changes with each use.
	custom int
}

const formatSheet, formatCell = "Sheet1", "A1"

func (b *Book) readFormats(ctx context.Context, part string, from1904 bool) (*formats, error) {
	codes := map[int]string{}
	var ids []int
	err := b.settings(ctx, part, func(parent string, e xml.StartElement) {
		id, _ := strconv.Atoi(attribute(e, "numFmtId")) // a style without one is General
		switch {
		case parent == "numFmts":
			codes[id] = attribute(e, "formatCode")
		case parent == "cellXfs" && len(ids) < excelize.MaxCellStyles:
			ids = append(ids, id)
		}
	})
	if err != nil {
		return nil, err
	}
	// The short date is written as the reader's computer is set, which the file does not say.
	f := &formats{book: excelize.NewFile(excelize.Options{ShortDatePattern: english + "yyyy-mm-dd"})}
	// Each format is looked at once, since all styles may share one long one.
	byID := map[int]*style{}
	for _, id := range ids {
		if byID[id] == nil {
			byID[id] = newStyle(id, codes[id])
		}
		f.styles = append(f.styles, byID[id])
	}
	cellStyle, err := f.book.NewStyle(&excelize.Style{CustomNumFmt: new("0")})
	if err != nil {
		return nil, err
	}
	f.custom = *f.book.Styles.CellXfs.Xf[cellStyle].NumFmtID
	return f, errors.Join(
		f.book.SetCellStyle(formatSheet, formatCell, formatCell, cellStyle),
		f.book.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904}),
	)
}

func newStyle(id int, code string) *style {
	s := &style{shown: format{builtIn: id}}
	if code != "" {
		s.shown = format{code: code}
	}
	s.plain = plainFormat(s.shown)
	isEastAsianDate := code == "" && id > 22 && builtInDate(id)
	if len(code) > maxCodeBytes || strings.EqualFold(code, "general") || isEastAsianDate {
		s.shown = s.plain
	}
	s.shown, s.plain = s.shown.withLanguage(), s.plain.withLanguage()
	return s
}

// withLanguage returns a format that gives the same texts, for a date several times as fast.
func (f format) withLanguage() format {
	if !strings.Contains(f.code, "[") && dateSymbols.MatchString(literals.ReplaceAllString(f.code, "")) {
		f.code = english + f.code
	}
	return f
}

// plainFormat returns the format in which no cell is rounded, has a currency, or has day and month in some country's order.
// It must stay as it is, since what it gives makes up a row's identity.
func plainFormat(shown format) format {
	code := strings.ToLower(shown.code)
	symbols := literals.ReplaceAllString(code, "")
	switch id := shown.builtIn; {
	case strings.ContainsAny(symbols, "dy"), builtInDate(id):
		return format{code: `yyyy-mm-dd hh:mm:ss"` + dateMark + `"`}
	case len(code) > 1 && padded.MatchString(code):
		return shown
	case len(code) < 32 && strings.Contains(symbols, ":"), 18 <= id && id <= 21, id == 45, id == 46:
		return shown // a time of day stays as it is shown
	}
	return format{}
}

func builtInDate(id int) bool {
	return 14 <= id && id <= 17 || id == 22 || 27 <= id && id <= 31 || id == 36 || 50 <= id && id <= 58
}

// plain gives a number in full, and a date as 2006-01-02 15:04:05. The first style never applies.
func (f *formats) plain(number string, styleIndex int) string {
	if styleIndex <= 0 || styleIndex >= len(f.styles) {
		return general(number)
	}
	plain := f.styles[styleIndex].plain
	if plain == (format{}) && len(number) <= 11 && !strings.ContainsAny(number, "Ee") {
		return general(number) // a short cut for most numbers
	}
	text := f.apply(plain, number, true)
	if date, ok := strings.CutSuffix(text, dateMark); ok {
		return strings.TrimSuffix(date, " 00:00:00")
	}
	return unrounded(text, number)
}

// general writes a number without a format: a whole one in full, and any other with up to 15 digits.
func general(number string) string {
	value, err := strconv.ParseFloat(number, 64)
	if err != nil || strings.Contains(number, "_") {
		return number
	}
	text := strconv.FormatFloat(value, 'f', -1, 64)
	digits := len(text) - strings.Count(text, ".")
	endsInZeros := !strings.ContainsAny(number, ".Ee") && len(strings.TrimRight(strings.TrimLeft(number, "+-0"), "0")) <= 15
	if digits <= 15 || endsInZeros {
		return text
	}
	return unrounded(strconv.FormatFloat(value, 'G', 15, 64), number)
}

// unrounded gives back the digits of a long whole number, such as that of a card.
func unrounded(text, number string) string {
	if strings.Contains(text, "E+") && rounded.MatchString(text) && integer.MatchString(number) {
		return number
	}
	return text
}

// shown returns a cell as Excel shows it in a column that is wide enough, but a number without a format in full.
func (f *formats) shown(c *Cell) string {
	if c.style < 0 || c.style >= len(f.styles) || c.Text == "" {
		return c.Text
	}
	switch s := f.styles[c.style]; {
	case s.shown == format{}, strings.HasSuffix(s.shown.code, dateMark+`"`):
		return c.Text
	case c.kind == numberCell && integer.MatchString(c.stored) && len(strings.Trim(c.stored, "-0")) > 15:
		// A format would round it to 15 digits, and so give two recipients one ref.
	case c.kind == numberCell:
		// The spaces at the ends only line up a column.
		return strings.TrimSpace(f.apply(s.shown.forNumber(c.stored), c.stored, true))
	case c.kind == textCell && strings.Contains(s.shown.code, "@"):
		if text := strings.TrimSpace(f.apply(s.shown, c.Text, false)); text != strings.TrimSpace(c.Text) {
			return text
		}
	}
	return c.Text
}

// apply returns a value in a format, or as it is if excelize cannot follow the format.
func (f *formats) apply(how format, value string, isNumber bool) (text string) {
	defer func() {
		if recover() != nil {
			text = value
		}
	}()
	id := how.builtIn
	if how.code != "" {
		id = f.custom
		f.book.Styles.NumFmts.NumFmt[0].FormatCode = how.code
	}
	cellStyles := f.book.Styles.CellXfs.Xf
	cellStyles[len(cellStyles)-1].NumFmtID = &id
	// A text that looks like a number must not be taken for one, and none is kept in the workbook.
	const placeholder = "\ufdd1"
	content := placeholder
	if isNumber {
		content = value
	}
	if err := f.book.SetCellDefault(formatSheet, formatCell, content); err != nil {
		return value
	}
	text, err := f.book.GetCellValue(formatSheet, formatCell)
	if err != nil || strings.Count(text, placeholder) > 1 {
		return value
	}
	return strings.Replace(text, placeholder, value, 1)
}
