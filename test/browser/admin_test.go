package browser

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"ringlet/client/wire"
	"ringlet/internal/service/edges/protocol"
	"ringlet/test/rig"
)

func TestAnAdminMakesWatchesAndRevokesAKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.member("acme", "ann@corp.test", "viewer")
	p := s.signedIn(rig.AdminKey, "/-/keys")
	p.sees("No keys yet")
	p.click("New key")
	p.fill("Name", "Agency")
	p.pick("Workspace", "acme")
	p.click("Read")
	p.fill("New links a month", "0")
	p.click("Create key")
	p.reads("error", "New links a month", "Give 1 or more, or leave it empty for no limit.")
	p.fill("New links a month", "40")
	p.click("Create key")
	p.sees("shown only this once")
	p.press(input.Escape, input.Escape)
	p.clickAt(5, 5)
	read[bool](p, `() => (dispatchEvent(new PopStateEvent("popstate")), true)`) // as Back does
	p.awaitIdle()
	agency := rig.NewClient(s.URL, p.secret())
	p.click("Done")

	_, err := agency.Create(rig.Fields{"longUrl": s.shop})
	rig.Check(t, err)
	_, err = agency.List()
	equal(t, "the status of a list without the read scope", rig.Status(err), http.StatusForbidden)
	rig.Eventually(t, func() error {
		p.click("Keys")
		p.sees(" of 40")
		return contains(p.rows("Keys", 1)[0], "1 of 40")
	})
	row := p.rows("Keys", 1)[0]
	for _, part := range []string{"by admin", "Last used", "acme\n\nWrite | Active"} {
		rig.Check(t, contains(row, part))
	}
	equal(t, "the days that it lasts", time.Until(*s.keys()[0].ExpiresAt).Round(time.Hour), 90*24*time.Hour)

	p.click("Revoke Agency")
	p.click("Revoke key")
	p.sees("Revoked")
	rig.Eventually(t, func() error { return agency.Call(http.MethodGet, "/api/v1/usage", nil, nil, http.StatusUnauthorized) })
}

func TestAnOperatorIsMadeOnlyOnPurpose(t *testing.T) {
	t.Parallel()
	const consent = "Make this key an operator"
	s := newSite(t)
	s.member("acme", "ann@corp.test", "viewer")
	p := s.signedIn(rig.AdminKey, "/-/keys")
	p.click("New key")
	p.fill("Name", "Team lead")
	p.lacks(consent)
	p.click("Admin")
	p.sees("This makes an operator of the whole server")
	p.click("Create key")
	p.sees("Tick “" + consent)
	p.hasFocus(consent)
	p.audit("the warning about an operator")
	p.click(consent)
	p.pick("Workspace", "acme")
	p.lacks(consent)
	p.click("Create key")
	p.sees("Your new key")
	p.click("Done")
	rig.Check(t, contains(p.rows("Keys", 1)[0], "acme\n\nRead\nWrite\nAdmin |"))

	p.click("New key")
	p.fill("Name", "On call")
	p.click("Admin")
	p.click(consent)
	p.click("Create key")
	p.sees("This key is an operator of the whole server")
	operator := rig.NewClient(s.URL, p.secret())
	rig.Check(t, operator.Call(http.MethodGet, "/api/v1/blocklist", nil, nil, http.StatusOK))
	p.click("Done")
	rig.Check(t, contains(p.rows("Keys", 2)[0], "default\n\nOperator"))
}

func TestAnOperatorAddsAnEdgeAndWatchesIt(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/keys")
	p.click("New key")
	p.fill("Name", "Sydney")
	p.fill("New links a month", "0")
	p.click("Edge")
	p.lacks("Workspace", "New links a month")
	p.click("Create key")
	p.sees("ringlet edge --key")
	key := p.secret()
	p.click("Done")
	rig.Check(t, contains(p.rows("Keys", 1)[0], "All workspaces\n\nEdge | Active\n\nNever expires"))

	edge := s.ServeEdge(t, "sydney", key, s.URL)
	made := s.link(rig.Fields{"longUrl": s.shop})
	rig.Check(t, edge.Redirects(made.Code, s.shop))
	const markup = "<img src=x>"
	other := rig.NewClient(s.URL, key).With(protocol.HeaderName, "tokyo")
	report := protocol.Report{Host: markup, Version: markup, LagSeconds: 600, Hits: 3, Misses: 1}
	rig.Check(t, other.Call(http.MethodPost, protocol.PathSync, protocol.SyncRequest{Report: report}, nil, http.StatusOK))
	p.click("Cluster")
	p.sees(markup, "Version "+markup, "Needs attention")
	rows := p.rows("Edges", 2)
	rig.Check(t, contains(rows[0], "Current | local"))
	rig.Check(t, contains(rows[1], "| local | 10 min | 75%"))
	p.audit("the edges")
}

