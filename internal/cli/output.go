package cli

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"
	"unicode"
)

// printable escapes the characters by which someone else's text could drive
// the terminal, break a line or reorder what is shown.
func printable(s string) string {
	var b strings.Builder
	for _, r := range s {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) {
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		} else {
			b.WriteRune(r)
		}
	}
	return b.String()
}

// clip cuts s down to width characters.
func clip(s string, width int) string {
	if runes := []rune(s); len(runes) > width {
		return string(runes[:width-1]) + "…"
	}
	return s
}

// printJSON prints a document as it is, and ends the line if it does not.
func printJSON(w io.Writer, doc []byte) error {
	_, err := fmt.Fprintf(w, "%s\n", bytes.TrimSuffix(doc, []byte("\n")))
	return err
}
