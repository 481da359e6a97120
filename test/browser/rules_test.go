package browser

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"ringlet/test/rig"
)

// Rules and splits: their editors, and "Try it as…".

func asJSON(t *testing.T, value any) string {
	t.Helper()
	text, err := json.Marshal(value)
	rig.Check(t, err)
	return string(text)
}

func TestAMarketerBuildsAndTriesRulesAndASplit(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/")
	p.expect(http.StatusUnprocessableEntity)
	p.fill("Long URL", s.shop+"/a")
	p.click("Rules and split")
	p.click("App stores")
	p.hasFocus("Send them to")
	p.fill("Send them to", s.shop+"/apple")
	p.within("Rule 2", func() { p.fill("Send them to", s.shop+"/google") })

	p.click("Countries")
	p.fill("Countries", "aust")
	p.audit("the preset for countries")
	p.press(input.ArrowDown, input.Enter)
	p.fill("Countries", "germ")
	p.click("Germany")
	p.click("One page for each country")
	p.fill("Address of the pages", s.shop+"/{country}")
	p.click("Add to the rules")
	p.click("Move rule 4 up")
	p.hasFocus("Move rule 3 up")

	p.click("Split between several destinations")
	equal(t, "the first side", p.entered("Destination 1"), s.shop+"/a")
	p.fill("Destination 2", s.shop+"/b")
	p.fill("Weight 2", "150")
	p.sees("25%", "75%", "Everyone else is split")

	// The server's errors show at their rule, wherever it has moved.
	p.click("Add a rule")
	p.within("Rule 5", func() {
		p.fill("Send them to", s.shop+"/office")
		p.click("Network")
		p.fill("Networks", "the office")
	})
	p.click("Move rule 5 up")
	p.click("Try it as…")
	p.sees(`Rule 4, Networks: "the" is not a network`)
	p.click("Done")
	p.click("Shorten")
	p.reads("error", "Networks", `"the" is not a network, such as 203.0.113.0/24.`)
	p.fill("Networks", "10.0.0.0/8")
	p.within("Rule 4", func() {
		p.click("Add a condition")
		p.click("System")
		p.click("Android")
	})
	p.sees("Nobody reaches this rule: rule 2 comes first")
	p.audit("a new link's rules and split")
	p.click("Remove rule 4")

	p.click("Try it as…")
	p.sees("No rule matches. The split decides.")
	p.pick("Country", "Austria")
	p.sees("Rule 4 matches. In Austria.")
	p.click("iPhone")
	p.sees("Rule 1 matches")
	p.audit("a trial")
	p.click("Done")
	s.hasLinks(0)

	p.click("Create the link")
	p.sees("Your link is ready", "4 rules")
	p.lacks("Remove rule 1")
	made := s.stored(s.hasLinks(1)[0].Code)
	equal(t, "the rules", asJSON(t, made.Rules.Value), `[{"when":{"os":["ios"]},"longUrl":"`+s.shop+`/apple"},`+
		`{"when":{"os":["android"]},"longUrl":"`+s.shop+`/google"},{"when":{"country":["DE"]},"longUrl":"`+s.shop+`/de"},`+
		`{"when":{"country":["AT"]},"longUrl":"`+s.shop+`/at"}]`)
	equal(t, "the split", asJSON(t, made.Split.Value), `[{"longUrl":"`+s.shop+`/a","weight":50},{"longUrl":"`+s.shop+`/b","weight":150}]`)
}

