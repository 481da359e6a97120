package clicks

import (
	"cmp"
	"context"
	"encoding/binary"
	"slices"
	"strings"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// maxCells bounds the links and quarters that wait for a flush, to about 60 MB.
const maxCells = 1 << 18

// window sums the visits since the last flush. It keeps its memory from one to the next.
type window struct {
	labels *labeller
	cells  []cell
	// spareShares and spareSent are memory for new cells.
	spareShares []cellShare
	spareSent   []sent
	// newest has each subject's last cell.
	newest map[Subject]int32
	// workspaces has the names that cells refer to, and numbers their places.
	workspaces []string
	numbers    map[string]int32
	// detailBytes is the size of the last batch, and a guess at the next.
	detailBytes int
}

// cell is a subject's clicks in one quarter, at one revision of a link.
type cell struct {
	// key, revision and workspace are only in a link's cell.
	key       link.Key
	revision  int64
	workspace int32
	// tagged is the link, if it has tags. Others are not held, or the window would keep what the cache has evicted.
	tagged  *link.Label
	subject Subject
	// superseded says that the subject has a later cell.
	superseded bool
	quarter    Quarter
	// place is the cell's own in the window, and earlier that of the subject's previous cell, or -1.
	place, earlier int32
	Count
	referrers int32
	shares    []cellShare
	// sent has an entry for each of a link's destinations. A tag or workspace has those of all its links.
	sent []sent
}

func (c *cell) tags() []string {
	if c.tagged == nil {
		return nil
	}
	return c.tagged.Tags
}

type cellShare struct {
	label  labelID
	people uint32
}

// cell returns where a subject's clicks go, or nil if there is no room. It is valid until the next call.
// of is nil for every cell of a tag or workspace, and for none of a link.
func (w *window) cell(subject Subject, quarter Quarter, of *link.Label) *cell {
	last, found := w.newest[subject]
	if !found {
		last = -1
	} else if c := &w.cells[last]; c.quarter == quarter && (of == nil || c.revision == of.Revision) {
		return c
	}
	if of != nil && len(w.cells) >= maxCells {
		return nil
	}
	if found {
		w.cells[last].superseded = true
	}
	place := int32(len(w.cells))
	w.newest[subject] = place
	w.cells = slices.Grow(w.cells, 1)[:len(w.cells)+1]
	c := &w.cells[place]
	*c = cell{
		subject: subject, quarter: quarter, place: place, earlier: last,
		shares: emptied(c.shares, &w.spareShares, 8), sent: emptied(c.sent, &w.spareSent, 1),
	}
	if of != nil {
		c.key = of.Key
		c.revision = of.Revision
		c.workspace = w.number(of.Workspace)
		if len(of.Tags) > 0 {
			c.tagged = of
		}
	}
	return c
}

// emptied returns a slice for reuse. In place of nil, it cuts one with some room from spare.
func emptied[T any](used []T, spare *[]T, room int) []T {
	if used != nil {
		return used[:0]
	}
	if len(*spare) == 0 {
		*spare = make([]T, 256*room)
	}
	empty := (*spare)[:0:room]
	*spare = (*spare)[room:]
	return empty
}

// number returns a workspace's place among the window's.
func (w *window) number(workspace string) int32 {
	n, known := w.numbers[workspace]
	if !known {
		// The name may be part of a cached link's text, which must not be held.
		workspace = strings.Clone(workspace)
		n = int32(len(w.workspaces))
		w.numbers[workspace] = n
		w.workspaces = append(w.workspaces, workspace)
	}
	return n
}

// add counts a visit, and reports whether there was room.
func (w *window) add(v *visit, t traits) bool {
	c := w.cell(OfLink(v.link.ID), Quarter(v.millis/1000/quarterSeconds), v.link)
	switch {
	case c == nil:
		return false
	case t.bot:
		c.Bots++
	default:
		c.People++
		for _, label := range [...]labelID{t.device, t.system, t.browser, t.country, t.referrer} {
			w.credit(c, label, 1)
		}
		if v.edge != "" {
			w.credit(c, w.labels.edge(v.edge), 1)
		}
		w.send(c, v)
	}
	return true
}

func (w *window) credit(c *cell, label labelID, people uint32) {
	for i := range c.shares {
		if c.shares[i].label == label {
			c.shares[i].people += people
			return
		}
	}
	if text := w.labels.labels[label]; text[0] == byReferrer[0] && text != otherReferrer {
		if c.referrers == maxReferrers {
			w.credit(c, w.labels.id(otherReferrer), people)
			return
		}
		c.referrers++
	}
	c.shares = append(c.shares, cellShare{label, people})
}

// sortKey is a subject as numbers, which sort faster than bytes, and the index of its last cell.
type sortKey struct {
	high, low uint64
	last      byte
	cell      int32
}

func (w *window) sortedSubjects() []sortKey {
	keys := make([]sortKey, 0, len(w.newest))
	for i := range w.cells {
		if c := &w.cells[i]; !c.superseded {
			s := c.subject[:]
			keys = append(keys, sortKey{binary.BigEndian.Uint64(s), binary.BigEndian.Uint64(s[8:]), s[16], int32(i)})
		}
	}
	slices.SortFunc(keys, func(a, b sortKey) int {
		if a.high != b.high {
			return cmp.Compare(a.high, b.high)
		}
		return cmp.Or(cmp.Compare(a.low, b.low), cmp.Compare(a.last, b.last))
	})
	return keys
}

// seal empties the window, and returns what it held.
func (w *window) seal(ctx context.Context) []Entry {
	linkCells := len(w.cells)
	tags := w.addToTags()
	rankings := w.addToWorkspaces(ctx, linkCells, tags)
	admission.Yield(ctx)
	subjects := w.sortedSubjects()
	entries := make([]Entry, len(subjects))
	details := make([]byte, 0, w.detailBytes+w.detailBytes/8)
	for n, key := range subjects {
		if n%256 == 0 {
			admission.Yield(ctx)
		}
		entry := &entries[n]
		entry.Subject = w.cells[key.cell].subject
		entry.Key = w.cells[key.cell].key
		entry.tagged = w.cells[key.cell].tagged
		start := len(details)
		if entry.Subject[0] == kindWorkspace {
			details = append(details, rankings[entry.Subject]...)
		}
		for i := key.cell; i >= 0; i = w.cells[i].earlier {
			entry.Count.Add(w.cells[i].Count)
			details = w.appendCell(details, &w.cells[i])
		}
		entry.Detail = details[start:len(details):len(details)]
	}
	w.detailBytes = len(details)

	for i := range w.cells {
		c := &w.cells[i]
		c.key, c.tagged = link.Key{}, nil
		if i >= linkCells {
			c.sent = nil // it may be large, and the next to use this cell a link
		}
	}
	clear(w.newest)
	clear(w.numbers)
	w.workspaces = nil
	if len(w.cells) < cap(w.cells)/8 {
		// A burst is over, so its memory is given back.
		w.cells = nil
		w.newest = map[Subject]int32{}
	}
	w.cells = w.cells[:0]
	if len(w.labels.hosts) > maxHosts/2 {
		w.labels.reset() // makes room for other referrers
	}
	return entries
}

// appendCell adds a cell to its subject's detail.
func (w *window) appendCell(detail []byte, c *cell) []byte {
	urls := c.sent
	var pages []share
	if c.subject[0] != kindLink {
		urls, pages = nil, w.pageShares(c.sent)
	}
	detail = binary.AppendUvarint(detail, uint64(c.quarter))
	detail = appendCount(detail, c.Count)
	detail = binary.AppendUvarint(detail, uint64(len(c.shares)+len(urls)+len(pages)))
	for _, s := range c.shares {
		detail = appendShare(detail, w.labels.labels[s.label], int64(s.people))
	}
	for _, s := range pages {
		detail = appendShare(detail, s.label, s.people)
	}
	return appendURLs(detail, urls)
}
