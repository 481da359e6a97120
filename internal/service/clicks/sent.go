package clicks

import (
	"cmp"
	"slices"

	"ringlet/internal/link"
)

// sent counts the people whom a link sent to one URL, within a window.
type sent struct {
	url, page Hash
	people    uint32
	// cell is the place of the link's cell.
	cell int32
}

// send counts a person's destination in the link's cell.
func (w *window) send(c *cell, v *visit) {
	url := HashOf(v.destination)
	for i := range c.sent {
		if c.sent[i].url == url {
			c.sent[i].people++
			return
		}
	}
	var split []link.Side
	if v.settings != nil {
		split = v.settings.Split
	}
	c.sent = append(c.sent, sent{url: url, page: HashOf(Page(v.destination, split)), people: 1, cell: c.place})
}

// appendURLs adds a link's destinations to its tally.
func appendURLs(tally []byte, all []sent) []byte {
	for _, s := range all {
		var label [hashEnd]byte
		tally = appendShare(tally, string(s.url.appendLabel(label[:0])), int64(s.people))
	}
	return tally
}

// pageShares returns the largest destinations of a tag or workspace, given what its links have sent.
func (w *window) pageShares(all []sent) (shares []share) {
	type page struct {
		first  int32
		people uint32
	}
	slices.SortFunc(all, func(a, b sent) int { return cmp.Compare(a.page, b.page) })
	pages := make([]page, 0, len(all))
	for i, s := range all {
		if i == 0 || s.page != all[i-1].page {
			pages = append(pages, page{first: int32(i)})
		}
		pages[len(pages)-1].people += s.people
	}
	slices.SortFunc(pages, func(a, b page) int { return cmp.Compare(b.people, a.people) })

	var label []byte
	for _, p := range pages[:min(len(pages), maxDestinations)] {
		examples := all[p.first:]
		people := int64(p.people)
		for _, s := range examples[:min(len(examples), maxExamples)] {
			if s.page == examples[0].page {
				label = w.cells[s.cell].key.Append(s.page.appendLabel(label[:0]))
				shares = append(shares, share{string(label), people})
				people = 0
			}
		}
	}
	return shares
}
