package node_test

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"
)

const (
	iPhoneAgent  = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_1 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) Mobile Safari/604.1"
	tabletAgent  = "Mozilla/5.0 (Linux; Android 10; K) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36"
	windowsAgent = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/131.0.0.0 Safari/537.36"

	ruled = "https://rules.example/"
)

func rule(to string, when object) object { return object{"when": when, "longUrl": to} }

func side(to string, weight int) object { return object{"longUrl": to, "weight": weight} }

func list(items ...any) []any { return items }

func TestTheFirstRuleWhoseConditionsAllHoldWins(t *testing.T) {
	t.Parallel()
	s := start(t)
	made := s.create(object{"longUrl": page, "redirect": 301, "cdnTtl": "1h", "rules": list(
		rule(ruled+"query", object{"query": object{"from": "a b", "flag": ""}}),
		rule(ruled+"network", object{"network": list("198.51.100.77/24", "2001:db8::/32", "192.0.2.1")}),
		rule(ruled+"german-iphone", object{"os": list("iOS"), "country": list("de", "AT")}),
		rule(ruled+"iphone", object{"os": list("ios")}),
		rule(ruled+"tablet", object{"device": list("tablet", "tv")}),
		rule(ruled+"language", object{"language": list("DE", "pt-br")}),
		rule(ruled+"country", object{"country": list("JP")}),
	)})
	const agent, address, country, language = "User-Agent", "X-Forwarded-For", "CF-IPCountry", "Accept-Language"
	for _, c := range []struct {
		after, want string
		headers     []string
	}{
		{"?flag&from=x&from=a+b", ruled + "query", []string{agent, iPhoneAgent}},
		{"&flag=&from=a%20b", ruled + "query", nil},
		{"?from=a+b", page, nil},
		{"?flag&from=A+B", page, nil},
		{"", ruled + "network", []string{address, "198.51.100.200"}},
		{"", ruled + "network", []string{address, "2001:db8::1"}},
		{"", ruled + "network", []string{address, "::ffff:192.0.2.1"}},
		{"", page, []string{address, "192.0.2.2"}},
		{"", ruled + "german-iphone", []string{agent, iPhoneAgent, country, "at"}},
		{"", ruled + "iphone", []string{agent, iPhoneAgent, country, "FR", language, "de"}},
		{"", page, []string{agent, windowsAgent, country, "DE"}},
		{"", ruled + "tablet", []string{agent, tabletAgent}},
		{"", ruled + "language", []string{language, "de-AT,en;q=0.8"}},
		{"", ruled + "language", []string{language, "en;q=0.2,PT-BR"}},
		{"", page, []string{language, "pt"}},
		{"", page, []string{language, "den"}},
		{"", page, []string{language, "en,de;q=0.9"}},
		{"", ruled + "country", []string{address, "133.11.0.1"}},
		{"", page, []string{address, "133.11.0.1", country, "FR"}},
	} {
		got := s.visit(made.Code+c.after, c.headers...).is(301)
		equal(t, fmt.Sprint(c.after, c.headers), got.header.Get("Location"), c.want)
		mentions(t, got.header.Get("Cache-Control"), "no-store", "private")
	}

	shown := decode[struct{ Rules []struct{ When object } }](s.get(made.Code).is(200)).Rules
	equal(t, "networks as stored", shown[1].When, object{"network": list("198.51.100.0/24", "2001:db8::/32", "192.0.2.1/32")})
	equal(t, "names as stored", shown[2].When, object{"os": list("ios"), "country": list("DE", "AT")})
	equal(t, "languages as stored", shown[5].When, object{"language": list("de", "pt-BR")})

	s.edit(made.Code, object{"rules": []any{}}).is(200)
	mentions(t, s.visit(made.Code, agent, iPhoneAgent).has("Location", page).header.Get("Cache-Control"), "s-maxage=3600")
}

func TestARuleHoldsFromAfterUntilBefore(t *testing.T) {
	t.Parallel()
	s := start(t)
	opens := s.clock.now().Add(time.Hour).Truncate(time.Second)
	closes := opens.Add(time.Hour)
	made := s.create(object{"longUrl": page, "rules": list(rule(ruled, object{"after": opens, "before": closes}))})
	for at, want := range map[time.Time]string{
		opens.Add(-time.Millisecond): page, opens: ruled, closes.Add(-time.Millisecond): ruled, closes: page,
	} {
		s.clock.holdAt(at)
		s.visit(made.Code).leadsTo(want)
	}
}

