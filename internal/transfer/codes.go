package transfer

import (
	"cmp"
	"errors"
	"net/url"
	"strconv"
	"strings"
	"unicode"

	"ringlet/internal/transfer/cell"
)

const maxCustomURLs = 10

// An address is where a link was. The host is empty if the file does not say.
type address struct{ host, code string }

// addresses returns the row's short URLs. Bitly lists custom ones beside the one that it made.
func (r *rowReader) addresses(d *domains) []address {
	first := r.address(shortURL, r.exact(shortURL), d)
	if text := r.exact(code); r.layout.pathCodes {
		first.code = strings.Trim(text, "/")
	} else if text != "" && !mangled(text, first.code) && (r.layout.format != formatLinks || !cell.Blank(text)) {
		first.code = text
	}
	if name := r.exact(domain); name != "" && !cell.Blank(name) && !strings.EqualFold(name, "default") {
		first.host = name
	}
	var all []address
	custom := strings.FieldsFunc(r.exact(customURLs), func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`,;|[]"`, c) })
	if len(custom) > maxCustomURLs {
		r.check(customURLs, errors.New("has more than "+strconv.Itoa(maxCustomURLs)+" links; put the others in rows of their own"))
		return nil
	}
	for _, text := range custom {
		if a := r.address(customURLs, text, d); a.code != "" {
			a.host = cmp.Or(a.host, first.host)
			all = append(all, a)
		}
	}
	if first.code == "" && len(all) > 0 {
		return all
	}
	return append([]address{first}, all...)
}

// address reads a short URL, with or without its scheme, or a bare code.
func (r *rowReader) address(f field, text string, d *domains) (a address) {
	if text == "" || cell.Blank(text) {
		return a
	}
	_, rest, hasScheme := strings.Cut(text, "://")
	if !hasScheme {
		rest = text
	}
	if end := strings.IndexAny(rest, "?#"); end >= 0 {
		rest = rest[:end]
	}
	if host, path, slash := strings.Cut(rest, "/"); hasScheme || slash && strings.ContainsAny(host, ".:") {
		a.host, rest = host, d.belowBase(host, path)
	}
	a.code = strings.Trim(rest, "/")
	if plain, err := url.PathUnescape(a.code); err == nil && strings.ToValidUTF8(plain, "") == plain {
		a.code = plain
	}
	if a.code == "" && r.exact(code) == "" {
		r.check(f, errors.New("has no code after its domain"))
	}
	return a
}

// mangled reports whether a spreadsheet took a code such as 007 or 1e5 for a
// number, while the short URL still has it as it was.
func mangled(code, inURL string) bool {
	if code == inURL || inURL == "" {
		return false
	}
	was, err := strconv.ParseFloat(inURL, 64)
	now, err2 := strconv.ParseFloat(strings.Replace(code, ",", ".", 1), 64)
	return code == "#NAME?" || err == nil && err2 == nil && (was == now || strings.Contains(code, "E+"))
}