func TestAPublicSuffixIsBlockedOnlyWhenConfirmed(t *testing.T) {
	t.Parallel()
	const consent = "Block the public suffixes too"
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/blocklist")
	p.expect(http.StatusUnprocessableEntity)
	var feed strings.Builder
	for i := range 1200 {
		fmt.Fprintf(&feed, "host-%d.test\n", i)
	}
	p.click("Block hosts")
	p.pick("Hosts", feed.String()+"paypa1,com") // Chromium is very slow to type so many lines.
	p.lacks(consent)
	p.click("Block")
	p.sees(`"paypa1", "com"`, "confirm below")
	p.audit("the question about a public suffix")
	var list struct{ Hosts []any }
	rig.Check(t, s.Call(http.MethodGet, "/api/v1/blocklist", nil, &list, http.StatusOK))
	equal(t, "the number of blocked hosts", len(list.Hosts), 0)

	// Changing the list takes the confirmation back.
	p.click(consent)
	p.fill("Hosts", "github.io")
	p.click("Block")
	p.sees(`"github.io"`)
	p.click(consent)
	p.fill("Reason", "Too much phishing")
	p.click("Block")
	rig.Check(t, contains(p.rows("Blocked hosts", 1)[0], "github.io | Too much phishing"))
}

func TestAnOperatorManagesDomains(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const name = "go.test"
	branded := strings.Replace(s.URL, "127.0.0.1", name, 1)
	p := s.signedIn(rig.AdminKey, "/-/domains")
	p.click("Add domain")
	p.fill("Domain", name)
	p.click("Add domain")
	p.sees("Is treated as an unknown code")
	p.click("Edit " + name)
	p.fill("Bare address leads to", s.shop+"/home")
	p.click("Save changes")
	p.sees("Leads to " + s.shop + "/home")

	p.click("Home")
	p.fill("Long URL", s.shop+"/branded")
	p.click("Alias, expiry and tags")
	p.pick("Domain", name)
	p.fill("Alias", "hello")
	p.click("Shorten")
	p.click("Details and clicks")
	p.hasFocus(name + "/hello")
	for path, arrival := range map[string]string{"/hello": "/branded", "/": "/home"} {
		p.open(branded + path)
		p.sees("Arrived at " + arrival)
	}

	p.open("/-/domains")
	p.click("Remove " + name)
	p.click("Remove domain")
	p.sees("Domain removed")
	p.lacks("Edit " + name)
}

func TestAnOperatorBlocksAHostAndLocatesACode(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	made := s.link(rig.Fields{"longUrl": s.shop, "ttl": "1d", "fallbackUrl": "https://other.test/", "cdnTtl": "5m"})
	p := s.signedIn(rig.AdminKey, "/-/blocklist")
	p.click("Block hosts")
	p.fill("Hosts", "shop.test\nother.test")
	p.click("Block")
	p.rows("Blocked hosts", 2)
	rig.Eventually(t, func() error { return s.Answers(made.Code, http.StatusGone) })
	p.open("/-/links/" + made.Code)
	p.sees("Destination blocked", "https://other.test/ is not used while its host is blocked")
	p.click("Disable")
	p.sees("A CDN may keep sending visitors to the old destination for up to 5 minutes")
	p.open("/-/blocklist")
	p.fill("Filter", "shop")
	p.rows("Blocked hosts", 1)
	p.click("Unblock shop.test")
	p.click("Unblock host")
	rig.Eventually(t, func() error { return s.Redirects(made.Code, s.shop) })

	var ring struct {
		Nodes []struct{ Name, Region string }
	}
	rig.Check(t, s.Call(http.MethodGet, "/api/v1/ring", nil, &ring, http.StatusOK))
	node := ring.Nodes[0]
	p.click("Cluster")
	p.fill("Code", s.URL+"/"+made.Code)
	p.press(input.Enter)
	p.sees(node.Name+", by partition", "Snowflake")
	row := p.rows("Nodes of the region "+node.Region, 1)[0]
	rig.Check(t, contains(row, node.Name+" Owner"))
	rig.Check(t, contains(row, "Alive | 100%"))

	p.fill("Code", "v1.2/notes")
	p.press(input.Enter)
	p.sees("No link has this code")
	p.reads("figure", "Kind of code", "")
	s.link(rig.Fields{"longUrl": s.shop, "alias": "notes"})
	p.fill("Code", "notes")
	p.press(input.Enter)
	p.reads("figure", "Kind of code", "Alias")
}

func TestTheClusterIsNotHealthyWhileTheServerHangs(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/cluster")
	p.sees("Healthy")
	rig.Check(t, s.Pause())
	resume := rig.Undo(t, s.Resume)
	p.comeBack()
	p.sees("Health unknown", "could not be reached")
	p.doesNotSay("Healthy", "Alive")
	resume()
	p.sees("Healthy")
}

