package compat

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"ringlet/test/rig"
)

// story stores one of everything through the API, and remembers what it takes to ask for it again.
type story struct {
	t     *testing.T
	began time.Time

	sender, revoked apiKey
	// signedIn and signedOut are cookies.
	signedIn, signedOut string
	// links are the default workspace's, and theirs is the sender's.
	links  []rig.Link
	theirs rig.Link
	// repeats are writes that, sent again, find their earlier result.
	repeats []exchange
}

type apiKey struct{ ID, Key string }

const (
	bareURL  = "https://example.com/bare"
	password = "Sésame"
	// flushes of clicks are enough for a roll-up on Cassandra.
	flushes = 34
	phone   = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_0 like Mac OS X) AppleWebKit/605.1.15 " +
		"(KHTML, like Gecko) Version/18.0 Mobile/15E148 Safari/604.1"
)

// tell fills a node's store, and leaves the node stopped. rolledUp says when the
// store has rolled the clicks up.
func tell(t *testing.T, n *rig.Node, rolledUp func() error) *story {
	s := &story{t: t, began: time.Now().UTC()}
	// So that expired links too are purged within pastGoneFor.
	n.Flags = append(n.Flags, "--gone-for", "90d")
	rig.Check(t, n.Start())
	s.addSettings(n)
	s.addLinks(n)
	s.addDecidingLinks(n)
	s.changeLinks(n)
	s.repeatWrites(n)
	s.post(n, "blocklist", rig.Fields{"hosts": []string{blockedHost, "lifted.example"}, "reason": "reported"}, nil)
	rig.Check(t, n.Call(http.MethodDelete, "/api/v1/blocklist/lifted.example", nil, nil, http.StatusNoContent))

	// Each stop flushes the clicks, and leaves that flush as it is.
	for i := range flushes {
		s.click(n, i)
		rig.Check(t, n.Stop())
		rig.Check(t, n.Start())
	}
	rig.Eventually(t, rolledUp)
	rig.Eventually(t, func() error { return n.Answers(expiredAlias, http.StatusGone) })
	s.create(n, rig.Fields{"longUrl": "https://example.com/last", "style": "compact"})
	for i := range 3 {
		s.click(n, i)
	}
	rig.Check(t, n.Stop())
	return s
}

func (s *story) post(n *rig.Node, route string, body, answer any) {
	s.t.Helper()
	rig.Check(s.t, n.Call(http.MethodPost, "/api/v1/"+route, body, answer, http.StatusOK, http.StatusCreated))
}

func (s *story) create(n *rig.Node, fields rig.Fields) string {
	s.t.Helper()
	link, err := n.Create(fields)
	rig.Check(s.t, err)
	s.links = append(s.links, link)
	return link.Code
}

func (s *story) addSettings(n *rig.Node) {
	s.post(n, "domains", rig.Fields{"name": secondHost, "rootUrl": "https://example.com/home", "notFoundUrl": "https://example.com/lost"}, nil)
	rig.Check(s.t, n.Call(http.MethodPatch, "/api/v1/domains/"+mainHost, rig.Fields{"notFoundMessage": "Ask the sender."}, nil, http.StatusOK))
	s.post(n, "keys", rig.Fields{
		"name": "sender", "workspace": "marketing", "scopes": []string{"read", "write"}, "ratePerMinute": 600, "monthlyQuota": 1000,
	}, &s.sender)
	s.post(n, "keys", rig.Fields{"name": "leaked", "scopes": []string{"admin"}}, &s.revoked)
	rig.Check(s.t, n.Call(http.MethodDelete, "/api/v1/keys/"+s.revoked.ID, nil, nil, http.StatusNoContent))

	page := rig.NewClient(n.URL, "").With("X-Ringlet-CSRF", "1")
	for _, cookie := range []*string{&s.signedIn, &s.signedOut} {
		res, err := page.Do(http.MethodPost, "/api/session", rig.Fields{"key": s.sender.Key})
		rig.Check(s.t, err)
		*cookie, _, _ = strings.Cut(res.Header.Get("Set-Cookie"), ";")
	}
	rig.Check(s.t, page.With("Cookie", s.signedOut).Call(http.MethodDelete, "/api/session", nil, nil, http.StatusNoContent))
}

func (s *story) addLinks(n *rig.Node) {
	for _, fields := range []rig.Fields{
		{"longUrl": bareURL},
		{"longUrl": "https://example.com/m?to=1", "style": "snowflake", "ref": "message-1", "tags": []string{clickedTag}},
		{"longUrl": "https://example.com/m?to=2", "style": "compact", "ref": "message-2", "tags": []string{clickedTag}},
		{
			"alias": clickedAlias, "longUrl": "https://bücher.example/früh?a=1#top",
			"title": "Spring sale in Zürich", "tags": []string{clickedTag, "spring/2027"},
			"ref": "poster", "redirect": 307, "forwardQuery": true, "startsAt": "2026-01-01T00:00:00.001Z",
		},
		{"alias": clickedAlias, "domain": secondHost, "longUrl": "https://example.org/second", "redirect": 301, "cdnTtl": "1h"},
		{"alias": "mail", "longUrl": "mailto:help@example.com", "redirect": 308, "cdnTtl": "off"},
		{"alias": "month", "longUrl": "https://example.com/month", "ttl": "30d", "tags": []string{"ending"}},
		{"alias": "far", "longUrl": "https://example.com/far", "expiresAt": "9999-01-02T03:04:05.678Z"},
		{"alias": "early", "longUrl": "https://example.com/early", "startsAt": "2200-01-01T00:00:00Z"},
		{"alias": "fallen", "longUrl": "https://example.com/offer", "ttl": "1s", "fallbackUrl": "https://example.com/over"},
		{"alias": expiredAlias, "longUrl": "https://example.com/expired", "ttl": "1s"},
		{"alias": "blocked", "longUrl": "https://www." + blockedHost + "/login"},
		{"alias": "MixedCase", "longUrl": "https://example.com/mixed"},
		{"alias": "moved", "longUrl": "https://example.com/shop/shop/item", "tags": []string{"moving"}},
	} {
		s.create(n, fields)
	}
	var err error
	s.theirs, err = rig.NewClient(n.URL, s.sender.Key).Create(rig.Fields{"longUrl": bareURL})
	rig.Check(s.t, err)
}

