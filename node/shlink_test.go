package node_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"testing"

	"ringlet/node"
)

type shortURL struct {
	ShortCode, LongURL, Title, Domain string
	Tags                              []string
	VisitsSummary                     visitsSummary
}

type visitsSummary struct{ Total, NonBots, Bots int }

type shlinkList struct {
	ShortURLs struct {
		Data       []shortURL
		Pagination struct{ TotalItems, PagesCount int }
	}
}

// rest calls Shlink's API, with the admin key unless headers give another.
func (s *server) rest(method, path string, body any, headers ...string) reply {
	return s.send(method, s.node.URL()+"/rest/v3"+path, body, append([]string{"X-Api-Key", adminKey}, headers...)...)
}

func (k key) inHeader() []string { return []string{"X-Api-Key", k.Key} }

func (s *server) shorten(body any, headers ...string) shortURL {
	s.t.Helper()
	return decode[shortURL](s.rest("POST", "/short-urls", body, headers...).is(200))
}

// listsShortURLs checks the codes that queries give.
func (s *server) listsShortURLs(queries map[string]string) {
	s.t.Helper()
	for query, want := range queries {
		var codes []string
		for _, u := range decode[shlinkList](s.rest("GET", "/short-urls?"+query, nil).is(200)).ShortURLs.Data {
			codes = append(codes, u.ShortCode)
		}
		equal(s.t, query, strings.Join(codes, " "), want)
	}
}

// fails checks for one of Shlink's types of error.
func (r reply) fails(status int, kind string, parts ...string) {
	r.t.Helper()
	r.is(status).has("Content-Type", "application/problem+json").has("Access-Control-Allow-Origin", "*")
	equal(r.t, "type", decode[problem](r).Type, "https://shlink.io/api/error/"+kind)
	mentions(r.t, r.body, parts...)
}

func (r reply) isInvalid(field string) {
	r.t.Helper()
	r.fails(400, "invalid-data", `"invalidElements":["`+field+`"]`)
}

func TestShlinkCreatesAndEdits(t *testing.T) {
	t.Parallel()
	s := start(t)
	blank := object{
		"longUrl": page, "customSlug": "", "domain": nil, "title": nil, "tags": nil, "validSince": "", "validUntil": nil, "maxVisits": nil,
		"shortCodeLength": nil, "findIfExists": false, "crawlable": false, "validateUrl": true, "deviceLongUrls": object{"ios": nil},
	}
	first := s.shorten(blank)
	s.visit(first.ShortCode + "?a=b").leadsTo(page + "?a=b")
	bare := object{"longUrl": page, "forwardQuery": false}
	earlier := s.shorten(bare)
	equal(t, "a URL gets a new link each time", s.shorten(bare).ShortCode != earlier.ShortCode, true)
	random := object{"longUrl": page, "shortCodeLength": "6", "pathPrefix": "go/"}
	prefixed := s.shorten(random, "Idempotency-Key", "once")
	equal(t, "the code's prefix and length", []any{prefixed.ShortCode[:3], len(prefixed.ShortCode)}, []any{"go-", 9})
	equal(t, "a retry", s.shorten(random, "Idempotency-Key", "once"), prefixed)
	form := s.shorten("longUrl="+page+"&customSlug=my+sale&tags[]=a&tags[]=b", "Content-Type", "application/x-www-form-urlencoded")
	equal(t, "a form", form, shortURL{ShortCode: "my-sale", LongURL: page, Tags: []string{"a", "b"}})

	for field, value := range (object{
		"longUrl": "javascript:alert(1)", "customSlug": "rest", "pathPrefix": "a?", "shortCodeLength": 3, "domain": "unknown.test",
		"maxVisits": 0, "validSince": "soon", "crawlable": true, "password": "secret", "tags": []any{object{}}, "findIfExists": "perhaps",
	}) {
		s.rest("POST", "/short-urls", object{"longUrl": page, field: value}).isInvalid(field)
	}
	s.rest("POST", "/short-urls", "{").fails(400, "malformed-request-body")
	s.rest("POST", "/short-urls", padded("{}", 65<<10)).is(413)
	s.holds(5)

	s.create(object{"longUrl": page, "alias": "own", "tags": []string{"Spring Sale"}, "ref": "ann", "password": "open sesame"})
	read := decode[object](s.rest("GET", "/short-urls/own", nil).is(200))
	equal(t, "a link that is sent back", decode[object](s.rest("PATCH", "/short-urls/own", read).is(200)), read)
	equal(t, "it keeps its password", s.hasPassword("own"), true)

	s.rest("PATCH", "/short-urls/my-sale", object{"validUntil": "2020-01-01T00:00:00+0100"}).is(200)
	s.visit("my-sale").is(410)
	again := object{"longUrl": otherPage, "customSlug": "my-sale"}
	s.rest("POST", "/short-urls", again).fails(400, "non-unique-slug")
	s.rest("DELETE", "/short-urls/my-sale", nil).is(204)
	s.shorten(again)
	s.visit("my-sale").leadsTo(otherPage)

	s.importRows([]object{{"longUrl": page, "code": "docs/a b"}}, false)
	for _, path := range []string{"docs/a%20b", "docs%2Fa%20b?domain=short.test", "docs/a%20b/redirect-rules"} {
		mentions(t, s.rest("GET", "/short-urls/"+path, nil).is(200).body, page)
	}
	s.rest("GET", "/short-urls/own?domain=unknown.test", nil).fails(404, "short-url-not-found", `"domain":"unknown.test"`)
}