func TestASplitFollowsItsWeightsAndAVisitorKeepsASide(t *testing.T) {
	t.Parallel()
	s := start(t)
	split := func(a, b int) []any { return list(side(ruled+"a", a), side(ruled+"b", b)) }
	fields := object{"longUrl": page, "split": split(3, 1), "rules": list(rule(ruled+"iphone", object{"os": list("ios")}))}
	first, second := s.create(fields).Code, s.create(fields).Code
	const visitors = 600
	sidesOf := func(code, addresses string) (sides []string) {
		for i := range visitors {
			got := s.visit(code, "User-Agent", windowsAgent, "X-Forwarded-For", fmt.Sprintf(addresses, i)).is(302).has("Set-Cookie", "")
			sides = append(sides, strings.TrimPrefix(got.header.Get("Location"), ruled))
		}
		return sides
	}
	sides := sidesOf(first, "2001:db8:%x::1")
	// The bounds are six standard deviations, since a link's own random ID takes part.
	if toA := strings.Count(strings.Join(sides, ""), "a"); toA < 386 || toA > 514 {
		t.Errorf("%d of %d went to the side with three quarters", toA, visitors)
	}
	equal(t, "the next day", sidesOf(first, "2001:db8:%x::99"), sides)
	if slices.Equal(sidesOf(second, "2001:db8:%x::1"), sides) {
		t.Error("another link splits its visitors in the very same way")
	}
	s.edit(first, object{"split": split(9, 1)}).is(200)
	for i, now := range sidesOf(first, "2001:db8:%x::1") {
		if sides[i] == "a" && now != "a" {
			t.Fatal("a visitor left the side that grew")
		}
	}
	s.visit(first, "User-Agent", iPhoneAgent).leadsTo(ruled + "iphone")
}

func TestBadRulesAndSplitsNameTheirField(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.call(http.MethodPost, blocklistPath, object{"hosts": list("bad.example")}).is(200)
	good := rule(ruled, object{"os": list("ios")})
	second := func(when object) object { return object{"rules": list(good, rule(ruled, when))} }
	made := s.create(object{"longUrl": page})
	for cause, fields := range map[string]object{
		"rules[1].when: has no condition":        second(object{}),
		"contry":                                 second(object{"contry": list("DE"), "os": list("ios")}),
		"rules[1].when.country: is empty":        second(object{"country": []any{}}),
		"United Kingdom is GB":                   second(object{"country": list("UK")}),
		`"Germany" is not`:                       second(object{"country": list("Germany")}),
		"rules[1].when.os":                       second(object{"os": list("iphone")}),
		"rules[1].when.device":                   second(object{"device": list("phone")}),
		"rules[1].when.language":                 second(object{"language": list("German")}),
		"rules[1].when.network":                  second(object{"network": list("10.0.0.0/33")}),
		"has no name":                            second(object{"query": object{"": "x"}}),
		"rules[1].when.after":                    second(object{"after": "2030-01-01"}),
		"would never hold":                       second(object{"after": "2030-01-01T00:00:00Z", "before": "2030-01-01T00:00:00Z"}),
		"limit of 50 rules":                      {"rules": slices.Repeat(list(good), 51)},
		"rules[1].longUrl":                       {"rules": list(good, rule("javascript:alert(1)", object{"os": list("ios")}))},
		"rules[0].longUrl: the host bad.example": {"rules": list(rule("bad.example/x", object{"os": list("ios")}))},
		"split[1].longUrl: the host bad.example": {"split": list(side(ruled, 1), side("https://BAD.example", 1))},
		"split[0].longUrl":                       {"split": list(side(made.ShortURL, 1), side(ruled, 1))},
		"not 1":                                  {"split": list(side(ruled, 1))},
		"not 11":                                 {"split": slices.Repeat(list(side(ruled, 1)), 11)},
		"split[1].weight":                        {"split": list(side(ruled, 1), side(ruled, 0))},
	} {
		s.edit(made.Code, fields).refused(422, cause)
		fields["longUrl"] = page
		s.post(fields).refused(422, cause)
	}
	large := slices.Repeat(list(rule(ruled+strings.Repeat("x", 2000), object{"os": list("ios")})), 40)
	mentions(t, s.batch(list(object{"longUrl": page, "rules": large}))[0].Error.Detail, "the limit is 65536")
	s.holds(1)
}

func TestABlockStopsOnlyTheVisitorsOfThatDestination(t *testing.T) {
	t.Parallel()
	s := start(t)
	made := s.create(object{"longUrl": page, "rules": list(rule(" rules.example/", object{"os": list("ios")}))})
	s.visit(made.Code, "User-Agent", iPhoneAgent).leadsTo(ruled)
	s.call(http.MethodPost, blocklistPath, object{"hosts": list("rules.example")}).is(200)
	s.visit(made.Code, "User-Agent", iPhoneAgent).shows(410, "blocked")
	s.visit(made.Code+"+", "User-Agent", iPhoneAgent).shows(410, "blocked")
	s.visit(made.Code).leadsTo(page)
	shown := decode[object](s.get(made.Code).is(200))
	equal(t, "the link", list(shown["state"], shown["blockedUrls"]), list("active", list(ruled)))
}

