package webhooks

import (
	"context"
	"crypto/rand"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// maxRowsRead bounds the work for one page of deliveries in a rare state.
const maxRowsRead = 5000

// Query asks for a page of deliveries.
type Query struct {
	// State is empty for all.
	State wire.DeliveryState
	// Cursor is the previous page's next, or empty.
	Cursor string
	Limit  int
}

// Deliveries returns those of a webhook that have been tried, newest first.
func (s *Service) Deliveries(ctx context.Context, caller *access.Principal, webhook string, q Query) (*wire.Deliveries, error) {
	hook, err := s.find(caller, webhook)
	if err != nil {
		return nil, err
	}
	rest, err := s.deliveriesFrom(hook, q.Cursor)
	if err != nil {
		return nil, err
	}
	rest.Limit = q.Limit + 1
	if q.State != "" {
		rest.Limit = maxRowsRead + 1
	}
	rows, err := s.cfg.Store.WebhookRows(ctx, rest)
	if err != nil {
		return nil, err
	}
	page := &wire.Deliveries{Deliveries: []*wire.Delivery{}}
	for i, row := range rows {
		if len(page.Deliveries) == q.Limit || i == maxRowsRead {
			page.Next = new(row.ID.String())
			break
		}
		var d wire.Delivery
		if err := decode(row.Value, &d); err != nil {
			return nil, err
		}
		if q.State == "" || d.State == q.State {
			page.Deliveries = append(page.Deliveries, &d)
		}
	}
	return page, nil
}

func (s *Service) deliveriesFrom(hook *subscription, cursor string) (Range, error) {
	now := s.now()
	oldest := now.Add(-KeptFor)
	// A create that is retried keeps its first time, for up to a day.
	if earliest := hook.CreatedAt.Add(-24 * time.Hour); earliest.After(oldest) {
		oldest = earliest
	}
	rest := Range{List: deliveryList(hook.ID), From: firstID(oldest), To: lastID(now.Add(clockSlack)), NewestFirst: true}
	if cursor == "" {
		return rest, nil
	}
	next, ok := link.ParseID(cursor)
	if !ok {
		return rest, link.Invalidf("cursor: is not one that this API gave out; pass a page's next unchanged")
	}
	if next.Compare(rest.To) < 0 {
		rest.To = next
	}
	return rest, nil
}

// Delivery returns what has become of one.
func (s *Service) Delivery(ctx context.Context, caller *access.Principal, webhook, delivery string) (*wire.Delivery, error) {
	d, err := s.findReport(ctx, caller, webhook, delivery)
	if err != nil {
		return nil, err
	}
	return &d.Delivery, nil
}

func (s *Service) findReport(ctx context.Context, caller *access.Principal, webhook, delivery string) (*report, error) {
	if _, err := s.find(caller, webhook); err != nil {
		return nil, err
	}
	var d report
	if id, ok := link.ParseID(delivery); ok {
		if found, err := s.readAnywhere(ctx, Range{List: deliveryList(webhook), From: id}, &d); found || err != nil {
			return &d, err
		}
	}
	return nil, link.Errorf(link.ErrNotFound, "this webhook has no delivery with the id %.40q; deliveries are kept for 7 days", delivery)
}

// Test queues a delivery that tells nothing, and is tried once.
func (s *Service) Test(ctx context.Context, caller *access.Principal, webhook string) (*wire.Delivery, error) {
	hook, err := s.find(caller, webhook)
	if err != nil {
		return nil, err
	}
	data := struct {
		Webhook   string `json:"webhook"`
		Workspace string `json:"workspace"`
	}{hook.ID, hook.Workspace}
	m := &message{Type: wire.EventWebhookTest, Timestamp: s.now(), Parts: []part{{Name: rand.Text(), Data: toJSON(data)}}}
	e := s.newEntry(webhook, m)
	return s.sendNow(ctx, e, m.delivery(e.Delivery))
}

// Resend queues a delivery again, under its ID, and with a new day of retries.
func (s *Service) Resend(ctx context.Context, caller *access.Principal, webhook, delivery string) (*wire.Delivery, error) {
	d, err := s.findReport(ctx, caller, webhook, delivery)
	if err != nil {
		return nil, err
	}
	id, _ := link.ParseID(d.ID)
	var m message
	found, err := s.readAnywhere(ctx, Range{List: messageList(webhook, id)}, &m)
	if err != nil {
		return nil, err
	}
	if !found {
		return nil, link.Errorf(link.ErrGone, "that delivery is no longer kept; clicks are kept for two days, or an hour once delivered")
	}
	if err := s.dropErased(ctx, &m); err != nil {
		return nil, err
	}
	if len(m.Parts) == 0 {
		return nil, link.Errorf(link.ErrGone, "what that delivery told has been erased")
	}
	e := s.newEntry(webhook, &m)
	e.Delivery = id
	return s.sendNow(ctx, e, d)
}

// sendNow queues an entry, which is listed as pending at once.
func (s *Service) sendNow(ctx context.Context, e entry, d *report) (*wire.Delivery, error) {
	if d.Type == wire.EventWebhookTest {
		e.GiveUpAt = time.Time{}
	}
	held, err := s.hold(ctx, []entry{e})
	if err != nil {
		return nil, err
	}
	defer held.release()
	d.State = wire.DeliveryPending
	d.GiveUpAt = e.GiveUpAt
	d.NextAttemptAt = new(s.now())
	return &d.Delivery, s.cfg.Store.PutWebhookRows(ctx, []Row{deliveryRow(e.webhook, e.Delivery, d)})
}
