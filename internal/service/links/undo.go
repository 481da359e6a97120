package links

import (
	"context"
	"iter"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// historyPage is how many changes are read at a time. Few links have more.
const historyPage = 20

// Undo makes each of some links what it was before a job changed it, and deletes those that the job made.
// It leaves a link that is no longer as the job left it.
func (s *Service) Undo(ctx context.Context, caller *access.Principal, job link.ID, postings []link.Posting) ([]Outcome, error) {
	w := write{by: caller.Actor(), job: caller.Job, action: wire.LinkReverted}
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		return s.undone(ctx, current, job, now)
	}
	return s.eachPosted(ctx, caller, postings, w)
}

// LastChangedBy reads a listing up to the first page with links that a job changed last, and returns those for [Service.Undo].
func (s *Service) LastChangedBy(ctx context.Context, caller *access.Principal, job link.ID, q Query) (found []link.Posting, _ error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	for {
		page, err := s.list(ctx, s.newFilter(caller, q))
		if err != nil {
			return nil, err
		}
		for i := range page.Links {
			if r := &page.Links[i]; r.LastChange().Job == job {
				found = append(found, link.Posting{ID: r.ID, Key: r.Key})
			}
		}
		if len(found) > 0 || page.Next == (link.ID{}) {
			return found, nil
		}
		q.Below = page.Next
	}
}

// Revert is [Service.Undo] for the caller's own job, a mend that is cancelled.
// It is for the links that were mended early, or for the others.
func (s *Service) Revert(ctx context.Context, caller *access.Principal, early bool, postings []link.Posting) ([]Outcome, error) {
	w := write{by: caller.Actor(), job: caller.Job, action: wire.LinkReverted}
	w.edit = func(current *link.Record, now time.Time) (link.Record, error) {
		if current.MendedEarly(caller.Job) != early {
			return link.Record{}, errUnchanged
		}
		return s.undone(ctx, current, caller.Job, now)
	}
	return s.eachPosted(ctx, caller, postings, w)
}

func (s *Service) undone(ctx context.Context, current *link.Record, job link.ID, now time.Time) (link.Record, error) {
	if current.Erased {
		return link.Record{}, ErrNotListed
	}
	step, err := s.stepOfJob(ctx, current, job)
	switch {
	case err != nil:
		return link.Record{}, err
	case step == nil:
		return link.Record{}, ErrNotListed
	case current.Undone, step.Action == wire.LinkCreated && current.Deleted, step.Before != nil && link.SameContent(current, step.Before):
		return link.Record{}, errUnchanged
	case step.Action == wire.LinkCreated && current.SourceHash == current.ContentHash():
		return s.unmade(current, now), nil // only later imports have changed it
	case step.After == nil || !link.SameContent(current, step.After):
		return link.Record{}, ErrChangedSince
	case current.Deleted && current.LastChange().Job != job:
		return link.Record{}, ErrChangedSince // it was restored, and deleted again
	case step.Action == wire.LinkCreated:
		return s.unmade(current, now), nil
	case step.Before == nil:
		return link.Record{}, link.Invalidf("what the link was before was not kept")
	}
	next := s.restored(current, *step.Before, now)
	if current.Deleted {
		return next, nil // a delete can always be undone
	}
	copyImportState(&next, step.Before)
	return next, s.checkRevert(current, next, now)
}

// unmade returns the tombstone of a link whose job is undone. That is as if it had not been, so its file may be sent again.
func (s *Service) unmade(current *link.Record, now time.Time) link.Record {
	gone := s.tombstone(current, now)
	gone.Undone = true
	gone.ImportKey = ""
	gone.FormerWorkspaces = nil
	return gone
}

// stepOfJob returns what a job has done to a link, as one step, or nil if it has done nothing.
func (s *Service) stepOfJob(ctx context.Context, current *link.Record, job link.ID) (found *Step, err error) {
	for step, err := range s.allSteps(ctx, current) {
		switch {
		case err != nil:
			return nil, err
		case step.Job != job || step.Action == wire.LinkReverted:
			if found != nil {
				return found, nil
			}
		case found == nil:
			found = &step
		default:
			found.Change, found.Before = step.Change, step.Before
		}
	}
	return found, nil
}

// allSteps yields a link's changes, newest first.
func (s *Service) allSteps(ctx context.Context, current *link.Record) iter.Seq2[Step, error] {
	return func(yield func(Step, error) bool) {
		for from := int64(0); ; {
			steps, err := s.steps(ctx, current, from, historyPage+1)
			if err != nil {
				yield(Step{}, err)
				return
			}
			for _, step := range steps[:min(len(steps), historyPage)] {
				if !yield(step, nil) {
					return
				}
			}
			if len(steps) <= historyPage {
				return
			}
			from = steps[historyPage].Number
		}
	}
}
