package webhooks

import (
	"cmp"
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
	// These two spare the store a week of every click.
	clicksKeptFor     = 2 * retryFor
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

// report is a row of a webhook's deliveries.
type report struct {
	wire.Delivery
	// GiveUpAt is that of the latest item for the delivery. Sending it again thus ends the retries of an earlier one.
	GiveUpAt time.Time `json:"giveUpAt"`
}

// result says whether an attempt was made, and how it went.
type result int

const (
	notTried result = iota
	refused
	taken
)

// deliver deals with an entry that is due. It fails only if ctx ends, and then the entry stays in its queue.
// down says that the receiver has just failed many others.
func (s *Service) deliver(ctx context.Context, e entry, down bool) (_ result, err error) {
	admission.Yield(ctx)
	var d *report
	err = s.persist(ctx, func() (err error) {
		d, err = s.prepare(ctx, &e)
		return err
	})
	if errors.Is(err, link.ErrUnreadable) {
		s.cfg.Logger.Error("skipping a webhook's delivery that cannot be read", "webhook", e.webhook, "err", err)
		return notTried, nil
	}
	hook := s.hooks.All()[e.webhook]
	if d == nil || hook == nil {
		return notTried, err
	}
	d.NextAttemptAt = nil
	switch {
	case len(e.message.Parts) == 0:
		d.State = wire.DeliveryFailed
		d.Error = "what it told has been erased"
		s.record(ctx, e.webhook, e.Delivery, d)
		return notTried, nil
	case down && s.overdue(&e) && d.Type != wire.EventWebhookTest:
		// Waiting for each to time out would leave the queue further behind than the store keeps it.
		d.Error = cmp.Or(d.Error, "the receiver was failing the deliveries ahead of it")
		s.giveUp(ctx, &e, d)
		return notTried, nil
	}
	return s.attempt(ctx, hook, &e, d)
}

func (s *Service) overdue(e *entry) bool { return !s.now().Before(e.GiveUpAt) }

func (s *Service) attempt(ctx context.Context, hook *subscription, e *entry, d *report) (result, error) {
	d.Attempts++
	d.LastAttemptAt = new(s.now())
	answer := s.cfg.Sender.Send(ctx, Request{URL: hook.URL, ID: d.ID, Secrets: hook.secrets(s.now()), Body: e.message.body()})
	if answer.Problem != "" && ctx.Err() != nil {
		return notTried, ctx.Err()
	}
	d.Status = answer.Status
	d.Error = answer.Problem
	if answer.Problem == "" {
		s.succeed(ctx, e, d)
		return taken, nil
	}
	s.failures.Add(1)
	if s.overdue(e) {
		s.giveUp(ctx, e, d)
		return refused, nil
	}
	return refused, s.postpone(ctx, e, d, answer.RetryAfter)
}

// prepare loads an entry's message, and returns its delivery so far. It returns nil if there is nothing to send.
func (s *Service) prepare(ctx context.Context, e *entry) (*report, error) {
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
	if err != nil || d.State == wire.DeliveryDelivered || d.GiveUpAt.After(e.GiveUpAt) {
		return nil, err
	}
	d.GiveUpAt = e.GiveUpAt
	if err := s.dropErased(ctx, e.message); err != nil {
		return nil, err
	}
	return d, nil
}

func (s *Service) succeed(ctx context.Context, e *entry, d *report) {
	s.delivered.Add(1)
	d.State = wire.DeliveryDelivered
	var more []Row
	if e.Clicks > 0 {
		more = append(more, e.messageRow(s.now().Add(sentClicksKeptFor)))
	}
	s.record(ctx, e.webhook, e.Delivery, d, more...)
}

func (s *Service) giveUp(ctx context.Context, e *entry, d *report) {
	if d.Type != wire.EventWebhookTest {
		s.givenUp.Add(1)
		s.clicksDropped.Add(uint64(e.Clicks))
	}
	d.State = wire.DeliveryFailed
	s.record(ctx, e.webhook, e.Delivery, d)
}

// postpone queues the next attempt.
func (s *Service) postpone(ctx context.Context, e *entry, d *report, asked time.Duration) error {
	next := entry{webhook: e.webhook, item: e.item, wait: max(pause(e.Attempts), min(asked, longestPause))}
	next.Attempts++
	d.State = wire.DeliveryPending
	d.NextAttemptAt = new(s.now().Add(next.wait).Truncate(time.Millisecond))
	var held *holding
	err := s.persist(ctx, func() (err error) {
		held, err = s.hold(ctx, []entry{next})
		return err
	})
	if err != nil {
		return err
	}
	defer held.release()
	s.record(ctx, e.webhook, e.Delivery, d)
	return nil
}

// record stores what became of a delivery. A store that is full or away must not stop the others, so a failure only leaves the list behind.
func (s *Service) record(ctx context.Context, webhook string, id link.ID, d *report, more ...Row) {
	_ = s.cfg.Store.PutWebhookRows(context.WithoutCancel(ctx), append(more, deliveryRow(webhook, id, d)))
}

func deliveryRow(webhook string, id link.ID, d *report) Row {
	return Row{List: deliveryList(webhook), ID: id, Value: encode(d), Until: id.Time().Add(KeptFor)}
}
