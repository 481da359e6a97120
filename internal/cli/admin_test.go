package cli

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client/wire"
)

func TestLifeOfAKey(t *testing.T) {
	t.Parallel()
	admin := newUser(t)
	admin.serve()
	contains(t, admin.run(ExitOK, "key", "list").stderr, "No keys yet")
	made := admin.run(ExitOK, "key", "create", "sms", "--workspace", "acme", "--rate", "6000", "--quota", "2")
	secret := strings.TrimSuffix(made.stdout, "\n")
	contains(t, made.stderr, "sms", "acme", "read, write")
	lacks(t, made.stderr, secret)

	u := admin.with("RINGLET_KEY=" + secret)
	u.ok("link", "create", "https://example.com/1")
	u.ok("link", "create", "https://example.com/2")
	contains(t, u.fails(ExitFailure, "link", "create", "https://example.com/3"), "quota", "starts again on")
	contains(t, u.fails(ExitFailure, "key", "list"), "admin", "the key came from RINGLET_KEY")
	poll(t, "the usage shows", func() bool { return strings.Contains(u.ok("key", "usage"), "2 of 2 (100.0%)") })
	contains(t, admin.ok("key", "usage", "sms"), "sms (", "2 of 2", "6,000 requests a minute", "Resets:")
	contains(t, admin.ok("key", "usage", "sms", "--month", "2026-01"), "2026-01", "0 of 2")
	listed := admin.ok("key", "list")
	contains(t, squeeze(listed), "sms acme read,write 6,000 2", "active")
	lacks(t, listed, secret)

	lacks(t, admin.fails(ExitFailure, "key", "revoke", secret+"x"), secret)
	admin.ok("key", "revoke", "sms")
	contains(t, u.fails(ExitFailure, "link", "list"), "refused the key from RINGLET_KEY")
	contains(t, admin.ok("key", "list"), "revoked")
}

func TestKeysWithOneName(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	first := decode[wire.Key](t, u.ok("key", "add", "--name", "ci", "--scope", "read", "--scope", "Admin", "--operator", "--json"))
	second := decode[wire.Key](t, u.with("RINGLET_NAME=other").ok("keys", "create", "ci", "--scopes", "write", "--json"))
	if first.Name != "ci" || second.Name != "ci" ||
		!slices.Contains(first.Scopes, "admin") || !slices.Equal(second.Scopes, []string{"write"}) {
		t.Fatalf("made %+v and %+v", first, second)
	}
	contains(t, u.fails(ExitFailure, "key", "revoke", "ci"), first.ID, second.ID)
	u.ok("key", "delete", first.ID)
	u.with("RINGLET_KEY="+second.Key).ok("link", "create", "https://example.com/")
	contains(t, u.run(ExitOK, "key", "revoke", "ci").stderr, second.ID)
	contains(t, u.fails(ExitFailure, "key", "revoke", "admin"), "--admin-key")
}

func TestAnOperatorIsNamedAsOne(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	contains(t, u.fails(ExitFailure, "key", "create", "lead", "--operator", "--workspace", "acme"), `workspace "default"`)
	contains(t, u.run(ExitOK, "key", "list").stderr, "No keys yet")

	team := u.run(ExitOK, "key", "create", "team", "--scopes", "admin", "--workspace", "acme")
	lacks(t, team.stderr, "operator")
	u.with("RINGLET_KEY="+strings.TrimSpace(team.stdout)).ok("key", "create", "deputy", "--scopes", "admin")
	contains(t, u.run(ExitOK, "key", "create", "named", "--scopes", "admin").stderr, "operator of the whole server")
	made := u.run(ExitOK, "key", "create", "on-call", "--operator")
	contains(t, made.stderr, "operator of the whole server")
	u.with("RINGLET_KEY="+strings.TrimSpace(made.stdout)).ok("block", "list")
	contains(t, squeeze(u.ok("key", "list")),
		"team acme admin -", "deputy acme admin -", "named default admin (operator)", "on-call default admin (operator)")
}

