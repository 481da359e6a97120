package node_test

import (
	"net/http"
	"testing"
)

func TestEdgePassesTheAPIAndGuardedLinks(t *testing.T) {
	t.Parallel()
	e := start(t).startEdge()
	once := e.create(object{"longUrl": page, "maxClicks": 1})
	e.visit(once.Code, "User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0").leadsTo(page)
	e.visit(once.Code, "User-Agent", "Mozilla/5.0 (X11; Linux x86_64; rv:130.0) Gecko/20100101 Firefox/130.0").is(410)
	locked := e.create(object{"longUrl": page, "password": "open sesame"})
	e.visit(locked.Code).shows(200, "needs a password")
	e.send(http.MethodPost, e.node.URL()+"/"+locked.Code, "password=open+sesame").is(303).has("Location", page)
	e.visit("api/v1/links").refused(401, "missing")
	e.visit("-/").is(200)
	e.delete(locked.Code).is(204)
}
