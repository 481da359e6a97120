package node_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"ringlet/node"
)

func TestCreateKeepsEveryField(t *testing.T) {
	t.Parallel()
	s := start(t)
	now := s.clock.now().Truncate(time.Second).Add(time.Hour)
	s.clock.holdAt(now)
	made := s.create(object{
		"longUrl": page, "alias": "sale", "domain": "SHORT.test", "title": "Thé <b>", "tags": []string{" b ", "a", "b"},
		"ref": "msg-1", "ttl": "12h", "redirect": 308,
	})
	equal(t, "link", made, link{
		Code: "sale", ShortURL: baseURL + "/sale", LongURL: page, Domain: "short.test", Title: "Thé <b>", Tags: []string{"b", "a"},
		Ref: "msg-1", CreatedAt: now, ExpiresAt: new(now.Add(12 * time.Hour)), Redirect: 308,
	})
	equal(t, "stored link", s.get("sale").has("Cache-Control", "private, no-store").link(200), made)
}

func TestBareLinkShowsEveryField(t *testing.T) {
	t.Parallel()
	// The media type is the one that curl -d sends.
	got := decode[object](start(t).post(object{"longUrl": page}, "Content-Type", "application/x-www-form-urlencoded").is(201))
	admin := object{"kind": "key", "name": "admin", "id": "admin"}
	equal(t, "link", got, object{
		"code": got["code"], "shortUrl": fmt.Sprint(baseURL, "/", got["code"]), "longUrl": page, "domain": "short.test", "title": "",
		"tags": []any{}, "ref": "", "createdAt": got["createdAt"], "expiresAt": nil, "redirect": 302.0, "disabled": false,
		"state": "active", "workspace": "default", "createdBy": admin, "updatedBy": admin, "updatedAt": got["createdAt"], "etag": got["etag"],
		"hasPassword": false,
	})
}

func TestCodeStyles(t *testing.T) {
	t.Parallel()
	lengths := map[string]int{"snowflake": 9, "compact": 7}
	for configured := range lengths {
		s := start(t, func(c *node.Config) { c.CodeStyle = configured })
		equal(t, "length by default", len(s.create(object{"longUrl": page}).Code), lengths[configured])
		for style, length := range lengths {
			made := s.create(object{"longUrl": page, "style": style})
			equal(t, "length of "+style, len(made.Code), length)
			s.visit(made.Code).leadsTo(page)
		}
	}
}

func TestCaseMatters(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "Promo"})
	s.create(object{"longUrl": otherPage, "alias": "promo"})
	s.visit("Promo").leadsTo(page)
	s.visit("promo").leadsTo(otherPage)
	s.visit("PROMO").is(404)
	s.create(object{"longUrl": "https://example.com/test"})
	s.create(object{"longUrl": "https://example.com/TeSt"})
	s.holds(4)
}

func TestRefusedAliases(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, alias := range []string{
		"api", "rest", "-", ".well-known", "robots.txt", "favicon.ico", "a?b", "a#b", "/", "..", "a b", "a/b", ".a", "a.", "é",
		"a%20",
	} {
		s.post(object{"longUrl": page, "alias": alias}).refused(422, "alias", alias)
	}
	s.holds(0)
}

func TestAliasesThatResembleRoutes(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, alias := range []string{"batch", "links", "shorten", "API", "apis", "-a", "v1.2_b", "metrics"} {
		s.create(object{"longUrl": page, "alias": alias})
		s.visit(alias).leadsTo(page)
		equal(t, "code", s.get(alias).link(200).Code, alias)
		s.delete(alias).is(204)
	}
}

func TestTakenAliasIsNotReplaced(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, made := range []link{s.create(object{"longUrl": page, "alias": "mine"}), s.create(object{"longUrl": page})} {
		s.post(object{"longUrl": otherPage, "alias": made.Code}).refused(409, made.Code, "taken")
		s.visit(made.Code).leadsTo(page)
	}
}

func TestCreatesAtOnce(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		callers  int
		body     func(i int) object
		statuses map[int]int
		links    int
	}{
		"different URLs": {100, func(i int) object { return object{"longUrl": fmt.Sprint(page, i)} }, map[int]int{201: 100}, 100},
		"one alias": {20, func(i int) object { return object{"longUrl": fmt.Sprint(page, i), "alias": "one"} },
			map[int]int{201: 1, 409: 19}, 1},
		"one URL": {20, func(int) object { return object{"longUrl": page} }, map[int]int{201: 1, 200: 19}, 1},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			statuses, codes := atOnce(c.callers, func(i int) reply { return s.post(c.body(i)) })
			equal(t, "statuses", statuses, c.statuses)
			equal(t, "codes", codes, c.links)
			s.holds(c.links)
		})
	}
}

func TestTextbookRoutes(t *testing.T) {
	t.Parallel()
	s := start(t)
	made := s.call(http.MethodPost, "/api/v1/data/shorten", object{"longUrl": page}).link(201)
	equal(t, "reused link", s.call(http.MethodPost, "/api/urls/shorten", object{"longUrl": page}).link(200), made)
	for _, prefix := range []string{"api/v1/", "api/urls/"} {
		s.visit(prefix + made.Code).leadsTo(page)
		s.visit(prefix + made.Code + ").").leadsTo(page)
		s.send(http.MethodHead, s.node.URL()+"/"+prefix+made.Code, nil).leadsTo(page)
		s.visit(prefix+"nothing").shows(404, "not found")
	}
	s.create(object{"longUrl": page, "alias": "links"})
	s.visit("api/v1/links").refused(401, "key")
	s.visit("api/urls/links").leadsTo(page)
}
