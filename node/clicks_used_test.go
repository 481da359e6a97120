package node_test

import (
	"net/http"
	"testing"
	"time"
)

// usage is what the API shows of a link's limit.
type usage struct {
	State      string
	ClicksUsed int
}

// useClicks has a person open a link again and again, and expects to be let through so many times.
func (s *server) useClicks(code string, clicks int) {
	s.t.Helper()
	for range clicks {
		s.visit(code, "User-Agent", iPhone).leadsTo(page)
	}
}

func (s *server) isUsedUp(code string, clicks int) {
	s.t.Helper()
	s.visit(code, "User-Agent", iPhone).is(410)
	equal(s.t, code, decode[usage](s.get(code).is(200)), usage{"used-up", clicks})
}

func TestEveryAnswerShowsTheClicksUsed(t *testing.T) {
	t.Parallel()
	s := start(t)
	once := object{"longUrl": page, "alias": "once", "maxClicks": 1}
	equal(t, "a new link", decode[object](s.post(once, "Idempotency-Key", "1").is(201))["clicksUsed"], any(0.0))
	s.create(object{"longUrl": page, "alias": "falls", "maxClicks": 1, "fallbackUrl": otherPage})
	s.create(object{"longUrl": page, "alias": "open", "maxClicks": 3})
	equal(t, "a link without a limit", decode[object](s.post(object{"longUrl": page, "alias": "plain"}))["clicksUsed"], nil)
	for _, code := range []string{"once", "falls", "open", "plain"} {
		s.useClicks(code, 1)
	}

	usedUp := usage{"used-up", 1}
	s.isUsedUp("once", 1)
	equal(t, "an edit", decode[usage](s.edit("once", object{"title": "T"}).is(200)), usedUp)
	equal(t, "a repeated create", decode[usage](s.post(once, "Idempotency-Key", "1").is(201)), usedUp)
	equal(t, "a repeated import", s.importUsage(object{"longUrl": page, "code": "once", "maxClicks": 1}), usedUp)
	equal(t, "a trial", decode[usage](s.call(http.MethodPost, "/api/v1/trials", object{"code": "once"}).is(200)).State, "used-up")
	listed := func(query string) []usage {
		return decode[struct{ Links []usage }](s.call(http.MethodGet, linksPath+query, nil).is(200)).Links
	}
	equal(t, "a list", listed(""), []usage{{"active", 0}, {"active", 1}, {"fallback", 1}, usedUp})
	equal(t, "a search", listed("?q="+baseURL+"/once"), []usage{usedUp})
	equal(t, "used up", s.list("state=used-up"), []string{"once"})
	equal(t, "active", s.list("state=active"), []string{"plain", "open"})
}

func TestOnlyANewLinkStartsItsCountAgain(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.newKey(object{"name": "k", "workspace": "other", "scopes": scopes("read")})
	s.create(object{"longUrl": page, "alias": "a", "maxClicks": 2})
	s.useClicks("a", 2)
	s.isUsedUp("a", 2)

	equal(t, "raised", decode[usage](s.edit("a", object{"maxClicks": 3})), usage{"active", 2})
	s.useClicks("a", 1)
	s.restore("a", object{"change": s.history("a")[0].ID}).is(200)
	s.isUsedUp("a", 3)

	s.edit("a", object{"maxClicks": nil}).is(200)
	s.useClicks("a", 2)
	s.edit("a", object{"maxClicks": 3, "ttl": "1h"}).is(200)
	s.isUsedUp("a", 3)

	s.clock.advance(2 * time.Hour)
	s.edit("a", object{"expiresAt": nil}).is(200)
	s.delete("a").is(204)
	s.restore("a", object{}).is(200)
	for _, workspace := range []string{"other", "default"} {
		s.call(http.MethodPost, linksPath+"/a/move", object{"workspace": workspace}).is(200)
	}
	s.isUsedUp("a", 3)

	s.delete("a").is(204)
	s.create(object{"longUrl": page, "alias": "a", "maxClicks": 1})
	replacement := object{"longUrl": page, "alias": "a", "maxClicks": 2, "replace": true}
	s.post(replacement).refused(409, "taken")
	s.useClicks("a", 1)
	s.isUsedUp("a", 1)

	s.post(object{"longUrl": page, "alias": "a"}).refused(409, "taken")
	s.create(replacement)
	s.useClicks("a", 2)
	s.isUsedUp("a", 2)
}

// importUsage imports one row, and returns what the answer shows of its link.
func (s *server) importUsage(row object) usage {
	s.t.Helper()
	answer := s.call(http.MethodPost, "/api/v1/imports", object{"links": []object{row}}).is(200)
	return decode[struct{ Results []struct{ Link usage } }](answer).Results[0].Link
}

func TestAnImportBringsItsClicksUsedAndNeverLowersThem(t *testing.T) {
	t.Parallel()
	s := start(t)
	row := func(used int) object {
		return object{"longUrl": page, "code": "a", "tags": []string{"c"}, "maxClicks": 9, "clicksUsed": used}
	}
	update := func(used int) usage {
		fields := row(used)
		fields["existing"], fields["campaign"] = "update", []string{"c"}
		return s.importUsage(fields)
	}
	for _, bad := range s.importRows([]object{row(-1), row(1_000_000_001)}, false) {
		equal(t, "status of a bad count", bad.Status, 422)
		mentions(t, bad.Error.Detail, "clicksUsed")
	}
	equal(t, "imported", s.importUsage(row(5)), usage{"active", 5})
	s.useClicks("a", 1)
	s.edit("a", object{"title": "T"}).is(200)
	equal(t, "updated from an older file", update(2), usage{"active", 6})
	equal(t, "updated from a newer file", update(8), usage{"active", 8})
	equal(t, "updated from the older file again", update(2), usage{"active", 8})

	// The version before the edit has the lower count.
	edit := s.history("a")[0].ID
	s.delete("a").is(204)
	s.restore("a", object{"change": edit}).is(200)
	s.useClicks("a", 1)
	s.isUsedUp("a", 9)
}
