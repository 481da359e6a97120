package jobs

import (
	"context"
	"errors"
	"slices"

	"ringlet/internal/link"
)

// RunningAnywhere names the jobs that have not ended, each by its ID and workspace.
func (s *Service) RunningAnywhere(ctx context.Context) (names []string, err error) {
	if err := s.open.Refresh(ctx); err != nil {
		return nil, err
	}
	for id := range s.open.All() {
		j, err := s.load(ctx, id)
		switch {
		case errors.Is(err, link.ErrNotFound):
		case err != nil:
			return nil, err
		case j.running():
			names = append(names, id+" in "+j.Workspace)
		}
	}
	slices.Sort(names)
	return names, nil
}