func TestShlinkFindIfExists(t *testing.T) {
	t.Parallel()
	s := start(t)
	split := object{"split": list(side(page, 1), side(otherPage, 1))}
	for _, unasked := range []object{{"ref": "ann"}, {"password": "open sesame"}, {"maxClicks": 1}, {"ttl": "1h"}, split} {
		unasked["longUrl"] = page
		s.create(unasked)
	}
	var requests sync.WaitGroup
	for range 8 {
		requests.Go(func() { s.rest("POST", "/short-urls", object{"longUrl": page, "findIfExists": true}) })
	}
	requests.Wait()
	s.holds(6)

	for i, more := range []object{
		{"tags": []string{"a", "b"}}, {"tags": []string{"a"}}, {"maxVisits": 2}, {"validUntil": "2030-01-01"}, {"customSlug": "sale"},
	} {
		more["longUrl"], more["findIfExists"] = page, true
		equal(t, fmt.Sprint(more), s.shorten(more), s.shorten(more))
		s.holds(7 + i)
	}
	s.rest("POST", "/short-urls", object{"longUrl": otherPage, "customSlug": "sale", "findIfExists": true}).fails(400, "non-unique-slug")

	s.shorten(object{"longUrl": otherPage, "title": "Hidden"})
	writer := s.newKey(object{"scopes": scopes("write")}).inHeader()
	own := s.shorten(object{"longUrl": otherPage, "findIfExists": true}, writer...)
	equal(t, "the title that a key without read sees", own.Title, "")
	equal(t, "its own link", s.shorten(object{"longUrl": otherPage, "findIfExists": true}, writer...), own)
}

