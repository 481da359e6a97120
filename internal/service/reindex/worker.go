package reindex

import (
	"context"
	"errors"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

const pageSize = 500

// Work implements [jobs.Worker]. However it ends, it notes that, so that a job which cannot finish is not started again at once.
func (s *Service) Work(ctx context.Context, run *jobs.Run) (err error) {
	var ran round
	if err := run.Spec(&ran.Number); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.put(ctx, ranRow(run.Caller.Workspace), ran)) }()
	err = s.walk(ctx, run)
	ran.Done = err == nil
	return err
}

func (s *Service) walk(ctx context.Context, run *jobs.Run) error {
	var cursor struct {
		Below link.ID `json:"below"`
		Ended bool    `json:"ended"`
	}
	if err := run.Cursor(&cursor); err != nil {
		return err
	}
	for !cursor.Ended {
		page, err := s.cfg.Links.List(ctx, run.Caller, links.Query{Below: cursor.Below, Limit: pageSize})
		if err != nil {
			return err
		}
		for _, hook := range s.cfg.Hooks {
			if err := hook(ctx, page.Links); err != nil {
				return err
			}
		}
		cursor.Below, cursor.Ended = page.Next, page.Next == link.ID{}
		if err := run.Save(ctx, jobs.Page{Cursor: cursor, Counts: wire.JobCounts{Done: len(page.Links)}}); err != nil {
			return err
		}
	}
	return nil
}
