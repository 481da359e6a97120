package source

import (
	"context"
	"fmt"
	"strconv"
	"strings"
)

// Shlink, YOURLS and Kutt list their links newest first, in pages that are found by counting. A walk meets three hazards:
//   - A link that is made pushes the others down, so some come twice. Each is kept once.
//   - A link that is deleted pulls the others up, so some slip into pages that have been read. The total then falls,
//     and the walk reads back until it meets what it knows.
//   - Links of the same second may change places between two calls, so that one comes twice and another never.
//
// A pass that shows any of these is followed by another, with pages of another size, until one finds nothing that was missed.

// page is a part of a list.
type page struct {
	links []object
	// next is the offset of the page after this one, and total the length of the list, or zero if the product does not say.
	next, total int
	last        bool
}

// A pager returns the page of up to size links that has the link at an offset.
type pager func(ctx context.Context, offset, size int) (page, error)

// pageAt makes a page that starts exactly at an offset.
func pageAt(offset int, links []object, total count) page {
	next := offset + len(links)
	return page{links: links, next: next, total: int(total), last: total > 0 && next >= int(total)}
}

// count is a number, which PHP may give as a string.
type count int

func (c *count) UnmarshalJSON(text []byte) error {
	n, _ := strconv.Atoi(strings.Trim(string(text), `"`)) // zero if it is none
	*c = count(n)
	return nil
}

// walk reads a whole list, in at most one pass for each size of page.
func (f *Fetch) walk(ctx context.Context, get pager, sizes ...int) error {
	var p pass
	for i, size := range sizes {
		p = pass{Fetch: f, get: get, number: uint8(i + 1), size: size, formerTotal: p.total}
		if err := p.run(ctx); err != nil {
			return err
		}
		if p.isEnough() {
			return nil
		}
	}
	f.gaps = append(f.gaps, fmt.Errorf("links may be missing: %s says that it has %d, and gave %d in %d readings of its list. "+
		"Use a key that sees them all, at a time when none are being made or deleted", f.Location, p.total, f.Count(), len(sizes)))
	return nil
}

// pass is one reading of a list.
type pass struct {
	*Fetch
	get    pager
	number uint8
	size   int
	// total is what the latest page said, and formerTotal what the last page of the pass before said.
	total, formerTotal int
	// listed counts the links so far.
	listed int
	// moved is set if the total has changed, and repeated if a link has come twice.
	moved, repeated bool
	// metKnown is set once a link of an earlier pass has come. A new link after that is a stray,
	// and if another known link follows, it was not just made at an end of the list, but missed.
	metKnown, metStray, missed bool
}

func (p *pass) isEnough() bool {
	switch {
	case p.Count() < p.total && (!p.moved || p.Count() < p.formerTotal):
		return false
	case p.number == 1:
		return !p.moved && !p.repeated
	}
	return !p.missed
}

func (p *pass) run(ctx context.Context) error {
	for offset := 0; ; {
		got, err := p.get(ctx, offset, p.size)
		if err != nil {
			return err
		}
		before := *p
		if err := p.take(got); err != nil {
			return err
		}
		if offset == 0 {
			p.size = max(len(got.links), 1) // the product may have a limit of its own
		} else if got.total != before.total {
			p.moved = true
		}
		p.total = got.total
		if got.total < before.total {
			if err := p.readBack(ctx, offset); err != nil {
				return err
			}
		}
		stuck := p.listed == before.listed && !p.moved
		if got.last || len(got.links) == 0 || stuck {
			return nil
		}
		offset = got.next
	}
}

// readBack reads the pages before an offset, up to one that starts with a link that this pass has had.
func (p *pass) readBack(ctx context.Context, offset int) error {
	for joined := false; offset > 0 && !joined; {
		offset = max(offset-p.size, 0)
		got, err := p.get(ctx, offset, p.size)
		if err != nil {
			return err
		}
		joined = len(got.links) > 0 && p.listedIn[p.identify(got.links[0])] == p.number
		if err := p.take(got); err != nil {
			return err
		}
	}
	return nil
}

// take keeps a page's new links.
func (p *pass) take(got page) error {
	for _, link := range got.links {
		id := p.identify(link)
		switch p.listedIn[id] {
		case p.number:
			p.repeated = true
			continue
		case 0:
			p.metStray = p.metKnown
			if err := p.links.add(link); err != nil {
				return err
			}
		default:
			p.missed = p.missed || p.metStray
			p.metKnown = true
		}
		p.listedIn[id] = p.number
		p.listed++
	}
	what := "the links"
	if p.number > 1 {
		what = "the links again, as their list has changed"
	}
	p.Progress(what, p.listed, max(got.total, p.listed))
	return nil
}
