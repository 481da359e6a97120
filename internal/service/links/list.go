package links

import (
	"context"
	"errors"
	"slices"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// maxExamined bounds the work of one page when few postings pass the filters.
const maxExamined = 2000

// Query selects links. Every field that is set must match.
type Query struct {
	Tag, Ref string
	// Text is a code, a short URL, a ref, a tag, a destination, its host, or words of a title.
	Text string
	// Below continues a listing from [Page.Next].
	Below link.ID
	Limit int
	// Partial accepts what this region has, if another does not answer. Otherwise that is an error.
	Partial bool

	// Within, unless nil, is a list that has every match. It lets another service narrow a listing.
	Within List
	// Keep, unless nil, reports for each candidate whether it may be listed. It is asked before their records are read.
	Keep func(ctx context.Context, candidates []link.Posting) ([]bool, error)
}

// A List returns its postings below an ID, as [Index.Postings] does for a term.
type List func(ctx context.Context, below link.ID, limit int) ([]link.Posting, error)

// Page is part of a listing, newest first. It may be short although more follows.
type Page struct {
	Links []link.Record
	// Next is zero on the last page.
	Next link.ID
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

func (s *Service) listFrom(ctx context.Context, from Source, f *filter) (Page, error) {
	named, unlisted, err := s.named(ctx, from, f)
	if err != nil {
		return Page{}, err
	}
	page := Page{Next: f.Below, Unlisted: unlisted}
	for examined := 0; examined < maxExamined; {
		// One more than is needed shows whether this is the last page.
		want := f.Limit - len(page.Links) + 1
		if examined > 0 {
			want = max(want, 100)
		}
		postings, err := candidates(ctx, from, f, named, page.Next, want)
		if err != nil {
			return Page{}, err
		}
		records, err := loadPosted(ctx, from, postings)
		if err != nil {
			return Page{}, err
		}
		kept := slices.Repeat([]bool{true}, len(postings))
		if f.Keep != nil {
			if kept, err = f.Keep(ctx, postings); err != nil {
				return Page{}, err
			}
		}
		for i, p := range postings {
			if r := &records[i]; kept[i] && r.ID == p.ID && !r.Purged(s.cfg.Now()) && f.matches(r) {
				if len(page.Links) == f.Limit {
					return page, nil
				}
				page.Links = append(page.Links, *r)
			}
			page.Next = p.ID
		}
		if len(postings) < want {
			page.Next = link.ID{}
			break
		}
		examined += want
	}
	return page, nil
}

// named returns the links whose code or short URL is the filter's text: those that match it, and those of [Page.Unlisted].
func (s *Service) named(ctx context.Context, from Source, f *filter) (matching []link.Posting, unlisted []link.Record, err error) {
	byCode := make([]link.Posting, len(f.keys))
	for i, key := range f.keys {
		byCode[i].Key = key
	}
	records, err := loadPosted(ctx, from, byCode)
	for _, r := range records {
		switch {
		case r.ID == link.ID{} || r.Purged(s.cfg.Now()):
		case f.matches(&r):
			matching = append(matching, link.Posting{ID: r.ID, Key: r.Key})
		case f.Below == link.ID{} && f.mentions(&r):
			unlisted = append(unlisted, r)
		}
	}
	return matching, unlisted, err
}

// candidates merges the filter's lists and the named links into their newest limit postings below an ID.
func candidates(ctx context.Context, from Source, f *filter, named []link.Posting, below link.ID, limit int) ([]link.Posting, error) {
	if f.Within != nil {
		return f.Within(ctx, below, limit)
	}
	terms := f.terms()
	lists := make([][]link.Posting, len(terms))
	err := fanout.Each(len(terms), parallelism, func(i int) (err error) {
		lists[i], err = from.Postings(ctx, terms[i], below, limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	merged := slices.Concat(lists...)
	for _, p := range named {
		if (below == link.ID{}) || p.ID.Compare(below) < 0 {
			merged = append(merged, p)
		}
	}
	return link.Newest(merged, limit), nil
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
