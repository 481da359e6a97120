package browser

import (
	"net/http"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// Passwords and click limits, as the link's owner sets and sees them.

func TestAPasswordIsSetChangedAndRemoved(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	plain := s.link(rig.Fields{"longUrl": s.shop + "/report"})
	p := s.signedIn(rig.AdminKey, "/-/")
	p.expect(http.StatusPreconditionFailed)
	p.fill("Long URL", s.shop+"/report")
	p.click("Password and click limit")
	p.pick("Password", "Ask for a password")
	p.fill("New password", "first secret")
	p.click("Shorten")
	p.sees("Your link is ready")
	equal(t, "the plain link has a password", s.stored(plain.Code).HasPassword, false)
	code := s.hasLinks(2)[0].Code
	kept := read[string](p, `() => JSON.stringify([localStorage, sessionStorage, history.state, location.href,
		[...document.querySelectorAll("input")].map(({value}) => value)])`)
	equal(t, "the browser keeps the password", strings.Contains(kept, "secret"), false)

	p.click("Details and clicks")
	p.reads("figure", "Password", "Visitors must give it first")
	p.click("Edit")
	p.pick("Password", "Change the password")
	equal(t, "the password's box", p.entered("New password"), "")
	p.fill("New password", "second secret")
	s.edit(code, rig.Fields{"password": "a colleague's"})
	p.click("Save changes")
	p.sees("Changed meanwhile")
	equal(t, "the conflict", read[string](p, `() => document.querySelector(".conflict dl").textContent`), "PasswordChanged")
	p.audit("changing a password")
	p.click("Save changes")
	p.sees("Changes saved")
	p.click("Revert")
	p.sees("The one that it had then")
	p.click("Cancel")

	p.click("Edit")
	p.pick("Password", "Remove the password")
	p.click("Save changes")
	p.reads("figure", "Password", "")
	equal(t, "the link has a password", s.stored(code).HasPassword, false)
}

func TestAOneTimeLinkIsUsedUpAndRevived(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.link(rig.Fields{"longUrl": s.shop, "alias": "once"})
	s.link(rig.Fields{"longUrl": s.shop, "alias": "open", "password": "a secret"})
	p := s.signedIn(rig.AdminKey, "/-/links/once")
	p.click("Edit")
	p.click("Password and click limit")
	p.pick("Click limit", "One click (a one-time link)")
	p.click("Save changes")
	p.reads("figure", "Click limit", "0 of 1 used")
	p.lacks(s.name("once"))
	p.click("Revert")
	p.sees("This removes the click limit")
	p.click("Cancel")

	s.visit("once")
	p.open("/-/links")
	p.audit("a list with a password and a limit")
	p.click("More filters")
	p.pick("State", "Used up")
	rig.Check(t, contains(p.rows("Links", 1)[0], "1 of 1 used"))
	p.click(s.name("once"))
	p.audit("a link that is used up")
	p.click("Raise the limit")
	p.fill("New limit", "5")
	p.click("Save the limit")
	p.reads("figure", "Click limit", "1 of 5 used")
	p.reads("figure", "Status", "Active")
}
