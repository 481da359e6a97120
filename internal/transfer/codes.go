package transfer

import (
	"cmp"
	"errors"
	"strconv"
	"strings"
	"unicode"

	"ringlet/internal/link/shorturl"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

const maxCustomURLs = 10

// An address is where a link was. The host is a name as [shorturl.Host] spells it, or empty if the file does not say.
type address struct{ host, code string }

// addresses returns the row's short URLs. Bitly lists custom ones beside the one that it made.
func (r *rowReader) addresses(d *domains) []address {
	first := r.address(shortURL, r.exact(shortURL))
	first.code = r.code(first.code)
	// In a file of no known product, a column named domain may be the destination's.
	urlDecides := d.find(first.host) != nil && r.layout.format == formatLinks
	if name := r.exact(domain); !urlDecides && !cell.Blank(name) && !strings.EqualFold(name, "default") {
		first.host = shorturl.ParseHost(name).Name
	}
	var all []address
	listed := strings.Join(cell.List(r.exact(customURLs), ""), " ")
	custom := strings.FieldsFunc(listed, func(c rune) bool { return unicode.IsSpace(c) || strings.ContainsRune(`,;|[]"`, c) })
	if len(custom) > maxCustomURLs {
		r.check(customURLs, errors.New("has more than "+strconv.Itoa(maxCustomURLs)+" links; put the others in rows of their own"))
		return nil
	}
	for _, text := range custom {
		if a := r.address(customURLs, text); a.code != "" {
			a.host = cmp.Or(a.host, first.host)
			all = append(all, a)
		}
	}
	if first.code == "" && len(all) > 0 {
		return all
	}
	return append([]address{first}, all...)
}

// code returns the row's code as visitors type it, given the one in its short URL, if any.
func (r *rowReader) code(inURL string) string {
	text := r.exact(code)
	format := r.layout.format
	if r.layout.pathCodes {
		text = strings.Trim(text, "/")
	}
	switch {
	case text == "", text == inURL, mangled(text, inURL), format == formatLinks && cell.Blank(text):
		return inURL
	case format == formatDub && text == "_root":
		r.check(code, errors.New(`is the domain's own page, and no link; set that with "ringlet domain edit --root-url"`))
	case format == formatDub && strings.Contains(text, "xn--") && inURL != "":
		return inURL // Dub stores a code in Punycode
	case format == formatShlink && strings.HasSuffix(inURL, "/"+text):
		return inURL // Shlink ran under a base path, which visitors type too
	case r.table.Kind != table.JSON && cell.Rounded(text):
		r.check(code, errors.New("is a code that a spreadsheet has rounded; use the file as it was exported"))
	case format != formatRinglet:
		return shorturl.Unescape(text)
	}
	return text
}

// address reads a short URL, with or without its scheme, or a bare path.
func (r *rowReader) address(f field, text string) (a address) {
	if text == "" || cell.Blank(text) {
		return a
	}
	u, ok := shorturl.Parse(text)
	// In a file, localhost/a is a code. Read otherwise, a file that was imported before would get new links.
	if ok && !strings.HasPrefix(text, "localhost/") {
		a = address{host: u.Host().Name, code: u.Code}
	} else {
		a.code = shorturl.Code(text)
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
