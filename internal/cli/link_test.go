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

func (u *user) link(args ...string) wire.Link {
	u.t.Helper()
	return decode[wire.Link](u.t, u.ok(slices.Concat([]string{"link"}, args, []string{"--json"})...))
}

func TestLifeOfALink(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	s := u.serve()
	const first, second = "https://example.com/a?x=1&y=%2F#top", "https://example.com/b"
	created := u.run(ExitOK, "link", "create", first, "--alias", "Sale", "--title", "Spring sale", "--tag", "a,b", "--ref", "m-1")
	short := s.url + "/Sale"
	if created != (result{stdout: short + "\n"}) {
		t.Fatalf("create printed %+v", created)
	}
	expect := func(status int, location string) {
		t.Helper()
		if gotStatus, got := visit(t, short); gotStatus != status || got != location {
			t.Errorf("visit: %d %q, want %d %q", gotStatus, got, status, location)
		}
	}
	expect(http.StatusFound, first)
	contains(t, u.ok("link", "get", short), first, "Spring sale", "a, b", "m-1", "active", "never")
	contains(t, u.fails(ExitFailure, "link", "create", second, "--alias", "Sale"), "Sale")

	u.ok("link", "edit", "Sale", "--url", second, "--redirect", "307")
	expect(http.StatusTemporaryRedirect, second)
	contains(t, u.ok("link", "edit", short, "--disable"), "disabled", "Spring sale")
	expect(http.StatusGone, "")
	if l := u.link("edit", "Sale", "--enable", "--title", "", "--tags", ""); l.Disabled || l.Title != "" || len(l.Tags) != 0 {
		t.Errorf("after clearing: %+v", l)
	}
	expect(http.StatusTemporaryRedirect, second)

	for range 2 {
		if out := u.ok("link", "delete", short); out != "" {
			t.Errorf("delete printed %q", out)
		}
	}
	expect(http.StatusGone, "")
	contains(t, u.fails(ExitFailure, "link", "get", "Sale"), "deleted")
	contains(t, u.fails(ExitFailure, "link", "get", "no/such"), "no/such")
}

func TestScheduleFallbackAndForwarding(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	short := u.ok("link", "create", "https://example.com/a", "--alias", "a", "--starts-at", "2099-01-01T12:00:00+03:00",
		"--fallback-url", "https://example.com/over", "--forward-query")
	contains(t, u.ok("link", "get", "a"), "scheduled", "2099-01-01T09:00:00Z", "https://example.com/over", "forwarded")
	if status, _ := visit(t, short); status != http.StatusNotFound {
		t.Errorf("before its start: %d", status)
	}
	u.ok("link", "edit", "a", "--starts-at", "now")
	leadsTo(t, short+"?x=1", "https://example.com/a?x=1")
	l := u.link("edit", "a", "--fallback-url", "", "--forward-query=false")
	if l.FallbackURL.Given || l.ForwardQuery.Value || l.StartsAt.Given {
		t.Errorf("after clearing: %+v", l)
	}
}

func TestReuseAndIdempotency(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	create := func(flags ...string) string {
		return u.ok(append([]string{"link", "create", "https://example.com/"}, flags...)...)
	}
	first := create()
	if create() != first || create("--tag=", "--fallback-url=", "--cdn=", "--forward-query=false") != first {
		t.Error("the same URL got a second link")
	}
	once := create("--reuse=false", "--idempotency-key", "k")
	if retry := create("--reuse=false", "--idempotency-key", "k"); once == first || retry != once {
		t.Errorf("first %s, then %s, and on retry %s", first, once, retry)
	}
}

func TestServeFlagsReachTheNode(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var ahead atomic.Int64
	u.now = func() time.Time { return time.Now().Add(time.Duration(ahead.Load())) }
	s := u.serve("--base-url", "https://short.test", "--code-style", "compact", "--default-ttl", "1d12h",
		"--schemes", "https, mailto", "--cache-size", "16MB", "--gone-for", "7d", "--drain-delay", "0")

	l := u.link("create", "https://example.com/")
	if l.ShortURL != "https://short.test/"+l.Code || len(l.Code) != 7 || l.ExpiresAt.Sub(l.CreatedAt).Round(time.Minute) != 36*time.Hour {
		t.Errorf("created %+v", l)
	}
	contains(t, u.fails(ExitFailure, "link", "create", "tel:+15550100"), "tel")
	if lasting := u.link("create", "https://example.com/", "--expires-at", "never"); lasting.ExpiresAt != nil {
		t.Errorf("expires at %s", lasting.ExpiresAt)
	}

	ahead.Store(int64(48 * time.Hour))
	if status, _ := visit(t, s.url+"/"+l.Code); status != http.StatusGone {
		t.Errorf("two days on: %d", status)
	}
	contains(t, u.ok("link", "get", l.ShortURL), "expired")
	contains(t, u.ok("link", "edit", l.ShortURL, "--expires-at", "2099-01-01T12:00:00+03:00"), "active", "2099-01-01T09:00:00Z")
}

func TestList(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	if r := u.run(ExitOK, "link", "list"); r.stdout != "" || !strings.Contains(r.stderr, "No links yet") {
		t.Errorf("empty list: %+v", r)
	}
	for i := range 5 {
		u.ok("link", "create", fmt.Sprintf("https://site%d.example/", i),
			"--alias", fmt.Sprint("c", i), "--tag", fmt.Sprint("t", i%2), "--ref", fmt.Sprint("r", i))
	}
	expect := func(want string, flags ...string) (notes string) {
		t.Helper()
		r := u.run(ExitOK, append([]string{"link", "list"}, flags...)...)
		var column []string
		for line := range strings.Lines(r.stdout) {
			column = append(column, strings.Fields(line)[0])
		}
		if got := strings.Join(column, " "); got != want {
			t.Errorf("%q listed %q, want %q", flags, got, want)
		}
		return r.stderr
	}
	expect("CODE c4 c3 c2 c1 c0")
	expect("CODE c4 c3 c2 c1 c0", "--all", "--limit", "2")
	expect("CODE c3 c1", "--tag", "t1")
	expect("CODE c2", "--ref", "r2")
	expect("CODE c0", "--search", "site0.example")
	u.ok("link", "edit", "c1", "--disable")
	expect("CODE c1", "--state", "disabled", "--created-from", "1h")
	expect("", "--created-to", "2020-01-01")
	contains(t, u.run(ExitFailure, "link", "list", "--domain", "other.test").stderr, "not served here")
	contains(t, u.with("RINGLET_DOMAIN=other.test").ok("link", "list"), "c4")
	contains(t, expect("", "--tag", "none"), "No links match")
	_, cursor, _ := strings.Cut(expect("CODE c4 c3", "--limit", "2"), "--cursor ")
	expect("CODE c2 c1 c0", "--cursor", strings.TrimSpace(cursor))

	u = u.with("RINGLET_TAG=t1")
	contains(t, expect("CODE c3 c1"), `Filtered by RINGLET_TAG="t1"`)
}