func TestShlinkLists(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.call("POST", domainsPath, object{"name": "go.test"}).is(201)
	s.importRows([]object{
		{"code": "a", "longUrl": page, "title": "Zebra", "tags": scopes("x"), "createdAt": "2026-01-01T00:00:00.5Z", "importedClicks": 7},
		{"code": "B", "longUrl": otherPage, "title": "apple", "tags": scopes("x", "y"), "createdAt": "2026-02-01T00:00:00Z", "maxClicks": 1},
		{"code": "c", "longUrl": page, "tags": scopes("y"), "createdAt": "2026-03-01T00:00:00Z", "expiresAt": "2027-02-28T00:00:00Z"},
	}, false)
	s.shorten(object{"longUrl": page, "customSlug": "d", "domain": "go.test"}, s.newKey(object{"scopes": scopes("write")}).inHeader()...)
	s.shorten(object{"longUrl": page, "tags": scopes("x")}, s.newKey(object{"workspace": "team", "scopes": scopes("write")}).inHeader()...)
	s.click("B").leadsTo(otherPage)
	s.click("a")
	s.visit("a", "User-Agent", "Googlebot/2.1")
	s.stats("links/a", "", 2)
	s.stats("links/B", "", 1)

	s.listsShortURLs(map[string]string{
		"": "d c B a", "itemsPerPage=3&page=2": "a", "page=9": "", "itemsPerPage=-1&searchTerm=&domain=": "d c B a",
		"orderBy=shortCode": "a B c d", "orderBy=title-DESC": "a B d c", "orderBy=longUrl-ASC": "B d c a", "orderBy=visits-DESC": "a B d c",
		"searchTerm=EBR": "a", "searchTerm=m/oth": "B", "searchTerm=go.te": "d", "searchTerm=y": "c B",
		"tags[]=X": "B a", "tags[]=x&tags[]=y": "c B a", "tags[0]=x&tags[1]=y&tagsMode=all": "B",
		"excludeTags[]=x&excludeTags[]=y": "d", "excludeTags[]=x&excludeTags[]=y&excludeTagsMode=all": "d c a",
		"startDate=2026-02-01T01:00:00+01:00": "d c B", "endDate=2026-01-01T00:00:00Z": "a", "endDate=1960-01-01": "",
		"excludeMaxVisitsReached=true": "d c a", "excludePastValidUntil=true": "d B a", "apiKeyName=test": "d",
		"domain=DEFAULT": "c B a", "domain=go.test": "d", "domain=unknown.test": "",
	})
	for _, field := range []string{"page", "itemsPerPage", "orderBy", "tagsMode", "startDate", "excludePastValidUntil", "tag"} {
		s.rest("GET", "/short-urls?"+field+"=nonsense", nil).isInvalid(field)
	}
	s.rest("GET", "/short-urls?tags[]=", nil).isInvalid("tags")

	equal(t, "visits", decode[shortURL](s.rest("GET", "/short-urls/a", nil)).VisitsSummary, visitsSummary{Total: 9, NonBots: 8, Bots: 1})
	mentions(t, s.rest("GET", "/visits", nil).body, `"nonOrphanVisits":{"bots":1,"nonBots":9,"total":10}`)
	s.rest("PUT", "/tags", object{"oldName": "x", "newName": "z"}).is(204)
	mentions(t, s.rest("GET", "/tags/stats?orderBy=visits-DESC&itemsPerPage=1", nil).body,
		`[{"shortUrlsCount":2,"tag":"z","visitsSummary":{"bots":1,"nonBots":9,"total":10}}]`, `"totalItems":2`)
	mentions(t, s.rest("GET", "/tags?searchTerm=Y", nil).body, `"data":["y"]`)

	// This is how a rename that was cut short leaves them.
	s.edit("c", object{"tags": scopes("w")}).is(200)
	s.rest("PUT", "/tags", object{"oldName": "y", "newName": "w"}).is(204)
	s.listsShortURLs(map[string]string{"tags[]=w": "c B"})
	s.shorten(object{"longUrl": page, "tags": scopes("y")})
	s.rest("PUT", "/tags", object{"oldName": "y", "newName": "w"}).fails(409, "tag-conflict")
}

func TestShlinkRules(t *testing.T) {
	t.Parallel()
	s := start(t)
	const path = "/short-urls/sale/redirect-rules"
	s.shorten(object{"longUrl": page, "customSlug": "sale", "forwardQuery": false})
	is := func(kind string, key, value any) any {
		return object{"type": kind, "matchKey": key, "matchValue": value}
	}
	rules := func(conditions ...any) object {
		return object{"defaultLongUrl": page, "redirectRules": list(object{"longUrl": otherPage, "priority": 1.0, "conditions": conditions})}
	}
	sent := rules(is("device", nil, "mobile"), is("language", nil, "de-AT"), is("query-param", "a", "b"),
		is("valueless-query-param", "c", nil), is("ip-address", nil, "127.0.0.1"),
		is("after-date", nil, "2027-01-01T00:00:00+00:00"), is("before-date", nil, "2030-01-01T00:00:00+00:00"))
	equal(t, "the rules", decode[object](s.rest("POST", path, sent).is(200)), sent)
	s.visit("sale?a=b&c", "User-Agent", iPhoneAgent, "Accept-Language", "de-AT").leadsTo(otherPage)
	s.visit("sale?a=b&c", "Accept-Language", "de-AT").leadsTo(page)

	for _, refused := range []object{
		{}, rules(), rules(is("geolocation-city-name", nil, "Graz")), rules(is("any-value-query-param", "a", nil)),
		rules(is("browser", nil, "firefox")), rules(is("device", nil, "toaster")), rules(is("language", nil, "de"), is("language", nil, "fr")),
	} {
		s.rest("POST", path, refused).isInvalid("redirectRules")
	}
	equal(t, "the rules after refusals", decode[object](s.rest("GET", path, nil).is(200)), sent)

	s.edit("sale", object{"rules": list(rule(otherPage, object{"country": scopes("DE", "AT"), "language": scopes("de", "en")}))}).is(200)
	equal(t, "the rules for two lists", len(decode[struct{ RedirectRules []any }](s.rest("GET", path, nil)).RedirectRules), 4)
	s.edit("sale", object{"rules": list(rule(otherPage, object{"device": scopes("tv")}))}).is(200)
	mentions(t, s.rest("GET", path, nil).is(501).body, "devices tv")
	s.rest("POST", path, sent).is(501)
	s.rest("POST", path, object{"redirectRules": []any{}}).is(200)
	s.edit("sale", object{"split": list(side(page, 1), side(otherPage, 1))}).is(200)
	mentions(t, s.rest("GET", path, nil).is(501).body, "splits")
}