func TestEveryDestinationIsFoundAndErased(t *testing.T) {
	t.Parallel()
	s := start(t)
	routes := object{
		"rules": list(rule("https://apps.example/store/ringtones?e=jane@corp.test", object{"os": list("ios")})),
		"split": list(side(page, 1), side("https://trial.example/b", 1)), "fallbackUrl": "https://late.example/over",
	}
	s.create(object{"longUrl": page, "alias": "routed", "tags": list("spring")})
	s.create(object{"longUrl": page, "alias": "plain", "tags": list("spring")})
	s.edit("routed", routes).is(200)
	routes["longUrl"], routes["alias"], routes["ref"] = page, "personal", "r1"
	s.create(routes)
	s.searches(map[string]string{
		"apps.example": "personal routed", "https://trial.example/b": "personal routed", "late.example": "personal routed",
		"ringto": "routed", "https://apps.example/store": "routed", "https://apps.example/b": "",
	})
	s.edit("routed", object{"rules": nil}).is(200)
	s.searches(map[string]string{"apps.example": "personal", "ringto": "", "trial.example": "personal routed"})
	equal(t, "erased", s.erase(object{"tag": "spring", "containing": "jane@corp.test"}).Changed, 1)
	s.visit("routed").is(410)
}

func TestAMendReachesEveryDestination(t *testing.T) {
	t.Parallel()
	s := start(t)
	const old, mended = "https://exmaple.com/", "https://example.com/"
	made := s.create(object{
		"longUrl": page, "tags": list("spring"), "fallbackUrl": old + "over", "split": list(side(old+"a", 1), side(page, 1)),
		"rules": list(rule(old+"ios", object{"os": list("ios")}), rule(ruled, object{"os": list("android")})),
	})
	// The job starts at the newest link.
	s.campaign("spring", 3000)
	destinations := func() (urls []string) {
		shown := decode[struct {
			LongURL, FallbackURL string
			Rules, Split         []struct{ LongURL string }
		}](s.get(made.Code).is(200))
		for _, d := range append(shown.Rules, shown.Split...) {
			urls = append(urls, d.LongURL)
		}
		return append(urls, shown.LongURL, shown.FallbackURL)
	}
	before := destinations()
	s.visit(made.Code, "User-Agent", iPhoneAgent).leadsTo(old + "ios")
	// Another destination's block does not hold the mend up.
	s.call(http.MethodPost, blocklistPath, object{"hosts": list("rules.example")}).is(200)

	id := s.mend("spring", object{"replacePrefix": object{"from": old, "to": mended}}).started().ID
	s.visit(made.Code, "User-Agent", iPhoneAgent).leadsTo(mended + "ios")
	equal(t, "changed", s.awaitEnd(id).Changed, 1)
	equal(t, "mended", destinations(), []string{mended + "ios", ruled, mended + "a", page, page, mended + "over"})
	s.searches(map[string]string{"exmaple.com": "", mended + "ios": made.Code})
	s.call(http.MethodDelete, blocklistPath+"/rules.example", nil).is(204)
	s.await(s.undo(id))
	equal(t, "undone", destinations(), before)

	s.edit(made.Code, object{"tags": list("solo")}).is(200)
	preview := s.mend("solo", object{"replacePrefix": object{"from": old, "to": mended}, "dryRun": true}).is(200)
	mentions(t, preview.body, `"from":"`+old+`ios","to":"`+mended+`ios"`)
	mentions(t, s.mend("solo", object{"longUrl": newPage, "dryRun": true}).is(200).body, `"otherDestinations":1`)
	s.await(s.mend("solo", object{"longUrl": newPage}))
	equal(t, "with a new long URL", destinations(), []string{old + "ios", ruled, old + "a", newPage, newPage, old + "over"})
}

func TestALinkThatDecidesIsNeverReused(t *testing.T) {
	t.Parallel()
	s := start(t)
	for _, setting := range []object{
		{"rules": list(rule(ruled, object{"os": list("ios")}))}, {"split": list(side(page, 1), side(ruled, 1))}, {"maxClicks": 1},
	} {
		bare := s.post(object{"longUrl": page}).link(201)
		s.edit(bare.Code, setting).is(200)
		setting["longUrl"] = page
		s.post(setting).is(201)
		s.post(setting).is(201)
	}
}

func TestAMisshapenConditionIsToldWhatItMayBe(t *testing.T) {
	t.Parallel()
	s := start(t)
	post := func(when object) reply {
		return s.post(object{"longUrl": page, "rules": []object{{"when": when, "longUrl": otherPage}}})
	}
	post(object{"contry": []string{"DE"}}).refused(422, "the fields are country, os")
	post(object{"query": "source=qr"}).refused(422, "query: must be an object")
}
