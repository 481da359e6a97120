package browser

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestWhoClickedOnScreenAndAsAFile(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	const formula = `=1+2,"x"`
	oldest := s.link(rig.Fields{"longUrl": s.shop, "ref": formula, "tags": []string{"sms"}})
	s.recipients("sms", 124)
	s.visit(oldest.Code)
	s.visit(oldest.Code)
	s.awaitClicks("tags/sms", 2)
	s.awaitClicks("links/"+oldest.Code, 2)
	p := s.signedIn(s.key("Analyst", "read").Key, "/-/campaigns/sms/clicked")
	p.reads("figure", "Clicked", "1")
	p.reads("figure", "Click rate", "0.8%")

	p.click("Clicked")
	row := strings.Split(p.rows("Recipients", 1)[0], " | ")
	p.click("Download CSV")
	file := parseCSV(t, p.downloaded("sms-clicked.csv"))
	equal(t, "the file", fmt.Sprint(len(file), file[1][:4]), fmt.Sprint(2, []string{"'" + formula, s.URL + "/" + oldest.Code, s.shop, "2"}))
	p.click(s.name(oldest.Code))
	p.awaitIdle()
	times := read[[]string](p, `() => ["First click", "Last click"].map(probe.figure)`)
	equal(t, "who clicked", fmt.Sprint(row), fmt.Sprint([]string{formula, s.name(oldest.Code), times[0], times[1], "2"}))

	p.back()
	p.click("Did not click")
	first := p.rows("Recipients", 50)
	p.click("Older")
	shown := slices.Concat(first, p.rows("Recipients", 50))
	p.click("Download CSV")
	file = parseCSV(t, p.downloaded("sms-not-clicked.csv"))
	equal(t, "the number of lines", len(file), 1+124)
	if !slices.EqualFunc(shown, file[1:101], func(row string, record []string) bool { return strings.HasPrefix(row, record[0]+" | ") }) {
		t.Errorf("the first two pages are not the start of the file:\n%q", shown)
	}
}

func TestHomeRanksLinksAndCampaignsBelowTheForm(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	made := s.recipients("sms", 1)[0]
	s.link(rig.Fields{"longUrl": s.shop, "alias": "sale", "title": "Sale"})
	for _, code := range []string{"sale", "sale", "sale", made.Code} {
		s.visit(code)
	}
	s.awaitClicks("links/sale", 3)
	s.awaitClicks("tags/sms", 1)
	p := s.signedIn(rig.AdminKey, "/-/")
	p.hasFocus("Long URL")
	p.reads("figure", "Clicks by people", "4")
	equal(t, "the top link", p.rows("Top links", 2)[0], s.name("sale")+" Sale | 3 | 75%")
	equal(t, "the top campaign", p.rows("Top campaigns", 1)[0], "sms | 1 | 25%")
	p.doesNotSay("approximate")

	// It takes far more clicked links than these for the server to say so.
	read[bool](p, `() => {
		const real = fetch;
		window.fetch = async (...args) => new Response((await (await real(...args)).text()).replace("{", '{"approximate":true,'));
		return true;
	}`)
	p.click("7 days")
	p.sees("These rankings are approximate")
}

func TestImportedClicksStandBesideCountedOnesAndARefIsAdded(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	row := rig.Fields{"code": "old", "longUrl": s.shop, "tags": []string{"sms"}, "importedClicks": 1200}
	s.post("imports", rig.Fields{"links": []rig.Fields{row}}, http.StatusOK)
	p := s.signedIn(rig.AdminKey, "/-/links/old")
	p.click("Edit")
	p.fill("Ref", "C-0042")
	p.click("Save changes")
	p.reads("figure", "Ref", "C-0042")
	p.click("sms")
	p.reads("figure", "Imported clicks", "1,200")
	p.click("Who clicked")
	equal(t, "the row", p.rows("Recipients", 1)[0], "C-0042 | "+s.name("old")+" | 0 | 1,200")
}

func TestOneDestinationForManyOffersToKeepTheTokens(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var codes []string
	for _, token := range []string{"a1", "a2"} {
		codes = append(codes, s.link(rig.Fields{"longUrl": s.shop + "/old?t=" + token, "tags": []string{"sms"}}).Code)
	}
	p := s.signedIn(rig.AdminKey, "/-/campaigns/sms/retarget")
	p.click("New destination")
	p.fill("New URL", s.shop+"/typo")
	p.click("Preview")
	p.sees("2 different destinations", "wipes every recipient’s token")
	p.fill("New URL", s.shop+"/new")
	p.lacks("Change 2 links")
	p.click("Preview")
	p.click("Change 2 links")
	p.sees("Wipe the tokens and apply")
	p.audit("the question before tokens are wiped")
	p.click("Cancel")

	p.click("Replace the start instead")
	p.click("Preview")
	p.sees("Replace " + s.shop + "/old with " + s.shop + "/new")
	p.click("Change 2 links")
	p.click("Apply the change")
	p.reads("figure", "Status", "Done")
	rig.Check(t, s.Redirects(codes[1], s.shop+"/new?t=a2"))
}
