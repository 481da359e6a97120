package stats

import (
	"cmp"
	"context"
	"errors"
	"strings"
	"time"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/links"
)

// Clicked picks a tag's links by whether a person has opened them.
type Clicked string

// The values of [Clicked], as callers write them.
const (
	Either     Clicked = ""
	WasClicked Clicked = "true"
	NotClicked Clicked = "false"
)

// Index is the store's role in listing who clicked. It may be [links.Regional].
type Index interface {
	links.Index
	// ListClicked is as in [clicks.Backfiller].
	ListClicked(ctx context.Context, records []link.Record) error
}

// Page is part of a listing, with the clicks of each of its links.
type Page struct {
	links.Page
	Totals []clicks.Total
}

// List is [links.Service.List] with the links' clicks. To pick links by those, the query must have a tag.
func (s *Service) List(ctx context.Context, caller *access.Principal, q links.Query, clicked Clicked) (page Page, err error) {
	if err := caller.Require(access.Read); err != nil {
		return Page{}, err
	}
	if clicked != Either && q.Tag == "" {
		return Page{}, link.Invalidf("clicked: needs a tag, since it picks among the links of one campaign")
	}
	switch clicked {
	case WasClicked:
		q.Within = s.clickedList(caller.Workspace, q)
	case NotClicked:
		q.Keep = without(s.clickedList(caller.Workspace, q))
	}
	if page.Page, err = s.Links.List(ctx, caller, q); err != nil {
		return Page{}, err
	}
	if page.Totals, err = s.Clicks.Totals(ctx, page.Links); err != nil {
		return Page{}, err
	}
	if clicked == NotClicked {
		// A link that the list of clicked links lacks is added to it. If that fails, the next listing tries again.
		_ = s.Index.ListClicked(ctx, page.removeClicked())
	}
	return page, nil
}

// removeClicked takes the links that a person has opened out of the page, and returns them.
func (p *Page) removeClicked() (clicked []link.Record) {
	kept := 0
	for i, total := range p.Totals {
		if total.People > 0 {
			clicked = append(clicked, p.Links[i])
			continue
		}
		p.Links[kept] = p.Links[i]
		p.Totals[kept] = total
		kept++
	}
	p.Links = p.Links[:kept]
	p.Totals = p.Totals[:kept]
	if len(clicked) > 0 && p.Next != (link.ID{}) {
		p.GaveUp = true
	}
	return clicked
}

// clickedList returns the clicked links of a query's tag. It reads the regions that the rest of the listing does.
func (s *Service) clickedList(workspace string, q links.Query) links.List {
	term := link.NewTerm(workspace, link.ByClicked, strings.TrimSpace(q.Tag))
	return func(ctx context.Context, below link.ID, limit int) ([]link.Posting, error) {
		if regional, ok := s.Index.(links.Regional); ok {
			postings, err := regional.AllRegions().Postings(ctx, term, below, limit)
			if !q.Partial || !errors.Is(err, link.ErrUnavailable) {
				return postings, err
			}
		}
		return s.Index.Postings(ctx, term, below, limit)
	}
}

// without returns a [links.Query.Keep] that refuses a list's links. It reads only the stretches of the list where candidates are.
func without(list links.List) func(context.Context, []link.Posting) ([]bool, error) {
	return func(ctx context.Context, candidates []link.Posting) ([]bool, error) {
		keep := make([]bool, 0, len(candidates))
		limit := len(candidates)
		for len(keep) < len(candidates) {
			rest := candidates[len(keep):]
			listed, err := list(ctx, justAbove(rest[0].ID), limit)
			if err != nil {
				return nil, err
			}
			judged := judge(rest, listed, len(listed) < limit)
			keep = append(keep, judged...)
			// Candidates that lie far apart get short reads.
			limit = min(2*len(judged), len(candidates)-len(keep))
		}
		return keep, nil
	}
}

// judge reports which candidates a stretch of a list lacks, as far as the stretch goes. Both are newest first.
func judge(candidates, listed []link.Posting, listEnds bool) (lacking []bool) {
	for _, c := range candidates {
		for len(listed) > 0 && listed[0].ID.Compare(c.ID) > 0 {
			listed = listed[1:]
		}
		if len(listed) == 0 && !listEnds {
			break
		}
		lacking = append(lacking, len(listed) == 0 || listed[0].ID != c.ID)
	}
	return lacking
}

func justAbove(id link.ID) link.ID {
	for i := len(id) - 1; i >= 0; i-- {
		id[i]++
		if id[i] != 0 {
			break
		}
	}
	return id
}

const (
	walkPage = 1000
	// A page of a walk has walkTimeout for each of walkAttempts.
	walkTimeout  = 20 * time.Second
	walkAttempts = 3
)

// WalkTag passes every page of a tag's links to visit, newest first. A page may be empty.
func (s *Service) WalkTag(ctx context.Context, caller *access.Principal, tag string, clicked Clicked, visit func(Page) error) error {
	if err := caller.Require(access.Read); err != nil {
		return err
	}
	q := links.Query{Tag: tag, Limit: walkPage}
	for {
		var page Page
		// One slow answer of the store must not undo minutes of work.
		err := retry.Policy{First: time.Second, Attempts: walkAttempts}.Do(ctx, func() (err error) {
			attempt, cancel := context.WithTimeout(ctx, walkTimeout)
			defer cancel()
			page, err = s.List(attempt, caller, q, clicked)
			return err
		})
		if err := cmp.Or(err, ctx.Err()); err != nil {
			return err
		}
		if err := visit(page); err != nil || page.Next == (link.ID{}) {
			return err
		}
		q.Below = page.Next
	}
}
