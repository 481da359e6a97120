package edges

import (
	"context"
	"errors"
	"slices"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/links"
	"ringlet/internal/service/resolve"
)

// WarmPage returns a page of a campaign that has an order. It fails rather than miss a link, but leaves out
// those with guards: an edge cannot serve them, and the code may be all that protects a link with a click limit.
func (s *Service) WarmPage(ctx context.Context, caller Caller, in *protocol.WarmRequest) (*protocol.WarmAnswer, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	if order := s.cfg.WarmOrders.find(in.Campaign); order == nil || order.Order.Campaign != in.Campaign {
		return nil, link.Errorf(link.ErrNotFound, "this campaign is not to be kept in the edges")
	}
	return s.page(s.inTurns(ctx), in.Campaign, in.Below, protocol.MaxLinks, false)
}

func (s *Service) checkHasLinks(ctx context.Context, campaign protocol.Campaign) error {
	var below link.ID
	for limit := 1; ; limit = protocol.MaxLinks {
		page, err := s.page(ctx, campaign, below, limit, true)
		if err != nil || len(page.Links) > 0 {
			return err
		}
		if page.Next == (link.ID{}) {
			return link.Errorf(link.ErrNotFound, "no link in the workspace %s has the tag %q", campaign.Workspace, campaign.Tag)
		}
		below = page.Next
	}
}

func (s *Service) page(ctx context.Context, c protocol.Campaign, below link.ID, limit int, withGuarded bool) (*protocol.WarmAnswer, error) {
	postings, err := s.allRegions().Postings(ctx, link.NewTerm(c.Workspace, link.ByTag, c.Tag), below, limit)
	if err != nil {
		return nil, err
	}
	page := &protocol.WarmAnswer{}
	page.Cursor = s.cfg.Tail.Cursor()
	page.Links = make([]protocol.Link, len(postings))
	if len(postings) == limit {
		page.Next = postings[limit-1].ID
	}
	err = fanout.Each(len(postings), parallelReads, func(i int) error {
		admission.Yield(ctx)
		entry, err := s.posted(ctx, c, postings[i])
		if entry != nil && (withGuarded || !entry.Target.Guarded()) {
			page.Links[i] = s.show(entry)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	page.Links = slices.DeleteFunc(page.Links, func(l protocol.Link) bool { return l.Key == nil })
	return page, nil
}

// posted returns a posting's link, or nil if it has left the campaign. It asks the other regions only if this one disagrees with the list.
func (s *Service) posted(ctx context.Context, campaign protocol.Campaign, p link.Posting) (*resolve.Entry, error) {
	belongs := func(e *resolve.Entry) bool {
		return e.Label.ID == p.ID && e.Label.Workspace == campaign.Workspace && slices.Contains(e.Label.Tags, campaign.Tag)
	}
	if entry, err := s.peekOrGet(ctx, p.Key); err == nil && belongs(entry) {
		return entry, nil
	}
	record, err := s.allRegions().Get(ctx, p.Key)
	if errors.Is(err, link.ErrNotFound) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	if entry := resolve.Uncached(&record); belongs(entry) {
		return entry, nil
	}
	return nil, nil
}

func (s *Service) allRegions() links.Source {
	if regional, ok := s.cfg.Store.(links.Regional); ok {
		return regional.AllRegions()
	}
	return s.cfg.Store
}
