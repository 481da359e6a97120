package rig

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
)

// Loopback lets a server's webhooks call a [Receiver].
const Loopback = "127.0.0.0/8"

// Receiver is a webhook's URL on loopback, which keeps what it is sent.
type Receiver struct {
	URL    string
	status atomic.Int64

	mu  sync.Mutex
	got []Delivery
}

// Delivery is one request to a [Receiver].
type Delivery struct {
	ID, Type string
	Data     json.RawMessage
	Header   http.Header `json:"-"`
	Body     string      `json:"-"`
	// Status is what it was answered.
	Status int `json:"-"`
}

// NewReceiver takes every delivery until it is told otherwise.
func NewReceiver(t testing.TB) *Receiver {
	r := &Receiver{}
	r.Answer(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		body, err := io.ReadAll(request.Body)
		if err != nil {
			return // its sender was killed
		}
		d := Delivery{ID: request.Header.Get("webhook-id"), Header: request.Header, Body: string(body), Status: int(r.status.Load())}
		if err := json.Unmarshal(body, &d); err != nil {
			t.Errorf("a delivery is not JSON: %v", err)
		}
		r.mu.Lock()
		defer r.mu.Unlock()
		r.got = append(r.got, d)
		w.WriteHeader(d.Status)
	}))
	t.Cleanup(server.Close)
	r.URL = server.URL
	return r
}

// Answer sets the status of the next answers.
func (r *Receiver) Answer(status int) { r.status.Store(int64(status)) }

// Requests returns all so far, in order.
func (r *Receiver) Requests() []Delivery {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.got)
}

// Taken returns the deliveries that were answered with success, each ID once.
func (r *Receiver) Taken() []Delivery {
	seen := map[string]bool{}
	return slices.DeleteFunc(r.Requests(), func(d Delivery) bool {
		if d.Status/100 != 2 || seen[d.ID] {
			return true
		}
		seen[d.ID] = true
		return false
	})
}

// Told returns "TYPE CODE" for each link in the deliveries that were taken.
func (r *Receiver) Told() (told []string) {
	for _, d := range r.Taken() {
		var data struct {
			Code  string
			Links []struct{ Code string }
		}
		_ = json.Unmarshal(d.Data, &data) // each has an object
		if data.Code != "" {
			told = append(told, d.Type+" "+data.Code)
		}
		for _, l := range data.Links {
			told = append(told, d.Type+" "+l.Code)
		}
	}
	return told
}

// AwaitTold waits until the receiver was told exactly these things, in any order.
func (r *Receiver) AwaitTold(t testing.TB, want ...string) {
	t.Helper()
	want = slices.Sorted(slices.Values(want))
	Eventually(t, func() error {
		if got := slices.Sorted(slices.Values(r.Told())); !slices.Equal(got, want) {
			return fmt.Errorf("told %d things, want %d:\n%.1000s\n%.1000s", len(got), len(want), fmt.Sprint(got), fmt.Sprint(want))
		}
		return nil
	})
}

// Subscribe has a receiver told of every change to a link, and returns the webhook's path.
func (c *Client) Subscribe(t testing.TB, to *Receiver) string {
	t.Helper()
	webhook := Fields{"url": to.URL, "events": []string{"link.created", "link.updated", "link.deleted", "link.restored"}}
	var made struct{ ID string }
	Check(t, c.Call(http.MethodPost, "/api/v1/webhooks", webhook, &made, http.StatusCreated))
	return "/api/v1/webhooks/" + made.ID
}
