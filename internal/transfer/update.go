package transfer

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
)

// HasCodes reports whether the rows name their links, by codes or short URLs.
func (f *File) HasCodes() bool { return f.layout.format != formatRecipients }

// IsImportOutput reports whether the file may be a recipient file to which an import has added the short URLs.
func (f *File) IsImportOutput() bool { return f.layout.recipients || f.layout.returned() }

// Fingerprint is the same for two runs of one import, also if totals have risen in between.
// source, unless empty, names the running shortener that the rows are from. It may have newer links by the second run.
func (f *File) Fingerprint(source string) string {
	l, o := f.layout, &f.opts
	mode := "make"
	if o.Update {
		mode = "update"
	}
	text := appendTexts(nil, slices.Concat([]string{mode, source, o.Domain}, o.Tags)...)
	var sample []table.Row
	if source == "" {
		text = appendTexts(text, l.header...)
		sample = f.table.Sample
	}
	for _, row := range sample {
		for _, named := range []field{longURL, code, shortURL, domain, ref} {
			text = appendTexts(text, cellAt(row.Cells, l.at[named]))
		}
	}
	sum := sha256.Sum256(text)
	return hex.EncodeToString(sum[:16])
}

// states reports whether the file says what each link has in a field, so that an empty cell means that it has nothing.
func (f *File) states(field field) bool {
	l := f.layout
	switch {
	case l.at[field] != absent, field == rules && len(l.ruleColumns) > 0, field == split && l.variants != absent:
		return true
	case l.format != formatRinglet || f.table.Kind != table.JSON:
		return false
	}
	// Ringlet's JSON leaves out what is not set. A field that the file has is absent only if it is ignored.
	return !slices.Contains(l.allWords, cell.Word(fields[field].name))
}

// mayEnable reports whether a column that restricts nothing shows that a link is open. One of bans does not: the link may have a password.
func (l *layout) mayEnable(c restrictedColumn) bool {
	return c.isPassword || isOneOf(l.words[c.column], "disabled isdisabled disabledat inactive active isactive enabled isenabled status state")
}

// askForUpdate names the fields that the row's link is to take from it: those of which the file has a column.
func (r *rowReader) askForUpdate(l *wire.ImportRow) {
	take := func(name string, given bool) {
		if given {
			l.Update = append(l.Update, name)
		}
	}
	for f := range field(len(fields)) {
		if f >= firstSetting || slices.Contains([]field{longURL, title, tags, ref, redirect}, f) {
			take(fields[f].name, r.states(f) && (f != rules || !r.withholdsRules()))
		}
	}
	// A span would end later with each run.
	take("expiresAt", r.states(expiresAt) && l.TTL == nil)
	take("disabled", l.Disabled || slices.ContainsFunc(r.layout.restricted, r.layout.mayEnable))
	// An empty total is unknown, and not zero.
	take("importedClicks", !cell.Blank(r.exact(clicks)) || !cell.Blank(r.exact(importedClicks)))
	take("clicksUsed", l.ClicksUsed != 0)
	if r.layout.format == formatRinglet {
		l.ETag = cell.Trim(cellAt(r.row.Cells, r.layout.find("etag")))
	}
}
