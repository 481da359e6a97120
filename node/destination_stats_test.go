package node_test

import (
	"fmt"
	"net/http"
	"testing"
)

func TestClicksStayWithTheURLThatTheyWereSentTo(t *testing.T) {
	t.Parallel()
	const first, second, app, over = page + "?v=1", page + "?v=2", "https://apps.example/app", "https://example.com/over"
	s := start(t)
	s.create(object{
		"longUrl": first, "alias": "a", "forwardQuery": true, "fallbackUrl": over,
		"rules": []object{{"when": object{"os": []string{"ios"}}, "longUrl": app}},
	})
	for range 4 {
		s.click("a?from=sms")
	}
	for range 3 {
		s.click("a", "User-Agent", iPhone).leadsTo(app)
	}
	s.click("a", "User-Agent", iPhone+" Googlebot/2.1").leadsTo(app)
	s.edit("a", object{"longUrl": second, "rules": nil, "expiresAt": s.clock.now().Add(day)}).is(200)
	// More than one page of history lies between the first URL and the link.
	for n := range 60 {
		s.edit("a", object{"title": fmt.Sprint(n)}).is(200)
	}
	s.click("a").leadsTo(second)
	s.click("a").leadsTo(second)
	s.clock.advance(day)
	s.click("a").leadsTo(over)

	got := s.stats("links/a", "", 11)
	equal(t, "destinations", got.Destinations, []share{{first, 4}, {app, 3}, {second, 2}, {over, 1}})
	equal(t, "systems", got.Systems, []share{{"windows", 7}, {"ios", 3}})
	equal(t, "of the workspace", s.workspaceDestinations(), []share{{page, 6}, {app, 3}, {over, 1}})
	equal(t, "on the last day", s.stats("links/a", "from=2027-03-02", 1).Destinations, []share{{over, 1}})
	equal(t, "before the clicks", s.stats("links/a", "to=2027-02-01", 0).Destinations, []share{})
}

func (s *server) workspaceDestinations() []share {
	s.t.Helper()
	return decode[stats](s.call(http.MethodGet, "/api/v1/stats", nil).is(200)).Destinations
}

func TestACampaignShowsWhichSideWon(t *testing.T) {
	t.Parallel()
	const recipients = 150
	s := start(t)
	var rows []any
	for n := range recipients {
		own := fmt.Sprint(page, "?to=", n)
		rows = append(rows, object{
			"longUrl": own, "alias": fmt.Sprint("r", n), "tags": []string{"sale"},
			"split": []object{{"longUrl": own + "&v=a", "weight": 3}, {"longUrl": own + "&v=b", "weight": 1}},
		})
	}
	s.batch(rows)
	sent := map[byte]int{}
	for n := range recipients {
		location := s.click(fmt.Sprint("r", n)).is(302).header.Get("Location")
		sent[location[len(location)-1]]++
	}
	want := []share{{page + "?v=a", sent['a']}, {page + "?v=b", sent['b']}}
	equal(t, "the sides", s.stats("tags/sale", "", recipients).Destinations, want)

	s.await(s.call(http.MethodDelete, "/api/v1/tags/sale/links", nil))
	equal(t, "once the links are deleted", s.stats("tags/sale", "", recipients).Destinations, want)
}

func TestAnErasedURLLeavesTheStatistics(t *testing.T) {
	t.Parallel()
	const own = "https://example.com/of/jane-roe"
	s := start(t)
	for alias, link := range map[string][2]string{"a": {own, "jane"}, "b": {page + "?to=jane-roe", "jane"}, "c": {page + "?to=john", "john"}} {
		s.create(object{"alias": alias, "longUrl": link[0], "ref": link[1], "tags": []string{"sale"}})
		s.click(alias)
	}
	equal(t, "before", s.stats("tags/sale", "", 3).Destinations, []share{{page, 2}, {own, 1}})

	s.erase(object{"ref": "jane"})
	want := []share{{page, 2}, {"unknown", 1}}
	equal(t, "of the tag", s.stats("tags/sale", "", 3).Destinations, want)
	equal(t, "of the workspace", s.workspaceDestinations(), want)
}
