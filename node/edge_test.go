package node_test

import "testing"

func TestEdgeServesItsCacheWithoutAnOrigin(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	opened, unopened := s.create(object{"longUrl": page}), s.create(object{"longUrl": otherPage})
	e.visit(opened.Code).leadsTo(page)

	e.cutOff()
	e.visit(opened.Code).leadsTo(page)
	e.visit(unopened.Code).is(503).has("Retry-After", "2")
	e.visit("unknown").is(503)
	e.visit("-/readyz").is(200)

	e.reconnect()
	e.visit(unopened.Code).leadsTo(otherPage)
	e.visit("unknown").is(404)
}
