package move

import (
	"context"
	"errors"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/limits"
)

// retryAfter is longer than any client waits by itself, since a move takes minutes at least.
const retryAfter = 5 * time.Minute

// Refusal returns the error of a write that is refused because the server is read-only.
func Refusal(detail string) error {
	return &link.Error{Kind: link.ErrUnavailable, Reason: wire.ReasonReadOnly, RetryAfter: retryAfter, Detail: detail}
}

var errReadOnly = Refusal("this server is read-only while it moves to another, so nothing was changed; " +
	"links still redirect, and the new server will take changes")

// ReadOnly reports whether this node refuses writes.
func (s *Service) ReadOnly() bool { return s.current() != nil }

// BeginWrite refuses a write during a move. Otherwise no move gets to its backup until the caller has called end.
func (s *Service) BeginWrite(ctx context.Context) (end func(), err error) {
	if !s.ReadOnly() {
		if err := s.catchUp(ctx); err != nil {
			return nil, err
		}
	}
	// The first look keeps refused writes out of the count, and the second sees a move that found the count at zero.
	if s.ReadOnly() {
		return nil, errReadOnly
	}
	s.writes.Add(1)
	end = func() { s.writes.Add(-1) }
	if s.ReadOnly() {
		end()
		return nil, errReadOnly
	}
	return end, nil
}

// catchUp keeps a node that was frozen or cut off from writing before it has heard of a move.
func (s *Service) catchUp(ctx context.Context) error {
	if s.cfg.OutOfTouch == nil || !s.cfg.OutOfTouch() {
		return nil
	}
	return s.refresh(ctx)
}

// GuardLimits returns a store that gives out no click during a move, since the new server would give it out again.
func (s *Service) GuardLimits(store limits.Store) limits.Store { return guardedLimits{store, s} }

type guardedLimits struct {
	limits.Store
	move *Service
}

// TakeClicks still says that a link is used up.
func (g guardedLimits) TakeClicks(ctx context.Context, r limits.Request) (limits.Grant, error) {
	end, refusal := g.move.BeginWrite(ctx)
	if refusal == nil {
		defer end()
		return g.Store.TakeClicks(ctx, r)
	}
	if !errors.Is(refusal, errReadOnly) {
		return limits.Grant{}, refusal
	}
	if used, err := g.LocalClicksUsed(ctx, r.ID); err == nil && used >= r.Max {
		return limits.Grant{Used: used}, nil
	}
	return limits.Grant{}, refusal
}