func TestAnEditLeavesOtherRulesAsTheAPIMadeThem(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	odd := rig.Fields{"longUrl": s.shop + "/odd", "when": rig.Fields{
		"country": []string{"XK", "DE"}, "os": []string{"linux", "ios"}, "device": []string{"tv"}, "language": []string{"gsw-CH", "x-own"},
		"network": []string{"2001:db8::/32"}, "query": rig.Fields{"__proto__": " a\nb ", "<b>": ""},
		"after": "2020-01-01T00:00:07.5Z", "before": "9999-12-31T23:59:59Z",
	}}
	french := rig.Fields{"longUrl": "https://bad.example/fr", "when": rig.Fields{"language": []string{"fr"}}}
	s.link(rig.Fields{"longUrl": s.shop, "alias": "sale", "rules": []rig.Fields{odd, french}})
	s.post("blocklist", rig.Fields{"hosts": []string{"bad.example"}}, http.StatusOK)
	want := asJSON(t, s.stored("sale").Rules.Value[0])
	p := s.signedIn(rig.AdminKey, "/-/links/sale")
	p.expect(http.StatusPreconditionFailed)
	p.sees("With the language French", "is on a blocked host", "Everyone else")
	p.audit("a link with rules")

	// The rules are not sent, or the blocked one would be refused.
	p.click("Edit")
	p.fill("Title", "Spring")
	p.click("Save changes")
	p.sees("Changes saved")

	p.click("Edit rules and split")
	p.hasFocus("Rules and split")
	p.audit("editing every kind of condition")
	p.within("Rule 2", func() {
		p.fill("Send them to", s.shop+"/fr")
		p.fill("Languages", "dutch")
	})
	p.click("Save changes")
	p.sees("Choose from the list")
	p.press(input.ArrowDown, input.ArrowUp, input.Enter, input.Escape)
	p.click("Keep editing")
	s.edit("sale", rig.Fields{"split": []rig.Fields{{"longUrl": s.shop + "/a", "weight": 1}, {"longUrl": s.shop + "/b", "weight": 3}}})
	p.click("Save changes")
	p.sees("Changed meanwhile", "75% (weight 3)")
	p.click("Save changes")
	p.sees("2. With the language French or Dutch → " + s.shop + "/fr")
	p.audit("a history of rules and a split")
	saved := s.stored("sale")
	equal(t, "the first rule", asJSON(t, saved.Rules.Value[0]), want)
	equal(t, "the colleague's sides", len(saved.Split.Value), 2)
}

func TestAViewerTriesALinkAndGetsOnlyTheLatestAnswer(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "app", "maxClicks": 1, "rules": []rig.Fields{
		{"when": rig.Fields{"os": []string{"ios"}}, "longUrl": s.shop + "/apple"},
		{"when": rig.Fields{"os": []string{"android"}}, "longUrl": s.shop + "/google"},
	}})
	held, dropped := make(chan bool, 1), make(chan bool, 1)
	x := newProxy(s, func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		body, _ := io.ReadAll(r.Body)
		if bytes.Contains(body, []byte(`"os":"ios"`)) {
			held <- true
			<-r.Context().Done()
			dropped <- true
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		site.ServeHTTP(w, r)
	})
	p := newTab(t, x.url)
	p.open("/-/links/app")
	p.signIn(s.key("viewer", "read").Key)
	p.click("Try it as…")
	p.click("iPhone")
	rig.Eventually(t, func() error { return hasSignal(held, "the trial has not been sent") })
	p.clickNow("Android phone")
	rig.Eventually(t, func() error { return hasSignal(dropped, "the earlier trial is still awaited") })
	p.sees("Rule 2 matches", "would use up one click")
	equal(t, "the state", s.stored("app").State, "active")
}

func TestUTMFieldsAndARetargetPreviewKnowOfRules(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(rig.AdminKey, "/-/")
	p.fill("Long URL", s.shop+"/world")
	p.click("Alias, expiry and tags")
	p.fill("Tags", "spring")
	p.click("UTM fields")
	p.fill("Source", "sms")
	p.click("Rules and split")
	p.click("Countries")
	p.click("European Union")
	p.fill("Send them to", s.shop+"/eu")
	p.click("Add to the rules")
	p.click("Create the link")
	p.click("Details and clicks")
	p.sees("In the European Union", s.shop+"/eu?utm_source=sms")

	p.open("/-/campaigns/spring/retarget")
	p.click("New destination")
	p.fill("New URL", s.shop+"/new")
	p.click("Preview")
	p.sees("1 link will still send some visitors elsewhere")
}

func hasSignal(signals chan bool, otherwise string) error {
	if len(signals) == 0 {
		return errors.New(otherwise)
	}
	return nil
}
