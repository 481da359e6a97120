package cli

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestWhoClicked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	ada := u.ok("link", "create", "https://example.com/1", "--tag", "t", "--ref", "ada", "--title", "Offer")
	for _, ref := range []string{"bob", "cy", "dee"} {
		u.ok("link", "create", "https://example.com/2", "--tag", "t", "--ref", ref)
	}
	for range 3 {
		click(t, ada, firefox, "")
	}
	poll(t, "the clicks are counted", func() bool {
		return strings.Contains(squeeze(u.ok("link", "stats", "--tag", "t")), "Clicked: 1 of 4 links (25.0%), at any time Clicks: 3") &&
			strings.Contains(squeeze(u.ok("link", "stats")), ada+" 3 Offer TOP CAMPAIGN CLICKS t 3")
	})
	contains(t, u.ok("link", "get", ada), "First click:", "Last click:")

	did, didNot := u.ok("link", "list", "--tag", "t", "--clicked", "true"), u.ok("link", "list", "--tag", "t", "--clicked", "false")
	contains(t, squeeze(did), "REF CLICKS FIRST CLICK", " ada 3 20")
	lacks(t, did, " bob ")
	contains(t, didNot, " bob ", " cy ", " dee ")
	lacks(t, didNot, " ada ")

	out := filepath.Join(t.TempDir(), "remind.csv")
	u.ok("tag", "clicks", "t", "--clicked", "false", "--out", out)
	contains(t, readFile(t, out), "\nbob,")
	lacks(t, readFile(t, out), "\nada,")
	u.ok("tag", "clicks", "t", "--out", out)
	sent := tempFile(t, "Name,URL,shortUrl\nAda,a.test,"+ada+"\n")
	contains(t, u.fails(ExitFailure, "tag", "clicks", "t", "--out", sent), "has short links", "--yes")
	contains(t, readFile(t, sent), "Ada")
	contains(t, u.ok("tag", "clicks", "t"), "\nada,"+ada, "\nbob,")

	// The times are the server's own record, so an import of the export does not miss them.
	for _, format := range []string{"csv", "jsonl"} {
		exported := u.ok("export", "--format", format)
		contains(t, exported, "firstClickAt", u.link("get", ada).LastClickAt.UTC().Format("2006-01-02T15:04"))
		lacks(t, u.run(ExitOK, "import", tempFile(t, exported+"\n")).stderr, "ignored")
	}
}
