package browser

import (
	"fmt"
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"ringlet/test/rig"
)

// audit checks the page as it stands: by axe in light on a desktop and in dark
// on a phone, where it also must not scroll sideways.
func (p *tab) audit(name string) {
	p.t.Helper()
	if _, err := exec.LookPath("npm"); err != nil {
		rig.Unavailable(p.t, "fetching axe needs npm")
	}
	source, err := axeSource()
	rig.Check(p.t, err)
	p.awaitIdle()
	if !read[bool](p, `() => "axe" in window`) {
		_, err := proto.RuntimeEvaluate{Expression: source}.Call(p.page)
		rig.Check(p.t, err)
	}
	check := func(width int, theme string) {
		p.t.Helper()
		p.view(width, theme)
		if wrong := read[string](p, `() => probe.sideways()`); wrong != "" {
			p.t.Errorf("%s scrolls sideways at %d px: %s", name, width, wrong)
		}
		for _, violation := range read[[]string](p, `async () => {
			const {violations} = await axe.run({resultTypes: ["violations"], preload: false, selectors: false});
			return violations.flatMap(({id, impact, nodes}) => nodes.map((node) => [impact, id, node.html, node.failureSummary].join(": ")));
		}`) {
			p.t.Errorf("%s, %s at %d px: %s", name, theme, width, violation)
		}
	}
	check(phone, "dark")
	check(desktop, "light")
}

// crowded returns a site whose texts are as long and unbroken as they may be.
func crowded(t *testing.T, flags ...string) (s *site, tag string) {
	s, tag = newSite(t, flags...), strings.Repeat("W", 64)
	long := strings.Repeat("W", 100)
	s.link(rig.Fields{"longUrl": s.shop + "/old/" + long + long, "alias": long, "title": long, "ref": long, "tags": []string{tag, "sms"}})
	s.link(rig.Fields{"longUrl": s.shop, "alias": "later", "startsAt": "2090-01-01T00:00:00Z", "tags": []string{tag}})
	s.link(rig.Fields{"longUrl": s.shop, "alias": "off"})
	_, err := s.Edit("off", rig.Fields{"disabled": true})
	rig.Check(t, err)
	for _, country := range []string{"DE", "IN", "US", "GS", "BR", "FR", "JP"} {
		s.visit(long, "CF-IPCountry", country, "Referer", "https://"+strings.Repeat("w", 60)+"."+country+".test/")
	}
	s.visit(long, "User-Agent", "curl/8.5.0")
	return s, tag
}

func TestLinkPagesAreAccessibleAndFitAPhone(t *testing.T) {
	t.Parallel()
	s, _ := crowded(t)
	long := strings.Repeat("W", 100)
	p := newTab(t, s.URL)
	p.open("/-/")
	p.audit("sign-in")
	s.awaitClicks("links/"+long, 7)
	p.signIn(rig.AdminKey)
	p.fill("Long URL", s.shop+"/"+long)
	p.click("Shorten")
	p.click("Alias, expiry and tags")
	p.click("UTM fields")
	p.click("Shorten")
	p.sees("Your link is ready")
	p.audit("home, with a result, every field and an error")
	p.click("Links")
	p.audit("the list")

	p.click(s.name(long))
	p.click("Custom")
	p.audit("a link")
	p.click("Edit")
	p.click("More settings")
	p.audit("editing a link")
	p.click("Cancel")
	p.click("Delete")
	p.audit("a confirmation")
}

func TestCampaignPagesAreAccessibleAndFitAPhone(t *testing.T) {
	t.Parallel()
	s, tag := crowded(t)
	p := s.signedIn(rig.AdminKey, "/-/campaigns/"+tag+"/upload")
	p.upload(tag+".csv", "url,title,"+tag+"\n"+s.shop+","+tag+",a\n"+tag+" "+tag+",,b\n")
	p.sees("will get no link")
	p.audit("an upload's check")
	p.click("Create links")
	p.sees("Links created")
	p.audit("an upload's result")
	p.click(tag)
	p.click("Retarget")
	p.fill("Destinations that start with", s.shop+"/old/")
	p.fill("Will start with", s.shop+"/new/")
	p.click("Preview")
	p.audit("a retarget's preview")

	s.awaitClicks("tags/"+tag, 7)
	for _, next := range []string{"Who clicked", "Jobs", "Campaigns"} {
		p.click(next)
		p.audit(next)
	}
	p.click(tag)
	p.click("7 days")
	p.click("Show as a table")
	p.audit("a campaign")
}

