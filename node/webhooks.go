package node

import (
	"context"
	"time"

	"ringlet/internal/outbound/webhook"
	"ringlet/internal/service/webhooks"
)

// openWebhooks loads the subscriptions. The links and the gate are opened later, and are not called before they are.
func (n *Node) openWebhooks(ctx context.Context) (err error) {
	sender := webhook.NewSender(n.cfg.webhookGuard, "ringlet/"+n.cfg.Version)
	n.closers = append(n.closers, sender.Close)
	cfg := webhooks.Config{
		Store: n.store, Registry: n.store, Sender: sender, Audit: n.audit, CPU: n.cpu,
		Confirm: func(ctx context.Context, w webhooks.Write) (webhooks.Outcome, error) { return n.links.Confirm(ctx, w) },
		Claim: func(ctx context.Context, name [32]byte, value []byte, life time.Duration) ([]byte, error) {
			return n.store.Claim(ctx, name, value, life)
		},
		Region: n.cfg.Region, Alone: n.shared == nil, Now: n.cfg.Now, Logger: n.cfg.Logger,
	}
	if n.shared != nil {
		cfg.Gate = func(ctx context.Context) error { return n.gate.Check(ctx) }
	}
	n.webhooks, err = webhooks.Open(ctx, cfg)
	return err
}

func (n *Node) collectWebhooks(out scrape) {
	stats := n.webhooks.Stats()
	const attempts = "Requests to webhooks, by how they ended."
	counter(out, "ringlet_webhook_attempts_total", attempts, stats.Delivered, "result", "delivered")
	counter(out, "ringlet_webhook_attempts_total", attempts, stats.Failures, "result", "failed")
	counter(out, "ringlet_webhook_given_up_total", "Deliveries that failed for a day.", stats.GivenUp)
	gauge(out, "ringlet_webhook_waiting", "Deliveries of changes and jobs that this node has still to make.", stats.Deliveries)
	gauge(out, "ringlet_webhook_clicks_waiting", "Clicks that this node has still to deliver to webhooks.", stats.Clicks)
	counter(out, "ringlet_webhook_clicks_dropped_total", "Clicks that a webhook did not get, once for each webhook.", stats.ClicksDropped)
}
