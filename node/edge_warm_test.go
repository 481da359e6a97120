package node_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	types "ringlet/client/wire"
	"ringlet/internal/service/edges/protocol"
	"ringlet/node"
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
	team := s.newKey(object{"workspace": "team", "scopes": scopes("write")}).as()
	foreign := s.create(object{"longUrl": page, "tags": list("spring")}, team...)

	s.warm("spring").is(200)
	equal(t, "loaded", s.awaitWarm("spring", types.WarmDone), 598)
	sent = append(sent[2:], s.campaign("spring", 1)...)
	s.warm("spring").is(200)
	equal(t, "loaded anew", s.awaitWarm("spring", types.WarmDone), 599)
	equal(t, "what another workspace sees", s.warming("spring", team...),
		types.Warming{Tag: "spring", Edges: []*types.WarmEdge{{Name: edgeName}}})

	e.cutOff()
	e.redirects(sent)
	e.visit(untagged.Code).is(503)
	e.visit(foreign.Code).is(503)

	e.reconnect()
	s.call(http.MethodDelete, warmPath("spring"), nil).is(200)
	eventually(t, "the room is given back", func() bool { return e.metric(warmLinks) == 0 })
}

func TestEdgeWarmsItselfAfterARestartOfEitherSide(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	keepsData := func(c *node.Config) { c.DataDir = dir }
	s := start(t, keepsData)
	sent := s.campaign("spring", 20)
	s.warm("spring").is(200)
	e := s.startEdge()
	s.awaitWarm("spring", types.WarmDone)

	s.stop()
	s = start(t, keepsData)
	e.origin = s
	e.reconnect()
	eventually(t, "the edge has cleared its cache, and filled it again", func() bool {
		return e.metric("ringlet_edge_cache_clears_total") == 1 && e.metric(warmLinks) == len(sent)
	})
	e.cutOff()
	e.redirects(sent)
}

func TestWarmLinksFollowEditsAndMends(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	sent := s.campaign("spring", 3)
	witness := s.create(object{"longUrl": page})
	e.visit(witness.Code).leadsTo(page)

	// The edge hears of an edit while the page that was read before it is on its way.
	caught, release := e.pipe.Answers.HoldNext(`"next":`)
	defer release()
	s.warm("spring").is(200)
	<-caught
	s.edit(sent[0].Code, object{"longUrl": otherPage}).is(200)
	s.edit(witness.Code, object{"longUrl": otherPage}).is(200)
	e.awaitRedirect(witness.Code, otherPage)
	release()
	eventually(t, "all links are warm", func() bool { return e.metric(warmLinks) == len(sent) })
	e.visit(sent[0].Code).leadsTo(otherPage)

	s.await(s.mend("spring", object{"longUrl": newPage}))
	s.edit(witness.Code, object{"longUrl": newPage}).is(200)
	e.awaitRedirect(witness.Code, newPage)
	eventually(t, "all links are warm again", func() bool { return e.metric(warmLinks) == len(sent) })
	e.cutOff()
	for _, l := range sent {
		e.visit(l.Code).leadsTo(newPage)
	}
}

func (e *edge) awaitRedirect(code, location string) {
	e.t.Helper()
	eventually(e.t, "the edge has the edit", func() bool { return e.visit(code).header.Get("Location") == location })
}

func TestCampaignsShareTheRoomInAnEdge(t *testing.T) {
	t.Parallel()
	const cacheSize = 1 << 20
	s := start(t)
	e := s.startEdge(func(c *node.EdgeConfig) { c.CacheSize = cacheSize })
	huge := s.campaign("huge", 2500)
	s.warm("huge").is(200)
	fitted := s.awaitWarm("huge", types.WarmFull)
	equal(t, "warm links", e.metric(warmLinks), fitted)
	if percent := 100 * e.metric("ringlet_edge_warm_bytes") / cacheSize; percent < 79 || percent > 80 {
		t.Errorf("the campaign takes %d%% of the cache", percent)
	}

	team := s.newKey(object{"workspace": "team", "scopes": scopes("write")}).as()
	var small []link
	for range 20 {
		small = append(small, s.create(object{"longUrl": page, "tags": list("small")}, team...))
	}
	s.warm("small", team...).is(200)
	equal(t, "loaded of the small campaign", s.awaitWarm("small", types.WarmDone, team...), len(small))
	left := s.awaitWarm("huge", types.WarmFull)
	if left >= fitted || left < fitted-len(small) {
		t.Errorf("the huge campaign went from %d links to %d", fitted, left)
	}

	// These are more than the rest of the cache holds.
	e.redirects(huge[:600])
	e.cutOff()
	e.redirects(small)
	e.redirects(huge[len(huge)-left:][:100])

	e.reconnect()
	s.call(http.MethodDelete, warmPath("small"), nil, team...).is(200)
	eventually(t, "the huge campaign has the room again", func() bool { return s.awaitWarm("huge", types.WarmFull) == fitted })
}

func TestOnlyOrderedCampaignsAreListedToAnEdge(t *testing.T) {
	t.Parallel()
	s := start(t)
	key := s.newKey(object{"scopes": scopes("edge")})
	firstPage := func(workspace string) reply {
		campaign := object{"workspace": workspace, "tag": "spring"}
		return s.call(http.MethodPost, protocol.PathWarm, campaign, key.as(protocol.HeaderName, edgeName)...)
	}
	s.create(object{"longUrl": page + private, "tags": list("spring"), "password": "open sesame"})
	s.create(object{"longUrl": page + private, "tags": list("spring"), "maxClicks": 5})
	s.create(object{"longUrl": page, "tags": list("spring")})
	firstPage("default").is(404)

	s.call(http.MethodPut, warmPath("spring")+"?ttl=1h", nil).is(200)
	firstPage("team").is(404)
	var records string
	for _, l := range decode[protocol.LinksAnswer](firstPage("default").is(200)).Links {
		records += string(l.Record)
	}
	equal(t, "records, destinations, and guarded ones",
		[]int{strings.Count(records, "spring"), strings.Count(records, page), strings.Count(records, private)}, []int{1, 1, 0})

	s.clock.advance(time.Hour + time.Second)
	firstPage("default").is(404)
}

func TestAWorkspaceHasOnlySoManyWarmOrders(t *testing.T) {
	t.Parallel()
	s := start(t)
	tags := strings.Fields("a b c d e f g h i j k")
	s.create(object{"longUrl": page, "tags": tags})
	for _, tag := range tags[:10] {
		s.warm(tag).is(200)
	}
	s.warm("k").refused(409, "10 campaigns", `"j"`)
	s.warm("a").is(200)
	s.call(http.MethodDelete, warmPath("a"), nil).is(200)
	s.warm("k").is(200)
	s.call(http.MethodPut, warmPath("k")+"?ttl=soon", nil).refused(422, "ttl")
	equal(t, "audited", summary(s.events(""))[11:13], []string{"default tag.warm-cancelled a", "default tag.warmed k"})
}
