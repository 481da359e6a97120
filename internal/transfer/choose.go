package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link/shorturl"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/table"
)

// URLColumnError says that a file does not show which of its columns holds the destinations.
type URLColumnError struct {
	error
	Columns []string
	// Described has the columns with their first values.
	Described []wire.Column
	// RefColumn is the one that was named or recognised, if any.
	RefColumn string
	// Rows counts the rows below the header. It is set only for an upload.
	Rows int
}

func (e *URLColumnError) Unwrap() error { return e.error }

// choose finds the columns of ref, code and destination: by the options, or else where the file leaves no doubt.
func (l *layout) choose(t *table.Table, opts *Options) error {
	if len(l.header) == 0 {
		return l.chooseURL(t)
	}
	err := cmp.Or(
		l.assign(ref, option.RefColumn, opts.RefColumn),
		l.assign(code, option.CodeColumn, opts.CodeColumn),
		l.assign(longURL, option.URLColumn, opts.URLColumn),
	)
	if err == nil && opts.URLColumn == "" {
		err = l.chooseURL(t)
	}
	if err != nil || opts.CodeColumn != "" {
		return err
	}
	if l.codeIsBelied(t.Sample) {
		l.at[code] = absent
	}
	if !l.codeIsAmbiguous() {
		return nil
	}
	if opts.Upload {
		l.at[code] = absent
		return nil
	}
	return option.Errorf("%sthe column %q may hold the links' codes, or something else such as vouchers; "+
		"give %s %[2]q to keep them, or %[3]s %s for new links", example(t, l.at[code]), l.name(code), option.CodeColumn, NoColumn)
}

// assign gives a field the column that an option names, if it names one.
func (l *layout) assign(f field, opt option.Name, name string) error {
	if name == "" {
		return nil
	}
	i := l.column(name)
	if i == absent && (f == longURL || !strings.EqualFold(name, NoColumn)) {
		return l.noSuchColumn(opt, name)
	}
	// The column loses its other meanings, except that a ref may be a copy of anything but a code that was only guessed.
	for other := range field(len(fields)) {
		if l.at[other] == i && other != ref && (f != ref || other == code && l.format == formatLinks) {
			l.at[other] = absent
		}
	}
	l.at[f] = i
	if f == code && i == absent {
		l.at[shortURL], l.at[customURLs] = absent, absent
	}
	return nil
}

func (l *layout) noSuchColumn(opt option.Name, name string) error {
	return option.Errorf("%s: there is no column %.100q; the columns are %s", opt, name, l.list(nil))
}

// column finds a column by its name in any spelling, or by its number.
func (l *layout) column(name string) int {
	if i := slices.Index(l.header, strings.TrimSpace(name)); i >= 0 {
		return i
	}
	if word := cell.Word(name); word != "" && slices.Contains(l.allWords, word) {
		return slices.Index(l.allWords, word)
	}
	if n, err := strconv.Atoi(name); err == nil && 1 <= n && n <= len(l.header) {
		return n - 1
	}
	return absent
}

// codeIsBelied holds for a column such as Code in the output of an import, if the short URLs show that it holds something else.
func (l *layout) codeIsBelied(sample []table.Row) bool {
	added := l.format == formatLinks && l.name(shortURL) == "shortUrl" && l.at[shortURL] > l.at[longURL] && l.hasOtherColumns()
	if !added || l.at[code] == absent || !l.anyIn(sample, l.at[shortURL], hasSlash) {
		return false
	}
	return !slices.ContainsFunc(sample, func(row table.Row) bool {
		text := cell.Trim(cellAt(row.Cells, l.at[code]))
		u, _ := shorturl.Parse(cell.Trim(cellAt(row.Cells, l.at[shortURL]))) // a cell that is none has no code
		return text != "" && (text == u.Code || mangled(text, u.Code))
	})
}

// codeIsAmbiguous holds for a column such as Code among columns that no shortener exports.
func (l *layout) codeIsAmbiguous() bool {
	if l.format != formatLinks || l.at[code] == absent {
		return false
	}
	if l.words[l.at[code]] == "code" && l.at[shortURL] == absent {
		return l.hasOtherColumns() || l.at[ref] != absent && l.words[l.at[ref]] != "ref"
	}
	return l.hasOtherColumns() && fieldNamed(l.words[l.at[longURL]]) != longURL
}

func (l *layout) chooseURL(t *table.Table) error {
	if l.format != formatLinks && l.at[longURL] != absent {
		return nil
	}
	var named, filled, linked, likely []int
	for i, word := range l.words {
		hasLinks := slices.ContainsFunc(t.Sample, func(row table.Row) bool { return strings.HasPrefix(row.Hyperlink(i).Target, "http") })
		if isURLName(word) && i != l.at[code] {
			named = append(named, i)
			if hasLinks {
				linked = append(linked, i)
			}
			if l.anyIn(t.Sample, i, func(text string) bool { return strings.ContainsAny(text, ".:") }) {
				filled = append(filled, i)
			}
		}
		hasURLs := hasLinks || l.anyIn(t.Sample, i, func(text string) bool { return strings.Contains(text, "://") })
		if hasURLs && i != l.at[rules] && i != l.at[split] && !isPasswordName(word) {
			likely = append(likely, i)
		}
	}
	// A column named Destination may hold cities, so prefer those that hold something like a URL.
	if len(filled) > 0 {
		named = filled
	} else if len(linked) > 0 {
		named = linked
	}
	var cause error
	const unnamed = "no column is named URL, Long URL or the like; name the one to shorten"
	switch {
	case len(named) == 1:
		l.at[longURL] = named[0]
		return nil
	case l.hasCodes() && slices.Contains(named, l.at[longURL]):
		return nil
	case len(named) > 1:
		cause = option.Errorf("%sthe columns %s all hold URLs; give the name or number of the one to shorten with %s",
			example(t, named[0]), l.list(named), option.URLColumn)
	case len(l.header) == 0:
		cause = errors.New(`the file has no header; add a first line that names the columns, with "URL" for the destinations`)
	case len(likely) > 0:
		cause = option.Errorf("%s"+unnamed+", as in %s %q. The columns are %s",
			example(t, likely[0]), option.URLColumn, l.header[likely[0]], l.list(nil))
	default:
		cause = option.Errorf(unnamed+" with %s. The columns are %s", option.URLColumn, l.list(nil))
	}
	return &URLColumnError{error: cause, Columns: l.header, Described: l.describe(t.Sample), RefColumn: l.name(ref)}
}

// example begins a message with a column's first value and its line.
func example(t *table.Table, column int) string {
	for _, row := range t.Sample {
		if text := cellAt(row.Cells, column); text != "" {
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
