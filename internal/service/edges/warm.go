package edges

import (
	"cmp"
	"context"
	"math/rand/v2"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/edges/protocol"
)

// Warm has every edge load a tag's links anew, and keep them for ttl, or for a default time if that is zero.
func (s *Service) Warm(ctx context.Context, caller *access.Principal, tag string, ttl time.Duration) (*wire.Warming, error) {
	campaign, err := campaignOf(caller, access.Write, tag)
	if err != nil {
		return nil, err
	}
	if ttl > maxWarmTTL {
		return nil, link.Invalidf("ttl: a campaign is kept in the edges for at most %d days", maxWarmTTL/(24*time.Hour))
	}
	if err := s.checkHasLinks(ctx, campaign); err != nil {
		return nil, err
	}
	orders := s.cfg.WarmOrders
	now := orders.now().UTC().Truncate(time.Millisecond)
	order := &warmOrder{
		Order: protocol.WarmOrder{ID: rand.Uint64(), Campaign: campaign},
		Times: wire.WarmOrder{CreatedAt: now, ExpiresAt: now.Add(cmp.Or(ttl, defaultWarmTTL))},
	}
	if err := orders.put(ctx, order); err != nil {
		return nil, err
	}
	event := caller.Event(wire.TagWarmed, campaign.Tag)
	event.Detail = "until " + order.Times.ExpiresAt.Format(time.RFC3339)
	return s.orderChanged(ctx, campaign, event)
}

// CancelWarming ends a tag's order.
func (s *Service) CancelWarming(ctx context.Context, caller *access.Principal, tag string) (*wire.Warming, error) {
	campaign, err := campaignOf(caller, access.Write, tag)
	if err != nil {
		return nil, err
	}
	if s.cfg.WarmOrders.find(campaign) == nil {
		return nil, link.Errorf(link.ErrNotFound, "the tag %q is not being kept in the edges", campaign.Tag)
	}
	if err := s.cfg.WarmOrders.remove(ctx, campaign); err != nil {
		return nil, err
	}
	return s.orderChanged(ctx, campaign, caller.Event(wire.TagWarmCancelled, campaign.Tag))
}

// orderChanged gives the other nodes time to see the change, since the caller may ask any of them next.
func (s *Service) orderChanged(ctx context.Context, campaign protocol.Campaign, event wire.Event) (*wire.Warming, error) {
	if err := s.cfg.Audit.Record(ctx, event); err != nil {
		return nil, err
	}
	s.cfg.WarmOrders.store.AwaitWatchers(ctx)
	return s.warming(ctx, campaign), nil
}

// Warming returns a tag's order and each edge's progress. A caller who may only write needs it to follow an order.
func (s *Service) Warming(ctx context.Context, caller *access.Principal, tag string) (*wire.Warming, error) {
	campaign, err := campaignOf(caller, access.AnyScope, tag)
	if err != nil {
		return nil, err
	}
	return s.warming(ctx, campaign), nil
}

func (s *Service) warming(ctx context.Context, campaign protocol.Campaign) *wire.Warming {
	warming := &wire.Warming{Tag: campaign.Tag}
	order := s.cfg.WarmOrders.find(campaign)
	if order != nil {
		warming.Order = new(order.Times)
	}
	for _, e := range s.cfg.Directory.List(ctx) {
		shown := &wire.WarmEdge{Name: e.Name, Silent: e.Silent()}
		if order != nil {
			progress := e.Report.WarmProgress(order.Order.ID)
			shown.State, shown.Loaded = progress.State, progress.Loaded
		}
		warming.Edges = append(warming.Edges, shown)
	}
	return warming
}

// campaignOf checks a caller and its tag.
func campaignOf(caller *access.Principal, needs access.Scope, tag string) (protocol.Campaign, error) {
	if err := caller.Require(needs); err != nil {
		return protocol.Campaign{}, err
	}
	tags, err := link.CleanTags([]string{tag})
	if err != nil {
		return protocol.Campaign{}, err
	}
	return protocol.Campaign{Workspace: caller.Workspace, Tag: tags[0]}, nil
}
