package transfer

import (
	"cmp"
	"fmt"
	"slices"

	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/option"
)

// Describe says how the file is read.
func (f *File) Describe() string {
	if f.table.Empty() {
		return "an empty file"
	}
	l := f.layout
	text := "an export of " + l.format
	switch l.format {
	case formatRecipients:
		text = fmt.Sprintf("a recipient file: each row gets a new link to its %q", l.name(longURL))
		if f.HasRefs() {
			text += fmt.Sprintf(", with %q as the ref", l.name(ref))
		}
	case formatLinks:
		text = fmt.Sprintf("links with their codes in %q", cmp.Or(l.name(code), l.name(shortURL), l.name(customURLs)))
	}
	if extras := l.extras(); l.recipients && len(extras) > 0 {
		text += ", and " + inWords(extras)
	}
	if f.table.Sheet != "" {
		text += fmt.Sprintf(", from the %s %q", f.table.SheetNoun(), f.table.Sheet)
	}
	if ignored := f.IgnoredColumns(); l.recipients && len(ignored) > 0 {
		text += ". Ignored columns: " + quoted(ignored)
	}
	return text
}

// IgnoredColumns returns the names of the columns of which nothing is imported.
func (f *File) IgnoredColumns() []string {
	l := f.layout
	ignored := []string{}
	for i, name := range l.header {
		switch {
		case l.fieldAt(i) != "" || l.isServersRecord(i):
		case name != "":
			ignored = append(ignored, name)
		case l.anyIn(f.table.Sample, i, func(text string) bool { return !cell.Blank(text) }):
			ignored = append(ignored, fmt.Sprint("column ", i+1))
		}
	}
	return ignored
}

// isServersRecord holds for the columns of Ringlet's own export that every server fills in for itself.
func (l *layout) isServersRecord(column int) bool {
	words := []string{"createdby", "updatedby", "updatedat", "etag", "fallbackblocked", "firstclickat", "lastclickat"}
	return l.format == formatRinglet && slices.Contains(words, l.words[column])
}

func quoted(names []string) string {
	var all []string
	for _, name := range names {
		all = append(all, fmt.Sprintf("%.60q", name))
	}
	return inWords(all)
}

// warn gives the warnings about the file as a whole.
func (f *File) warn(warning func(line int, detail error)) {
	t := f.table
	warnf := func(format string, args ...any) { warning(max(t.HeaderLine, 1), option.Errorf(format, args...)) }
	if t.Empty() {
		warnf("the file is empty; if it should have links, export them again")
	}
	if len(t.OtherSheets) > 0 {
		warnf("only the %s %q is read, not %s; %s picks another", t.SheetNoun(), t.Sheet, quoted(t.OtherSheets), option.Sheet)
	}
	if lacks := f.layout.lacks(); lacks != "" {
		warnf("%s", lacks)
	}
	for _, i := range f.layout.personal {
		warnf("the column %.60q seems to be about the recipient, so it is left out; to give it to the links, name it with %s",
			f.layout.header[i], option.Use)
	}
	if f.endedCampaign != "" {
		warnf("the campaign's links expired at %s, so the new ones do not get that expiry", f.endedCampaign)
	}
}

// warnOfGaps names the columns and pages that are left out, which shows only once the whole file has been seen.
func (f *File) warnOfGaps(warning func(line int, detail error)) {
	t := f.table
	warnf := func(format string, args ...any) { warning(max(t.HeaderLine, 1), option.Errorf(format, args...)) }
	// In a recipient file ignored columns are expected, and [File.Describe] names them.
	if ignored := f.IgnoredColumns(); len(ignored) > 0 && !f.layout.recipients {
		warnf("ignored columns: %s", quoted(ignored))
	}
	const advice = "get the other pages too, and put them one after another in the file"
	if t.Total > t.Held {
		warnf("the file says that there are %d links, and holds %d; %s", t.Total, t.Held, advice)
	} else if t.HasNextPage {
		warnf("the file's last page points to a next one; " + advice)
	}
}
