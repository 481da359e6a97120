package node_test

import (
	"net/http"
	"testing"

	types "ringlet/client/wire"
)

const warmLinks = "ringlet_edge_warm_links"

func warmPath(tag string) string { return "/api/v1/tags/" + tag + "/warm" }

func (s *server) warm(tag string, headers ...string) reply {
	return s.call(http.MethodPut, warmPath(tag), nil, headers...)
}

func (s *server) warming(tag string, headers ...string) types.Warming {
	s.t.Helper()
	return decode[types.Warming](s.call(http.MethodGet, warmPath(tag), nil, headers...).is(200))
}

// awaitWarm returns how many links the only edge has loaded, once it reports a state.
func (s *server) awaitWarm(tag string, state types.WarmState, headers ...string) (loaded int) {
	s.t.Helper()
	eventually(s.t, "the edge is "+string(state)+" with "+tag, func() bool {
		edges := s.warming(tag, headers...).Edges
		if len(edges) != 1 {
			return false
		}
		loaded = edges[0].Loaded
		return edges[0].State == state
	})
	return loaded
}

func (e *edge) redirects(links []link) {
	e.t.Helper()
	for _, l := range links {
		e.visit(l.Code).leadsTo(l.LongURL)
	}
}

func TestWarmedLinksRedirectWithoutAnOrigin(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	sent := s.campaign("spring", 600)
	untagged, deleted := sent[0], sent[1]
	s.edit(untagged.Code, object{"tags": list("other")}).is(200)
	s.delete(deleted.Code).is(204)
	foreign := s.create(object{"longUrl": page, "tags": list("spring")}, s.newKey(object{"workspace": "team", "scopes": scopes("write")}).as()...)

	s.warm("spring").is(200)
	equal(t, "loaded", s.awaitWarm("spring", types.WarmDone), 598)
	sent = append(sent[2:], s.campaign("spring", 1)...)
	s.warm("spring").is(200)
	equal(t, "loaded anew", s.awaitWarm("spring", types.WarmDone), 599)
	equal(t, "what another workspace sees", s.warming("spring", in("team")...),
		types.Warming{Tag: "spring", Edges: []*types.WarmEdge{{Name: edgeName}}})

	e.cutOff()
	e.redirects(sent)
	e.visit(untagged.Code).is(503)
	e.visit(foreign.Code).is(503)

	e.reconnect()
	s.call(http.MethodDelete, warmPath("spring"), nil).is(200)
	eventually(t, "the room is given back", func() bool { return e.metric(warmLinks) == 0 })
}
