package node_test

import (
	"net/http"
	"testing"
)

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
	equal(t, "the tag's", s.stats("tags/sms", "", 23).Regions, []share{{edgeName, 21}, {"local", 1}})
	_ = http.MethodGet
}
