package transfer

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strconv"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/option"
	"ringlet/internal/transfer/table"
)

// An entry is a row that has been read. One with a problem has no links.
type entry struct {
	table.Row
	// index counts the file's rows from 1. Several rows of JSON may share a line.
	index    int
	problem  error
	warnings []error
	links    []*planned
}

// planned is a link to send, and then what the server said of it.
type planned struct {
	wire.ImportRow
	closure
	// oldHost is that of the link's old short URL, or empty if the file does not say.
	oldHost string
	// firstLine is set if an earlier row has this code, and sameURL and sameRef if that has this destination and this ref.
	firstLine        int
	sameURL, sameRef bool
	result           wire.BatchResult
}

// A hash stands for a row or a code, so that memory does not grow with their length. It is long enough never to collide.
type hash [16]byte

// A codeUse is the line of a row with a code, and the checksums of that row's destination and ref.
type codeUse struct{ line, destination, ref uint32 }

// planner turns rows into links, in the file's order.
type planner struct {
	file    *File
	domains *domains
	// copies counts the rows of each content, and firstUses has the first row of each code.
	copies    map[hash]uint32
	firstUses map[hash]codeUse
	// workspace is the first that a row has named.
	workspace string
	// rows counts those that have been planned.
	rows int
	// formerCopies is like copies, for the keys that rows may have had before. It is nil unless the plan is for a preview.
	formerCopies map[formerContent]uint32

	warnedPast    bool
	warnedRecoded bool
	warnedRounded bool
	warnedHidden  bool
	warnedRestart bool
	buffer        []byte
}

func newPlanner(f *File, d *domains, forPreview bool) *planner {
	p := &planner{file: f, domains: d, copies: map[hash]uint32{}, firstUses: map[hash]codeUse{}}
	if forPreview {
		p.formerCopies = map[formerContent]uint32{}
	}
	return p
}

func (p *planner) plan(ctx context.Context, row table.Row) (entry, error) {
	p.rows++
	e := entry{Row: row, index: p.rows, problem: p.file.malformed(row)}
	if row.Recoded && !p.warnedRecoded {
		p.warnedRecoded = true
		e.warnings = append(e.warnings,
			option.Errorf("the text is not UTF-8, and is read as Windows-1252; if it is something else, give %s", option.Encoding))
	}
	if err := p.checkWorkspace(row); err != nil {
		return e, err
	}
	if p.file.only != "" && p.file.workspace(row) == "" {
		e.problem = cmp.Or(e.problem, errNoWorkspace)
	}
	if e.problem != nil {
		return e, nil //nolint:nilerr // a problem fails its row, not the import
	}
	if p.file.layout.isTotals(row) {
		e.warnings = append(e.warnings, errors.New("the row looks like a row of totals, so it gets no link; else give it a destination"))
		return e, nil
	}
	r := rowReader{File: p.file, row: row}
	link := r.link(ctx)
	addresses := r.addresses(p.domains)
	e.problem = r.problem
	if e.problem != nil || r.fatal != nil {
		return e, r.fatal
	}
	e.warnings = append(e.warnings, p.warnings(&r, &link, addresses[0].code)...)
	for _, a := range addresses {
		if p.domains.isMissing(a.host) {
			return e, p.domains.missing(row.Line, []string{a.host}, p.file.layout)
		}
		name, warning := p.domains.place(a)
		if warning != nil {
			e.warnings = append(e.warnings, warning)
		}
		l := &planned{ImportRow: link, closure: r.closure, oldHost: a.host}
		l.Domain, l.Code = name, a.code
		if slices.ContainsFunc(e.links, func(other *planned) bool { return other.Code == l.Code && other.Domain == l.Domain }) {
			continue
		}
		if len(e.links) > 0 {
			l.ImportedClicks = 0 // the total is the row's, and goes with its first link
		}
		p.identify(l, row)
		if p.file.opts.Update && l.Code != "" && l.firstLine == 0 {
			r.askForUpdate(&l.ImportRow)
		}
		e.links = append(e.links, l)
	}
	if len(e.links) > 1 && link.MaxClicks.Given {
		e.warnings = append(e.warnings, fmt.Errorf("each of the row's %d links gets the limit, and counts its own clicks", len(e.links)))
	}
	if p.file.IsCampaign() {
		p.match(&e, addresses[0])
	}
	return e, nil
}