func TestShlinksAPIIsGuardedLikeRingletsOwn(t *testing.T) {
	t.Parallel()
	toFile, readLog := logToFile(t)
	s := start(t, toFile, func(c *node.Config) { c.FailedLoginRate = 1 })
	const shorten = "/short-urls/shorten?longUrl=" + page + "&apiKey="
	noKey := []string{"X-Api-Key", ""}
	s.shorten(object{"longUrl": page, "customSlug": "sale", "title": "Hidden"})
	mentions(t, s.rest("GET", shorten+adminKey+"&format=txt", nil, noKey...).is(200).has("Content-Type", "text/plain").body, baseURL)
	s.rest("HEAD", shorten+adminKey, nil).is(405)
	equal(t, "calls counted", s.metric(`ringlet_api_requests_total{operation="shlinkShortenUrl",status="200"}`), 1)

	s.rest("OPTIONS", "/short-urls", nil, "X-Api-Key", "", "Access-Control-Request-Headers", "x-api-key").is(204).
		has("Access-Control-Allow-Origin", "*").has("Access-Control-Allow-Headers", "x-api-key").has("Access-Control-Allow-Credentials", "")
	s.rest("GET", "/short-urls", nil, "X-Api-Key", "", "Cookie", "ringlet_session="+s.signIn(adminKey)).fails(401, "missing-authentication")
	s.rest("GET", "/short-urls?apiKey="+adminKey, nil, noKey...).fails(401, "missing-authentication")
	s.rest("GET", shorten+"wrong", nil, noKey...).fails(401, "invalid-api-key")
	s.rest("GET", "/tags", nil, "X-Api-Key", "wrong").is(429)
	s.rest("GET", "/nothing", nil).fails(404, "not-found")

	limited := s.newKey(object{"scopes": scopes("read"), "ratePerMinute": 1}).inHeader()
	s.rest("GET", "/tags", nil, limited...).is(200).has("Cache-Control", "private, no-store")
	equal(t, "Retry-After is set", s.rest("GET", "/tags", nil, limited...).is(429).header.Get("Retry-After") != "", true)
	s.rest("DELETE", "/tags?tags[]=a", nil, limited...).fails(403, "forbidden-tag-operation")
	s.rest("GET", "/short-urls/sale", nil, s.newKey(object{"workspace": "team", "scopes": scopes("read")}).inHeader()...).
		fails(404, "short-url-not-found")

	writer := s.newKey(object{"scopes": scopes("write")}).inHeader()
	s.rest("GET", "/short-urls/sale", nil, writer...).is(403)
	s.rest("PATCH", "/domains/redirects", object{"domain": "short.test"}, writer...).is(403)
	equal(t, "what a key without read sees of an edit", decode[object](s.rest("PATCH", "/short-urls/sale", object{"maxVisits": 3}, writer...)),
		object{"shortCode": "sale", "shortUrl": baseURL + "/sale", "domain": nil, "crawlable": false, "meta": object{"maxVisits": 3.0}})
	equal(t, "and of rules", s.rest("POST", "/short-urls/sale/redirect-rules", `{"redirectRules":[]}`, writer...).body, `{"redirectRules":[]}`)

	s.startMove()
	for _, route := range []string{
		"GET " + shorten + adminKey, "POST /short-urls", "PATCH /short-urls/sale", "DELETE /short-urls/sale",
		"POST /short-urls/sale/redirect-rules", "PATCH /short-urls/sale/redirect-rules", "PUT /tags", "DELETE /tags", "PATCH /domains/redirects",
	} {
		method, path, _ := strings.Cut(route, " ")
		mentions(t, s.rest(method, path, nil).is(http.StatusServiceUnavailable).body, "read-only")
	}
	s.listsShortURLs(map[string]string{"searchTerm=hidden": "sale"})
	s.holds(2)
	equal(t, "the log has the key", strings.Contains(readLog(), adminKey), false)
}

func TestShlinksAPIThroughAnEdge(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	e.visit(e.shorten(object{"longUrl": page}).ShortCode).leadsTo(page)
	equal(t, "origins allowed", e.rest("GET", "/health", nil).is(200).header.Values("Access-Control-Allow-Origin"), []string{"*"})
	e.cutOff()
	e.rest("GET", "/short-urls", nil).is(503).has("Access-Control-Allow-Origin", "*")
}
