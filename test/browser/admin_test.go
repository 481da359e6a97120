package browser

import (
	"net/http"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"ringlet/test/rig"
)

func TestAnAdminMakesWatchesAndRevokesAKey(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/keys")
	p.sees("No keys yet")
	p.click("New key")
	p.fill("Name", "Agency")
	p.fill("Workspace", "acme")
	p.click("Read")
	p.fill("New links a month", "40")
	p.click("Create key")
	agency := rig.NewClient(s.URL, read[string](p, `() => document.querySelector(".secret").textContent`))
	p.click("Done")

	_, err := agency.Create(rig.Fields{"longUrl": s.shop})
	rig.Check(t, err)
	_, err = agency.List()
	equal(t, "the status of a list without the read scope", rig.Status(err), http.StatusForbidden)
	rig.Eventually(t, func() error {
		p.click("Keys")
		p.sees(" of 40")
		return contains(p.rows("Keys", 1)[0], "acme | Write | 1 of 40")
	})

	p.click("Revoke Agency")
	p.click("Revoke key")
	p.sees("Revoked")
	rig.Eventually(t, func() error { return agency.Call(http.MethodGet, "/api/v1/usage", nil, nil, http.StatusUnauthorized) })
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
	made := s.link(rig.Fields{"longUrl": s.shop})
	p := s.signedIn(rig.AdminKey, "/-/blocklist")
	p.click("Block hosts")
	p.fill("Hosts", "shop.test\nother.test")
	p.click("Block")
	p.rows("Blocked hosts", 2)
	rig.Eventually(t, func() error { return s.Answers(made.Code, http.StatusGone) })
	p.open("/-/links/" + made.Code)
	p.sees("Destination blocked")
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
}
