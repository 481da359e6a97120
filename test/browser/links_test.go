package browser

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"ringlet/test/rig"
)

func TestATakenAliasIsSaidBesideItsField(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "sale"})
	p := s.signedIn(rig.AdminKey, "/-/")
	p.expect(http.StatusConflict)
	p.fill("Long URL", s.shop+"/a?q=a+b%7e&utm_source=old#top")
	p.click("UTM fields")
	p.fill("Source", "news letter")
	p.click("Alias, expiry and tags")
	p.fill("Alias", "sale")
	p.fill("Tags", `sms, "a, b"`)
	p.click("Alias, expiry and tags") // closed again, so the error has to open it
	p.click("Shorten")
	p.reads("error", "Alias", `"sale" is taken; choose another.`)
	p.hasFocus("Alias")

	p.fill("Alias", "sale-2")
	p.press(input.Enter)
	p.sees("Your link is ready")
	rig.Check(t, s.Redirects("sale-2", s.shop+"/a?q=a+b%7e&utm_source=news%20letter#top"))
	var made struct{ Tags []string }
	rig.Check(t, s.Call(http.MethodGet, "/api/v1/links/sale-2", nil, &made, http.StatusOK))
	equal(t, "the tags", strings.Join(made.Tags, "|"), "sms|a, b")
}

func TestSubmittingTwiceMakesOneLink(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/")
	// A title keeps the server from reusing the link, which would hide a second create.
	describe := func() {
		p.fill("Long URL", s.shop)
		p.click("Alias, expiry and tags")
		p.fill("Title", "Once")
	}
	describe()
	rig.Check(t, s.Pause())
	p.press(input.Enter, input.Enter)
	p.clickNow("Shorten")
	rig.Check(t, s.Resume())
	p.sees("Your link is ready")
	p.awaitIdle()
	s.hasLinks(1)

	// The next create is stored, but its answer is lost.
	describe()
	read[bool](p, `() => {
		const real = fetch;
		window.fetch = (...args) => real(...args).then(() => { window.fetch = real; throw new TypeError("lost") });
		return true;
	}`)
	p.click("Shorten")
	p.sees("The server did not answer")
	p.lacks("Copy")
	s.hasLinks(2)
	p.click("Shorten")
	p.rows("Links", 2)
	s.hasLinks(2)
}

func TestTheListSearchesAndPagesAtRealAddresses(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "guide", "title": "Winter guide"})
	s.recipients("sms", 30)
	p := s.signedIn(rig.AdminKey, "/-/links")
	first := p.rows("Links", 25)
	p.sees("Showing 25 on this page; more follow")
	p.click("Older")
	second := p.rows("Links", 6)
	equal(t, "the number of different rows", len(slices.Compact(slices.Sorted(slices.Values(append(second, first...))))), 31)
	p.lacks("Older")
	p.sees("Showing the last 6")
	p.open(read[string](p, `() => location.href`))
	p.rows("Links", 6)
	read[bool](p, `() => (history.back(), true)`)
	p.rows("Links", 25)

	p.fill("Tag", "sms")
	p.press(input.Enter)
	p.click("Older")
	p.rows("Links", 5)
	p.click("Newer")
	p.rows("Links", 25)
	p.fill("Search", "winter")
	p.press(input.Enter)
	p.click("Clear the search")
	for _, query := range []string{"winter", s.URL + "/guide", s.name("guide") + "?utm_source=sms#top"} {
		p.fill("Search", query)
		p.press(input.Enter)
		p.rows("Links", 1)
	}
	p.click(s.name("guide"))
	p.hasFocus("Winter guide")
	equal(t, "the title", read[string](p, `() => document.title`), "Winter guide · Ringlet")
	p.open(read[string](p, `() => location.href`))
	read[bool](p, `() => (document.querySelector(".back").click(), true)`)
	p.rows("Links", 1)
}

func TestMoreFiltersStayInTheAddress(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.post("imports", rig.Fields{"links": []rig.Fields{
		{"code": "old", "longUrl": s.shop, "title": "Crêpes", "createdAt": "2020-06-15T12:00:00Z"},
		{"code": "off", "longUrl": s.shop, "title": "Crêperie", "disabled": true},
		{"code": "other", "longUrl": s.shop},
	}}, http.StatusOK)
	p := s.signedIn(rig.AdminKey, "/-/links?q=crep")
	p.rows("Links", 2)
	p.click("More filters")
	p.pick("State", "Disabled")
	p.rows("Links", 1)
	p.open(read[string](p, `() => location.href`))
	p.rows("Links", 1)
	equal(t, "the state", p.entered("State"), "disabled")

	p.open(s.URL + "/-/links?createdFrom=2020-06-14&createdTo=2020-06-16")
	p.rows("Links", 1)
	p.pick("State", "Expired")
	p.click("Clear the search")
	p.rows("Links", 3)
}

func TestDisablingAndDeletingAskFirst(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const code = "docs/größe"
	s.post("imports", rig.Fields{"links": []rig.Fields{{"code": code, "longUrl": s.shop}}}, http.StatusOK)
	p := s.signedIn(rig.AdminKey, "/-/links")
	p.click(s.name(code))
	address := read[string](p, `() => location.href`)
	p.open(address)

	p.click("Disable")
	p.click("Disable link")
	p.hasFocus("Enable")
	rig.Check(t, s.Answers(code, http.StatusGone))
	p.click("Enable")
	p.sees("Link enabled")

	p.click("Delete")
	p.hasFocus("Cancel")
	p.press(input.Escape)
	p.hasFocus("Delete")
	rig.Check(t, s.Redirects(code, s.shop))
	p.click("Delete")
	p.click("Delete link")
	p.sees("No links yet")
	rig.Check(t, s.Answers(code, http.StatusGone))
	p.expect(http.StatusGone)
	p.open(address)
	p.sees("This link was deleted")
}

func TestSettingsAreEditedAndShown(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "sale", "startsAt": "2090-01-01T00:00:00Z"})
	p := s.signedIn(rig.AdminKey, "/-/links/sale")
	p.click("Edit")
	p.pick("Starts", "")
	p.pick("Expires", "2091-02-03T10:00")
	p.click("More settings")
	p.fill("Destination after expiry", s.shop+"/over")
	p.pick("Redirect", "308 Permanent")
	p.click("Pass the visitor’s query on")
	p.click("Save changes")
	p.reads("figure", "Query", "Passed on to the destination")
	p.reads("figure", "Redirect", "308")
	p.reads("figure", "After expiry", s.shop+"/over")
	p.reads("figure", "Starts", "")

	// The form starts from the link's values, so one click turns the query off and changes nothing else.
	p.click("Edit")
	p.click("More settings")
	p.click("Pass the visitor’s query on")
	p.click("Save changes")
	p.reads("figure", "Query", "")
	p.reads("figure", "Redirect", "308")
	var saved struct{ ExpiresAt string }
	rig.Check(t, s.Call(http.MethodGet, "/api/v1/links/sale", nil, &saved, http.StatusOK))
	equal(t, "the expiry, typed in India", saved.ExpiresAt, "2091-02-03T04:30:00Z")
}
