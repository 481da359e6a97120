package node_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"
)

func (s *server) trial(body object) reply { return s.call(http.MethodPost, "/api/v1/trials", body) }

func TestATrialSaysWhereAVisitorWouldGoAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := start(t)
	later := s.clock.now().Add(time.Hour)
	s.create(object{
		"longUrl": page, "alias": "app", "ttl": "2h", "forwardQuery": true, "split": list(side(ruled+"a", 3), side("https://bad.example/", 1)),
		"rules": list(
			rule(ruled+"ios", object{"os": list("ios"), "device": list("mobile")}), rule(ruled+"jp", object{"country": list("JP")}),
			rule(ruled+"qr", object{"query": object{"from": "qr"}, "language": list("de")}), rule(ruled+"late", object{"after": later}),
		),
	})
	s.call(http.MethodPost, blocklistPath, object{"hosts": list("bad.example")}).is(200)
	leads := func(rule int, to string) string {
		return fmt.Sprintf(`{"state":"active","rule":%d,"destinations":[{"longUrl":%q,"share":1}]}`, rule, to)
	}
	for _, c := range []struct {
		as, edit object
		want     string
	}{
		{object{"os": "ios", "device": "mobile"}, object{}, leads(0, ruled+"ios")},
		{object{"address": "133.11.0.1"}, object{}, leads(1, ruled+"jp")},
		{object{"query": "?from=qr", "language": "de-CH"}, object{}, leads(2, ruled+"qr?from=qr")},
		{object{"at": later.Add(time.Minute)}, object{}, leads(3, ruled+"late")},
		{object{"at": later.Add(2 * time.Hour)}, object{}, `{"state":"expired","destinations":[]}`},
		{
			object{"os": "ios"}, object{},
			`{"state":"active","destinations":[{"longUrl":"` + ruled + `a","share":0.75},` +
				`{"longUrl":"https://bad.example/","share":0.25,"blocked":true}]}`,
		},
		{
			object{}, object{"split": nil, "password": "open sesame", "maxClicks": 1},
			`{"state":"active","destinations":[{"longUrl":"` + page + `","share":1}],"asksPassword":true,"usesClick":true}`,
		},
	} {
		want := decode[object](reply{t: t, body: c.want})
		equal(t, fmt.Sprint(c.as), decode[object](s.trial(object{"code": "app", "as": c.as, "edit": c.edit}).is(200)), want)
	}
	mentions(t, s.trial(object{"edit": object{"longUrl": "example.com"}}).is(200).body, `"https://example.com"`)
	s.trial(object{}).refused(422, "longUrl")
	s.trial(object{"code": "none"}).is(404)
	s.trial(object{"code": "app", "as": object{"country": "Japan"}}).refused(422, "as.country")
	s.trial(object{"code": "app", "edit": object{"rules": list(rule(ruled, object{}))}}).refused(422, "rules[0].when")
	equal(t, "versions", len(s.history("app")), 1)
	s.holds(1)
}
