package links

import (
	"cmp"
	"context"
	"slices"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/link/words"
	"ringlet/internal/service/access"
)

// filter is a query made ready: it names the lists to read, and judges each
// link that they suggest.
type filter struct {
	Query
	workspace string
	operator  bool
	// search is nil without a Text.
	search *search
}

func (s *Service) newFilter(caller *access.Principal, q Query) *filter {
	// A blank filter stays as it is, and matches nothing rather than everything.
	q.Tag = cmp.Or(strings.TrimSpace(q.Tag), q.Tag)
	q.Text = cmp.Or(strings.TrimSpace(q.Text), q.Text)
	f := &filter{Query: q, workspace: caller.Workspace, operator: caller.Has(access.Operator)}
	if q.Text != "" {
		f.search = s.newSearch(q.Text)
	}
	return f
}

// withoutStarts returns a copy of a filter with a text, which does not look for the starts of words.
func (f *filter) withoutStarts() *filter {
	exact := *f
	exact.search = new(*f.search)
	exact.search.starts = words.Query{}
	return &exact
}

// bounds returns the IDs that the page may have: from floor, and under below.
func (f *filter) bounds() (floor, below link.ID) {
	below = cmp.Or(f.Below, link.MaxID())
	if end := link.NewID(f.CreatedTo, 0); !f.CreatedTo.IsZero() && end.Compare(below) < 0 {
		below = end
	}
	return link.NewID(f.CreatedFrom, 0), below
}

// candidates returns a walk over every link that may match. named are those that the text names by their code, newest first.
func (f *filter) candidates(from Source, named []link.Posting) *candidates {
	// One more than is needed shows whether this is the last page.
	c := &candidates{firstSize: f.Limit + 1}
	c.floor, c.below = f.bounds()
	listed := func(term link.Term) set {
		return c.newReader(func(ctx context.Context, below link.ID, limit int) ([]link.Posting, error) {
			return from.Postings(ctx, term, below, limit)
		})
	}
	all := c.newIntersection()
	if f.Within != nil {
		all.required = c.newReader(f.Within)
		all.sets = append(all.sets, all.required)
	}
	if f.Ref != "" {
		all.sets = append(all.sets, listed(link.NewTerm(f.workspace, link.ByRef, f.Ref)))
	}
	if f.Tag != "" {
		all.sets = append(all.sets, listed(link.NewTerm(f.workspace, link.ByTag, f.Tag)))
	}
	if f.search != nil {
		byCode := &listReader{below: c.below, unread: named, ended: true}
		all.sets = append(all.sets, append(f.search.sets(c, f.workspace, listed), byCode))
	}
	if len(all.sets) == 0 {
		all.sets = append(all.sets, listed(link.NewTerm(f.workspace, link.All, "")))
	}
	c.all = all
	return c
}

// nextAllowed returns the walk's next candidates, but for those that can be ruled out without their records.
// The more it has ruled out, the more it takes beyond the number that is wanted.
func (f *filter) nextAllowed(ctx context.Context, c *candidates, want int) ([]link.Posting, error) {
	postings, err := c.next(ctx, want+min(4*c.ruledOut, maxRead))
	if err != nil {
		return nil, err
	}
	taken := len(postings)
	postings = slices.DeleteFunc(postings, func(p link.Posting) bool { return !f.allows(p) || f.comesFirst(p.Key) })
	postings, err = f.kept(ctx, postings)
	c.ruledOut += taken - len(postings)
	return postings, err
}

// kept returns the postings that [Query.Keep] lets through.
func (f *filter) kept(ctx context.Context, postings []link.Posting) (kept []link.Posting, _ error) {
	if f.Keep == nil || len(postings) == 0 {
		return postings, nil
	}
	keep, err := f.Keep(ctx, postings)
	if err != nil {
		return nil, err
	}
	for i, p := range postings {
		if keep[i] {
			kept = append(kept, p)
		}
	}
	return kept, nil
}

// allows reports whether a link may match, as far as its posting tells.
func (f *filter) allows(p link.Posting) bool {
	floor, below := f.bounds()
	return (f.Domain == nil || p.Key.Domain == *f.Domain) && p.ID.Compare(floor) >= 0 && p.ID.Compare(below) < 0
}

// comesFirst reports whether a link is put before the others, because its short URL was searched for.
// One that another service has to confirm keeps its place.
func (f *filter) comesFirst(key link.Key) bool {
	return f.search != nil && f.search.isShortURL(key) && f.Within == nil && f.Keep == nil
}

// matches judges a link that the filter allows.
func (s *Service) matches(f *filter, r *link.Record) bool {
	visible := r.Workspace == f.workspace || f.operator && f.search != nil && f.search.isShortURL(r.Key)
	return visible && !r.Deleted && !r.Purged(s.cfg.Now()) &&
		(f.Ref == "" || r.Ref == f.Ref) &&
		(f.Tag == "" || slices.Contains(r.Tags, f.Tag)) &&
		(f.State == "" || s.State(new(s.Mended(*r))) == f.State) &&
		(f.search == nil || f.search.matches(r))
}

// mentions reports whether the caller is told of a link that the text names, but that does not match.
func (f *filter) mentions(r *link.Record) bool {
	if r.Workspace == f.workspace {
		return r.Deleted
	}
	return f.operator
}
