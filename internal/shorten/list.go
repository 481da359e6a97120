package shorten

import (
	"context"
	"errors"
	"slices"

	"ringlet/internal/fanout"
	"ringlet/internal/link"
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
	// whole fails on a link whose region is cut off, rather than leave it out.
	whole bool
}

// Page is part of a listing, newest first. It may be short although more follows.
type Page struct {
	Links []link.Record
	// Next is zero on the last page.
	Next link.ID
}

// List returns a page of the workspace's links, expired and disabled ones too.
func (s *Service) List(ctx context.Context, workspace string, q Query) (Page, error) {
	f := s.newFilter(workspace, q)
	page := Page{Next: q.Below}
	for examined := 0; examined < maxExamined; {
		// One more than is needed shows whether this is the last page.
		want := q.Limit - len(page.Links) + 1
		if examined > 0 {
			want = max(want, 100)
		}
		postings, err := s.candidates(ctx, f, page.Next, want)
		if err != nil {
			return Page{}, err
		}
		records, err := s.load(ctx, postings, q.whole)
		if err != nil {
			return Page{}, err
		}
		for i, p := range postings {
			if r := &records[i]; r.ID == p.ID && !r.Purged(s.cfg.Now()) && f.matches(r) {
				if len(page.Links) == q.Limit {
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

// candidates merges the filter's lists into their newest limit postings below an ID.
func (s *Service) candidates(ctx context.Context, f *filter, below link.ID, limit int) ([]link.Posting, error) {
	terms := f.terms()
	lists := make([][]link.Posting, len(terms))
	err := fanout.Each(len(terms), parallelism, func(i int) (err error) {
		lists[i], err = s.cfg.Index.Postings(ctx, terms[i], below, limit)
		return err
	})
	if err != nil {
		return nil, err
	}
	merged := slices.Concat(lists...)
	byCode := make([]link.Posting, len(f.keys))
	for i, key := range f.keys {
		byCode[i].Key = key
	}
	records, err := s.load(ctx, byCode, false)
	for i := range records {
		if r := &records[i]; f.matches(r) && (below == link.ID{} || r.ID.Compare(below) < 0) {
			merged = append(merged, link.Posting{ID: r.ID, Key: r.Key})
		}
	}
	return link.Newest(merged, limit), err
}

// notHere reports whether a link is absent, or only in a region that is cut
// off. Lists and reuse make do with what this region has.
func notHere(err error) bool {
	return errors.Is(err, link.ErrNotFound) || errors.Is(err, link.ErrUnavailable)
}

// load returns the record under each posting's key, or a zero one.
func (s *Service) load(ctx context.Context, postings []link.Posting, whole bool) ([]link.Record, error) {
	records := make([]link.Record, len(postings))
	return records, fanout.Each(len(postings), parallelism, func(i int) (err error) {
		if records[i], err = s.cfg.Links.Get(ctx, postings[i].Key); errors.Is(err, link.ErrNotFound) || notHere(err) && !whole {
			return nil
		}
		return err
	})
}
