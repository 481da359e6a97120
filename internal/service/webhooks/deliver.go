package webhooks

import (
	"context"
	"errors"
	"slices"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/retry"
	"ringlet/internal/link"
)

const (
	retryFor     = 24 * time.Hour
	firstPause   = time.Second
	longestPause = time.Hour
	// sentClicksKeptFor spares the store a week of every click.
	sentClicksKeptFor = time.Hour
)

// pause returns the wait after a number of earlier ones.
func pause(earlier int) time.Duration {
	pauses := retry.Policy{First: firstPause, Longest: longestPause}.Backoff()
	for range earlier {
		pauses.Next()
	}
	return pauses.Next()
}

// deliver makes an attempt, and reports whether it has queued another. It fails only if ctx ends, and then the entry stays in its queue.
func (s *Service) deliver(ctx context.Context, e entry) (again bool, err error) {
	admission.Yield(ctx)
	var d *wire.Delivery
	err = s.persist(ctx, func() (err error) {
		d, err = s.prepare(ctx, &e)
		return err
	})
	if errors.Is(err, link.ErrUnreadable) {
		s.cfg.Logger.Error("skipping a webhook's delivery that cannot be read", "webhook", e.webhook, "err", err)
		return false, nil
	}
	hook := s.hooks.All()[e.webhook]
	if d == nil || hook == nil {
		return false, err
	}
	d.NextAttemptAt = nil
	if len(e.message.Parts) == 0 {
		d.State = wire.DeliveryFailed
		d.Error = "what it told has been erased"
		s.record(ctx, e.webhook, e.Delivery, d)
		return false, nil
	}

	d.Attempts++
	d.LastAttemptAt = new(s.now())
	answer := s.cfg.Sender.Send(ctx, Request{URL: hook.URL, ID: d.ID, Secrets: hook.secrets(s.now()), Body: e.message.body()})
	if answer.Problem != "" && ctx.Err() != nil {
		return false, ctx.Err()
	}
	d.Status = answer.Status
	d.Error = answer.Problem
	if answer.Problem == "" {
		s.succeed(ctx, &e, d)
		return false, nil
	}
	s.failures.Add(1)
	if !s.now().Before(e.GiveUpAt) {
		s.giveUp(ctx, &e, d)
		return false, nil
	}
	return true, s.postpone(ctx, &e, d, answer.RetryAfter)
}

// prepare loads an entry's message, and returns its delivery so far. It returns nil if there is nothing to send.
func (s *Service) prepare(ctx context.Context, e *entry) (*wire.Delivery, error) {
	if len(e.Outcomes) > 0 && !slices.ContainsFunc(e.Outcomes, func(o Outcome) bool { return o != Void }) {
		return nil, nil
	}
	e.message = &message{}
	// A write that failed may have stored an item alone.
	if found, err := s.read(ctx, Range{List: messageList(e.webhook, e.Delivery)}, e.message); !found || err != nil {
		return nil, err
	}
	if len(e.Outcomes) > 0 {
		if whole, err := s.confirm(ctx, e); !whole || err != nil {
			return nil, err
		}
		e.Outcomes = nil
		e.Looks = 0
	}
	d := e.message.delivery(e.Delivery)
	// The process that queued it may have sent it just before it ended.
	_, err := s.read(ctx, Range{List: deliveryList(e.webhook), From: e.Delivery}, d)
	if err != nil || d.State == wire.DeliveryDelivered {
		return nil, err
	}
	if err := s.dropErased(ctx, e.message); err != nil {
		return nil, err
	}
	return d, nil
}

func (s *Service) succeed(ctx context.Context, e *entry, d *wire.Delivery) {
	s.delivered.Add(1)
	d.State = wire.DeliveryDelivered
	var more []Row
	if e.Clicks > 0 {
		shortLived := e.message.row(e.webhook, e.Delivery)
		shortLived.Until = s.now().Add(sentClicksKeptFor)
		more = append(more, shortLived)
	}
	s.record(ctx, e.webhook, e.Delivery, d, more...)
}

func (s *Service) giveUp(ctx context.Context, e *entry, d *wire.Delivery) {
	if d.Type != wire.EventWebhookTest {
		s.givenUp.Add(1)
		s.clicksDropped.Add(uint64(e.Clicks))
	}
	d.State = wire.DeliveryFailed
	s.record(ctx, e.webhook, e.Delivery, d)
}

// postpone queues the next attempt.
func (s *Service) postpone(ctx context.Context, e *entry, d *wire.Delivery, asked time.Duration) error {
	next := entry{webhook: e.webhook, item: e.item, due: s.now().Add(max(pause(e.Attempts), min(asked, longestPause)))}
	next.Attempts++
	d.State = wire.DeliveryPending
	d.NextAttemptAt = new(next.due.Truncate(time.Millisecond))
	s.record(ctx, e.webhook, e.Delivery, d)
	return s.persist(ctx, func() error { return s.enqueue(ctx, next) })
}

// record stores what became of a delivery. A store that is full or away must not stop the others, so a failure only leaves the list behind.
func (s *Service) record(ctx context.Context, webhook string, id link.ID, d *wire.Delivery, more ...Row) {
	_ = s.cfg.Store.PutWebhookRows(context.WithoutCancel(ctx), append(more, deliveryRow(webhook, id, d)))
}

func deliveryRow(webhook string, id link.ID, d *wire.Delivery) Row {
	return Row{List: deliveryList(webhook), ID: id, Value: encode(d), Until: id.Time().Add(KeptFor)}
}
