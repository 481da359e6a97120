package node_test

import (
	"encoding/json"
	"net/http"
	"testing"
	"time"

	"ringlet/node"
	"ringlet/test/rig"
)

const webhooksPath = "/api/v1/webhooks"

var linkEvents = []string{"link.created", "link.updated", "link.deleted", "link.restored"}

type webhook struct {
	ID, URL, Secret string
	Events          []string
}

func (w webhook) path() string { return webhooksPath + "/" + w.ID }

type delivery struct {
	ID, Type, Subject, State, Error string
	Count, Attempts, Status         int
	LastAttemptAt, NextAttemptAt    *time.Time
}

func callingLoopback(c *node.Config) { c.WebhookNetworks = []string{rig.Loopback} }

// withWebhook starts a server that tells a receiver of some events.
func withWebhook(t *testing.T, events ...string) (*server, *rig.Receiver, webhook) {
	r := rig.NewReceiver(t)
	s := start(t, callingLoopback)
	return s, r, s.subscribe(r.URL, events)
}

func (s *server) subscribe(url string, events []string, headers ...string) webhook {
	s.t.Helper()
	return decode[webhook](s.call(http.MethodPost, webhooksPath, object{"url": url, "events": events}, headers...).is(201))
}

func (s *server) webhooks(headers ...string) []webhook {
	s.t.Helper()
	return decode[struct{ Webhooks []webhook }](s.call(http.MethodGet, webhooksPath, nil, headers...).is(200)).Webhooks
}

func (s *server) deliveries(w webhook, query string) []delivery {
	s.t.Helper()
	return decode[struct{ Deliveries []delivery }](s.call(http.MethodGet, w.path()+"/deliveries?"+query, nil).is(200)).Deliveries
}

// awaitAttempts waits until a delivery has had a number of them.
func (s *server) awaitAttempts(w webhook, id string, attempts int) (d delivery) {
	s.t.Helper()
	eventually(s.t, "the attempt is listed", func() bool {
		answer := s.call(http.MethodGet, w.path()+"/deliveries/"+id, nil)
		d = decode[delivery](answer.is(answer.status))
		return answer.status == 200 && d.Attempts >= attempts
	})
	return d
}

// test sends one, and returns its outcome.
func (s *server) test(w webhook) delivery {
	s.t.Helper()
	return s.awaitAttempts(w, decode[delivery](s.call(http.MethodPost, w.path()+"/test", nil).is(202)).ID, 1)
}

func (s *server) resend(w webhook, id string) reply {
	return s.call(http.MethodPost, w.path()+"/deliveries/"+id+"/resend", nil)
}

// request waits for a receiver's request with a number, from 0.
func request(t *testing.T, r *rig.Receiver, number int) rig.Delivery {
	t.Helper()
	eventually(t, "the receiver is called", func() bool { return len(r.Requests()) > number })
	return r.Requests()[number]
}

func dataOf[T any](t *testing.T, d rig.Delivery) (data T) {
	t.Helper()
	rig.Check(t, json.Unmarshal(d.Data, &data))
	return data
}
