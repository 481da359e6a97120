package cli

import (
	"strings"
	"testing"

	"ringlet/client/wire"
)

func TestTagList(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	contains(t, u.run(ExitOK, "tag", "list").stderr, "No tags yet")
	var short string
	for _, tag := range []string{"winter", "Café", "spring", "spring"} {
		short = u.ok("link", "create", "https://example.com/", "--tag", tag)
	}
	for range 3 {
		visit(t, short, "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:140.0) Gecko/20100101 Firefox/140.0")
	}
	poll(t, "the list has the clicks", func() bool { return strings.Contains(squeeze(u.ok("tag", "list")), "spring 2 3 1 50.0%") })

	found := u.ok("tag", "list", "--search", "cafe")
	contains(t, squeeze(found), "TAG LINKS CLICKS CLICKED RATE LAST USED", "Café 1 0 0 0.0%")
	lacks(t, found, "spring")
	contains(t, u.run(ExitOK, "tag", "list", "--search", "x").stderr, "No tags match")
	contains(t, u.run(ExitOK, "tag", "list", "--limit", "2").stderr, "--cursor")
	if tags := decode[wire.Tags](t, u.inPagesOfTwo().ok("tag", "list", "--all", "--json")).Tags; len(tags) != 3 {
		t.Errorf("--all lists %d of 3 tags", len(tags))
	}
}
