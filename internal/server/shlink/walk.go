package shlink

import (
	"context"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

// Shlink's pages have numbers and totals, and Ringlet's lists have only cursors. So a list is read to its end.
const (
	maxWalked = 10_000
	walkPage  = 1000
	// maxGaveUp bounds the pages of a walk that read much and find little.
	maxGaveUp = 5
	// spareInList allows for the postings of a list that have no link.
	spareInList = maxWalked / 10
)

var errTooMany = invalidData("more than 10,000 links would have to be read; narrow the list with tags[], searchTerm, domain, " +
	"startDate or endDate, or use Ringlet's own API")

// walk passes a query's links to visit, newest first and as their visitors meet them, until that returns false.
func (c *call) walk(ctx context.Context, q links.Query, visit func(*link.Record) bool) error {
	q.Limit = walkPage
	for walked, gaveUp := 0, 0; gaveUp < maxGaveUp; {
		page, err := c.Links.List(ctx, c.caller, q)
		if err != nil {
			return err
		}
		walked += len(page.Links)
		if walked > maxWalked {
			break
		}
		for _, r := range page.Links {
			admission.Yield(ctx)
			// An operator's search also finds another workspace's link.
			if r.Workspace == c.caller.Workspace && !visit(new(c.Links.Mended(r))) {
				return nil
			}
		}
		if page.Next == (link.ID{}) {
			return nil
		}
		if page.GaveUp {
			gaveUp++
		}
		q.Below = page.Next
	}
	return errTooMany
}

// withAnyTag returns the list of the links that have one of some tags, or without tags of all links.
func (c *call) withAnyTag(tags ...string) links.List {
	terms := (&link.Record{Workspace: c.caller.Workspace, Tags: tags}).TagTerms()
	if len(tags) == 0 {
		terms = []link.Term{link.NewTerm(c.caller.Workspace, link.All, "")}
	}
	return func(ctx context.Context, below link.ID, limit int) (all []link.Posting, _ error) {
		for _, term := range terms {
			postings, err := c.Links.Postings(ctx, c.caller, term, below, limit)
			if err != nil {
				return nil, err
			}
			all = link.Newest(append(all, postings...), limit)
		}
		return all, nil
	}
}

// estimate returns about how many links a list has within a query's times, but stops a little beyond [maxWalked]. It reads no link.
func estimate(ctx context.Context, list links.List, q *links.Query) (count int, _ error) {
	postings, err := list(ctx, link.NewID(q.CreatedTo, 0), maxWalked+spareInList)
	for _, p := range postings {
		if !p.ID.Time().Before(q.CreatedFrom) {
			count++
		}
	}
	return count, err
}

// tooLong reports whether an estimate rules a walk out.
func tooLong(estimate int) bool { return estimate >= maxWalked+spareInList }

// loadAll returns all of the workspace's links with their visits, or errTooMany.
func (c *call) loadAll(ctx context.Context) ([]*shortURL, error) {
	urls, err := c.matching(ctx, &filter{})
	if err != nil {
		return nil, err
	}
	return urls, c.countVisits(ctx, urls)
}
