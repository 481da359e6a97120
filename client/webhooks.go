package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"
	"time"

	"ringlet/client/wire"
)

const webhooksPath = "/api/v1/webhooks"

func webhookPath(id string) string { return webhooksPath + "/" + url.PathEscape(id) }

func deliveryPath(webhook, delivery string) string {
	return webhookPath(webhook) + "/deliveries/" + url.PathEscape(delivery)
}

// CreateWebhook subscribes a URL. Only this answer has its secret.
func (c *Client) CreateWebhook(ctx context.Context, webhook wire.NewWebhook) (*wire.Webhook, error) {
	return fetch[wire.Webhook](ctx, c, request{method: http.MethodPost, path: webhooksPath, body: webhook})
}

// ListWebhooks lists the workspace's, oldest first.
func (c *Client) ListWebhooks(ctx context.Context) (*wire.Webhooks, error) {
	return fetch[wire.Webhooks](ctx, c, request{method: http.MethodGet, path: webhooksPath})
}

// GetWebhook returns one without its secret.
func (c *Client) GetWebhook(ctx context.Context, id string) (*wire.Webhook, error) {
	return fetch[wire.Webhook](ctx, c, request{method: http.MethodGet, path: webhookPath(id)})
}

// EditWebhook changes a webhook's URL or events.
func (c *Client) EditWebhook(ctx context.Context, id string, edit wire.WebhookEdit) (*wire.Webhook, error) {
	return fetch[wire.Webhook](ctx, c, request{method: http.MethodPatch, path: webhookPath(id), body: edit, repeatable: true})
}

// RotateWebhookSecret returns a webhook with a new secret. The earlier ones sign too for the overlap, which may be zero.
func (c *Client) RotateWebhookSecret(ctx context.Context, id string, overlap time.Duration) (*wire.Webhook, error) {
	r := request{method: http.MethodPost, path: webhookPath(id) + "/rotate", query: params{"overlap": overlap.String()}}
	return fetch[wire.Webhook](ctx, c, r)
}

// DeleteWebhook removes a webhook, with the deliveries that wait.
func (c *Client) DeleteWebhook(ctx context.Context, id string) error {
	return c.send(ctx, request{method: http.MethodDelete, path: webhookPath(id)})
}

// TestWebhook queues a test, which is tried once.
func (c *Client) TestWebhook(ctx context.Context, id string) (*wire.Delivery, error) {
	return fetch[wire.Delivery](ctx, c, request{method: http.MethodPost, path: webhookPath(id) + "/test"})
}

// DeliveryQuery picks deliveries. Zero fields are left to the server.
type DeliveryQuery struct {
	State wire.DeliveryState
	Paging
}

// DeliveryPages yields one page of a webhook's deliveries after another, newest first. An error ends them, and comes with a nil page.
func (c *Client) DeliveryPages(ctx context.Context, webhook string, q DeliveryQuery) iter.Seq2[*wire.Deliveries, error] {
	return pages(q.Paging, deliveriesOf, func(p Paging) (*wire.Deliveries, error) {
		query := params{"state": string(q.State), "limit": ifPositive(p.Limit), "cursor": p.Cursor}
		return fetch[wire.Deliveries](ctx, c, request{method: http.MethodGet, path: webhookPath(webhook) + "/deliveries", query: query})
	})
}

// Deliveries yields the deliveries of [Client.DeliveryPages]. An error ends them, and comes with a nil delivery.
func (c *Client) Deliveries(ctx context.Context, webhook string, q DeliveryQuery) iter.Seq2[*wire.Delivery, error] {
	return items(c.DeliveryPages(ctx, webhook, q), deliveriesOf)
}

func deliveriesOf(page *wire.Deliveries) ([]*wire.Delivery, *string) {
	return page.Deliveries, page.Next
}

// GetDelivery says what has become of one.
func (c *Client) GetDelivery(ctx context.Context, webhook, delivery string) (*wire.Delivery, error) {
	return fetch[wire.Delivery](ctx, c, request{method: http.MethodGet, path: deliveryPath(webhook, delivery)})
}

// ResendDelivery queues a delivery again, under its ID.
func (c *Client) ResendDelivery(ctx context.Context, webhook, delivery string) (*wire.Delivery, error) {
	return fetch[wire.Delivery](ctx, c, request{method: http.MethodPost, path: deliveryPath(webhook, delivery) + "/resend", repeatable: true})
}

// WaitAttempt reads a delivery that [Client.TestWebhook] or [Client.ResendDelivery] has queued, until it has been tried.
// A failed attempt is no error: look at its State. Ending ctx leaves the delivery queued.
func (c *Client) WaitAttempt(ctx context.Context, webhook string, queued *wire.Delivery) (*wire.Delivery, error) {
	get := func() (*wire.Delivery, error) { return c.GetDelivery(ctx, webhook, queued.ID) }
	return poll(ctx, get, nil, func(d *wire.Delivery) bool { return d.State == wire.DeliveryPending && d.Attempts <= queued.Attempts })
}
