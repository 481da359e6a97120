package transfer

import (
	"fmt"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/table"
)

// A column that is turned off fills no field. It still counts in a row's key, so turning it on or off makes no new links.

// ignore turns off the columns that the options name.
func (l *layout) ignore(opts *Options) error {
	l.words = slices.Clone(l.allWords)
	for _, name := range opts.Use {
		if l.column(name) == absent {
			return l.noSuchColumn(option.Use, name)
		}
	}
	for _, name := range opts.Ignore {
		i := l.column(name)
		if i == absent {
			return l.noSuchColumn(option.Ignore, name)
		}
		l.words[i] = ""
	}
	return nil
}

// dropContactColumns turns off a Title that is a person's, and the Tags of a list of contacts, which would join the links to
// other campaigns. A column that is spelled exactly as in the API is meant for the links, unless it holds Mr and Dr.
func (l *layout) dropContactColumns(sample []table.Row, use []string) {
	has := func(words string) bool {
		return slices.ContainsFunc(l.allWords, func(word string) bool { return isOneOf(word, words) })
	}
	hasNames := has("firstname lastname surname givenname familyname fullname salutation company")
	isContacts := hasNames || has("name contact email emailaddress phone phonenumber mobile mobilenumber mobilephone telephone")
	honorific := func(text string) bool {
		return isOneOf(text, "mr mrs ms miss mx dr prof professor sir dame rev herr frau mme mlle sr sra dott dhr mevr")
	}
	drop := func(f field, personal bool) {
		i := l.at[f]
		fromList := i != absent && (l.recipients || i < l.at[shortURL])
		if fromList && personal {
			l.dropPersonal(f, use)
		}
	}
	drop(title, l.anyIn(sample, l.at[title], honorific) || hasNames && l.name(title) != fields[title].name)
	drop(tags, isContacts && l.name(tags) != fields[tags].name)
}

// dropPersonal turns a field's column off, unless it is among those to use.
func (l *layout) dropPersonal(f field, use []string) {
	i := l.at[f]
	if !l.isAmong(i, use) {
		l.at[f] = absent
		l.personal = append(l.personal, i)
	}
}

// isAmong reports whether one of an option's values names a column.
func (l *layout) isAmong(column int, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return l.column(name) == column })
}

// fieldAt returns the API's name of the field that a column fills, or "".
func (l *layout) fieldAt(column int) string {
	switch f := slices.Index(l.at, column); {
	case f >= 0:
		return fields[f].name
	case l.routeAt(column) != absent:
		return fields[l.routeAt(column)].name
	case column == l.workspace:
		return "workspace"
	case slices.ContainsFunc(l.restricted, func(c restrictedColumn) bool { return c.column == column }):
		return "disabled"
	}
	return ""
}

// extras names the columns that fill other fields than the destination, the code and the ref.
func (l *layout) extras() (names []string) {
	for i, name := range l.header {
		if f := l.fieldAt(i); !slices.Contains([]string{"", "longUrl", "code", "shortUrl", "ref"}, f) {
			names = append(names, fmt.Sprintf("%.60q for %s", name, f))
		}
	}
	return names
}

// describe returns the columns with their first values, as if none were used. It shows no password.
func (l *layout) describe(sample []table.Row) []wire.Column {
	columns := make([]wire.Column, len(l.header))
	passwords := l.passwordColumns()
	for i, name := range l.header {
		columns[i].Name = name
		if slices.Contains(passwords, i) {
			continue
		}
		if at := slices.IndexFunc(sample, func(row table.Row) bool { return cell.Trim(cellAt(row.Cells, i)) != "" }); at >= 0 {
			columns[i].Example = fmt.Sprintf("%.100s", sample[at].Cells[i])
		}
	}
	return columns
}

// DescribeColumns says of each column whether it is used, and which field it fills or would fill if it were turned on.
func (f *File) DescribeColumns() []wire.Column {
	allOn := f.opts
	allOn.Ignore, allOn.Use = nil, f.layout.header
	possible, err := newLayout(f.table, &allOn)
	if err != nil {
		possible = f.layout
	}
	columns := f.layout.describe(f.table.Sample)
	for i := range columns {
		c := &columns[i]
		c.Field = f.layout.fieldAt(i)
		c.Used = c.Field != ""
		c.Undecided = f.survey != nil && f.survey.undecided[i]
		if !c.Used {
			c.Field = possible.fieldAt(i)
		}
	}
	return columns
}
