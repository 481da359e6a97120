package link_test

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/visitor"
)

const (
	page  = "https://example.com/page"
	other = "https://example.com/other"
	bad   = "https://bad.example/"
)

var noon = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func envAtNoon() *link.Env {
	return &link.Env{Now: func() time.Time { return noon }, Blocks: func(url string) bool { return url == bad }, CDNTTL: time.Minute}
}

func visitorWith(query string, spelling visitor.Spelling) *visitor.Visitor {
	request := &fasthttp.RequestCtx{}
	request.URI().SetQueryString(query)
	v := visitor.New(request, &visitor.Sources{Proxies: &visitor.Proxies{}})
	v.Spelling = spelling
	return &v
}

func byQuery(url string) link.Rule {
	return link.Rule{Destination: link.Destination{URL: url}, Conditions: &link.Conditions{Query: []link.Parameter{{Name: "q", Value: "1"}}}}
}

func sides(urls ...string) (split []link.Side) {
	for _, url := range urls {
		split = append(split, link.Side{Destination: link.Destination{URL: url}, Weight: 1})
	}
	return split
}

func TestDecide(t *testing.T) {
	type record = link.Record
	type settings = link.Settings
	const day = 24 * time.Hour
	later := noon.Add(time.Hour)
	to := func(status int, location string, browser, cdn time.Duration) link.Decision {
		return link.Decision{Outcome: link.Redirect, Status: status, Location: location, BrowserTTL: browser, CDNTTL: cdn}
	}
	fallback := func(location string) link.Decision {
		return link.Decision{Outcome: link.Redirect, Fallback: true, Status: 302, Location: location}
	}
	only := func(outcome link.Outcome) link.Decision { return link.Decision{Outcome: outcome} }
	forwards := record{Settings: settings{ForwardQuery: true}}
	const active, byDefault = wire.StateActive, link.CDNByDefault

	// A record leads to page with a 302 unless it says otherwise. Every visit has the query "q=1".
	for name, c := range map[string]struct {
		record   record
		spelling visitor.Spelling
		want     link.Decision
		state    wire.State
		cdn      link.CDNUse
	}{
		"plain":     {want: to(302, page, 0, time.Minute), state: active, cdn: byDefault},
		"permanent": {record: record{Redirect: 308}, want: to(308, page, day, time.Minute), state: active, cdn: byDefault},
		"its own CDN time": {
			record: record{Settings: settings{CDNTTL: day}}, want: to(302, page, 0, day), state: active, cdn: link.CDNAlways,
		},
		"no CDN": {record: record{Settings: settings{CDNTTL: link.NoCDN}}, want: to(302, page, 0, 0), state: active, cdn: link.CDNNever},
		"expiring": {
			record: record{Redirect: 301, ExpiresAt: later}, want: to(301, page, 59*time.Minute, time.Minute), state: active, cdn: byDefault,
		},
		"expiring in the year 9999": {
			record: record{Redirect: 301, ExpiresAt: noon.AddDate(7969, 0, 0)}, want: to(301, page, day, time.Minute), state: active, cdn: byDefault,
		},
		"in another case": {
			record: record{Redirect: 301}, spelling: visitor.Spelling{OtherCase: true}, want: to(301, page, 0, 0), state: active, cdn: byDefault,
		},
		"forwarding": {record: forwards, want: to(302, page+"?q=1", 0, 0), state: active, cdn: link.CDNNever},
		"forwarding a glued query": {
			record: forwards, spelling: visitor.Spelling{GluedQuery: []byte("g=a b")},
			want: to(302, page+"?g=a%20b&q=1", 0, 0), state: active, cdn: link.CDNNever,
		},
		"previewed without the query": {
			record: forwards, spelling: visitor.Spelling{Preview: true}, want: to(302, page, 0, 0), state: active, cdn: link.CDNNever,
		},
		"starting now": {record: record{Settings: settings{StartsAt: noon}}, want: to(302, page, 0, time.Minute), state: active, cdn: byDefault},
		"not started": {
			record: record{Settings: settings{StartsAt: later}},
			want:   link.Decision{Outcome: link.NotStarted, StartsIn: time.Hour}, state: wire.StateScheduled, cdn: byDefault,
		},
		"expired":  {record: record{ExpiresAt: noon}, want: only(link.Expired), state: wire.StateExpired, cdn: byDefault},
		"deleted":  {record: record{Deleted: true}, want: only(link.Deleted), state: wire.StateDisabled, cdn: link.CDNNever},
		"disabled": {record: record{LongURL: bad, Disabled: true}, want: only(link.Disabled), state: wire.StateDisabled, cdn: link.CDNNever},
		"disabled and expired": {
			record: record{Disabled: true, ExpiresAt: noon, Settings: settings{FallbackURL: other}},
			want:   only(link.Expired), state: wire.StateExpired, cdn: link.CDNNever,
		},
		"blocked before its start": {
			record: record{LongURL: bad, Settings: settings{StartsAt: later}}, want: only(link.Blocked), state: wire.StateBlocked, cdn: byDefault,
		},
		"falling back from a blocked URL": {
			record: record{LongURL: bad, Redirect: 301, ExpiresAt: noon, Settings: settings{FallbackURL: other}},
			want:   fallback(other), state: wire.StateFallback, cdn: byDefault,
		},
		"falling back with the query": {
			record: record{ExpiresAt: noon, Settings: settings{FallbackURL: other + "#top", ForwardQuery: true}},
			want:   fallback(other + "?q=1#top"), state: wire.StateFallback, cdn: link.CDNNever,
		},
		"with a rule that matches": {
			record: record{Redirect: 301, Settings: settings{CDNTTL: day, Rules: []link.Rule{byQuery(other)}}},
			want:   link.Decision{Outcome: link.Redirect, Status: 301, Location: other, Rule: 1}, state: active, cdn: link.CDNNever,
		},
		"with a rule that does not": {
			record: record{Redirect: 308, Settings: settings{Rules: []link.Rule{byQuery(other)}}}, spelling: visitor.Spelling{Preview: true},
			want: to(308, page, 0, 0), state: active, cdn: link.CDNNever,
		},
		"with a rule to a blocked URL": {
			record: record{Settings: settings{Rules: []link.Rule{byQuery(bad)}}}, want: only(link.Blocked), state: active, cdn: link.CDNNever,
		},
		"split": {
			record: record{LongURL: bad, Redirect: 301, Settings: settings{Split: sides(other, other)}},
			want:   to(301, other, 0, 0), state: active, cdn: link.CDNNever,
		},
		"split between blocked URLs": {
			record: record{Settings: settings{Split: sides(bad, bad)}}, want: only(link.Blocked), state: wire.StateBlocked, cdn: link.CDNNever,
		},
		"with both guards": {
			record: record{Settings: settings{Password: "hash", MaxClicks: 1}}, want: only(link.NeedsPassword), state: active, cdn: link.CDNNever,
		},
		"with a click left": {
			record: record{ClicksUsed: 1, Settings: settings{MaxClicks: 2}}, want: only(link.NeedsClick), state: active, cdn: link.CDNNever,
		},
		"used up": {
			record: record{ClicksUsed: 2, Settings: settings{Password: "hash", MaxClicks: 2}},
			want:   only(link.UsedUp), state: wire.StateUsedUp, cdn: link.CDNNever,
		},
		"used up, with a fallback": {
			record: record{ClicksUsed: 2, Settings: settings{MaxClicks: 2, FallbackURL: other}},
			want:   fallback(other), state: wire.StateFallback, cdn: link.CDNNever,
		},
		"used up and disabled": {
			record: record{Disabled: true, ClicksUsed: 2, Settings: settings{MaxClicks: 2, FallbackURL: other}},
			want:   only(link.Disabled), state: wire.StateDisabled, cdn: link.CDNNever,
		},
		"falling back to a blocked URL": {
			record: record{ExpiresAt: noon, Settings: settings{FallbackURL: bad}},
			want:   only(link.Blocked), state: wire.StateBlocked, cdn: byDefault,
		},
	} {
		c.record.LongURL = cmp.Or(c.record.LongURL, page)
		c.record.Redirect = cmp.Or(c.record.Redirect, 302)
		got := link.Decide(new(c.record.Target()), visitorWith("q=1", c.spelling), envAtNoon())
		if got.Outcome == link.Redirect && !slices.Contains(c.record.URLs(), got.Destination) {
			t.Errorf("%s: the destination is %q", name, got.Destination)
		}
		got.Destination = ""
		if got != c.want {
			t.Errorf("%s:\n got %+v\nwant %+v", name, got, c.want)
		}
		if got := envAtNoon().State(&c.record); got != c.state {
			t.Errorf("%s: the state is %s, want %s", name, got, c.state)
		}
		if got := c.record.CDNUseSoFar(); got != c.cdn {
			t.Errorf("%s: the CDN use is %d, want %d", name, got, c.cdn)
		}
	}
}

