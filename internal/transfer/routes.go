package transfer

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/routing"
	"ringlet/internal/transfer/table"
)

// routes are the columns in which another shortener sent some visitors elsewhere.
type routes struct {
	ruleColumns []ruleColumn
	// variants and variantsEnd are the columns of a test of Dub's, or absent.
	variants, variantsEnd int
}

type ruleColumn struct {
	routing.Source
	column int
}

// findRoutes is for a file that is known to hold links.
func (l *layout) findRoutes() {
	for _, source := range routing.Sources() {
		if i := l.find(source.Name); i != absent && i != l.at[longURL] {
			l.ruleColumns = append(l.ruleColumns, ruleColumn{source, i})
		}
	}
	l.variants, l.variantsEnd = l.find("testvariants"), l.find("testcompletedat")
}

// routeAt returns the setting that a column of routes fills, or absent.
func (l *layout) routeAt(column int) field {
	switch {
	case slices.ContainsFunc(l.ruleColumns, func(c ruleColumn) bool { return c.column == column }):
		return rules
	case column == l.variants, column == l.variantsEnd:
		return split
	}
	return absent
}

// dropOtherLists turns off a column such as Split whose values name no destinations, but a recipient's group, say.
func (l *layout) dropOtherLists(sample []table.Row, use []string) {
	isFilled := func(text string) bool { return !cell.Blank(text) }
	isList := func(text string) bool { return strings.IndexAny(text, "[{") == 0 || strings.Contains(text, "://") }
	for _, f := range []field{rules, split} {
		if l.anyIn(sample, l.at[f], isFilled) && !l.anyIn(sample, l.at[f], isList) {
			l.dropPersonal(f, use)
		}
	}
}

// route gives a link the rules and the split of another shortener, and notes what is left out.
func (r *rowReader) route(l *wire.ImportRow) {
	for _, c := range r.layout.ruleColumns {
		text := cell.Trim(cellAt(r.row.Cells, c.column))
		if !hasTarget(text) {
			continue
		}
		all, complete := c.Append(l.Rules.Value, text)
		if len(all) > 0 {
			l.Rules = wire.Some(all)
		}
		if !complete {
			r.noteLostRoute(c.column)
		}
	}
	r.routeVariants(l)
}

// routeVariants takes over a test of Dub's. There it runs only if it has an end that is still to come.
func (r *rowReader) routeVariants(l *wire.ImportRow) {
	text := cellAt(r.row.Cells, r.layout.variants)
	if !hasTarget(text) {
		return
	}
	end, err := cell.Time(cellAt(r.row.Cells, r.layout.variantsEnd), r.opts.DateOrder, r.opts.Zone)
	sides := routing.Variants(text)
	switch {
	case err != nil, r.layout.variantsEnd == absent:
		r.noteLostRoute(r.layout.variants)
	case !end.After(r.opts.Now):
	case sides == nil, l.Split.Given:
		r.noteLostRoute(r.layout.variants)
	default:
		l.Split = wire.Some(sides)
		r.notes = append(r.notes, fmt.Sprintf("had a test that was to end at %s; here its split goes on until you remove it",
			end.UTC().Format(time.RFC3339)))
	}
}

func (r *rowReader) noteLostRoute(column int) {
	r.notes = append(r.notes, fmt.Sprintf("sent some visitors elsewhere (%.60s) in a way that Ringlet cannot, and here does not; "+
		"check its rules", r.layout.header[column]))
}

// withholdsRules holds for a link of Shlink's that has rules, which its row does not give.
func (r *rowReader) withholdsRules() bool {
	shows := func(word string) bool { return hasTarget(cellAt(r.row.Cells, r.layout.find(word))) }
	return shows("hasredirectrules") && !shows("redirectrules")
}
