package browser

import (
	"fmt"
	"testing"

	"ringlet/test/rig"
)

func TestACampaignIsFoundAgainAndSuggested(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	old := s.recipients("Été, 2026", 4)
	s.visit(old[0].Code)
	s.visit(old[0].Code)
	for i := range 30 {
		s.link(rig.Fields{"longUrl": s.shop, "tags": []string{fmt.Sprint("order-", i)}})
	}
	s.awaitClicks("links/"+old[0].Code, 2)

	p := s.signedIn(rig.AdminKey, "/-/campaigns")
	rig.Check(t, contains(p.rows("Campaigns", 25)[0], "order-29 | 1 | 0 | 0%"))
	p.click("Older")
	p.rows("Campaigns", 6)
	p.fill("Search campaigns", "ete")
	p.click("Search")
	p.sees("25%")
	rig.Check(t, contains(p.rows("Campaigns", 1)[0], "Été, 2026 | 4 | 2 | 25%"))
	p.fill("Search campaigns", "nothing")
	p.click("Search")
	p.sees("No campaigns match")

	suggests := func(label, typed, want string) {
		t.Helper()
		p.fill(label, typed)
		rig.Eventually(t, func() error {
			const offered = `(label) => [...probe.field(label).list.options].map((option) => option.value).join("|")`
			if got := read[string](p, offered, label); got != want {
				return fmt.Errorf("%s suggests %q, want %q", label, got, want)
			}
			return nil
		})
	}
	suggests("Campaign tag", "2026", "Été, 2026")
	p.open("/-/links")
	suggests("Tag", "r-17", "order-17")
	p.open("/-/links/" + old[0].Code)
	p.click("Edit")
	suggests("Tags", "sms, Ét", `sms, "Été, 2026"`)
}
