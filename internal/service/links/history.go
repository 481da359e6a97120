package links

import (
	"context"
	"strconv"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// A link's history is its record and the versions that it has replaced. A version is kept
// before it is replaced, so no crash can lose a change or leave one that never happened.

// Step is one change in a link's history.
type Step struct {
	link.Change
	// Before and After are nil where the link did not exist yet, or the version was not kept.
	Before, After *link.Record
}

// History is part of a link's changes, newest first.
type History struct {
	Steps []Step
	// Next is the number of the first change on the next page, or zero.
	Next int64
}

// History returns up to limit changes of a link, a deleted one too. from is [History.Next], or zero for the newest.
func (s *Service) History(ctx context.Context, caller *access.Principal, name Name, from int64, limit int) (History, error) {
	current, err := s.find(ctx, caller, access.Read, name)
	if err != nil {
		return History{}, err
	}
	steps, err := s.steps(ctx, &current, from, limit+1)
	if len(steps) > limit {
		return History{Steps: steps[:limit], Next: steps[limit].Number}, err
	}
	return History{Steps: steps}, err
}

// steps returns up to limit changes of a link, from a number down, or from its last if that is zero.
func (s *Service) steps(ctx context.Context, current *link.Record, from int64, limit int) ([]Step, error) {
	var versions []link.Record
	below := from + 1
	if last := current.LastChange().Number; from == 0 || from >= last {
		versions = append(versions, *current)
		below = last
	}
	if below > link.FirstRevision && !current.Erased {
		// One more than is shown says what the link was before the oldest.
		earlier, err := s.cfg.Versions.Versions(ctx, current.Key, current.ID, below, limit+1-len(versions))
		if err != nil {
			return nil, err
		}
		versions = append(versions, earlier...)
	}
	steps := make([]Step, len(versions))
	for i := range versions {
		steps[i] = Step{Change: versions[i].LastChange(), After: &versions[i]}
		// Whoever did not record the actor did not keep the version before either.
		if i+1 < len(versions) && steps[i].By != (wire.Actor{}) {
			steps[i].Before = &versions[i+1]
		}
	}
	if len(steps) == 0 || steps[len(steps)-1].Action != wire.LinkCreated {
		steps = append(steps, Step{Change: current.Creation()})
	}
	return steps[:min(len(steps), limit)], nil
}

// step returns the change of a link that has a name.
func (s *Service) step(ctx context.Context, current *link.Record, name string) (Step, error) {
	digits, _, _ := strings.Cut(name, "-")
	number, _ := strconv.ParseInt(digits, 16, 64) // the name is compared below
	steps, err := s.steps(ctx, current, max(number, link.FirstRevision), 1)
	if err != nil {
		return Step{}, err
	}
	if steps[0].Name() != name {
		return Step{}, link.Errorf(link.ErrNotFound, "change: the history of %q has none with the id %.60q", current.Key.Code, name)
	}
	return steps[0], nil
}

// Restore makes a link what it was before a change. With no change, it undoes the link's delete, and is safe to repeat.
func (s *Service) Restore(ctx context.Context, caller *access.Principal, name Name, change string) Result {
	if change != "" {
		if err := caller.Require(access.Read); err != nil {
			return Result{Err: err}
		}
	}
	r, err := s.change(ctx, caller, name, wire.LinkReverted, func(current *link.Record, now time.Time) (link.Record, error) {
		if err := name.owned(caller, current); err != nil {
			return link.Record{}, err
		}
		if err := name.checkVersion(current); err != nil {
			return link.Record{}, err
		}
		if change == "" && current.LastChange().Action == wire.LinkRestored {
			return *current, nil
		}
		before, err := s.versionBefore(ctx, current, change)
		if err != nil {
			return link.Record{}, err
		}
		next := s.restored(current, *before, now)
		if current.Deleted && (change == "" || change == current.LastChange().Name()) {
			return next, nil // a delete can always be undone
		}
		return next, s.checkRevert(current, next, now)
	})
	return editResult(caller, r, &Edit{}, err)
}

// versionBefore returns what a link was before a change, or else before its delete.
func (s *Service) versionBefore(ctx context.Context, current *link.Record, change string) (*link.Record, error) {
	if current.Erased {
		return nil, link.Errorf(link.ErrGone, "the link %q was erased, and cannot be restored", current.Key.Code)
	}
	if change == "" && !current.Deleted {
		return nil, link.Errorf(link.ErrConflict, "the link %q is not deleted; to undo an edit, name a change from its history", current.Key.Code)
	}
	if change == "" {
		change = current.LastChange().Name()
	}
	step, err := s.step(ctx, current, change)
	switch {
	case err != nil:
		return nil, err
	case step.Action == wire.LinkCreated || step.Action == wire.LinkRestored:
		return nil, link.Invalidf("change: before that one there was no link; delete it instead")
	case step.Action == wire.LinkMoved:
		return nil, link.Invalidf("change: that one is a move, which only an operator can undo, by moving the link back")
	case step.Before == nil:
		return nil, link.Invalidf("what the link was before that change was not kept, since an earlier version of Ringlet made the change")
	}
	return step.Before, nil
}

// restored returns an earlier version as the one to follow current.
func (s *Service) restored(current *link.Record, earlier link.Record, now time.Time) link.Record {
	earlier.Edited = true
	earlier.Origin = current.Origin
	earlier.Shared = earlier.Shared && earlier.Workspace == current.Workspace
	earlier.Workspace, earlier.FormerWorkspaces = current.Workspace, current.FormerWorkspaces
	if !current.Deleted {
		// Whoever reverts a link edits it, and takes back no clicks.
		copyImportState(&earlier, current)
	}
	earlier.PurgeAt = purgeTime(&earlier, true, s.basisAt(now))
	return earlier
}

// checkRevert refuses to bring back a destination that an edit could not set now.
func (s *Service) checkRevert(current *link.Record, next link.Record, now time.Time) error {
	edit := Edit{Settings: link.DiffSettings(current.Settings, next.Settings)}
	if next.LongURL != current.LongURL {
		edit.LongURL = new(next.LongURL)
	}
	return s.apply(&next, &edit, s.basisAt(now))
}
