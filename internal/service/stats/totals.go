package stats

import (
	"context"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
)

// tagsAtOnce bounds the tags whose counts one call reads together.
const tagsAtOnce = 32

// Totals is [Service.Total] for several links.
func (s *Service) Totals(ctx context.Context, caller *access.Principal, records []link.Record) ([]clicks.Total, error) {
	if err := caller.Require(access.Read); err != nil {
		return nil, err
	}
	return s.Clicks.Totals(ctx, records)
}

// TagCounts returns the clicks of all time for some tags, without reading a link. Imported clicks count as people's.
func (s *Service) TagCounts(ctx context.Context, caller *access.Principal, tags []string) ([]clicks.Count, error) {
	if err := caller.Require(access.Read); err != nil {
		return nil, err
	}
	counts := make([]clicks.Count, len(tags))
	return counts, fanout.Each(len(tags), tagsAtOnce, func(i int) error {
		imported, err := s.Clicks.Store.SumImported(ctx, link.NewTerm(caller.Workspace, link.ByTag, tags[i]))
		if err != nil {
			return err
		}
		counts[i], err = s.count(ctx, clicks.OfTag(caller.Workspace, tags[i]))
		counts[i].People += imported
		return err
	})
}

// WorkspaceCount returns the clicks of all time that have been counted for the caller's workspace.
func (s *Service) WorkspaceCount(ctx context.Context, caller *access.Principal) (clicks.Count, error) {
	if err := caller.Require(access.Read); err != nil {
		return clicks.Count{}, err
	}
	return s.count(ctx, clicks.OfWorkspace(caller.Workspace))
}

func (s *Service) count(ctx context.Context, subject clicks.Subject) (clicks.Count, error) {
	totals, err := s.Clicks.Store.ClickTotals(ctx, []clicks.Subject{subject})
	if err != nil {
		return clicks.Count{}, err
	}
	return totals[0].Count, nil
}