func TestKeysWithOneNameAreEditedApartAndOnlyWhereChanged(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	first, second := s.key("CRM", "read"), s.key("CRM", "read")
	p := s.signedIn(rig.AdminKey, "/-/keys")
	p.click("Edit CRM (" + second.ID + ")")
	p.audit("editing a key")
	rig.Check(t, s.Call(http.MethodPatch, "/api/v1/keys/"+second.ID, rig.Fields{"ratePerMinute": 60, "ttl": "30d"}, nil, http.StatusOK))
	p.fill("New links a month", "500")
	p.click("Save changes")
	p.sees("0 of 500", "Up to 60 a minute")
	for _, key := range s.keys() {
		equal(t, "whether "+key.ID+" expires", key.ExpiresAt != nil, key.ID == second.ID)
	}

	p.click("Edit CRM (" + second.ID + ")")
	p.fill("Requests a minute", "")
	p.pick("Expires", "Never")
	rig.Check(t, s.Call(http.MethodPatch, "/api/v1/keys/"+second.ID, rig.Fields{"ratePerMinute": 5}, nil, http.StatusOK))
	p.click("Save changes")
	p.sees("“Requests a minute” is now 5", "Nothing was saved")
	p.click("Save changes")
	p.doesNotSay("Up to ", "Until")

	// The open page follows a key that expires.
	rig.Check(t, s.Call(http.MethodPatch, "/api/v1/keys/"+first.ID, rig.Fields{"ttl": "1s"}, nil, http.StatusOK))
	p.sees("Expired")
}

func TestAKeyThatExpiresOffersNoLongerLife(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var lead wire.Key
	want := rig.Fields{"name": "Lead", "workspace": "acme", "scopes": []string{"admin"}, "ttl": "40d"}
	rig.Check(t, s.Call(http.MethodPost, "/api/v1/keys", want, &lead, http.StatusCreated))
	p := s.signedIn(lead.Key, "/-/keys")
	p.lacks("Workspace acme", "Workspaces")
	p.click("New key")
	p.fill("Name", "Script")
	p.lacks("Edge")
	p.click("Create key")
	p.click("Done")
	equal(t, "the new key's expiry", *s.keys()[1].ExpiresAt, *lead.ExpiresAt)
}

func TestADomainsFormKeepsAColleaguesChangeAndYourInput(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.member("acme", "ann@corp.test", "viewer")
	s.post("domains", rig.Fields{"name": "go.test"}, http.StatusCreated)
	colleague := func(edit rig.Fields) (domain wire.Domain) {
		rig.Check(t, s.Call(http.MethodPatch, "/api/v1/domains/go.test", edit, &domain, http.StatusOK))
		return domain
	}
	p := s.signedIn(rig.AdminKey, "/-/domains")
	p.expect(http.StatusPreconditionFailed)
	p.click("Edit go.test")
	p.fill("Message on that page", "Gone fishing")
	colleague(rig.Fields{"rootUrl": s.shop + "/home"})
	p.pick("Who may make links on it", "Only some workspaces")
	p.click("Save changes")
	p.reads("error", "Who may make links on it", "Tick at least one workspace.")
	p.click("acme")
	p.click("Save changes")
	p.sees("“Bare address leads to” is now " + s.shop + "/home")
	p.audit("a domain's conflict")
	p.click("Save changes")
	p.sees("Only acme", "default cannot make links on it", "Leads to "+s.shop+"/home", "Show “Gone fishing”")

	s.post("blocklist", rig.Fields{"hosts": []string{"shop.test"}}, http.StatusOK)
	p.comeBack()
	p.sees("is not used while its host is blocked")
	p.doesNotSay("Leads to")

	p.click("Remove go.test")
	colleague(rig.Fields{"notFoundMessage": "Still in use"})
	p.click("Remove domain")
	p.sees("It was not removed")
	equal(t, "the message", colleague(rig.Fields{"rootUrl": ""}).NotFoundMessage, "Still in use")
}

func TestUnblockSaysWhatStaysBlocked(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.post("blocklist", rig.Fields{"hosts": []string{"a.bad.test", "b.bad.test", "notbad.test"}}, http.StatusOK)
	p := s.signedIn(rig.AdminKey, "/-/blocklist")
	p.rows("Blocked hosts", 3)
	s.post("blocklist", rig.Fields{"hosts": []string{"bad.test"}}, http.StatusOK) // after the page was drawn
	p.click("Unblock a.bad.test")
	p.sees("will still not work, because the block of bad.test covers it")
	p.click("Unblock host")
	p.sees("still blocked by bad.test")
	p.click("Unblock bad.test")
	p.sees("stay blocked: b.bad.test.")
}

func (s *site) keys() []*wire.Key {
	s.t.Helper()
	var list wire.Keys
	rig.Check(s.t, s.Call(http.MethodGet, "/api/v1/keys", nil, &list, http.StatusOK))
	return list.Keys
}

// secret returns the new key that the page shows.
func (p *tab) secret() string {
	p.t.Helper()
	return read[string](p, `() => document.querySelector("dialog[open] .secret").textContent`)
}

// clickAt clicks a point of the window, whatever is there.
func (p *tab) clickAt(x, y float64) {
	p.t.Helper()
	rig.Check(p.t, p.page.Mouse.MoveTo(proto.Point{X: x, Y: y}))
	rig.Check(p.t, p.page.Mouse.Click(proto.InputMouseButtonLeft, 1))
}
