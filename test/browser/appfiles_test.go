package browser

import (
	"net/http"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestAppFilesAreSetInADomainsForm(t *testing.T) {
	t.Parallel()
	const apple, android = `{"applinks":{"details":[{"appIDs":["T.com.example"]}]}}`, `[{"include":"https://a.test/<b>"}]`
	s := newSite(t)
	served := func(name string) string {
		answer, err := s.Do(http.MethodGet, "/.well-known/"+name, nil)
		rig.Check(t, err)
		if answer.Status != http.StatusOK {
			return http.StatusText(answer.Status)
		}
		return string(answer.Body)
	}
	edit := "Edit " + strings.TrimPrefix(s.URL, "http://")
	p := s.signedIn(rig.AdminKey, "/-/domains")
	p.expect(http.StatusUnprocessableEntity)
	p.click(edit)
	p.click("App links")
	p.fill("File for Android", "[{")
	p.click("Save changes")
	p.sees("This is not JSON")
	p.fill("File for Android", apple)
	p.click("Save changes")
	p.sees("Must be a JSON array")
	p.fill("File for Android", android)
	p.upload("apple-app-site-association", "\ufeff"+apple+"\r\n")
	p.until(`() => document.querySelector("textarea").value ? "" : "the file is not in its box"`)
	p.audit("a domain's app links")
	p.click("Save changes")
	p.sees("iOS and Android")
	equal(t, "the file for iOS", served("apple-app-site-association"), apple)
	equal(t, "the file for Android", served("assetlinks.json"), android)

	p.click(edit)
	p.fill("File for iOS", "")
	p.click("Save changes")
	p.doesNotSay("iOS")
	equal(t, "the cleared file", served("apple-app-site-association"), "Not Found")
	equal(t, "the other file", served("assetlinks.json"), android)
}
