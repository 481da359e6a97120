package tags

import (
	"context"
	"errors"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	// maxUnused bounds the tags without links that one page passes, and pruneAbove is how many are worth a prune.
	maxUnused  = 2000
	pruneAbove = 25
	// minCounted is the fewest tags that are counted together once some have turned out to have no links.
	minCounted = 100
)

// Query selects tags.
type Query struct {
	// Text, unless it is blank, has words that the tag must contain, whatever their case and accents.
	Text string
	// Below continues a listing from [Page.Next].
	Below link.ID
	Limit int
	// Partial accepts what this region has, if another does not answer. Otherwise that is an error.
	Partial bool
}

// Page is part of a listing, last used first. It may be short although more follows.
type Page struct {
	Tags []*wire.Tag
	// Next is zero on the last page.
	Next link.ID
	// Incomplete says that tags may be missing from the page, as [Query.Partial] allows.
	Incomplete bool
}

// List returns a page of the tags that the workspace's links have.
func (s *Service) List(ctx context.Context, caller *access.Principal, q Query) (Page, error) {
	if err := caller.Require(access.Read); err != nil {
		return Page{}, err
	}
	// A failure costs only the order, and a full disk must not stop a list. The next flush logs it.
	_ = s.flush(ctx, caller.Workspace)
	page, err := s.list(ctx, s.allRegions(), caller.Workspace, q)
	if q.Partial && errors.Is(err, link.ErrUnavailable) {
		page, err = s.list(ctx, s.cfg.Store, caller.Workspace, q)
		page.Incomplete = true
	}
	if err != nil {
		return Page{}, err
	}
	return page, s.addClicks(ctx, caller.Workspace, page.Tags)
}

func (s *Service) allRegions() Reader {
	if regional, ok := s.cfg.Store.(Regional); ok {
		return regional.TagsOfAllRegions()
	}
	return s.cfg.Store
}

func (s *Service) list(ctx context.Context, from Reader, workspace string, q Query) (Page, error) {
	found := &finder{from: from, workspace: workspace, text: q.Text, next: q.Below}
	page := Page{Next: q.Below}
	for unused := 0; unused < maxUnused; {
		// One more than is needed shows whether this is the last page.
		want := q.Limit - len(page.Tags) + 1
		if unused > 0 {
			want = max(want, minCounted)
		}
		uses, err := found.take(ctx, want)
		if err != nil {
			return Page{}, err
		}
		if len(uses) == 0 {
			page.Next = found.next
			break
		}
		counts, err := countLinks(ctx, from, workspace, uses)
		if err != nil {
			return Page{}, err
		}
		for i, use := range uses {
			switch {
			case counts[i] == 0:
				unused++
				if unused == pruneAbove {
					s.requestPrune(workspace)
				}
			case len(page.Tags) == q.Limit:
				return page, nil
			default:
				page.Tags = append(page.Tags, &wire.Tag{Name: use.Tag, Links: counts[i], LastUsedAt: use.ID.Time().Truncate(time.Millisecond)})
			}
			page.Next = use.ID
		}
	}
	return page, nil
}

func (s *Service) addClicks(ctx context.Context, workspace string, tags []*wire.Tag) error {
	names := make([]string, len(tags))
	for i, tag := range tags {
		names[i] = tag.Name
	}
	figures, err := s.cfg.Clicks.OfTags(ctx, workspace, names)
	for i, f := range figures {
		tags[i].Clicks = f.Clicks
		tags[i].ClickedLinks = min(f.ClickedLinks, tags[i].Links)
	}
	return err
}
