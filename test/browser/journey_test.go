package browser

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/go-rod/rod/lib/input"

	"ringlet/test/rig"
)

func TestAMarketersDay(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(s.key("Marketing", "read", "write").Key, "/")
	equal(t, "what scripts can read of the sign-in",
		read[string](p, `() => document.cookie + JSON.stringify([localStorage, sessionStorage])`), "[{},{}]")

	p.hasFocus("Long URL")
	p.fill("Long URL", s.shop+"/sale")
	p.press(input.Enter)
	p.hasFocus("Copy")
	made := s.hasLinks(1)[0]
	p.click("Copy")
	p.sees("Copied")
	copied := p.pasted("Long URL")
	equal(t, "the clipboard", copied, s.URL+"/"+made.Code)

	p.click("Details and clicks")
	p.sees("No clicks yet")
	visitor := newTab(t, s.URL)
	visitor.open(copied)
	visitor.sees("Arrived at /sale")
	s.visit(made.Code, "User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)")
	p.reads("figure", "Clicks by people", "1")
	p.reads("figure", "Bots and previews", "1")
	equal(t, "the number of bars for people",
		read[int](p, `() => [...document.querySelectorAll(".timeline .people rect")].filter((bar) => bar.getBBox().height).length`), 1)
	p.sees("India Standard Time")
	p.click("24 hours")
	p.click("Show as a table")
	for _, row := range p.rows("Clicks over time", 24) {
		if !strings.Contains(row, ":00") {
			t.Errorf("the hour %q is not one of the reader's", row)
		}
	}

	p.click("Download the QR code as PNG")
	equal(t, "the start of the QR code's file", p.downloaded("qr-" + made.Code + ".png")[:4], "\x89PNG")

	p.click("Edit")
	p.fill("Destination", s.shop+"/summer")
	p.fill("Tags", "summer")
	p.pick("Expires", "2090-07-01T12:00")
	p.click("Save changes")
	p.sees("Changes saved")
	rig.Check(t, s.Redirects(made.Code, s.shop+"/summer"))
	var edited struct{ ExpiresAt time.Time }
	rig.Check(t, s.Call(http.MethodGet, "/api/v1/links/"+made.Code, nil, &edited, http.StatusOK))
	equal(t, "noon in Kolkata", edited.ExpiresAt.Format(time.RFC3339), "2090-07-01T06:30:00Z")

	p.click("summer")
	p.click("Upload")
	p.upload("people.csv", "name,url,ref\nAda,"+s.shop+"/sumer/a,m1\nBo,not a url,m2\nCy,"+s.shop+"/sumer/c,m3\n")
	p.sees("1 row will get no link", "Line 3")
	s.hasLinks(1)
	p.click("Create links")
	p.reads("figure", "Links created", "2")
	p.reads("figure", "Status", "1 failed")
	p.doesNotSay("Done")
	p.click("Download the file with links")
	file := parseCSV(t, p.downloaded("summer-links.csv"))
	equal(t, "the file's header", strings.Join(file[0], ","), "name,url,ref,shortUrl")
	ada := strings.TrimPrefix(file[1][3], s.URL+"/")
	rig.Check(t, s.Redirects(ada, s.shop+"/sumer/a"))

	p.back()
	p.sees("Last job:")
	p.doesNotSay("Check the file")
	p.click("Retarget")
	p.fill("Destinations that start with", s.shop+"/sumer/")
	p.fill("Will start with", s.shop+"/summer/")
	p.click("Preview")
	p.reads("figure", "Will change", "2")
	p.sees(s.shop + "/summer/a")
	rig.Check(t, s.Redirects(ada, s.shop+"/sumer/a"))
	p.click("Change 2 links")
	p.click("Apply the change")
	p.reads("figure", "Changed", "2")
	rig.Check(t, s.Redirects(ada, s.shop+"/summer/a"))
	p.back()
	p.click("Disable all")
	p.click("Preview")
	p.sees("Disable every link.")
	p.click("Change 3 links")
	p.click("Apply the change")
	p.reads("figure", "Changed", "3")
	rig.Check(t, s.Answers(ada, http.StatusGone))

	p.click("Sign out")
	p.sees("You have signed out")
	p.open("/-/links")
	p.hasFocus("API key")
}

// This one is not parallel, because it copies too and there is one clipboard.
func TestWorksOnPlainHTTP(t *testing.T) {
	s := newSite(t)
	p := newTab(t, strings.Replace(s.URL, "127.0.0.1", "intranet.test", 1))
	p.open("/-/")
	equal(t, "isSecureContext", read[bool](p, `() => isSecureContext`), false)
	p.signIn(rig.AdminKey)
	p.fill("Long URL", s.shop+"/plain")
	p.click("Shorten")
	p.click("Copy")
	p.sees("Copied")
	equal(t, "the clipboard", p.pasted("Long URL"), s.URL+"/"+s.hasLinks(1)[0].Code)

	p.click("Keys")
	p.click("New key")
	p.fill("Name", "Copied in a dialog")
	p.click("Create key")
	p.click("Copy")
	secret := read[string](p, `() => document.querySelector(".secret").textContent`)
	p.click("Done")
	p.click("Home")
	equal(t, "the clipboard", p.pasted("Long URL"), secret)
}
