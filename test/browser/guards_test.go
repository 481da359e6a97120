package browser

import (
	"net/http"
	"testing"

	"github.com/go-rod/rod/lib/input"
	"github.com/go-rod/rod/lib/proto"

	"ringlet/test/rig"
)

func TestTheFormsOfGuardsAreAccessibleAndNeedNoScript(t *testing.T) {
	t.Parallel()
	const password = "größe & 100%"
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop + "/report", "alias": "locked", "password": password, "forwardQuery": true, "redirect": 307})
	s.link(rig.Fields{"longUrl": s.shop + "/ticket", "alias": "once", "maxClicks": 1})
	p := newTab(t, s.URL)
	p.expect(http.StatusForbidden, http.StatusGone)
	p.open("/once+")
	p.audit("the button")
	p.open("/locked?from=mail")
	p.fill("Password", "wrong")
	p.click("Continue")
	p.sees("That password is wrong")
	p.audit("a wrong password")

	edge := s.startEdge()
	proxy{edge.URL}.open(t, "/-/").sees("locked")

	p.send(proto.EmulationSetScriptExecutionDisabled{Value: true})
	arrives := func(text string) {
		t.Helper()
		rig.Eventually(t, func() error {
			shown, _ := value[string](p, `() => document.body.innerText + "|" + document.referrer + "|"`) // fails between two pages
			return contains(shown, text)
		})
	}
	rig.Check(t, p.page.Navigate(edge.URL+"/locked?from=poster"))
	rig.Eventually(t, func() error {
		return contains(read[string](p, `() => location.search + " " + document.activeElement.name`), "?from=poster password")
	})
	rig.Check(t, p.page.InsertText(password))
	rig.Check(t, p.page.Keyboard.Type(input.Enter))
	arrives("Arrived at /report?from=poster||")

	rig.Check(t, p.page.Navigate(s.URL+"/once+"))
	arrives("Open the link")
	rig.Check(t, p.page.Keyboard.Type(input.Tab, input.Enter))
	arrives("Arrived at /ticket")
	rig.Check(t, p.page.Navigate(s.URL+"/once"))
	arrives("used up")
}
