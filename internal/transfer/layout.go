package transfer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

const absent = -1

// layout says what a table's columns mean.
type layout struct {
	format string
	// recipients is set for a recipient file, also once an import has added the short URLs.
	recipients bool
	header     []string
	// allWords are the header as [cell.Word] spells it. In words, those of the columns that are turned off are empty.
	allWords, words []string
	// personal lists the columns that are off because they seem to be about the recipient.
	personal []int
	// at holds each field's column, or absent.
	at []int
	// nested is set if the columns meta and visitsSummary are the JSON objects of Shlink's API.
	nested bool
	// member is set for a field whose column holds a JSON object, and names its part of that.
	member []string
	// restricted lists the columns that may keep a link from some of its visitors.
	restricted []restrictedColumn
	// undecided lists those of them that may just as well hold the recipients' own passwords.
	undecided []int
	routes
	// workspace is the column in which Ringlet's own export names each link's, or absent.
	workspace int
	// pathCodes is set where codes are written as /code/.
	pathCodes bool
	// content lists the columns that make up a row's import key, in the order of their names.
	content []int
	shape   shape
}

func newLayout(t *table.Table, opts *Options) (*layout, error) {
	if len(t.Header) == 0 && len(t.Sample) > 0 && t.Sample[0].Fault != "" {
		return nil, fmt.Errorf("line %d: %s", t.Sample[0].Line, t.Sample[0].Fault)
	}
	l := &layout{header: t.Header, workspace: absent, member: make([]string, len(fields))}
	l.routes = routes{variants: absent, variantsEnd: absent}
	for _, name := range t.Header {
		l.allWords = append(l.allWords, cell.Word(name))
	}
	if err := l.ignore(opts); err != nil {
		return l, err
	}
	for _, info := range fields {
		l.at = append(l.at, l.find(info.names...))
	}
	l.recognise(t.Sample)
	// An export of no links as JSON Lines has no bytes, so only an upload must have some.
	if t.Empty() && opts.Upload {
		return l, errors.New("the file is empty")
	}
	if t.Empty() {
		return l, nil
	}
	if err := l.choose(t, opts); err != nil {
		return l, err
	}
	isProduct := l.format != formatLinks
	if !l.hasCodes() {
		l.format = formatRecipients
	}
	l.recipients = l.format == formatRecipients || l.isImportOutput(t.Kind)
	if l.recipients {
		l.dropPersonalColumns()
	}
	if l.recipients || l.returned() {
		l.dropContactColumns(t.Sample, opts.Use)
	}
	l.dropOtherLists(t.Sample, opts.Use)
	holdsLinks := isProduct || !l.recipients
	if holdsLinks {
		l.findLinkOnlyNames()
		l.findRoutes()
	}
	l.findRestrictions(holdsLinks)
	if !holdsLinks {
		l.findUndecided(opts.Use)
	}
	for i, word := range l.allWords {
		// Without the short URL, so that an import's output gives the same links.
		if word != "shorturl" {
			l.content = append(l.content, i)
		}
	}
	slices.SortStableFunc(l.content, func(a, b int) int { return cmp.Compare(l.allWords[a], l.allWords[b]) })
	l.shape = l.measure(t.Sample)
	return l, nil
}

// find returns the column with the first of these names that there is.
func (l *layout) find(words ...string) int {
	for _, word := range words {
		if i := slices.Index(l.words, word); i >= 0 {
			return i
		}
	}
	return absent
}

func (l *layout) has(words ...string) bool {
	return !slices.ContainsFunc(words, func(word string) bool { return l.find(word) == absent })
}

func (l *layout) hasCodes() bool {
	return l.at[code] != absent || l.at[shortURL] != absent || l.at[customURLs] != absent
}

// hasOnlyShortURLs holds for a file of no product that names its links by their short URLs, as the output of an import does.
func (l *layout) hasOnlyShortURLs() bool {
	return l.format == formatLinks && l.at[code] == absent && l.at[shortURL] != absent
}

// hasOtherColumns reports whether there is a column that no shortener exports.
func (l *layout) hasOtherColumns() bool {
	return slices.ContainsFunc(l.allWords, func(word string) bool { return word != "" && !isLinkName(word) })
}

