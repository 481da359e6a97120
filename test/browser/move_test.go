package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"ringlet/test/rig"
)

// editorOf starts a workspace, and returns a key that reads and writes there.
func (s *site) editorOf(workspace string) string {
	s.t.Helper()
	var made struct{ Key string }
	fields := rig.Fields{"name": "Editor", "workspace": workspace, "scopes": []string{"read", "write"}}
	rig.Check(s.t, s.Call(http.MethodPost, "/api/v1/keys", fields, &made, http.StatusCreated))
	return made.Key
}

func TestAnOperatorFindsALinkElsewhereAndMovesLinks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	marketing, sales := rig.NewClient(s.URL, s.editorOf("marketing")), rig.NewClient(s.URL, s.editorOf("sales"))
	for _, code := range []string{"bad", "one", "two"} {
		marketing.MustCreate(t, rig.Fields{"longUrl": s.shop, "alias": code, "tags": []string{"sms"}})
	}
	s.visit("one")
	p := s.signedIn(rig.AdminKey, "/-/links/bad")
	p.expect(http.StatusNotFound)
	p.sees("It belongs to the workspace marketing")
	p.click("Links")
	p.sees("No links yet in default", "all workspaces")
	p.fill("Search", "bad")
	p.press(input.Enter)
	p.sees("the workspace marketing")
	p.fill("Search", s.URL+"/bad")
	p.press(input.Enter)
	p.sees("In the workspace marketing")
	p.click(s.name("bad"))
	p.reads("figure", "Status", "Active")

	s.whilePending(p, func() {
		p.clickNow("Move")
		p.clickNow("Move")
	})
	p.sees("Move this link")
	p.pick("Move to", "default")
	p.click("Move link")
	p.sees("Link moved", "It belongs to the workspace default")
	p.doesNotSay("Move this link")
	equal(t, "the link's workspace", s.stored("bad").Workspace, "default")

	p.click("Campaigns")
	p.click("sms")
	p.click("Move")
	p.pick("Move to", "sales")
	p.click("Move links")
	p.click("Move to sales")
	p.reads("figure", "Moved", "2")
	p.audit("a campaign that was moved")
	p.click("Open the campaign in sales")
	p.reads("figure", "Links", "2")
	_, err := sales.Get("two")
	rig.Check(t, err)

	p.open("/-/campaigns/sms?workspace=marketing")
	p.reads("figure", "Clicks by people", "1")
	p.reads("figure", "Links", "0")
	p.open("/-/campaigns/later?workspace=marketing")
	p.sees("This campaign has no links yet")
	marketing.MustCreate(t, rig.Fields{"longUrl": s.shop, "tags": []string{"later"}})
	p.comeBack()
	p.reads("figure", "Links", "1")
}

func TestOnlyAllowedDomainsAreOffered(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	key := s.editorOf("marketing")
	s.post("domains", rig.Fields{"name": "brand.test", "workspaces": []string{"default"}}, http.StatusCreated)
	keep := rig.Fields{"workspaces": []string{"default"}}
	rig.Check(t, s.Call(http.MethodPatch, "/api/v1/domains/"+strings.TrimPrefix(s.URL, "http://"), keep, nil, http.StatusOK))
	p := s.signedIn(key, "/-/")
	p.sees("no link can be made")
	p.lacks("Shorten")

	s.post("domains", rig.Fields{"name": "go.test"}, http.StatusCreated)
	offered := func() string {
		return read[string](p, `() => [...probe.field("Domain").options].map((o) => o.text).join()`)
	}
	p.click("Home")
	p.sees("The short link will be on go.test")
	p.click("Alias, expiry and tags")
	equal(t, "the domains", offered(), "go.test")
	p.fill("Long URL", s.shop)
	p.click("Shorten")
	p.sees("Your link is ready")

	p.open("/-/campaigns/sms/upload")
	p.upload("list.csv", "url\n"+s.shop+"/a\n")
	p.sees("passed the check")
	equal(t, "the domains of an upload", offered(), "go.test")
	p.click("Create links")
	p.reads("figure", "Links created", "1")
}

func TestBackAsksBeforeItStopsAMove(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.editorOf("sales")
	s.recipients("sms", 2)
	p := s.signedIn(rig.AdminKey, "/-/campaigns/sms")
	p.click("Move")
	p.pick("Move to", "sales")
	p.click("Move links")
	s.whilePending(p, func() {
		p.clickNow("Move to sales")
		p.sees("Moving links")
		p.back()
		p.sees("Leave this page?")
		p.clickNow("Cancel")
		p.sees("Moving links")
		equal(t, "the address", read[string](p, `() => location.pathname`), "/-/campaigns/sms/move")
		p.back()
		p.clickNow("Stop and leave")
		p.sees("The move of “sms” was stopped")
	})
	p.sees("30 days")
}