func TestLifeOfADomain(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve("--base-url", "https://short.test")
	contains(t, u.ok("domain", "add", "https://go.test/", "--root-url", "https://example.com/home"), "go.test", "https://example.com/home")
	contains(t, u.fails(ExitFailure, "domain", "create", "--name", "go.test"), "go.test")
	short := u.ok("link", "create", "https://example.com/", "--domain", "go.test")

	u.with("RINGLET_ROOT_URL=https://example.com/stray").ok("domain", "edit", "go.test", "--not-found-message", "Ask us.")
	u.ok("domain", "edit", "short.test", "--not-found-url", "https://example.com/404")
	contains(t, squeeze(u.ok("domain", "list")),
		`short.test default (all) (the web app) https://example.com/404 go.test added (all) https://example.com/home "Ask us."`)
	d := decode[wire.Domain](t, u.ok("domain", "edit", "go.test", "--root-url", "", "--json"))
	if d.RootURL != "" || d.NotFoundMessage != "Ask us." {
		t.Errorf("after clearing: %+v", d)
	}
	contains(t, u.ok("domain", "list"), "(as unknown codes)")

	contains(t, u.with("RINGLET_NAME=go.test").fails(ExitUsage, "domain", "remove"), "missing the domain's name")
	u.ok("domain", "delete", "go.test")
	lacks(t, u.ok("domain", "list", "--json"), "go.test")
	contains(t, u.fails(ExitFailure, "link", "get", short), "not a domain")
	u.ok("domain", "add", "go.test")
	u.ok("link", "get", short)
}

func TestBlocklist(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	contains(t, u.run(ExitOK, "block", "list").stderr, "No host is blocked")
	short := u.ok("link", "create", "https://www.bad.example/login")
	contains(t, u.fails(ExitFailure, "block", "add", "https://bad.example/login?a=1,b.example"), "only whole hosts")
	u.ok("block", "add", "Bad.example", "b.example,c.example", "--reason", "phishing")
	contains(t, u.ok("block", "list"), "\nbad.example ", "\nb.example ", "\nc.example ", "phishing")
	contains(t, u.fails(ExitFailure, "link", "create", "https://c.example/"), "c.example")
	if status, _ := visit(t, short); status != http.StatusGone {
		t.Errorf("a link to a blocked host: %d", status)
	}

	contains(t, u.fails(ExitFailure, "block", "remove", "www.b.example", "bad.example"),
		"Unblocked bad.example", "not on the blocklist: www.b.example")
	leadsTo(t, short, "https://www.bad.example/login")
}

func TestUnblockingSaysWhatStaysBlocked(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	u.ok("domain", "add", "go.test", "--root-url", "https://www.bad.example/")
	u.ok("block", "add", "bad.example", "www.bad.example", "mail.bad.example")
	contains(t, u.ok("domain", "list"), "https://www.bad.example/ (blocked")
	said := u.run(ExitOK, "block", "remove", "WWW.bad.example").stderr
	contains(t, said, "stays blocked, because bad.example")
	lacks(t, said, "Unblocked")
	contains(t, u.fails(ExitFailure, "block", "remove", "www.bad.example"), "blocked because bad.example is")
	contains(t, u.run(ExitOK, "block", "remove", "mail.bad.example", "Bad.example").stderr, "Unblocked mail.bad.example")
	lacks(t, u.ok("domain", "list"), "blocked")
}

func TestADomainIsKeptToSomeWorkspaces(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	acme, beta := u.member("acme"), u.member("beta")
	contains(t, squeeze(u.ok("domain", "add", "go.test", "--workspaces", "acme")), "Workspaces: acme")
	acme.ok("link", "create", "https://example.com/", "--domain", "go.test")
	contains(t, beta.fails(ExitFailure, "link", "create", "https://example.com/", "--domain", "go.test"), "go.test")
	u.with("RINGLET_WORKSPACES=beta").ok("domain", "edit", "go.test", "--not-found-message", "Ask us.")
	contains(t, squeeze(u.ok("domain", "list")), "go.test added acme ")
	contains(t, u.fails(ExitFailure, "domain", "edit", "go.test", "--workspaces", "acme,typo"), "typo")
	contains(t, u.ok("domain", "edit", "go.test", "--workspaces", ""), "(all)")
	beta.ok("link", "create", "https://example.com/", "--domain", "go.test")
}