func TestAdminPagesAreAccessibleAndFitAPhone(t *testing.T) {
	t.Parallel()
	s, long := crowded(t)
	host := strings.Repeat("w", 60) + ".test"
	s.post("domains", rig.Fields{"name": "go." + host, "notFoundMessage": long}, http.StatusCreated)
	s.post("blocklist", rig.Fields{"hosts": []string{"bad." + host}, "reason": long}, http.StatusOK)
	p := s.signedIn(s.key(long, "admin").Key, "/-/account")
	p.audit("the account")
	for _, page := range [][2]string{{"Keys", "New key"}, {"Domains", "Add domain"}, {"Blocklist", "Block hosts"}} {
		p.click(page[0])
		p.audit(page[0])
		p.click(page[1])
		p.audit(page[1])
		p.click("Cancel")
	}
	p.click("Cluster")
	p.fill("Code", "off")
	p.click("Locate")
	p.audit("the cluster")

	p.view(phone, "light")
	p.lacks("Keys")
	p.click("Menu")
	equal(t, "the open menu", read[string](p, `() => probe.sideways()`), "")
	p.click("Keys")
	p.hasFocus("Keys")
	p.lacks("Cluster")
}

func TestVisitorsPages(t *testing.T) {
	t.Parallel()
	s, _ := crowded(t, "--unknown-code-rate", "3")
	p := newTab(t, s.URL)
	p.expect(http.StatusNotFound, http.StatusGone, http.StatusTooManyRequests)
	for _, page := range [][2]string{
		{"/unknown", "Link not found"}, {"/off", "turned off"}, {"/later", "not started yet"},
		{"/" + strings.Repeat("W", 100) + "+", s.shop + "/old/"},
	} {
		p.open(page[0])
		p.sees(page[1])
		p.audit(page[1])
	}
	p.click("Continue")
	p.sees("Arrived at /old/")

	guesses := 0
	rig.Eventually(t, func() error {
		guesses++
		p.open(fmt.Sprint("/guess", guesses))
		return contains(read[string](p, `() => document.title`), "Please try again")
	})
	p.audit("try again")
}

func TestKeyboardThemeAndFailures(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "sale"})
	s.visit("sale")
	p := s.signedIn(rig.AdminKey, "/-/account")
	background := func() string { return read[string](p, `() => getComputedStyle(document.body).backgroundColor`) }
	light := background()
	p.view(desktop, "dark")
	dark := background()
	p.view(desktop, "light")
	p.click("Dark")
	p.expect(http.StatusNotFound)
	p.open("/-/nowhere")
	if kept := background(); dark == light || kept != dark {
		t.Errorf("backgrounds: light %s, dark %s, and %s after choosing dark and reloading", light, dark, kept)
	}
	p.hasFocus("Page not found")
	p.audit("an unknown page")

	s.awaitClicks("links/sale", 1)
	p.open("/-/links/sale")
	for i := 0; i < 30 && read[string](p, `() => document.activeElement.role ?? ""`) != "slider"; i++ {
		p.press(input.Tab)
	}
	spoken := func() string { return read[string](p, `() => document.activeElement.ariaValueText`) }
	recent := spoken()
	p.press(input.ArrowLeft)
	rig.Check(t, contains(recent+spoken(), "1 click, 0 bots")) // yesterday's, if midnight has just passed
	p.press(input.Home)
	rig.Check(t, contains(spoken(), "0 clicks"))

	p.expected = append(p.expected, "ERR_INTERNET_DISCONNECTED")
	p.send(proto.NetworkEmulateNetworkConditions{Offline: true, DownloadThroughput: -1, UploadThroughput: -1})
	p.click("Links")
	p.sees("The server did not answer")
	p.audit("a failure")
	p.click("Try again")
	p.sees("The server did not answer")
	// Back online, the page recovers by itself.
	p.send(proto.NetworkEmulateNetworkConditions{DownloadThroughput: -1, UploadThroughput: -1})
	p.rows("Links", 1)
}
