// Package cell reads the many spellings of dates, numbers, switches and lists
// in a table's cells, and writes cells that no spreadsheet runs as a formula.
package cell

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// Trim removes what cannot be seen from both ends of a cell.
func Trim(text string) string {
	return strings.TrimFunc(text, func(r rune) bool { return unicode.IsSpace(r) || r == 0 || r == '\ufeff' || r == '\u200b' })
}

// Text gives texts that look alike one spelling: accents are composed, and no-break spaces are spaces.
func Text(text string) string {
	return strings.ReplaceAll(norm.NFC.String(Trim(text)), "\u00a0", " ")
}

// Word keeps only the letters and digits of a name or a keyword, in lower case.
func Word(text string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, fold(text))
}

// fold also turns full-width letters and digits, and every kind of space, into plain ones.
func fold(text string) string { return strings.ToLower(norm.NFKC.String(Trim(text))) }

// Blank reports whether a cell is one of the ways to write that there is no value.
func Blank(text string) bool {
	switch fold(text) {
	case "", "-", "–", "—", "n/a", "na", "null", "none", "nil", `\n`:
		return true
	}
	return false
}

// Switch reads yes or no. A blank is no.
func Switch(text string) (bool, error) {
	word := Word(strings.TrimSuffix(Trim(text), ".0"))
	switch {
	case Blank(text), slices.Contains([]string{"false", "no", "n", "f", "0", "off", "falsch", "nein", "faux", "non", "falso"}, word):
		return false, nil
	case slices.Contains([]string{"true", "yes", "y", "t", "1", "on", "x", "wahr", "ja", "vrai", "oui", "verdadero", "vero"}, word):
		return true, nil
	}
	return false, errors.New("is neither true nor false")
}

// ListSeparators are tried in this order, and the first that a cell holds splits it.
const ListSeparators = "|,;"

// List reads a JSON array of strings or of objects with a name, or items with one of the separators between them.
func List(text, separators string) []string {
	text = Trim(text)
	if items, ok := jsonList(text); ok {
		return items
	}
	items := []string{text}
	for _, separator := range separators {
		if strings.ContainsRune(text, separator) {
			items = strings.Split(text, string(separator))
			break
		}
	}
	return slices.DeleteFunc(items, func(item string) bool { return Trim(item) == "" })
}

// JoinList writes items so that [List] gives them back.
func JoinList(items []string) string {
	all := strings.Join(items, "")
	if !strings.ContainsAny(all, ListSeparators+"[") && Trim(all) == all {
		return strings.Join(items, "|")
	}
	var array strings.Builder
	encoder := json.NewEncoder(&array)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(items) // strings, into memory
	return strings.TrimSpace(array.String())
}

// isFormula reports whether a spreadsheet might run a cell.
func isFormula(text string) bool {
	for _, r := range text {
		if strings.ContainsRune("=+-@\t\r\n＝＋－＠", r) {
			return true
		}
		if !unicode.IsSpace(r) && r != 0 {
			break
		}
	}
	return false
}

// Guard puts an apostrophe before a formula, which makes it text. A cell that
// would look guarded gets one too, so that [Unguard] is exact.
func Guard(text string) string {
	if isFormula(strings.TrimLeft(text, "'")) {
		return "'" + text
	}
	return text
}

// Unguard undoes [Guard].
func Unguard(text string) string {
	if strings.HasPrefix(text, "'") && isFormula(strings.TrimLeft(text, "'")) {
		return text[1:]
	}
	return text
}

// harmless matches phone numbers, negative numbers and amounts, and a dash for zero, none of which can name a function or a cell.
var harmless = regexp.MustCompile(`^(\+[\d(][\d ()./-]*|[+-]\p{Sc}?\d[\d.,]*( ?[%\p{Sc}])?|-( *\p{Sc})?)$`)

// GuardData is [Guard] for cells that go on to another program, which would take the apostrophe for part of a number.
func GuardData(text string) string {
	if isFormula(text) && !harmless.MatchString(text) {
		return "'" + text
	}
	return text
}