func TestDecideReadsNoClockForALinkWithoutTimes(t *testing.T) {
	env := envAtNoon()
	env.Now = func() time.Time {
		t.Error("read the clock")
		return noon
	}
	record := link.Record{LongURL: page, Redirect: 301, Settings: link.Settings{CDNTTL: time.Minute}}
	link.Decide(new(record.Target()), &visitor.Visitor{}, env)
}

func FuzzAForwardedQueryChangesOnlyTheQuery(f *testing.F) {
	for _, query := range []string{"", "a=1&b=%20", "x\r\nSet-Cookie: y", "#fragment", "\xff\"<>\\", "@evil.example/"} {
		f.Add(query, query)
	}
	record := link.Record{LongURL: page + "?own=1#top", Redirect: 302, Settings: link.Settings{ForwardQuery: true}}
	f.Fuzz(func(t *testing.T, glued, query string) {
		got := link.Decide(new(record.Target()), visitorWith(query, visitor.Spelling{GluedQuery: []byte(glued)}), envAtNoon()).Location
		beforeFragment, fragment, _ := strings.Cut(got, "#")
		unsafeInHeader := strings.ContainsFunc(got, func(r rune) bool { return r <= ' ' || r > '~' })
		if !strings.HasPrefix(beforeFragment, page+"?own=1") || fragment != "top" || unsafeInHeader {
			t.Errorf("Location: %q", got)
		}
	})
}
