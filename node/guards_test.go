package node_test

import (
	"bytes"
	"mime/multipart"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"ringlet/node"
)

const (
	asksForPassword = `name="password"`
	offersButton    = "Open the link"
)

// submit posts a form with a password, which may be empty.
func (s *server) submit(path, password string, headers ...string) reply {
	headers = append(headers, "Content-Type", "application/x-www-form-urlencoded")
	return s.send(http.MethodPost, s.node.URL()+"/"+path, url.Values{"password": {password}}.Encode(), headers...)
}

func (r reply) letsIn(location string) {
	r.t.Helper()
	r.is(http.StatusSeeOther).has("Location", location).has("Cache-Control", "private, no-store")
}

// showsForm checks for a page that cannot be framed, and says nothing of its link.
func (r reply) showsForm(status int, text string) {
	r.t.Helper()
	r.has("X-Frame-Options", "DENY").shows(status, text)
	equal(r.t, "the page gives something away", strings.Contains(r.body, "example.com") || strings.Contains(r.body, private), false)
}

func TestGuardsHoldByEveryWayIn(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *node.Config) { c.CDNTTL = time.Minute })
	s.call(http.MethodPost, domainsPath, object{"name": "go.test"}).is(201)
	for form, guard := range map[string]object{asksForPassword: {"password": password}, offersButton: {"maxClicks": 100}} {
		for host, status := range map[string]int{"short.test": 308, "go.test": 301} {
			guard["longUrl"], guard["domain"], guard["redirect"], guard["title"] = page, host, status, private
			guard["alias"] = map[string]string{asksForPassword: "locked", offersButton: "limited"}[form]
			code := s.create(guard).Code
			for _, path := range []string{
				code, strings.ToUpper(code), code + ").", code + "+", code + "+?continue", "api/v1/" + code, "api/urls/" + code,
				code + "?password=" + url.QueryEscape(password) + "&" + private,
			} {
				address := s.node.URL() + "/" + path
				s.visit(path, "Host", host).showsForm(200, form)
				s.send(http.MethodOptions, address, nil, "Host", host).showsForm(200, form)
				s.send(http.MethodHead, address, nil, "Host", host).showsForm(200, "")
				s.send(http.MethodPut, address, nil, "Host", host).has("Location", "")
				s.submit(path, password, "Host", host).letsIn(page)
			}
		}
	}
	s.submit("api/v1/unknown", password).refused(401, "key")
}

func TestThePasswordForm(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{
		"longUrl": page, "alias": "a", "password": password, "forwardQuery": true, "redirect": 307,
		"rules": []object{{"when": object{"query": object{"to": "other"}}, "longUrl": otherPage}},
	})
	s.click("a").showsForm(200, asksForPassword)
	s.submit("a", private).showsForm(403, "wrong")
	s.submit("a?password="+url.QueryEscape(password), "").showsForm(400, "Enter the password")
	s.submit("a", strings.Repeat("x", 100_000)).showsForm(400, asksForPassword)
	s.send(http.MethodPut, s.node.URL()+"/a", "password="+url.QueryEscape(password)).shows(405, "POST")
	s.submit("a?to=other", password, "Referer", baseURL+"/a").letsIn(otherPage + "?to=other")

	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	equal(t, "errors", []error{form.WriteField("password", password), form.Close()}, []error{nil, nil})
	s.send(http.MethodPost, s.node.URL()+"/a", body.String(), "Content-Type", form.FormDataContentType()).letsIn(page)

	got := s.stats("links/a", "", 2)
	equal(t, "people", got.Clicks, 2)
	equal(t, "kinds of referrer", len(got.Referrers), 1)

	s.edit("a", object{"password": "another"}).is(200)
	s.submit("a", password).showsForm(403, "wrong")
	// A form that was open while the password was removed must not send it on to the destination.
	s.edit("a", object{"password": nil}).is(200)
	s.send(http.MethodPost, s.node.URL()+"/a", "ringlet-form=1&password=another").letsIn(page)
}

func TestWrongPasswordsAreLimited(t *testing.T) {
	t.Parallel()
	s := start(t, func(c *node.Config) { c.TrustedProxies = []string{"127.0.0.1"} })
	s.create(object{"longUrl": page, "alias": "a", "password": password})
	s.clock.holdAt(s.clock.now())
	eventually(t, "a guess is refused", func() bool { return s.submit("a", "wrong").status == 429 })
	s.submit("a", password).has("Retry-After", "60").showsForm(429, "Too many wrong passwords")
	s.submit("a", password, "X-Forwarded-For", "203.0.113.7").letsIn(page)
	mentions(t, s.send(http.MethodGet, s.node.InternalURL()+"/metrics", nil).body, `ringlet_password_guesses_total{result="wrong"} 10`+"\n")

	s.edit("a", object{"password": password}).is(200)
	s.submit("a", password).letsIn(page)
}

func TestOnlyAPersonWhoGetsThroughUsesAClick(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a", "maxClicks": 2, "redirect": 301})
	s.visit("a", "User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)").showsForm(200, offersButton)
	s.visit("a", "User-Agent", "MobileSMS/1.0 CFNetwork/1490.0.4 Darwin/23.2.0").showsForm(200, offersButton)
	s.click("a", "Sec-Purpose", "prefetch").showsForm(200, offersButton)
	s.click("a+").showsForm(200, offersButton)
	s.send(http.MethodHead, s.node.URL()+"/a", nil, "User-Agent", iPhone).showsForm(200, "")
	s.send(http.MethodDelete, s.node.URL()+"/a", nil, "User-Agent", iPhone).shows(405, "POST")
	s.call(http.MethodPost, "/api/v1/blocklist", object{"hosts": []string{"example.com"}}).is(200)
	s.click("a").shows(410, "blocked")
	s.edit("a", object{"longUrl": "https://example.org/"}).is(200)

	s.click("a").is(301).has("Location", "https://example.org/").has("Cache-Control", "private, no-store")
	s.submit("a", "").letsIn("https://example.org/")
	for _, late := range []reply{s.visit("a"), s.click("a"), s.click("a+"), s.submit("a", "")} {
		late.shows(410, "used up")
	}
	equal(t, "people", s.stats("links/a", "", 2).Clicks, 2)

	s.edit("a", object{"fallbackUrl": "https://example.net/"}).is(200)
	s.visit("a").leadsTo("https://example.net/")
	s.click("a").leadsTo("https://example.net/")
	s.submit("a", "").letsIn("https://example.net/")
}

func TestAClickIsUsedOnlyAfterThePassword(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a", "maxClicks": 1, "password": password})
	s.click("a").showsForm(200, asksForPassword)
	s.submit("a", "wrong").showsForm(403, "wrong")
	statuses, _ := atOnce(50, func(int) reply { return s.submit("a", password) })
	equal(t, "statuses", statuses, map[int]int{303: 1, 410: 49})
	s.click("a").shows(410, "used up")
}
