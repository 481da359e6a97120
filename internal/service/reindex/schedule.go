package reindex

import (
	"context"
	"errors"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

const (
	lookEvery = 2 * time.Second
	// restartAfter is the pause after a job that was cancelled or has failed.
	restartAfter = time.Hour
	// jobsAtOnce bounds the load of an upgrade with many workspaces.
	jobsAtOnce = 4
	// parallelism bounds the workspaces that are looked at together.
	parallelism = 16
	// lock is no tag, since a tag has no space at its start.
	lock = " reindex"
)

// Run starts the jobs that are due, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	checked := false
	for live := true; live; live = wait.For(ctx, lookEvery) {
		end, err := s.cfg.BeginWrite(ctx)
		if err != nil {
			continue
		}
		if !checked {
			err = s.checkForRollback(ctx)
			checked = err == nil
		}
		if err = errors.Join(err, s.followNodes(ctx), s.startDue(ctx)); err != nil && ctx.Err() == nil {
			s.cfg.Logger.Debug("cannot see to the reindexing now", "err", err)
		}
		end()
	}
}

// checkForRollback asks for another round if an earlier release has made links since the last began, while no node of this one saw it run.
func (s *Service) checkForRollback(ctx context.Context) error {
	begun := s.row(begunRow)
	if begun.Number == 0 {
		return nil
	}
	newest, err := s.newestLinks(ctx, links.Query{CreatedFrom: begun.At, CreatedTo: s.started})
	if err != nil || !slices.ContainsFunc(newest, func(r link.Record) bool { return !r.Indexed }) {
		return err
	}
	return s.put(ctx, wantedRow, round{Number: begun.Number + 1})
}

// followNodes asks for another round while an earlier release runs, and begins it once none does.
func (s *Service) followNodes(ctx context.Context) error {
	wanted, begun := s.row(wantedRow).Number, s.row(begunRow).Number
	outdated := len(s.cfg.Outdated(ctx)) > 0
	switch {
	case begun == 0:
		return s.begin(ctx, 1)
	case outdated && wanted <= begun:
		return s.put(ctx, wantedRow, round{Number: begun + 1})
	case !outdated && wanted > begun:
		return s.begin(ctx, wanted)
	}
	return nil
}

// begin makes a round due in each workspace that has links.
func (s *Service) begin(ctx context.Context, number int) error {
	newest, err := s.newestLinks(ctx, links.Query{})
	if err != nil {
		return err
	}
	// Every region has just answered, so the table now shows a round that has begun in another.
	if err := s.table.Refresh(ctx); err != nil || s.row(begunRow).Number >= number {
		return err
	}
	due := map[string]*round{}
	for _, r := range newest {
		due[dueRow(r.Workspace)] = &round{Number: number, At: s.cfg.Now()}
	}
	if err := s.table.Put(ctx, due); err != nil {
		return err
	}
	return s.put(ctx, begunRow, round{Number: number})
}

// newestLinks returns each workspace's newest match.
func (s *Service) newestLinks(ctx context.Context, q links.Query) ([]link.Record, error) {
	q.Limit = 1
	workspaces := s.cfg.Workspaces()
	found := make([][]link.Record, len(workspaces))
	err := fanout.Each(len(workspaces), parallelism, func(i int) error {
		for q := q; ; {
			page, err := s.cfg.Links.List(ctx, serverIn(workspaces[i]), q)
			if !page.GaveUp {
				found[i] = page.Links
				return err
			}
			q.Below = page.Next
		}
	})
	return slices.Concat(found...), err
}

// startDue starts a job in each of the first workspaces that need one, unless it is running.
func (s *Service) startDue(ctx context.Context) error {
	if len(s.due()) == 0 {
		return nil
	}
	// A job on another node may just have ended.
	if err := s.table.Refresh(ctx); err != nil {
		return err
	}
	var errs []error
	for _, workspace := range s.due() {
		req := jobs.Request{Kind: wire.JobReindex, Lock: lock, Spec: s.row(dueRow(workspace)).Number}
		if _, err := s.cfg.Jobs.Start(ctx, serverIn(workspace), req); !errors.Is(err, link.ErrConflict) {
			errs = append(errs, err)
		}
	}
	return errors.Join(errs...)
}

func (s *Service) due() []string {
	workspaces := slices.DeleteFunc(s.cfg.Workspaces(), func(workspace string) bool {
		due, ran := s.row(dueRow(workspace)), s.row(ranRow(workspace))
		return due.Number == 0 || ran.Number >= due.Number && (ran.Done || s.cfg.Now().Sub(ran.At) < restartAfter)
	})
	return workspaces[:min(len(workspaces), jobsAtOnce)]
}
