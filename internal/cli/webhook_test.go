package cli

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/client/wire"
)

// receiver answers deliveries with its status, and counts the signatures of the last.
type receiver struct {
	url                string
	status, signatures atomic.Int64
}

func newReceiver(t *testing.T) *receiver {
	t.Helper()
	r := new(receiver)
	r.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		r.signatures.Store(int64(len(strings.Fields(request.Header.Get("Webhook-Signature")))))
		w.WriteHeader(int(r.status.Load()))
	}))
	t.Cleanup(server.Close)
	r.url = server.URL
	return r
}

func TestWebhookCommands(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--webhook-networks", "127.0.0.0/8")
	r := newReceiver(t)
	contains(t, u.run(ExitOK, "webhook", "list").stderr, "no webhooks")

	added := u.run(ExitOK, "webhook", "add", r.url+"/a", "--events", "link.updated", "--events", "job.finished")
	id := decode[wire.Webhooks](t, u.ok("webhook", "list", "--json")).Webhooks[0].ID
	contains(t, added.stderr, id, "not shown again")
	if !strings.HasPrefix(added.stdout, "whsec_") || len(strings.Fields(added.stdout)) != 1 {
		t.Errorf("add printed %q, want the secret alone", added.stdout)
	}
	contains(t, u.with("RINGLET_URL=https://example.com/").ok("webhook", "edit", id, "--events", "link.created"), r.url+"/a", "link.created")
	contains(t, u.ok("webhook", "edit", id, "--url", r.url+"/b"), r.url+"/b", "link.created")
	contains(t, u.ok("webhook", "list"), id, r.url+"/b")

	for _, step := range []struct {
		overlap, says string
		signatures    int64
	}{{"1h", "signs too until", 2}, {"0s", "no longer signs", 1}} {
		rotated := u.run(ExitOK, "webhook", "rotate", id, "--overlap", step.overlap)
		contains(t, rotated.stdout, "whsec_")
		contains(t, rotated.stderr, step.says)
		contains(t, u.run(ExitOK, "webhook", "test", id).stderr, "204 No Content")
		if got := r.signatures.Load(); got != step.signatures {
			t.Errorf("an overlap of %s gives %d signatures, want %d", step.overlap, got, step.signatures)
		}
	}

	r.status.Store(http.StatusBadGateway)
	contains(t, u.fails(ExitFailure, "webhook", "test", id), "the test failed", "502")
	failed := decode[wire.Delivery](t, u.run(ExitFailure, "webhook", "test", id, "--json").stdout)
	contains(t, u.fails(ExitFailure, "webhook", "resend", id, failed.ID), failed.ID, "502", "delivered 0 of 1")
	first := u.run(ExitOK, "webhook", "deliveries", id, "--state", "failed", "--limit", "1")
	contains(t, first.stdout, failed.ID, "502 Bad Gateway")
	contains(t, first.stderr, "--cursor")
	if all := decode[wire.Deliveries](t, u.ok("webhook", "deliveries", id, "--all", "--limit", "1", "--json")); len(all.Deliveries) != 4 {
		t.Errorf("%d deliveries are listed, want 4", len(all.Deliveries))
	}

	r.status.Store(http.StatusOK)
	contains(t, u.run(ExitOK, "webhook", "resend", id, "--failed").stderr, "Delivered 2 of 2.")
	contains(t, u.run(ExitOK, "webhook", "resend", id, "--failed").stderr, "No delivery has failed")
	contains(t, u.fails(ExitFailure, "webhook", "resend", id, "unknown", failed.ID), "no delivery with the id", "delivered 1 of 2")

	// A change stays pending after a failed attempt, and a move must say that it is left.
	r.status.Store(http.StatusServiceUnavailable)
	short := u.ok("link", "create", "https://example.com/")
	var pending []*wire.Delivery
	poll(t, "the delivery is tried", func() bool {
		pending = decode[wire.Deliveries](t, u.ok("webhook", "deliveries", id, "--state", "pending", "--json")).Deliveries
		return len(pending) == 1
	})
	contains(t, u.ok("webhook", "deliveries", id), short)
	u.ok("move", "start")
	poll(t, "the move shows it", func() bool { return strings.Contains(u.ok("move", "status"), "Webhook deliveries still to make: 1.") })
	u.ok("move", "cancel")
	contains(t, u.fails(ExitFailure, "webhook", "resend", id, pending[0].ID), "503", "it will be tried again")

	contains(t, u.fails(ExitFailure, "webhook", "remove", id), "add --yes")
	u.ok("webhook", "remove", id, "--yes")
	contains(t, u.fails(ExitFailure, "webhook", "resend", id, "--failed"), "no webhook with the id")
}