func (s *story) addDecidingLinks(n *rig.Node) {
	to := func(page string) string { return "https://example.net/" + page }
	s.create(n, rig.Fields{
		"alias": "routed", "longUrl": to(""),
		"split": []rig.Fields{{"longUrl": to("a"), "weight": 2}, {"longUrl": to("b"), "weight": 1}},
		"rules": []rig.Fields{{"longUrl": to("rule"), "when": rig.Fields{
			"country": []string{"IN"}, "os": []string{"ios"}, "device": []string{"mobile"}, "language": []string{"hi"},
			"network": []string{"127.0.0.0/8"}, "query": rig.Fields{"a": "b&c"}, "after": "2020-01-01T00:00:00Z", "before": "2200-01-01T00:00:00Z",
		}}},
	})
	_, err := n.Edit(s.create(n, rig.Fields{"alias": "locked", "longUrl": to("locked")}), rig.Fields{"password": password})
	rig.Check(s.t, err)
	s.answer(n, visit(s.create(n, rig.Fields{"alias": "twice", "longUrl": to("twice"), "maxClicks": 2}), browser), http.StatusFound)
	s.answer(n, visit("routed", browser), http.StatusFound)
	files := rig.Fields{"appleAppSiteAssociation": rig.Fields{"webcredentials": rig.Fields{"apps": []string{"ABCDE12345.com.example"}}}}
	rig.Check(s.t, n.Call(http.MethodPatch, "/api/v1/domains/"+secondHost, files, nil, http.StatusOK))
}

func (s *story) changeLinks(n *rig.Node) {
	edited := s.create(n, rig.Fields{"longUrl": "https://old.example/draft", "title": "Draft", "tags": []string{"draft"}, "ttl": "1d"})
	_, err := n.Edit(edited, rig.Fields{
		"longUrl": "https://example.com/final", "title": "Final", "tags": []string{clickedTag}, "expiresAt": nil,
	})
	rig.Check(s.t, err)
	_, err = n.Edit(s.create(n, rig.Fields{"longUrl": "https://example.com/off", "style": "compact"}), rig.Fields{"disabled": true})
	rig.Check(s.t, err)
	rig.Check(s.t, n.Delete(s.create(n, rig.Fields{"longUrl": "https://example.com/gone", "tags": []string{clickedTag}})))
	rig.Check(s.t, n.Delete(s.create(n, rig.Fields{"longUrl": "https://example.com/gone", "alias": deletedAlias})))
}

func (s *story) repeatWrites(n *rig.Node) {
	retried := call(rig.AdminKey, http.MethodPost, "links/batch", rig.Fields{"links": []rig.Fields{
		{"longUrl": "https://example.com/retried", "ref": "retried"},
		{"longUrl": "https://example.com/retried", "style": "compact"},
	}})
	retried.Header["Idempotency-Key"] = "send-17"
	s.repeats = []exchange{
		retried,
		call(rig.AdminKey, http.MethodPost, "imports", rig.Fields{"links": []rig.Fields{
			{"code": "old/café", "longUrl": "https://example.com/imported", "createdAt": "2015-06-07T08:09:10Z", "importedClicks": 123456},
			{"key": "row-2", "longUrl": "https://example.com/keyed", "disabled": true},
		}}),
		// Only the link's memory of this replacement keeps it from matching again.
		call(rig.AdminKey, http.MethodPost, "tags/moving/edit",
			rig.Fields{"replacePrefix": rig.Fields{"from": "https://example.com/shop/", "to": "https://example.com/"}}),
	}
	for _, e := range s.repeats {
		s.answer(n, e, http.StatusOK)
	}
	s.links = append(s.links, rig.Link{Code: "old/café", Domain: mainHost})
}

func (s *story) click(n *rig.Node, i int) {
	visitors := []map[string]string{
		{"User-Agent": browser, "CF-IPCountry": "DE", "Referer": "https://news.example/today"},
		{"User-Agent": phone, "CF-IPCountry": "IN"},
		{"User-Agent": "Googlebot/2.1 (+http://www.google.com/bot.html)"},
	}
	click := exchange{Method: http.MethodGet, Host: mainHost, Path: "/" + clickedAlias, Header: visitors[i%len(visitors)]}
	s.answer(n, click, http.StatusTemporaryRedirect)
}
