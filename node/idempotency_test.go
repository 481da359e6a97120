package node_test

import (
	"net/http"
	"testing"
	"time"
)

const retryKey = "Idempotency-Key"

func TestRetryReturnsTheSameLink(t *testing.T) {
	t.Parallel()
	for name, body := range map[string]object{
		"generated": {"longUrl": page, "ref": "m1", "ttl": "30d"},
		"alias":     {"longUrl": page, "alias": "mine"},
		"bare":      {"longUrl": page},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			s := start(t)
			statuses, codes := atOnce(20, func(int) reply { return s.post(body, retryKey, "k") })
			equal(t, "statuses", statuses, map[int]int{201: 20})
			equal(t, "codes", codes, 1)
			first := s.get(s.list("")[0]).link(200)
			s.clock.advance(23 * time.Hour)
			equal(t, "retried link", s.create(body, retryKey, "k"), first)
			s.holds(1)
		})
	}
}

func TestRetryUndoesNoLaterChange(t *testing.T) {
	t.Parallel()
	s := start(t)
	for key, body := range map[string]object{"generated": {"longUrl": page, "ref": "m1"}, "alias": {"longUrl": page, "alias": "mine"}} {
		first := s.create(body, retryKey, key)
		s.edit(first.Code, object{"longUrl": otherPage}).is(200)
		equal(t, "link after an edit", s.create(body, retryKey, key), first)
		s.visit(first.Code).leadsTo(otherPage)
		s.delete(first.Code).is(204)
		equal(t, "link after a delete", s.create(body, retryKey, key), first)
		s.visit(first.Code).is(410)
	}
	s.holds(0)
}

func TestKeyIsBoundToItsBody(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.post(object{"longUrl": "not a url"}, retryKey, "k").refused(422, "longUrl") // leaves the key unused
	first := s.create(`{"longUrl":"`+page+`","ref":"a"}`, retryKey, "k")
	equal(t, "link for a respelt body", s.create(`{ "ref": "\u0061", "longUrl": "`+page+`" }`, retryKey, "k"), first)
	s.post(object{"longUrl": page, "ref": "b"}, retryKey, "k").refused(422, retryKey, "different body")
	s.call(http.MethodPost, batchPath, object{"links": manyLinks(1)}, retryKey, "k").refused(422, retryKey)
	s.holds(1)
	s.create(object{"longUrl": page, "ref": "a"}, retryKey, "another")
	s.holds(2)
}

func TestBatchRetry(t *testing.T) {
	t.Parallel()
	s := start(t)
	links := []any{
		object{"longUrl": page, "ref": "a"}, object{"longUrl": "not a url"}, object{"longUrl": page, "alias": "mine"},
		object{"longUrl": page}, object{"longUrl": page}, object{"colour": "red"}, object{"longUrl": page, "alias": "mine"},
	}
	first := s.batch(links, retryKey, "k")
	equal(t, "statuses", statusesOf(first), []int{201, 422, 201, 201, 200, 422, 409})
	equal(t, "retried results", s.batch(links, retryKey, "k"), first)
	s.holds(3)
}

func TestRetryAfterTheLinkExpired(t *testing.T) {
	t.Parallel()
	s := start(t)
	body := object{"longUrl": page, "expiresAt": s.clock.now().Add(time.Hour)}
	first := s.create(body, retryKey, "k")
	s.clock.advance(2 * time.Hour)
	equal(t, "retried link", s.create(body, retryKey, "k"), first)
	s.visit(first.Code).is(410)
	s.post(body, retryKey, "another").refused(422, "past")
}

func TestKeyIsFreeAfterADay(t *testing.T) {
	t.Parallel()
	s := start(t)
	body := object{"longUrl": page, "ref": "a"}
	s.create(body, retryKey, "k")
	s.clock.advance(day)
	second := s.create(body, retryKey, "k")
	equal(t, "retried link", s.create(body, retryKey, "k"), second)
	s.holds(2)
}
