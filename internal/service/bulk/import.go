package bulk

import (
	"context"

	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

// Import imports rows as a batch of an import job, whose undo then covers them.
func (s *Service) Import(ctx context.Context, caller *access.Principal, job string, rows []links.Request) ([]links.Result, error) {
	batch, err := s.Jobs.BeginBatch(ctx, caller, job)
	if err != nil {
		return nil, err
	}
	results, err := s.Links.ImportInJob(ctx, caller, rows, batch)
	changed := 0
	uncertain := err != nil
	for i := range results {
		if results[i].Changed() {
			changed++
		}
		uncertain = uncertain || results[i].Uncertain()
	}
	batch.End(ctx, len(results), changed, uncertain)
	return results, err
}