// returned holds for a file that may be the output of an import, whatever columns have been added to it since.
func (l *layout) returned() bool {
	return l.hasOnlyShortURLs() && l.name(shortURL) == "shortUrl" && l.at[shortURL] > l.at[longURL]
}

// isImportOutput holds for a recipient file to which an import has added the short URLs. A table
// of links may end in shortUrl too, and must keep its restrictions, so any sign of such a table wins.
func (l *layout) isImportOutput(kind table.Kind) bool {
	last := len(l.words) - 1
	if l.at[ref] == last {
		last-- // refs may have been added since
	}
	filled := l.hasOnlyShortURLs() && l.at[shortURL] == last && l.name(shortURL) == "shortUrl"
	aboutLinks := kind == table.JSON || l.hasAny("clicks", "hits", "disabled", "isdisabled", "haspassword", "secretkey", "validuntil")
	return filled && !aboutLinks && slices.ContainsFunc(l.allWords, func(word string) bool {
		return word != "" && word != "id" && !isLinkName(word) && !isLinkOnlyName(word)
	})
}

// dropPersonalColumns ignores the columns that may be about the recipient, such as a description or a date.
// A title or a time counts only under Ringlet's own name.
func (l *layout) dropPersonalColumns() {
	for f := range field(len(fields)) {
		if f.isHistory() {
			l.at[f] = absent
		} else if f == title || fields[f].isTime {
			l.at[f] = l.find(fields[f].names[0])
		}
	}
}

// findLinkOnlyNames looks further for the fields that have no column yet.
func (l *layout) findLinkOnlyNames() {
	for f := range field(len(fields)) {
		info := fields[f]
		if len(info.linkOnlyNames) == 0 || l.at[f] != absent || l.recipients && f.isHistory() {
			continue
		}
		l.at[f] = l.find(slices.Concat(info.names, info.linkOnlyNames)...)
		if l.at[f] == absent {
			l.at[f], l.member[f] = l.findNested(f)
		}
	}
}

func (l *layout) anyIn(sample []table.Row, column int, test func(string) bool) bool {
	return slices.ContainsFunc(sample, func(row table.Row) bool { return test(cell.Trim(cellAt(row.Cells, column))) })
}

// cellAt returns a row's cell. One that is not there is empty.
func cellAt(cells []string, column int) string {
	if column < 0 || column >= len(cells) {
		return ""
	}
	return cells[column]
}

// name returns the name of a field's column, as the file has it.
func (l *layout) name(f field) string {
	if l.member[f] != "" && l.at[f] != absent {
		return l.header[l.at[f]] + "." + l.member[f]
	}
	return cellAt(l.header, l.at[f])
}

// cell returns a row's value for a field.
func (l *layout) cell(row table.Row, f field) (string, error) {
	return cell.Member(cellAt(row.Cells, l.at[f]), l.member[f])
}

// isData is false for the header of a file that was appended to another, and for a row of totals.
// A recipient file keeps the latter, since it is written back whole.
func (l *layout) isData(row table.Row) bool {
	if row.Fault != "" {
		return true
	}
	destination := cell.Trim(row.Destination(l.at[longURL]))
	if strings.ContainsAny(destination, ".:") {
		return true
	}
	if destination != "" && cell.Word(destination) == l.words[l.at[longURL]] {
		return false
	}
	return l.recipients || !l.isTotals(row)
}

// isTotals holds for a row without a destination that has a word such as Total, and otherwise only figures.
func (l *layout) isTotals(row table.Row) bool {
	if strings.ContainsAny(row.Destination(l.at[longURL]), ".:") {
		return false
	}
	first := slices.IndexFunc(row.Cells, func(text string) bool { return cell.Trim(text) != "" })
	if !isOneOf(cellAt(row.Cells, first), "total totals grandtotal sum summe gesamt") {
		return false
	}
	hasLetters := func(text string) bool { return strings.ContainsFunc(text, unicode.IsLetter) }
	return !l.recipients || !slices.ContainsFunc(row.Cells[first+1:], hasLetters)
}
