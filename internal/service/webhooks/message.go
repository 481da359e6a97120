package webhooks

import (
	"time"

	"github.com/cespare/xxhash/v2"
	"github.com/go-json-experiment/json/jsontext"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// maxBatchBytes keeps a delivery below the 100 KB that some frameworks take by default.
const maxBatchBytes = 90_000

// message is what one delivery tells, as it is stored.
type message struct {
	Type      wire.WebhookEvent
	Timestamp time.Time
	// Workspace is set for clicks.
	Workspace string `json:",omitzero"`
	Parts     []part
	// Job is the one that made a batch of links, and Dropped counts the clicks that were lost before a batch of those.
	Job     string `json:",omitzero"`
	Dropped int    `json:",omitzero"`
}

// part is one change, click or job.
type part struct {
	// Name is the same whenever the same thing is told.
	Name string
	At   time.Time
	Data jsontext.Value
	// Subject is as in [wire.Delivery].
	Subject string `json:",omitzero"`
	// Erasable is what an erasure calls the link that the data is about.
	Erasable string `json:",omitzero"`
	// Write is set for a link's change.
	Write Write `json:",omitzero"`
}

// id follows from what the message tells, so it is the same on every node and after every crash.
func (m *message) id() link.ID {
	hash := xxhash.New()
	_, _ = hash.WriteString(string(m.Type))
	for i := range m.Parts {
		_, _ = hash.WriteString(" " + m.Parts[i].Name)
	}
	return link.NewID(m.Timestamp, hash.Sum64())
}

func (m *message) isBatch() bool {
	return m.Type == wire.EventLinksCreated || m.Type == wire.EventClicksCounted
}

// clicks returns how many the message has.
func (m *message) clicks() int {
	if m.Type != wire.EventClicksCounted {
		return 0
	}
	return len(m.Parts)
}

// split cuts a message into some that receivers take. Their parts are its parts, in order.
func (m *message) split() (messages []*message) {
	for parts := m.Parts; len(parts) > 0; {
		fit := 1
		for size := len(parts[0].Data); fit < len(parts) && size+len(parts[fit].Data) < maxBatchBytes; fit++ {
			size += len(parts[fit].Data) + len(",")
		}
		piece := *m
		piece.Parts = parts[:fit]
		if len(messages) > 0 {
			piece.Dropped = 0
		}
		messages = append(messages, &piece)
		parts = parts[fit:]
	}
	return messages
}

// body is what the receiver gets.
func (m *message) body() []byte {
	list := make([]jsontext.Value, len(m.Parts))
	for i := range m.Parts {
		list[i] = m.Parts[i].Data
	}
	var data any = list[0]
	switch m.Type {
	case wire.EventLinksCreated:
		data = struct {
			Links []jsontext.Value `json:"links"`
			Job   string           `json:"job,omitzero"`
		}{list, m.Job}
	case wire.EventClicksCounted:
		data = struct {
			Clicks  []jsontext.Value `json:"clicks"`
			Dropped int              `json:"dropped"`
		}{list, m.Dropped}
	}
	return toJSON(struct {
		Type      wire.WebhookEvent `json:"type"`
		Timestamp time.Time         `json:"timestamp"`
		Data      any               `json:"data"`
	}{m.Type, m.Timestamp.UTC().Truncate(time.Millisecond), data})
}

// delivery describes the message before its first attempt.
func (m *message) delivery(id link.ID) *report {
	d := wire.Delivery{ID: id.String(), Type: m.Type, Timestamp: id.Time().Truncate(time.Millisecond), State: wire.DeliveryPending}
	if m.isBatch() {
		d.Subject = m.Job
		d.Count = len(m.Parts)
	} else {
		d.Subject = m.Parts[0].Subject
	}
	return &report{Delivery: d}
}
