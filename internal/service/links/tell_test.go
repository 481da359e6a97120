package links_test

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/outbound/webhook"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
	"ringlet/internal/service/webhooks"
	"ringlet/test/rig"
)

// told is the fixture with a webhook, and with writes that fail on either side of the store.
type told struct {
	*fixture
	receiver *rig.Receiver
	// swap takes the place of the store's, unless it is nil.
	swap func(apply func() error) error
	// queueing counts the writes to the webhooks' store, which fail from failQueueingAt on, unless that is zero.
	queueing, failQueueingAt atomic.Int64
}

func (f *told) Swap(ctx context.Context, old, next *link.Record) error {
	next = new(*next)
	apply := func() error { return f.Store.Swap(ctx, old, next) }
	if f.swap == nil {
		return apply()
	}
	return f.swap(apply)
}

func (f *told) PutWebhookRows(ctx context.Context, rows []webhooks.Row) error {
	if n, failAt := f.queueing.Add(1), f.failQueueingAt.Load(); failAt != 0 && n >= failAt {
		return errCut
	}
	return f.Store.PutWebhookRows(ctx, rows)
}

func newTold(t *testing.T, events ...wire.WebhookEvent) *told {
	f := &told{fixture: newFixture(t), receiver: rig.NewReceiver(t)}
	guard, _ := webhook.NewGuard([]string{rig.Loopback})
	hooks, err := webhooks.Open(t.Context(), webhooks.Config{
		Store: f, Registry: f, Sender: webhook.NewSender(guard, "test"), Audit: f.audit, Alone: true,
		Confirm: func(ctx context.Context, w webhooks.Write) (webhooks.Outcome, error) {
			return f.service.Confirm(ctx, w)
		},
		Now: f.config.Now, Logger: slog.New(slog.DiscardHandler),
	})
	rig.Check(t, err)
	f.config.Links, f.config.Webhooks = f, hooks
	f.service = links.New(f.config)
	var running sync.WaitGroup
	running.Go(func() { hooks.Run(t.Context()) })
	t.Cleanup(running.Wait)
	admin := &access.Principal{Workspace: "w", Scopes: access.Admin}
	_, err = hooks.Create(t.Context(), admin, wire.NewWebhook{URL: f.receiver.URL, Events: events})
	rig.Check(t, err)
	return f
}

func (f *told) retitle(code string) error {
	return f.service.Update(f.t.Context(), member("w"), links.Name{Code: code}, links.Edit{Title: new("New")}).Err
}

func TestOnlyASubscriberOfNewLinksPaysForThem(t *testing.T) {
	f := newTold(t, wire.EventLinkUpdated, wire.EventClicksCounted)
	f.create("w", nil, links.Request{LongURL: "a.test"}, links.Request{LongURL: "a.test", Alias: "a"})
	f.create("other", nil, links.Request{LongURL: "a.test"})
	if n := f.queueing.Load(); n != 0 {
		t.Errorf("%d writes were made for webhooks", n)
	}
}

func TestHistoryDecidesWhatIsToldOfAWriteThatFailed(t *testing.T) {
	f := newTold(t, wire.EventLinkCreated, wire.EventLinkUpdated)
	alias := func(code string) links.Request { return links.Request{LongURL: "a.test", Alias: code} }
	f.create("w", nil, alias("never"), alias("unanswered"), alias("late"), alias("overtaken"))
	want := []string{"links.created never", "links.created unanswered", "links.created late", "links.created overtaken"}

	f.swap = func(func() error) error { return errCut }
	_, _ = f.retitle("never"), f.retitle("overtaken")
	f.swap = func(apply func() error) error { return errors.Join(apply(), errCut) }
	_ = f.retitle("unanswered")
	var late func() error
	f.swap = func(apply func() error) error {
		late = apply
		return errCut
	}
	_ = f.retitle("late")
	f.swap = nil
	rig.Check(t, f.retitle("overtaken"))
	f.failAfter = 1
	f.create("w", nil, links.Request{LongURL: "b.test"}, links.Request{LongURL: "c.test"})
	want = append(want, "link.updated unanswered", "link.updated overtaken", "links.created c1")
	f.receiver.AwaitTold(t, want...)

	rig.Check(t, late())
	f.ahead.Add(int64(time.Hour))
	f.receiver.AwaitTold(t, append(want, "link.updated late")...)
}

func TestWhatCannotBeQueuedIsNotWritten(t *testing.T) {
	f := newTold(t, wire.EventLinkCreated, wire.EventLinkUpdated)
	f.create("w", nil, links.Request{LongURL: "a.test", Alias: "a"})
	f.failQueueingAt.Store(1)
	refused := f.create("w", nil, links.Request{LongURL: "b.test"}, links.Request{LongURL: "b.test", Alias: "b"})
	if !errors.Is(refused[0].Err, errCut) || !errors.Is(refused[1].Err, errCut) || !errors.Is(f.retitle("a"), errCut) {
		t.Errorf("a write was acknowledged: %+v", refused)
	}
	if listed := f.list("w", links.Query{Limit: 10}).Links; len(listed) != 1 || listed[0].Title != "" {
		t.Errorf("the links are %+v", listed)
	}
}
