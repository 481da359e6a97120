package node_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
)

func statusesOf(results []result) (statuses []int) {
	for _, r := range results {
		statuses = append(statuses, r.Status)
	}
	return statuses
}

func manyLinks(n int) []any {
	links := make([]any, n)
	for i := range links {
		links[i] = object{"longUrl": fmt.Sprint(page, i)}
	}
	return links
}

func TestFullBatchKeepsItsOrder(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.call(http.MethodPost, batchPath, object{"links": manyLinks(1001)}).refused(413, "1,000")
	s.holds(0)

	var codes []string
	for i, r := range s.batch(manyLinks(1000)) {
		equal(t, "status", r.Status, 201)
		equal(t, "longUrl", r.Link.LongURL, fmt.Sprint(page, i))
		codes = append(codes, r.Link.Code)
	}
	s.visit(codes[999]).leadsTo(page + "999")
	slices.Reverse(codes)
	equal(t, "listing", s.list("limit=300"), codes)
}

func TestBatchItemsFailAlone(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "taken"})
	results := s.batch([]any{
		object{"longUrl": page},
		object{"longUrl": "not a url"},
		object{"longUrl": page, "colour": "red"},
		object{"longUrl": 7},
		object{"longUrl": page, "alias": "taken"},
		object{"longUrl": page, "ttl": "soon"},
		"text",
		nil,
		object{"longUrl": otherPage},
	})
	equal(t, "statuses", statusesOf(results), []int{201, 422, 422, 422, 409, 422, 422, 422, 201})
	for i, cause := range []string{"longUrl", "colour", "longUrl", "taken", "ttl", "object", "longUrl"} {
		mentions(t, results[i+1].Error.Detail, cause)
		equal(t, "link beside an error", results[i+1].Link, link{})
	}
	s.visit(results[8].Link.Code).leadsTo(otherPage)
	s.holds(3)
}

func TestRepeatsInsideOneBatch(t *testing.T) {
	t.Parallel()
	s := start(t)
	old := s.create(object{"longUrl": otherPage})
	results := s.batch([]any{
		object{"longUrl": page},
		object{"longUrl": page},
		object{"longUrl": page, "ref": "a"},
		object{"longUrl": otherPage},
		object{"longUrl": page, "alias": "twice"},
		object{"longUrl": otherPage, "alias": "twice"},
	})
	equal(t, "statuses", statusesOf(results), []int{201, 200, 201, 200, 201, 409})
	equal(t, "repeated URL", results[1].Link, results[0].Link)
	equal(t, "known URL", results[3].Link, old)
	s.visit("twice").leadsTo(page)
	s.holds(4)
}

func TestBatchEnvelope(t *testing.T) {
	t.Parallel()
	s := start(t)
	equal(t, "empty batch", decode[object](s.call(http.MethodPost, batchPath, `{"links":[]}`).is(200)), object{"results": []any{}})
	const good = `{"longUrl":"` + page + `"}`
	for _, body := range []string{`{}`, `{"links":null}`, `{"links":{}}`, `[` + good + `]`, `{"links":[` + good + `],"more":1}`} {
		s.call(http.MethodPost, batchPath, body).refused(422, "links")
	}
	for _, body := range []string{`{"links":[` + good, `{"links":[` + good + `,]}`, `{"links":[` + good + `]}x`} {
		s.call(http.MethodPost, batchPath, body).refused(400, "JSON")
	}
	s.holds(0)
}
