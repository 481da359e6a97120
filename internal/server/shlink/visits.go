package shlink

import (
	"context"
	"errors"

	"ringlet/internal/service/clicks"
)

// globalVisits adds up the links' own visits, as Shlink does. If there are too many, it gives the workspace's count.
func (c *call) globalVisits(ctx context.Context) (any, error) {
	if err := c.query.done(); err != nil {
		return nil, err
	}
	var visits clicks.Count
	urls, err := c.loadAll(ctx)
	for _, u := range urls {
		visits.Add(u.visits)
	}
	if errors.Is(err, errTooMany) {
		visits, err = c.Stats.WorkspaceCount(ctx, c.caller)
	}
	// A Shlink that does not track orphan visits also counts none.
	return object{"visits": object{"nonOrphanVisits": showVisits(visits), "orphanVisits": showVisits(clicks.Count{})}}, err
}
