package node_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"os/exec"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/node"
	"ringlet/test/rig"
)

func TestTheNPMLibraryVerifiesDeliveriesThroughARotation(t *testing.T) {
	t.Parallel()
	library := rig.NPM(t, "standardwebhooks@1.4.2")
	s, r, w := withWebhook(t, "link.created")
	rotate := func(query string) string {
		return decode[webhook](s.call(http.MethodPost, w.path()+"/rotate"+query, nil).is(200)).Secret
	}
	var cases []object
	var want []bool
	sent := 0
	check := func(accepts map[string]bool) {
		s.create(object{"longUrl": page, "title": "Grüße <b>\u2028"})
		d := request(t, r, sent)
		sent++
		headers := map[string]string{}
		for name := range d.Header {
			headers[name] = d.Header.Get(name)
		}
		for secret, accepted := range accepts {
			cases = append(cases, object{"secret": secret, "body": d.Body, "headers": headers})
			cases = append(cases, object{"secret": secret, "body": d.Body + " ", "headers": headers})
			want = append(want, accepted, false)
		}
	}
	check(map[string]bool{w.Secret: true})
	second, third := rotate(""), rotate("")
	check(map[string]bool{w.Secret: true, second: true, third: true})
	s.clock.advance(day + time.Second)
	check(map[string]bool{w.Secret: false, second: false, third: true})
	fourth := rotate("?overlap=0s")
	check(map[string]bool{third: false, fourth: true})

	input, _ := json.Marshal(cases)
	verify := exec.Command("node", "testdata/verify-webhooks.mjs", library)
	verify.Stdin = bytes.NewReader(input)
	output, err := verify.CombinedOutput()
	var got []bool
	if err != nil || json.Unmarshal(output, &got) != nil {
		t.Fatalf("%v: %s", err, output)
	}
	equal(t, "accepted", got, want)
}

func TestADeliveryIsRetriedForADayThroughARestartAndCanBeSentAgain(t *testing.T) {
	t.Parallel()
	r := rig.NewReceiver(t)
	r.Answer(http.StatusInternalServerError)
	dir := t.TempDir()
	s := start(t, callingLoopback, func(c *node.Config) { c.DataDir = dir })
	w := s.subscribe(r.URL, linkEvents)
	made := s.create(object{"longUrl": page})
	first := request(t, r, 0)
	d := s.awaitAttempts(w, first.ID, 1)
	equal(t, "the delivery", []any{d.State, d.Status, d.Subject}, []any{"pending", 500, made.ShortURL})

	var pauses []time.Duration
	for len(pauses) < 4 {
		pause := d.NextAttemptAt.Sub(*d.LastAttemptAt)
		pauses = append(pauses, pause)
		s.clock.advance(pause)
		d = s.awaitAttempts(w, d.ID, d.Attempts+1)
	}
	if pauses[3] < 4*pauses[0] {
		t.Errorf("the pauses are %v", pauses)
	}
	s.stop()

	clock := s.clock
	clock.advance(23 * time.Hour)
	s = start(t, callingLoopback, func(c *node.Config) { c.DataDir, c.Now = dir, clock.now })
	d = s.awaitAttempts(w, d.ID, d.Attempts+1)
	equal(t, "after 23 hours", d.State, "pending")
	eventually(t, "it is counted", func() bool { return s.metric("ringlet_webhook_waiting") == 1 })
	clock.advance(time.Hour)
	d = s.awaitAttempts(w, d.ID, d.Attempts+1)
	equal(t, "after a day", []any{d.State, s.metric("ringlet_webhook_given_up_total")}, []any{"failed", 1})

	r.Answer(http.StatusOK)
	for range 2 {
		s.resend(w, d.ID).is(202)
		d = s.awaitAttempts(w, d.ID, d.Attempts+1)
		equal(t, "sent again", []any{d.State, d.Error}, []any{"delivered", ""})
	}
	for _, again := range r.Requests() {
		equal(t, "each request", []string{again.ID, again.Body}, []string{first.ID, first.Body})
	}
	clock.advance(7 * day)
	s.resend(w, d.ID).refused(404, "7 days")
}

func TestSendingAgainEndsTheEarlierRetries(t *testing.T) {
	t.Parallel()
	s, r, w := withWebhook(t, "link.created")
	r.Answer(http.StatusInternalServerError)
	s.create(object{"longUrl": page})
	id := s.awaitAttempts(w, request(t, r, 0).ID, 1).ID
	s.clock.advance(time.Minute)
	s.resend(w, id).is(202)
	eventually(t, "the earlier retries have ended", func() bool { return s.metric("ringlet_webhook_waiting") == 1 })
}

