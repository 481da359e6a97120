package transfer

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// URLColumnError says that a file does not show which of its columns holds the destinations.
type URLColumnError struct {
	Columns []string
	// RefColumn is the one that was named or recognised, if any.
	RefColumn string
	// Rows counts the rows below the header. It is set only for an upload.
	Rows   int
	detail string
}

func (e *URLColumnError) Error() string { return e.detail }

// choose settles the columns of ref, code and destination: by the options, or else where the file leaves no doubt.
func (l *layout) choose(t *table.Table, opts *Options) error {
	for _, c := range []struct {
		field      field
		flag, name string
	}{{ref, "--ref-column", opts.RefColumn}, {code, "--code-column", opts.CodeColumn}, {longURL, "--url-column", opts.URLColumn}} {
		if c.name == "" || len(l.header) == 0 {
			continue
		}
		i := l.column(c.name)
		if i == absent && (c.field == longURL || !strings.EqualFold(c.name, NoColumn)) {
			return fmt.Errorf("%s: there is no column %.100q; the columns are %s", c.flag, c.name, l.list(nil))
		}
		// The column has no other meaning then, but that a ref may be a copy of anything.
		for f := range fields {
			if l.at[f] == i && f != ref && (c.field != ref || f == code && l.format == formatLinks) {
				l.at[f] = absent
			}
		}
		if l.at[c.field] = i; c.field == code && i == absent {
			l.at[shortURL], l.at[customURLs] = absent, absent
		}
	}
	if opts.URLColumn == "" || len(l.header) == 0 {
		if err := l.chooseURL(t); err != nil {
			return err
		}
	}
	if opts.CodeColumn != "" || !l.codeInDoubt() {
		return nil
	}
	if opts.Upload {
		l.at[code] = absent
		return nil
	}
	return fmt.Errorf("%sthe column %q may hold the links' codes, or something else such as vouchers; give --code-column %[2]q to keep them, or --code-column %s for new links",
		example(t, l.at[code]), l.name(code), NoColumn)
}

// column finds a column by its name in any spelling, or by its number.
func (l *layout) column(name string) int {
	if i := slices.Index(l.header, strings.TrimSpace(name)); i >= 0 {
		return i
	}
	if word := cell.Word(name); word != "" && l.has(word) {
		return l.find(word)
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= len(l.header) {
		return n - 1
	}
	return absent
}

// codeInDoubt holds for a column such as Code among columns that no shortener exports.
func (l *layout) codeInDoubt() bool {
	if l.format != formatLinks || l.at[code] == absent {
		return false
	}
	if l.words[l.at[code]] == "code" && l.at[shortURL] == absent {
		return l.hasOtherColumns() || l.at[ref] != absent && l.words[l.at[ref]] != "ref"
	}
	return l.hasOtherColumns() && !slices.Contains(longURL.names(), l.words[l.at[longURL]])
}

func (l *layout) chooseURL(t *table.Table) error {
	if l.format != formatLinks && l.at[longURL] != absent {
		return nil
	}
	var named, filled, likely []int
	for i, word := range l.words {
		if isURLName(word) && i != l.at[code] {
			named = append(named, i)
		}
		if l.anyIn(t.Sample, i, func(text string) bool { return strings.Contains(text, "://") }) {
			likely = append(likely, i)
		}
	}
	// A destination may be a city.
	for _, i := range named {
		if l.anyIn(t.Sample, i, func(text string) bool { return strings.ContainsAny(text, ".:") }) {
			filled = append(filled, i)
		}
	}
	if len(filled) > 0 {
		named = filled
	}
	if len(named) == 1 {
		l.at[longURL] = named[0]
		return nil
	}
	if l.hasCodes() && slices.Contains(named, l.at[longURL]) {
		return nil
	}
	e := &URLColumnError{Columns: l.header, RefColumn: l.name(ref)}
	switch {
	case len(named) > 1:
		e.detail = fmt.Sprintf("%sthe columns %s all hold URLs; give the name or number of the one to shorten with --url-column", example(t, named[0]), l.list(named))
	case len(l.header) == 0:
		e.detail = `the file has no header; add a first line that names the columns, with "URL" for the destinations`
	case len(likely) > 0:
		e.detail = fmt.Sprintf("%sno column is named URL, Long URL or the like; name the one to shorten, as in --url-column %q. The columns are %s",
			example(t, likely[0]), l.header[likely[0]], l.list(nil))
	default:
		e.detail = fmt.Sprintf("no column is named URL, Long URL or the like; name the one to shorten with --url-column. The columns are %s", l.list(nil))
	}
	return e
}

// example begins a message with a column's first value and its line.
func example(t *table.Table, column int) string {
	for _, row := range t.Sample {
		if text := at(row.Cells, column); text != "" {
			return fmt.Sprintf("line %d has %.60q: ", row.Line, text)
		}
	}
	return ""
}

// list names some columns, or all.
func (l *layout) list(columns []int) string {
	var names []string
	for i, name := range l.header {
		if name != "" && (columns == nil || slices.Contains(columns, i)) && len(names) < 30 {
			names = append(names, fmt.Sprintf("%.40q", name))
		}
	}
	return strings.Join(names, ", ")
}
