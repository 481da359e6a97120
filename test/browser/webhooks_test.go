package browser

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"ringlet/test/rig"
)

func TestAnAdminAddsAWebhookAndSendsADeliveryAgain(t *testing.T) {
	t.Parallel()
	var works atomic.Bool
	receiver := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if !works.Load() {
			w.WriteHeader(http.StatusBadGateway)
		}
	}))
	t.Cleanup(receiver.Close)
	s := newSite(t, "--webhook-networks", "127.0.0.0/8")
	p := s.signedIn(rig.AdminKey, "/-/webhooks")
	p.click("New webhook")
	p.fill("URL", receiver.URL)
	p.click("job.finished")
	p.click("Add webhook")
	rig.Check(t, contains(p.secret(), "whsec_"))
	p.click("Done")

	p.click(receiver.URL)
	p.click("Send a test")
	p.sees("Not delivered. The receiver answered 502")
	p.click("Failed")
	rig.Check(t, contains(p.rows("Deliveries", 1)[0], "1 attempt"))
	p.audit("a webhook")

	works.Store(true)
	p.click("Send again " + read[string](p, `() => document.querySelector(".deliveries code").textContent`))
	p.sees("Delivered. The receiver answered 200.", "No failed deliveries")
	p.click("All")
	rig.Check(t, contains(p.rows("Deliveries", 1)[0], "2 attempts"))

	p.click("Remove")
	p.click("Remove webhook")
	p.sees("No webhooks yet")
}
