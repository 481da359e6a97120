package api

import (
	"context"
	"net/http"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/webhooks"
)

// WebhookPath names one webhook. It is exported so that huma sees it when embedded.
type WebhookPath struct {
	ID string `path:"id"`
}

type webhookEditInput struct {
	WebhookPath
	Input[wire.WebhookEdit]
}

type rotateInput struct {
	WebhookPath
	Overlap string `query:"overlap" example:"1h" doc:"How long earlier secrets go on signing: 24h unless given, 0s for none, at most 30d."`
}

type deliveriesInput struct {
	WebhookPath
	State string `query:"state" enum:"pending,delivered,failed"`
	Paging
}

type deliveryInput struct {
	WebhookPath
	Delivery string `path:"delivery"`
}

func (a *API) registerWebhooks() {
	const one = "/api/v1/webhooks/{id}"
	admin := a.operations("Webhooks", access.Admin)
	hooks := a.cfg.Webhooks
	handle(a, admin("listWebhooks", "GET /api/v1/webhooks", "List webhooks"),
		func(_ context.Context, caller *access.Principal, _ *none) (*wire.Webhooks, error) {
			return hooks.List(caller)
		})
	handle(a, admin("createWebhook", "POST /api/v1/webhooks", "Subscribe a URL to events", 201, 400, 409, 422, 507),
		func(ctx context.Context, caller *access.Principal, in *Input[wire.NewWebhook]) (*wire.Webhook, error) {
			return hooks.Create(ctx, caller, in.Body.value)
		})
	handle(a, admin("getWebhook", "GET "+one, "Get a webhook", 404),
		func(_ context.Context, caller *access.Principal, in *WebhookPath) (*wire.Webhook, error) {
			return hooks.Get(caller, in.ID)
		})
	handle(a, admin("editWebhook", "PATCH "+one, "Change a webhook's URL or events", 400, 404, 422, 507),
		func(ctx context.Context, caller *access.Principal, in *webhookEditInput) (*wire.Webhook, error) {
			return hooks.Edit(ctx, caller, in.ID, in.Body.value)
		})
	handleEmpty(a, admin("deleteWebhook", "DELETE "+one, "Remove a webhook", 404, 507),
		func(ctx context.Context, caller *access.Principal, in *WebhookPath) error {
			return hooks.Delete(ctx, caller, in.ID)
		})
	handle(a, admin("rotateWebhookSecret", "POST "+one+"/rotate", "Give a webhook a new secret", 404, 409, 422, 507), a.rotateWebhookSecret)
	handle(a, queued(admin("testWebhook", "POST "+one+"/test", "Send a test", 404, 507)),
		func(ctx context.Context, caller *access.Principal, in *WebhookPath) (*wire.Delivery, error) {
			return hooks.Test(ctx, caller, in.ID)
		})
	handle(a, admin("listDeliveries", "GET "+one+"/deliveries", "List a webhook's recent deliveries", 404, 422),
		func(ctx context.Context, caller *access.Principal, in *deliveriesInput) (*wire.Deliveries, error) {
			return hooks.Deliveries(ctx, caller, in.ID, webhooks.Query{State: wire.DeliveryState(in.State), Cursor: in.Cursor, Limit: in.Limit})
		})
	handle(a, admin("getDelivery", "GET "+one+"/deliveries/{delivery}", "Get a delivery", 404),
		func(ctx context.Context, caller *access.Principal, in *deliveryInput) (*wire.Delivery, error) {
			return hooks.Delivery(ctx, caller, in.ID, in.Delivery)
		})
	handle(a, queued(admin("resendDelivery", "POST "+one+"/deliveries/{delivery}/resend", "Send a delivery again", 404, 410, 507)),
		func(ctx context.Context, caller *access.Principal, in *deliveryInput) (*wire.Delivery, error) {
			return hooks.Resend(ctx, caller, in.ID, in.Delivery)
		})
}

// queued marks an operation that only queues its work.
func queued(op huma.Operation) huma.Operation {
	op.DefaultStatus = http.StatusAccepted
	return op
}

func (a *API) rotateWebhookSecret(ctx context.Context, caller *access.Principal, in *rotateInput) (_ *wire.Webhook, err error) {
	var overlap time.Duration
	switch in.Overlap {
	case "":
		overlap = webhooks.DefaultOverlap
	case "0", "0s":
	default:
		if overlap, err = link.ParseDuration(in.Overlap); err != nil {
			return nil, link.Invalidf("overlap: %v", err)
		}
	}
	return a.cfg.Webhooks.Rotate(ctx, caller, in.ID, overlap)
}