func TestPausesHoldWhenTheClockIsSetBack(t *testing.T) {
	t.Parallel()
	s, r, w := withWebhook(t, "link.updated")
	r.Answer(http.StatusInternalServerError)
	s.create(object{"longUrl": page, "alias": "a"})
	s.edit("a", object{"title": "New"}).is(200)
	first := request(t, r, 0)
	began := time.Now()
	s.clock.advance(-2 * time.Hour)
	s.awaitAttempts(w, first.ID, 3)
	if took := time.Since(began); took < time.Second {
		t.Errorf("two more attempts came in %v", took)
	}
}

func TestAReceiverThatHangsHoldsNobodyElseUp(t *testing.T) {
	t.Parallel()
	var hanging atomic.Int64
	release := make(chan struct{})
	slow := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		hanging.Add(1)
		<-release
	}))
	defer slow.Close()
	defer close(release)
	s, r, _ := withWebhook(t, "link.created")
	s.newKey(object{"workspace": "team", "scopes": scopes("read")})
	s.subscribe(slow.URL, []string{"link.created", "clicks.counted"}, in("team")...)
	for range 100 {
		s.click(s.create(object{"longUrl": page, "reuse": false}, in("team")...).Code).leadsTo(page)
	}
	eventually(t, "the receiver hangs", func() bool { return hanging.Load() > 0 })

	r.AwaitTold(t, "link.created "+s.create(object{"longUrl": page}).Code)
	if waiting := s.metric("ringlet_webhook_waiting"); waiting < 50 {
		t.Errorf("only %d deliveries still wait", waiting)
	}
}

func TestAWebhookReachesLoopbackOnlyIfAllowedAndFollowsNoRedirect(t *testing.T) {
	t.Parallel()
	r := rig.NewReceiver(t)
	guarded := start(t)
	guarded.call(http.MethodPost, webhooksPath, object{"url": r.URL, "events": linkEvents}).refused(422, "url", "--webhook-networks")
	// A name shows where it leads only when it is called.
	byName := strings.Replace(r.URL, "127.0.0.1", "localhost", 1)
	refused := guarded.test(guarded.subscribe(byName, linkEvents))
	equal(t, "the test", refused.State, "failed")
	mentions(t, refused.Error, "--webhook-networks")

	redirecting := httptest.NewServer(http.RedirectHandler(r.URL, http.StatusTemporaryRedirect))
	defer redirecting.Close()
	s := start(t, callingLoopback)
	w := s.subscribe(redirecting.URL, linkEvents)
	mentions(t, s.test(w).Error, "307", "not followed")
	equal(t, "requests", len(r.Requests()), 0)

	s.call(http.MethodPatch, w.path(), object{"url": byName}).is(200)
	equal(t, "the test", s.test(w).State, "delivered")
	equal(t, "its type", request(t, r, 0).Type, "webhook.test")
}

func TestWebhooksAreCheckedAndKeepTheirSecrets(t *testing.T) {
	t.Parallel()
	r := rig.NewReceiver(t)
	s := start(t, callingLoopback)
	for cause, body := range map[string]object{
		"whole http or https URL": {"url": "localhost/hook", "events": linkEvents},
		"port":                    {"url": "http://localhost:70000", "events": linkEvents},
		"2048 bytes":              {"url": r.URL + strings.Repeat("/a", 1024), "events": linkEvents},
		"one or more of":          {"url": r.URL},
		`"link.made" is not`:      {"url": r.URL, "events": []string{"link.made"}},
	} {
		s.call(http.MethodPost, webhooksPath, body).refused(422, cause)
	}

	w := s.subscribe(strings.Replace(r.URL, "//", "//ann:sesame@", 1)+"/token", []string{"link.deleted", "link.created", "link.deleted"})
	equal(t, "events", w.Events, []string{"link.created", "link.deleted"})
	s.call(http.MethodPatch, w.path(), object{"url": w.URL}).is(200)
	s.call(http.MethodPatch, w.path(), object{"url": w.URL + "2"}).refused(422, "give the password again")
	s.test(w)
	equal(t, "the receiver's login", request(t, r, 0).Header.Get("Authorization"), "Basic YW5uOnNlc2FtZQ==")
	shown := s.call(http.MethodGet, webhooksPath, nil).body + s.call(http.MethodGet, w.path(), nil).body
	audited := s.call(http.MethodGet, auditPath, nil).body
	mentions(t, audited, "webhook.created", "webhook.updated")
	if all := shown + audited; strings.Contains(all, "whsec_") || strings.Contains(all, "sesame") || strings.Contains(audited, "token") {
		t.Errorf("a secret is shown: %s", all)
	}

	for range 9 {
		s.subscribe(r.URL, []string{"job.finished"})
	}
	s.call(http.MethodPost, webhooksPath, object{"url": r.URL, "events": linkEvents}).refused(409, "10 webhooks")
	r.Answer(http.StatusBadGateway)
	s.create(object{"longUrl": page})
	request(t, r, 1)
	s.call(http.MethodDelete, w.path(), nil).is(204)
	eventually(t, "its deliveries no longer wait", func() bool { return s.metric("ringlet_webhook_waiting") == 0 })
}
