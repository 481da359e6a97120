package browser

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/go-rod/rod/lib/input"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

func TestRevokingTheKeyEndsTheSignIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	key := s.key("Marketing", "read")
	p := s.signedIn(key.Key, "/-/")
	p.expect(http.StatusUnauthorized)
	rig.Check(t, s.Call(http.MethodDelete, "/api/v1/keys/"+key.ID, nil, nil, http.StatusNoContent))
	p.until(`() => fetch("/api/v1/links").then((answer) => answer.status === 401 ? "" : "the cookie still works")`)
	p.click("Links")
	p.sees("Your sign-in has ended")

	p.fill("API key", key.Key)
	p.press(input.Enter)
	p.sees("That key is not valid")
	p.signIn(rig.AdminKey)
	p.sees("the page of Marketing was closed")
	p.hasFocus("Links")
}

func TestADialogOutlivesItsSignIn(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	old, next := s.key("Lead", "admin"), s.key("Lead, renewed", "admin")
	p := s.signedIn(old.Key, "/-/members")
	p.expect(http.StatusUnauthorized)
	p.click("Add member")
	p.fill("Email address", "ann@corp.test")
	rig.Check(t, s.Call(http.MethodDelete, "/api/v1/keys/"+old.ID, nil, nil, http.StatusNoContent))
	p.click("Add member")
	p.sees("Your sign-in has ended")
	p.press(input.Escape, input.Escape)
	p.audit("sign-in over a dialog")
	p.signIn(next.Key)
	p.sees("Lead, renewed")
	p.click("Add member")
	rig.Check(t, contains(p.rows("Members", 1)[0], "ann@corp.test | Editor | Lead, renewed"))
}

func TestAnotherWindowsSignInNeverActsOnThisPage(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	var acme wire.Key
	want := rig.Fields{"name": "Acme", "workspace": "acme", "scopes": []string{"read", "write"}}
	rig.Check(t, s.Call(http.MethodPost, "/api/v1/keys", want, &acme, http.StatusCreated))
	p := s.signedIn(s.key("Ann", "read", "write").Key, "/-/")
	p.expect(http.StatusUnauthorized, http.StatusForbidden)
	p.fill("Long URL", s.shop+"/private")
	// With its timers stopped, this window can learn of a change only from the other one.
	read[bool](p, `() => { for (let id = setTimeout(() => {}); id > 0; id--) clearTimeout(id); return true; }`)

	other := p.newWindow("/-/")
	other.click("Sign out")
	p.sees("Your sign-in has ended")
	other.signIn(s.key("Bob", "read", "write").Key)
	p.sees("Another window of this browser signed in as Bob")
	equal(t, "what Ann typed", p.entered("Long URL"), "")

	other.click("Sign out")
	other.signIn(acme.Key)
	p.sees("You have no access to default", "with the key Acme")
	p.lacks("Shorten")
	p.click("acme")
	p.isIn("acme")
}

func TestAReadOnlyKeyCanChangeNothing(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "sale", "tags": []string{"sms"}})
	p := s.signedIn(s.key("Analyst", "read").Key, "/-/")
	p.sees("Your key is read-only")
	for _, next := range []string{"Links", s.name("sale"), "sms", "Home"} {
		p.lacks("Shorten", "New link", "Edit", "Disable", "Delete", "Upload", "Retarget", "Delete its links")
		p.lacks("Keys", "Erase data", "Domains", "Blocklist", "Cluster")
		p.click(next)
	}
	for _, path := range []string{"/-/campaigns/sms/retarget", "/-/keys", "/-/erase"} {
		p.open(path)
		p.sees("You cannot open this page")
	}

	// Hiding the buttons is a courtesy: the server refuses the cookie too.
	p.expect(http.StatusForbidden)
	for _, call := range [][3]string{
		{"POST", "links", `{"longUrl": "` + s.shop + `/new"}`},
		{"PATCH", "links/sale", `{"disabled": true}`},
		{"DELETE", "links/sale", ""},
		{"POST", "tags/sms/edit", `{"disabled": true}`},
		{"POST", "imports/recipients?tag=sms", "url\n" + s.shop + "\n"},
		{"POST", "keys", `{"name": "mine", "scopes": ["admin"]}`},
		{"POST", "domains", `{"name": "go.test"}`},
		{"POST", "blocklist", `{"hosts": ["shop.test"]}`},
	} {
		status := read[int](p, `async ([method, path, body]) =>
			(await fetch("/api/v1/" + path, {method, body, headers: {"X-Ringlet-CSRF": "1"}})).status`, call)
		equal(t, call[0]+" "+call[1], status, http.StatusForbidden)
	}
	s.hasLinks(1)
	rig.Check(t, s.Redirects("sale", s.shop))
}

func TestAWriteOnlyKeyMakesLinksAndAsksForNothingElse(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	p := s.signedIn(s.key("Agency", "write").Key, "/-/")
	p.fill("Long URL", s.shop)
	p.click("Alias, expiry and tags")
	p.fill("Tags", "sms")
	p.click("Shorten")
	p.rows("Links", 1)
	p.lacks("Links", "Details and clicks")

	p.click("sms")
	p.sees("Give each recipient a link")
	p.lacks("Overview", "Who clicked", "Retarget")
	p.upload("one.csv", "url\n"+s.shop+"/one\n")
	p.sees("passed the check")
	p.click("Create links")
	p.reads("figure", "Links created", "1")
	p.click("Campaigns")
	p.sees("Opened lately")
}

// The other origin differs only in its port, so SameSite lets the cookie through.
func TestAFormFromAnotherOriginIsRefused(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	other := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		// As text/plain, this field is valid JSON.
		fmt.Fprintf(w, `<!doctype html><form method="post" enctype="text/plain" action="%s/api/v1/links">
			<input type="hidden" name='{"longUrl": "%s/?a' value='b"}'><button>Send</button></form>`, s.URL, s.shop)
	}))
	defer other.Close()
	p := s.signedIn(rig.AdminKey, "/-/")
	p.expect(http.StatusForbidden, http.StatusNotFound) // the bare refusal has no icon
	p.open(other.URL)
	p.click("Send")
	p.sees("must come from this site")
	s.hasLinks(0)
}
