package tags

import (
	"context"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// A tag without links is forgotten only once it has been unused for forgetAfter.
	// Until then a node may be giving it to a link without storing it again.
	forgetAfter = 2 * storedFor
	pruneEvery  = time.Minute
	prunePage   = 500
	// A prune pauses prunePause times as long as it has worked.
	prunePause = 4
	// parallelism bounds the tags that one request counts at a time.
	parallelism = 16
)

// countLinks returns how many links have each use's tag.
func countLinks(ctx context.Context, from Reader, workspace string, uses []Use) ([]int64, error) {
	counts := make([]int64, len(uses))
	return counts, fanout.Each(len(uses), parallelism, func(i int) (err error) {
		counts[i], err = from.CountListed(ctx, link.NewTerm(workspace, link.ByTag, uses[i].Tag))
		return err
	})
}

// requestPrune has a workspace's tags without links forgotten, so that later lists need not pass them.
func (s *Service) requestPrune(workspace string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.cluttered[workspace] = true
}

func (s *Service) runPrunes(ctx context.Context) {
	for wait.For(ctx, pruneEvery) {
		s.pruneCluttered(ctx)
	}
}

func (s *Service) pruneCluttered(ctx context.Context) {
	s.mu.Lock()
	workspaces := s.cluttered
	s.cluttered = map[string]bool{}
	s.mu.Unlock()
	for workspace := range workspaces {
		if err := s.prune(ctx, workspace); err != nil && ctx.Err() == nil {
			s.cfg.Logger.Warn("cannot forget the tags that have no links", "workspace", workspace, "err", err)
		}
	}
}

// prune forgets a workspace's tags that have no link in any region.
func (s *Service) prune(ctx context.Context, workspace string) error {
	from := s.allRegions()
	below := link.NewID(s.cfg.Now().Add(-forgetAfter), 0)
	for below != (link.ID{}) {
		began := time.Now()
		uses, next, err := from.Uses(ctx, workspace, below, prunePage)
		if err != nil {
			return err
		}
		counts, err := countLinks(ctx, from, workspace, uses)
		if err != nil {
			return err
		}
		var unused []Use
		for i, count := range counts {
			if count == 0 {
				unused = append(unused, uses[i])
			}
		}
		if err := s.cfg.Store.RemoveUses(ctx, workspace, unused); err != nil {
			return err
		}
		if !wait.For(ctx, prunePause*time.Since(began)) {
			return ctx.Err()
		}
		below = next
	}
	return nil
}