func TestAKeyExpiresAndIsEdited(t *testing.T) {
	t.Parallel()
	admin := newUser(t)
	var ahead atomic.Int64
	admin.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	admin.serve()
	lasting := decode[wire.Key](t, admin.with("RINGLET_TTL=1h").ok("key", "create", "ci", "--workspace", "beta", "--json"))
	if lasting.ExpiresAt != nil {
		t.Errorf("a variable for links made the key expire at %s", lasting.ExpiresAt)
	}
	made := admin.run(ExitOK, "key", "create", "ci", "--workspace", "acme", "--ttl", "1h", "--rate", "600")
	contains(t, made.stderr, "It expires at")
	u := admin.with("RINGLET_KEY=" + strings.TrimSpace(made.stdout))
	u.ok("link", "list")
	ahead.Store(int64(2 * time.Hour))
	contains(t, u.fails(ExitFailure, "link", "list"), "refused the key from RINGLET_KEY: it has expired")
	listed := admin.ok("key", "list", "--workspace", "acme")
	contains(t, listed, "expired", "key admin")
	lacks(t, listed, lasting.ID)
	lacks(t, admin.ok("key", "list", "--workspace", "acme", "--json"), lasting.ID)

	contains(t, admin.fails(ExitFailure, "key", "edit", "ci", "--ttl", "30d"), "2 keys are named")
	edited := admin.with("RINGLET_RATE_PER_MINUTE=1").ok("key", "edit", "ci", "--workspace", "acme", "--expires-at", "never", "--quota", "5")
	contains(t, squeeze(edited), "State: active Per minute: 600 Per month: 5 Expires: never")
	u.ok("link", "list")
	contains(t, admin.ok("key", "edit", lasting.ID, "--quota", "0"), "no limit")
	contains(t, admin.fails(ExitFailure, "key", "edit", "admin", "--quota", "1"), "the server's own admin key")
}

func TestTheListOfKeysFitsATerminal(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	u.ok("key", "create", "newsletter", "--workspace", "marketing", "--ttl", "90d", "--rate", "600", "--quota", "100000")
	u.ok("key", "create", "on-call", "--operator")
	for _, width := range []int{60, 80, 200} {
		shown := u.with(fmt.Sprint("COLUMNS=", width)).onScreen(ExitOK, "key", "list")
		contains(t, shown, "newsletter", "marketing", "read,write", "600", "100,000", "active", "key admin", "(operator)")
		for line := range strings.Lines(shown) {
			if len(line) > width+1 {
				t.Errorf("wider than %d columns: %q", width, line)
			}
		}
		if folded := strings.Contains(shown, "per month: 100,000"); folded != (width < 200) {
			t.Errorf("in %d columns:\n%s", width, shown)
		}
	}
}

func TestABlockListIsTakenWholeOrNotAtAll(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	said := u.with("RINGLET_ALLOW_PUBLIC_SUFFIXES=true").fails(ExitFailure, "block", "add", "paypa1,com")
	contains(t, said, `"com"`, "--allow-public-suffixes")
	// The list is longer than an ordinary request may be.
	const hosts = 5000
	feed := "\ufeff# A feed\r\n\r\n"
	for i := range hosts {
		feed += fmt.Sprintf("host-%d.example # seen today\r\n", i)
	}
	for _, last := range []string{"co.uk", "bad.example/page", "bad.example#page", "paypa1 com"} {
		contains(t, u.fails(ExitFailure, "block", "add", "--file", tempFile(t, feed+last)), "nothing was blocked", last)
	}
	contains(t, u.fails(ExitFailure, "block", "add", "--file", "no-such-file"), "no-such-file")
	contains(t, u.run(ExitOK, "block", "list").stderr, "No host is blocked")

	added := decode[wire.Blocks](t, u.ok("block", "add", "zip", "--file", tempFile(t, feed), "--allow-public-suffixes", "--json"))
	if len(added.Hosts) != hosts+1 {
		t.Errorf("blocked %d hosts", len(added.Hosts))
	}
	contains(t, u.fails(ExitFailure, "link", "create", "https://invoice.zip/"), "blocked")
	u.ok("block", "remove", "zip")
}
