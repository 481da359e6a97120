package links

import (
	"context"
	"errors"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// When few links match, a page gives up once it has read this many records in vain, or this many postings.
const (
	maxMisses   = 2000
	maxPostings = 50_000
)

// maxMissesBesideExact is how many records a search for a destination reads in vain before it makes do with the exact matches.
const maxMissesBesideExact = 50

// missesAtOnce is the most records that are read together beyond those that would fill the page.
const missesAtOnce = 100

// Query selects links. Every field that is set must match.
type Query struct {
	Tag, Ref string
	// Text is a code, a short URL, a ref, a tag, a destination, its host, or the starts of words.
	Text string
	// Domain is nil for all domains.
	Domain *link.DomainID
	State  wire.State
	// CreatedFrom is included, and CreatedTo is not.
	CreatedFrom, CreatedTo time.Time
	// Below continues a listing from [Page.Next].
	Below link.ID
	Limit int
	// Partial accepts what this region has, if another does not answer. Otherwise that is an error.
	Partial bool
	// ClicksUsed has the links that have a limit come with their current counts, or the listing fail.
	ClicksUsed bool

	// Within, unless nil, is a list that has every match. It lets another service narrow a listing.
	Within List
	// Keep, unless nil, reports for each candidate whether it may be listed. It is asked before their records are read.
	Keep func(ctx context.Context, candidates []link.Posting) ([]bool, error)
}

// A List returns its postings below an ID, as [Index.Postings] does for a term.
type List func(ctx context.Context, below link.ID, limit int) ([]link.Posting, error)

// Page is part of a listing, newest first, but for a link whose short URL was searched for.
type Page struct {
	Links []link.Record
	// Next is zero on the last page.
	Next link.ID
	// GaveUp says that the page is short although more may follow, because few links match.
	GaveUp bool
	// Incomplete says that links may be missing from the page, as [Query.Partial] allows.
	Incomplete bool
	// Unlisted are the links that [Query.Text] names by their code, but that are deleted or, for an operator, in another workspace.
	Unlisted []link.Record
}

// Source is what a listing reads. Its methods are as in [Links] and [Index].
type Source interface {
	Get(ctx context.Context, key link.Key) (link.Record, error)
	Postings(ctx context.Context, term link.Term, below link.ID, limit int) ([]link.Posting, error)
}

// Regional is an [Index] that may lack what was written in other regions.
type Regional interface {
	// AllRegions sees every acknowledged write of every region, or fails with [link.ErrUnavailable].
	AllRegions() Source
	HasOtherRegions() bool
}

// thisRegion is the source that needs no other region. It takes a link that is out of reach for absent.
type thisRegion struct {
	Index
	links Links
}

func (r thisRegion) Get(ctx context.Context, key link.Key) (link.Record, error) {
	record, err := r.links.Get(ctx, key)
	if notHere(err) {
		return link.Record{}, link.ErrNotFound
	}
	return record, err
}

// List returns a page of the workspace's links, expired and disabled ones too.
// An operator who searches for a short URL gets its link from any workspace.
func (s *Service) List(ctx context.Context, caller *access.Principal, q Query) (Page, error) {
	if err := caller.Require(access.Read); err != nil {
		return Page{}, err
	}
	page, err := s.list(ctx, s.newFilter(caller, q))
	for _, links := range [][]link.Record{page.Links, page.Unlisted} {
		for i := range links {
			if links[i].Workspace != caller.Workspace {
				s.auditFound(ctx, caller, &links[i])
			}
		}
	}
	return page, err
}

func (s *Service) list(ctx context.Context, f *filter) (Page, error) {
	here := thisRegion{Index: s.cfg.Index, links: s.cfg.Links}
	regional, ok := s.cfg.Index.(Regional)
	if !ok {
		return s.listFrom(ctx, here, f)
	}
	page, err := s.listFrom(ctx, regional.AllRegions(), f)
	if f.Partial && errors.Is(err, link.ErrUnavailable) {
		page, err = s.listFrom(ctx, here, f)
		page.Incomplete = true
	}
	return page, err
}

// listFrom returns a page. No list has a URL's parameters, so the links that share its address could crowd out one that has the very URL.
func (s *Service) listFrom(ctx context.Context, from Source, f *filter) (Page, error) {
	if f.search == nil || len(f.search.parameters) == 0 {
		return s.walk(ctx, from, f, maxMisses)
	}
	exact, err := s.walk(ctx, from, f.withoutStarts(), maxMisses)
	if err != nil {
		return Page{}, err
	}
	if len(exact.Links) == 0 {
		return s.walk(ctx, from, f, maxMisses)
	}
	page, err := s.walk(ctx, from, f, maxMissesBesideExact)
	if page.GaveUp {
		return exact, nil
	}
	return page, err
}

// walk fills a page from the filter's candidates. It gives up once it has read mostMisses records in vain.
func (s *Service) walk(ctx context.Context, from Source, f *filter, mostMisses int) (Page, error) {
	page, named, err := s.named(ctx, from, f)
	if err != nil {
		return Page{}, err
	}
	c := f.candidates(from, named)
	var waiting []link.Posting
	for misses := 0; len(waiting) > 0 || !c.ended(); {
		if len(waiting) == 0 {
			page.Next = c.below
		}
		if misses >= mostMisses || len(waiting) == 0 && c.postingsRead >= maxPostings {
			page.GaveUp = len(page.Links) < f.Limit
			return page, nil
		}
		// One more than is needed shows whether this is the last page.
		want := f.Limit - len(page.Links) + 1 + min(misses, missesAtOnce)
		if len(waiting) == 0 {
			if waiting, err = f.nextAllowed(ctx, c, want); err != nil {
				return Page{}, err
			}
		}
		records, err := s.loadListed(ctx, from, f, waiting[:min(want, len(waiting))])
		if err != nil {
			return Page{}, err
		}
		for i, p := range waiting[:len(records)] {
			switch r := &records[i]; {
			case r.ID != p.ID || !s.matches(f, r):
				misses++
			case len(page.Links) == f.Limit:
				return page, nil
			default:
				page.Links = append(page.Links, *r)
			}
			page.Next = p.ID
		}
		waiting = waiting[len(records):]
	}
	page.Next = link.ID{}
	return page, nil
}

// named looks up the links whose code or short URL is the filter's text. It returns the start of the page, and the other matches.
func (s *Service) named(ctx context.Context, from Source, f *filter) (page Page, others []link.Posting, err error) {
	if f.search == nil {
		return page, nil, nil
	}
	byCode := make([]link.Posting, len(f.search.keys))
	for i, key := range f.search.keys {
		byCode[i].Key = key
	}
	records, err := s.loadListed(ctx, from, f, byCode)
	firstPage := f.Below == link.ID{}
	for _, r := range records {
		p := link.Posting{ID: r.ID, Key: r.Key}
		switch {
		case r.ID == link.ID{} || r.Purged(s.cfg.Now()):
		case !s.matches(f, &r):
			if firstPage && f.mentions(&r) {
				page.Unlisted = append(page.Unlisted, r)
			}
		case !f.comesFirst(r.Key):
			others = append(others, p)
		case firstPage && f.allows(p) && len(page.Links) < f.Limit:
			page.Links = append(page.Links, r)
		}
	}
	return page, link.Newest(others, len(others)), err
}

// notHere reports whether a link is absent, or only in a region that is cut
// off. Partial lists and reuse make do with what this region has.
func notHere(err error) bool {
	return errors.Is(err, link.ErrNotFound) || errors.Is(err, link.ErrUnavailable)
}

// loadPosted returns the record under each posting's key, or a zero one.
func loadPosted(ctx context.Context, from Source, postings []link.Posting) ([]link.Record, error) {
	records := make([]link.Record, len(postings))
	return records, fanout.Each(len(postings), parallelism, func(i int) (err error) {
		records[i], err = from.Get(ctx, postings[i].Key)
		if errors.Is(err, link.ErrNotFound) {
			return nil
		}
		return err
	})
}
