package wire

import "time"

// WebhookEvent is the type of a delivery.
type WebhookEvent string

// The events to which a webhook subscribes.
const (
	// The data of these four is a [Link], or an [ErasedLink].
	EventLinkCreated  WebhookEvent = "link.created"
	EventLinkUpdated  WebhookEvent = "link.updated"
	EventLinkDeleted  WebhookEvent = "link.deleted"
	EventLinkRestored WebhookEvent = "link.restored"
	// EventJobFinished has a [Job].
	EventJobFinished WebhookEvent = "job.finished"
	// EventClicksCounted has a list of clicks.
	EventClicksCounted WebhookEvent = "clicks.counted"
)

// The further types of a delivery.
const (
	// EventLinksCreated has a list of links, and goes to the subscribers of [EventLinkCreated].
	EventLinksCreated WebhookEvent = "links.created"
	EventWebhookTest  WebhookEvent = "webhook.test"
)

// WebhookEvents returns the events to which a webhook can subscribe.
func WebhookEvents() []WebhookEvent {
	return []WebhookEvent{EventLinkCreated, EventLinkUpdated, EventLinkDeleted, EventLinkRestored, EventJobFinished, EventClicksCounted}
}

// Webhook is a URL that is told of a workspace's events.
type Webhook struct {
	ID        string         `json:"id"`
	URL       string         `json:"url" doc:"With xxxxx in the place of a password."`
	Events    []WebhookEvent `json:"events" nullable:"false"`
	Workspace string         `json:"workspace"`
	CreatedAt time.Time      `json:"createdAt"`
	CreatedBy Actor          `json:"createdBy"`

	Secret          string     `json:"secret,omitzero" doc:"Only in the answer that makes or rotates it."`
	OldSecretsUntil *time.Time `json:"oldSecretsUntil,omitzero" doc:"Until then, deliveries are signed with an earlier secret too."`
}

// Webhooks are those of a workspace, oldest first.
type Webhooks struct {
	Webhooks []*Webhook `json:"webhooks" nullable:"false"`
}

// NewWebhook subscribes a URL.
type NewWebhook struct {
	URL    string         `json:"url" example:"https://example.com/hooks/ringlet"`
	Events []WebhookEvent `json:"events" nullable:"false" doc:"link.created, .updated, .deleted, .restored, job.finished or clicks.counted."`
}

// WebhookEdit changes the fields that are present.
type WebhookEdit struct {
	URL    *string         `json:"url,omitzero" doc:"Deliveries that wait go there too."`
	Events *[]WebhookEvent `json:"events,omitzero" doc:"Replaces all events."`
}

// DeliveryState says how far a delivery is.
type DeliveryState string

// The states of a delivery.
const (
	DeliveryPending   DeliveryState = "pending"
	DeliveryDelivered DeliveryState = "delivered"
	DeliveryFailed    DeliveryState = "failed"
)

// Delivery says what became of one request to a webhook. It does not have the request's body.
type Delivery struct {
	ID        string        `json:"id" doc:"As in the header webhook-id."`
	Type      WebhookEvent  `json:"type"`
	Timestamp time.Time     `json:"timestamp"`
	Subject   string        `json:"subject,omitzero" doc:"The link's short URL, or the job's id."`
	Count     int           `json:"count,omitzero" doc:"For a batch: its links or clicks."`
	State     DeliveryState `json:"state" enum:"pending,delivered,failed"`

	Attempts      int        `json:"attempts"`
	LastAttemptAt *time.Time `json:"lastAttemptAt,omitzero"`
	Status        int        `json:"status,omitzero" doc:"The receiver's answer to the last attempt."`
	Error         string     `json:"error,omitzero" doc:"Why the last attempt failed."`
	NextAttemptAt *time.Time `json:"nextAttemptAt,omitzero"`
}

// Deliveries is part of a webhook's deliveries, newest first.
type Deliveries struct {
	Deliveries []*Delivery `json:"deliveries" nullable:"false"`
	Next       *string     `json:"next" doc:"Null on the last page. A page may be short although more follows."`
}

// ErasedLink is all that a webhook is told of a link when it is erased.
type ErasedLink struct {
	Code      string `json:"code"`
	ShortURL  string `json:"shortUrl"`
	Domain    string `json:"domain"`
	Workspace string `json:"workspace"`
	Erased    bool   `json:"erased"`
}
