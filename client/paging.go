package client

import (
	"cmp"
	"errors"
	"iter"
)

// MaxPageSize is the most items that the API returns at once.
const MaxPageSize = 1000

// smallPage is how many links fit in an answer, however large their rules.
const smallPage = 100

// Paging picks a part of a list. Zero fields are left to the server.
type Paging struct {
	// Limit is the most items on one page.
	Limit int
	// Total, unless it is zero, ends an iterator after so many items.
	Total int
	// Cursor is the Next of an earlier page.
	Cursor string
}

var errNoAdvance = errors.New("the server's list does not advance: it returned the cursor that it was given")

// contents returns a page's items, and the cursor of the next page if there is one.
type contents[Page, Item any] func(*Page) ([]Item, *string)

// pages yields what read returns for one cursor after another. An error ends them, and comes with a nil page.
func pages[Page, Item any](first Paging, contents contents[Page, Item], read func(Paging) (*Page, error)) iter.Seq2[*Page, error] {
	return func(yield func(*Page, error) bool) {
		p := first
		for seen := 0; p.Total <= 0 || seen < p.Total; {
			if p.Total > 0 {
				p.Limit = min(cmp.Or(p.Limit, MaxPageSize), p.Total-seen)
			}
			page, err := read(p)
			if limit := cmp.Or(p.Limit, MaxPageSize); errors.Is(err, errTooLarge) && limit > smallPage {
				p.Limit = smallPage
				continue
			}
			if err != nil {
				yield(nil, err)
				return
			}
			found, next := contents(page)
			last := next == nil || *next == ""
			if !last && *next == p.Cursor {
				yield(nil, errNoAdvance)
				return
			}
			if !yield(page, nil) || last {
				return
			}
			p.Cursor = *next
			seen += len(found)
		}
	}
}

// items yields the items of pages. An error ends them, and comes with a zero item.
func items[Page, Item any](pages iter.Seq2[*Page, error], contents contents[Page, Item]) iter.Seq2[Item, error] {
	return func(yield func(Item, error) bool) {
		for page, err := range pages {
			if err != nil {
				var none Item
				yield(none, err)
				return
			}
			found, _ := contents(page)
			for _, item := range found {
				if !yield(item, nil) {
					return
				}
			}
		}
	}
}
