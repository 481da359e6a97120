package links

import (
	"cmp"
	"context"
	"errors"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/webhooks"
)

// Webhooks are told of a write before it is made: of new links by the batch, and of any other change by the swap.

// tellCreates runs create, which stores the links of some requests and fills in their results. What cannot be told is not made.
func (s *Service) tellCreates(ctx context.Context, b *batch, requests []int, create func()) {
	if !s.cfg.Webhooks.Wants(b.caller.Workspace, wire.EventLinkCreated) {
		create()
		return
	}
	notice := webhooks.Notice{Workspace: b.caller.Workspace, Event: wire.EventLinkCreated}
	notice.Batch = len(b.requests) > 1 || b.drafts[0].record.CreatedIn != link.ID{}
	var told []int
	for _, i := range requests {
		r := b.record(i)
		// An earlier attempt has told of the links that it stored.
		if _, repeated := b.storedBefore[r.ID]; repeated {
			continue
		}
		if b.steps[i].action == generate {
			r.Revision = link.FirstRevision
		}
		shown := s.Show(&r)
		notice.Changes = append(notice.Changes, webhooks.Change{Next: &r, ShortURL: shown.ShortURL, Data: shown})
		told = append(told, i)
	}
	if len(told) == 0 {
		create()
		return
	}
	err := s.cfg.Webhooks.Around(ctx, []webhooks.Notice{notice}, func() []webhooks.Outcome {
		create()
		outcomes := make([]webhooks.Outcome, len(told))
		for n, i := range told {
			outcomes[n] = creationOutcome(&b.results[i], notice.Changes[n].Next)
		}
		return outcomes
	})
	if err != nil {
		for _, i := range requests {
			b.results[i].Err = err
		}
	}
}

func creationOutcome(result *Result, wanted *link.Record) webhooks.Outcome {
	switch {
	case result.Err == nil && result.Link.ID == wanted.ID && result.Link.Key == wanted.Key:
		return webhooks.Happened
	case result.Err == nil || errors.Is(result.Err, link.ErrConflict) || errors.Is(result.Err, link.ErrGone):
		return webhooks.Void
	}
	return webhooks.Unknown
}

// tellSwap runs swap, which replaces a version of a link with the next, and returns its error.
// replaced is nil if there is no change to tell.
func (s *Service) tellSwap(ctx context.Context, replaced, next *link.Record, swap func() error) error {
	if replaced == nil {
		return swap()
	}
	if next.Erased {
		if err := s.cfg.Webhooks.Erase(ctx, next, s.cfg.Domains.ByID(next.Key.Domain).Name); err != nil {
			return err
		}
	}
	notices := s.notices(replaced, next)
	if len(notices) == 0 {
		return swap()
	}
	var swapErr error
	err := s.cfg.Webhooks.Around(ctx, notices, func() []webhooks.Outcome {
		if swapErr = swap(); swapErr != nil {
			return []webhooks.Outcome{webhooks.Unknown} // even a conflict may be with this write's own first attempt
		}
		return []webhooks.Outcome{webhooks.Happened}
	})
	return cmp.Or(err, swapErr)
}

// notices returns what the subscribers are told of a change. To its two workspaces, a move is a delete and a create.
func (s *Service) notices(replaced, next *link.Record) (notices []webhooks.Notice) {
	add := func(event wire.WebhookEvent, shown *link.Record) {
		if s.cfg.Webhooks.Wants(shown.Workspace, event) {
			changes := []webhooks.Change{s.describe(shown, next)}
			notices = append(notices, webhooks.Notice{Workspace: shown.Workspace, Event: event, Changes: changes})
		}
	}
	switch {
	case next.Deleted:
		add(wire.EventLinkDeleted, replaced)
	case replaced.Deleted:
		add(wire.EventLinkRestored, next)
	case replaced.Workspace != next.Workspace:
		add(wire.EventLinkDeleted, replaced)
		add(wire.EventLinkCreated, next)
	default:
		add(wire.EventLinkUpdated, next)
	}
	return notices
}

// describe shows a version of a link, as last changed by next.
func (s *Service) describe(version, next *link.Record) webhooks.Change {
	shown := s.Show(version)
	shown.ClicksUsed = nil // the record has only a lower bound
	shown.ETag = next.ETag()
	showLastChange(shown, next)
	change := webhooks.Change{Next: next, ShortURL: shown.ShortURL, Data: shown}
	if next.Erased {
		change.Data = wire.ErasedLink{Code: shown.Code, ShortURL: shown.ShortURL, Domain: shown.Domain, Workspace: shown.Workspace, Erased: true}
	}
	return change
}

// Confirm finds out from a link's history whether a write has happened.
func (s *Service) Confirm(ctx context.Context, w webhooks.Write) (webhooks.Outcome, error) {
	current, err := s.cfg.Links.Get(ctx, w.Key)
	switch {
	case errors.Is(err, link.ErrNotFound):
		return webhooks.Unknown, nil
	case err != nil || current.ID != w.Link || current.LastChange().Number < w.Number:
		return webhooks.Unknown, err
	case w.Number == link.FirstRevision:
		return webhooks.Happened, nil
	}
	steps, err := s.steps(ctx, &current, w.Number, 1)
	switch {
	case err != nil:
		return webhooks.Unknown, err
	case steps[0].ID == w.Change:
		return webhooks.Happened, nil
	}
	return webhooks.Void, nil
}
