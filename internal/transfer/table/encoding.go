package table

import (
	"bytes"
	"errors"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
)

const byteOrderMark = "\ufeff"

// ParseEncoding finds an encoding by one of the names that browsers know.
func ParseEncoding(name string) (encoding.Encoding, error) {
	found, err := htmlindex.Get(name)
	if err != nil {
		return nil, errors.New("use a name such as utf-8, utf-16, windows-1251, macintosh or shift_jis")
	}
	return found, nil
}

// sniffEncoding returns the encoding that a file's first bytes show, and the
// length of its byte-order mark. It is nil for UTF-8 and what looks like it.
func sniffEncoding(head []byte) (_ encoding.Encoding, mark int) {
	little, big := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM)
	for _, known := range []struct {
		mark     string
		encoding encoding.Encoding
	}{
		{byteOrderMark, nil},
		{"\xff\xfe\x00\x00", utf32.UTF32(utf32.LittleEndian, utf32.IgnoreBOM)},
		{"\x00\x00\xfe\xff", utf32.UTF32(utf32.BigEndian, utf32.IgnoreBOM)},
		{"\xff\xfe", little},
		{"\xfe\xff", big},
	} {
		if bytes.HasPrefix(head, []byte(known.mark)) {
			return known.encoding, len(known.mark)
		}
	}
	// URLs and separators are ASCII, which in UTF-16 has a zero in every other byte.
	var zeros [2]int
	for i, b := range head {
		if b == 0 {
			zeros[i%2]++
		}
	}
	switch least := len(head) / 16; {
	case zeros[1] > max(least, 4*zeros[0]):
		return little, 0
	case zeros[0] > max(least, 4*zeros[1]):
		return big, 0
	}
	return nil, 0
}

// recode reads text that is not UTF-8 as Windows-1252. Deciding for each cell
// needs no look ahead, and suits a file that was pasted together from two.
func recode(text string) (_ string, recoded bool) {
	if utf8.ValidString(text) {
		return text, false
	}
	var b strings.Builder
	for i := range len(text) {
		b.WriteRune(charmap.Windows1252.DecodeByte(text[i]))
	}
	return b.String(), true
}

// refuseBinary names the kinds of file that are often mistaken for a table.
func refuseBinary(head []byte) error {
	for _, known := range [][2]string{
		{"\xd0\xcf\x11\xe0", "this is an old .xls workbook, or one with a password; save it as .xlsx without a password, or as CSV"},
		{"\x1f\x8b", "this file is compressed with gzip; unpack it first"},
		{"%PDF-", "this is a PDF; export the table as CSV or .xlsx"},
		{"SQLite format 3", "this is a SQLite database; export its links as CSV"},
	} {
		if bytes.HasPrefix(head, []byte(known[0])) {
			return errors.New(known[1])
		}
	}
	return nil
}
