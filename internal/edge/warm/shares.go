package warm

import (
	"cmp"
	"slices"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/edges/protocol"
)

const (
	// minLead is how many more links an order must have than one that takes room from it, so that the two never swap back.
	minLead = 2 * protocol.MaxLinks
	// An order gives up a part of its lead at a time, since dropping links takes a walk through the cache.
	leadParts = 16
)

// orders share the room: equally among workspaces, and then among the orders of each.
type orders map[protocol.Campaign]*order

// ranked returns the orders, those with the smallest share first, and the links of each workspace.
func (all orders) ranked() (ranked []*order, byWorkspace map[string]int) {
	byWorkspace = map[string]int{}
	for _, o := range all {
		ranked = append(ranked, o)
		byWorkspace[o.Workspace] += o.loaded
	}
	slices.SortFunc(ranked, func(a, b *order) int {
		return cmp.Or(cmp.Compare(byWorkspace[a.Workspace], byWorkspace[b.Workspace]), cmp.Compare(a.loaded, b.loaded))
	})
	return ranked, byWorkspace
}

// next returns the order whose turn it is, or nil.
func (all orders) next(now time.Time) *order {
	ranked, _ := all.ranked()
	for _, o := range ranked {
		if o.wantsMore() && !now.Before(o.retryAt) {
			return o
		}
	}
	return nil
}

// takeRoom has the order with the largest share give up links for another, and reports whether any is far enough ahead.
func (all orders) takeRoom(taker *order) bool {
	ranked, byWorkspace := all.ranked()
	for _, o := range slices.Backward(ranked) {
		lead := byWorkspace[o.Workspace] - byWorkspace[taker.Workspace]
		if o.Workspace == taker.Workspace {
			lead = o.loaded - taker.loaded
		}
		if lead > minLead {
			o.giveUp(lead / leadParts)
			return true
		}
	}
	return false
}

// cover reports whether a link is in a campaign that has an order.
func (all orders) cover(workspace string, tags []string) bool {
	return slices.ContainsFunc(tags, func(tag string) bool { return all[protocol.Campaign{Workspace: workspace, Tag: tag}] != nil })
}

// hold reports whether any order has come as far as a link.
func (all orders) hold(label *link.Label) bool {
	return slices.ContainsFunc(label.Tags, func(tag string) bool {
		o := all[protocol.Campaign{Workspace: label.Workspace, Tag: tag}]
		return o != nil && o.holds(label.ID)
	})
}
