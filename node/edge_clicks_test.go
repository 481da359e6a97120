package node_test

import (
	"net/http"
	"testing"

	"ringlet/internal/service/clicks"
	"ringlet/internal/service/edges/protocol"
	"ringlet/node"
)

const waitingClicks = "ringlet_edge_clicks_waiting"

func keepingClicksIn(dir string) func(*node.EdgeConfig) {
	return func(c *node.EdgeConfig) { c.DataDir = dir }
}

func TestStatsNameTheEdge(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	for _, alias := range []string{"a", "b", "quiet"} {
		s.create(object{"longUrl": page, "alias": alias, "tags": []string{"sms"}})
	}
	for range 20 {
		e.click("a").leadsTo(page)
	}
	e.click("b")
	e.click("quiet", "User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)")
	s.click("a")

	equal(t, "the link's regions", s.stats("links/a", "", 21).Regions, []share{{edgeName, 20}, {"local", 1}})
	all := []share{{edgeName, 21}, {"local", 1}}
	equal(t, "the tag's", s.stats("tags/sms", "", 23).Regions, all)
	equal(t, "the workspace's", decode[stats](s.call(http.MethodGet, "/api/v1/stats", nil).is(200)).Regions, all)
	eventually(t, "both links are listed as clicked", func() bool { return len(s.everyCode("tag=sms&clicked=true")) == 2 })
	equal(t, "not clicked", s.everyCode("tag=sms&clicked=false"), []string{"quiet"})
	eventually(t, "the edge knows that they are stored", func() bool { return e.metric("ringlet_clicks_stored_total") == 22 })
	equal(t, "bytes left on disk", e.metric("ringlet_edge_outbox_bytes"), 0)
}

// withLinkAndEdge starts a server with the link a, and an edge that keeps its clicks in dir.
func withLinkAndEdge(t *testing.T) (s *server, e *edge, dir string) {
	s, dir = start(t), t.TempDir()
	s.create(object{"longUrl": page, "alias": "a", "tags": []string{"sms"}})
	return s, s.startEdge(keepingClicksIn(dir)), dir
}

func TestAnEdgesClicksOutlastAnOutageAndGoOnlyToTheirOwnServer(t *testing.T) {
	t.Parallel()
	s, e, dir := withLinkAndEdge(t)
	e.click("a").leadsTo(page)
	e.cutOff()
	e.click("a").leadsTo(page)
	eventually(t, "clicks are on disk", func() bool { return e.metric(waitingClicks) > 0 })
	e.click("a").leadsTo(page)
	e.stop()

	unrelated := start(t)
	unrelated.create(object{"longUrl": page, "alias": "a", "tags": []string{"sms"}})
	e = unrelated.startEdge(keepingClicksIn(dir))
	e.click("a")
	e.stop()
	unrelated.hasClicks(1)

	s.startEdge(keepingClicksIn(dir)).stop()
	s.hasClicks(3)
}

// loseAcknowledgement clicks once, and cuts the edge off after the origin has stored that and before the edge hears so.
func (e *edge) loseAcknowledgement() {
	e.t.Helper()
	_, release := e.pipe.Answers.HoldNext("\r\n\r\n{}")
	defer release()
	e.click("a").leadsTo(page)
	e.origin.stats("links/a", "", 1)
	e.cutOff()
	eventually(e.t, "the edge has given up on the answer", func() bool { return e.metric("ringlet_edge_delivery_failures_total") > 0 })
	equal(e.t, "clicks that the edge still has", e.metric(waitingClicks), 1)
}

func TestABatchWhoseAnswerIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	s, e, dir := withLinkAndEdge(t)
	e.loseAcknowledgement()
	e.click("a")
	e.stop()

	e = s.startEdge(keepingClicksIn(dir))
	eventually(t, "both batches are delivered", func() bool { return e.metric("ringlet_clicks_stored_total") == 2 })
	s.hasClicks(2)
}

func TestAnEdgesClicksReachTheNewServerOfAMoveOnce(t *testing.T) {
	t.Parallel()
	s, e, dir := withLinkAndEdge(t)
	e.loseAcknowledgement()
	e.click("a")
	s.startMove()
	next := s.restoredCopy()

	// Only the old server can tell that it has the first batch. It must not be given the second.
	e.reconnect()
	eventually(t, "the first batch is settled", func() bool { return e.metric("ringlet_clicks_stored_total") == 1 })
	e.stop()
	s.sendClicksTo(next).is(200)
	s.awaitMove("read-only")
	s.hasClicks(1)
	next.hasClicks(1)

	next.startEdge(keepingClicksIn(dir)).stop()
	next.hasClicks(2)
}

func TestAnOriginChecksAnEdgesClicks(t *testing.T) {
	t.Parallel()
	s := start(t)
	e := s.startEdge()
	call := func(path string, body any) reply {
		return s.call(http.MethodPost, path, body, "Authorization", "Bearer "+e.key, protocol.HeaderName, edgeName)
	}
	region := decode[protocol.Status](call(protocol.PathStatus, object{}).is(200)).RegionID
	oneBot, _ := clicks.Pack([]clicks.Entry{{Subject: clicks.OfTag("default", "sms"), Detail: []byte{100, 0, 1, 0}}})
	send := func(region string, sequence int, packs ...[]byte) reply {
		return call(protocol.PathClicks, object{"regionId": region, "source": 1, "sequence": sequence, "packs": packs})
	}
	send("0123456789abcdef", 1, oneBot).refused(409, "another region")
	send(region, 0, oneBot).refused(422, "sequence")
	send(region, 1).refused(422, "no clicks")
	send(region, 1, oneBot, oneBot[1:]).refused(422, "number 2 cannot be read")
	call(protocol.PathEvents, object{}).refused(409, "--clicks-kafka")
	send(region, 1, oneBot, oneBot).is(200)
	s.startMove()
	send(region, 2, oneBot).isReadOnly()
	equal(t, "bots", decode[struct{ TotalBots int }](s.call(http.MethodGet, "/api/v1/tags/sms/stats", nil).is(200)).TotalBots, 2)
}