// warnings returns those of a row that has been read without a problem.
func (p *planner) warnings(r *rowReader, link *wire.ImportRow, code string) (all []error) {
	layout := p.file.layout
	if suspicion := p.file.suspect(r.row); suspicion != nil {
		all = append(all, suspicion)
	}
	for _, note := range r.notes {
		all = append(all, fmt.Errorf("the link %.100q %s", cmp.Or(code, link.LongURL), note))
	}
	if !p.warnedRounded && p.file.table.Kind != table.JSON && cell.Rounded(link.Ref) {
		p.warnedRounded = true
		all = append(all, fmt.Errorf("a spreadsheet has rounded the ref to %q, and may have rounded those below; "+
			"make the file again with the column %.60q as text", link.Ref, layout.name(ref)))
	}
	if !p.warnedHidden && r.showsOtherURL() {
		p.warnedHidden = true
		all = append(all, fmt.Errorf("the cell shows %.200s, but its hyperlink leads to %.200s, which is used, as for any such cells below; "+
			"to use the text, remove the hyperlink", r.exact(longURL), link.LongURL))
	}
	if !p.warnedRestart && r.limitRestarts {
		p.warnedRestart = true
		all = append(all, errors.New("the file has no count of clicks, so this link's limit and those below start unused; "+
			"if some were used, add a column clicksUsed"))
	}
	if code == "" && layout.format != formatRecipients && layout.format != formatLinks {
		all = append(all, errors.New("the row has no code, so it gets a new one"))
	}
	if expiry := link.ExpiresAt.Value; !p.warnedPast && code == "" && expiry != "" {
		if at, err := expiry.Parse(); err == nil && at.Before(p.file.opts.Now) {
			p.warnedPast = true
			all = append(all, fmt.Errorf("the expiry %s is in the past, so this row's link will not work; check the rows below too", expiry))
		}
	}
	return all
}

// identify gives a link without a code its key, and finds out whether one with a code repeats another.
func (p *planner) identify(l *planned, row table.Row) {
	if l.Code == "" {
		content := p.content(l, row, variant{})
		p.copies[content]++
		l.Key = rowKey(content, p.copies[content])
		l.Style = p.file.opts.Style
		return
	}
	// In a file that an import wrote, the rows that have a link count too.
	// Otherwise a corrected row would get the key, and so the link, of an equal row above it.
	if p.file.layout.format == formatLinks && p.file.layout.at[code] == absent {
		p.copies[p.content(l, row, variant{})]++
	}
	p.buffer = appendTexts(p.buffer[:0], "code", l.Domain, l.Code)
	key := p.sum()
	use := codeUse{line: uint32(row.Line), destination: crc32.ChecksumIEEE([]byte(l.LongURL)), ref: crc32.ChecksumIEEE([]byte(l.Ref))}
	first, repeated := p.firstUses[key]
	if !repeated {
		p.firstUses[key] = use
	}
	l.firstLine = int(first.line)
	l.sameURL = first.destination == use.destination
	l.sameRef = first.ref == use.ref
}

func rowKey(content hash, copyNumber uint32) string {
	return hex.EncodeToString(content[:]) + "-" + strconv.Itoa(int(copyNumber))
}

// content hashes what makes a row this row. It must stay as it is, or files
// that were imported before get new links. Left out is all that saving a file
// may change: the order of columns, spelling of names, spacing and empty cells.
func (p *planner) content(l *planned, row table.Row, v variant) hash {
	layout := p.file.layout
	domain := l.Domain
	if v.defaultDomain {
		domain = ""
	}
	url := p.file.identifyingURL(row, l.LongURL)
	p.buffer = appendTexts(p.buffer[:0], "row", domain, url, strings.Join(slices.Sorted(slices.Values(p.file.opts.Tags)), "\n"))
	for _, i := range layout.content {
		text := cell.Text(cell.Unguard(cellAt(row.Cells, i)))
		if strings.ContainsAny(text, "\r\n\t") || strings.Contains(text, "  ") {
			text = strings.Join(strings.Fields(text), " ")
		}
		if text != "" && (!v.noRefs || i != layout.at[ref]) {
			p.buffer = appendTexts(p.buffer, layout.allWords[i], text)
		}
	}
	return p.sum()
}

func (p *planner) sum() hash {
	sum := sha256.Sum256(p.buffer)
	return hash(sum[:])
}

func appendTexts(b []byte, texts ...string) []byte {
	for _, text := range texts {
		b = append(binary.AppendUvarint(b, uint64(len(text))), text...)
	}
	return b
}
