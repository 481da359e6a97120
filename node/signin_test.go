package node_test

import (
	"log/slog"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"ringlet/node"
	"ringlet/test/oidc"
	"ringlet/test/rig"
)

const (
	loginPath = "/-/login"
	loginURL  = baseURL + loginPath
)

func signInAt(provider *oidc.Provider) func(*node.Config) {
	return func(c *node.Config) {
		c.OIDC = node.OIDC{Issuer: provider.Issuer, ClientID: oidc.ClientID, ClientSecret: oidc.ClientSecret}
	}
}

// logToFile returns a change that keeps a node's whole log, and a function that reads it.
func logToFile(t *testing.T) (change func(*node.Config), read func() string) {
	file, err := os.Create(filepath.Join(t.TempDir(), "log"))
	rig.Check(t, err)
	t.Cleanup(func() { file.Close() })
	change = func(c *node.Config) {
		c.Logger = slog.New(slog.NewTextHandler(file, &slog.HandlerOptions{Level: slog.LevelDebug}))
	}
	return change, func() string {
		text, err := os.ReadFile(file.Name())
		rig.Check(t, err)
		return string(text)
	}
}

func opened(t *testing.T, b *oidc.Browser, address string) reply {
	t.Helper()
	res := b.Get(address)
	return reply{t: t, status: res.Status, header: res.Header, body: string(res.Body)}.has("Cache-Control", "private, no-store")
}

// signsNobodyIn expects a page that says why, and offers both ways on.
func (r reply) signsNobodyIn(status int, text string) {
	r.t.Helper()
	mentions(r.t, r.is(status).body, text, "Try again", "Sign in with a key")
	if cookies := strings.Join(r.header.Values("Set-Cookie"), "\n"); strings.Contains(cookies, "ringlet_session") {
		r.t.Errorf("a session began: %s", cookies)
	}
}

func queryParam(t *testing.T, address, name string) string {
	t.Helper()
	parsed, err := url.Parse(address)
	rig.Check(t, err)
	return parsed.Query().Get(name)
}

func withParam(t *testing.T, address, name, value string) string {
	t.Helper()
	return strings.Replace(address, name+"="+url.QueryEscape(queryParam(t, address, name)), name+"="+value, 1)
}

func TestWhoSignsInGetsWhatTheProviderVouchesFor(t *testing.T) {
	t.Parallel()
	provider := oidc.Start(t,
		oidc.Account{Subject: "ann", Email: "Ann@corp.test"},
		oidc.Account{Subject: "ann-2", Email: "ann@corp.test"},
		oidc.Account{Subject: "eve", Email: "ann@corp.test", Unverified: true},
		oidc.Account{Subject: "bob", Email: "bob@corp.test", Groups: []string{"staff", "sales"}})
	s := start(t, signInAt(provider))
	for _, who := range []string{"ann@corp.test", "group:sales"} {
		s.call(http.MethodPut, "/api/v1/workspaces/sales/members/"+who, object{"role": "editor"}).is(http.StatusOK)
	}
	create := func(subject string, status int) (author string) {
		t.Helper()
		var made struct{ CreatedBy struct{ ID string } }
		client := provider.SignIn(t, s.node.URL(), subject)
		rig.Check(t, client.Call(http.MethodPost, linksPath, object{"longUrl": page, "ref": subject}, &made, status))
		return made.CreatedBy.ID
	}

	first := create("ann", http.StatusCreated)
	equal(t, "the same person's ID", create("ann", http.StatusCreated), first)
	if other := create("ann-2", http.StatusCreated); other == first {
		t.Errorf("two subjects with one address are both %q", first)
	}
	create("eve", http.StatusForbidden)
	create("bob", http.StatusCreated)
	provider.Set(t, oidc.Account{Subject: "bob", Email: "bob@corp.test", Groups: []string{"staff"}})
	create("bob", http.StatusForbidden)
}

func TestASignInBelongsToOneBrowserAndOneAttempt(t *testing.T) {
	t.Parallel()
	provider := oidc.Start(t, oidc.Account{Subject: "ann", Email: "ann@corp.test"}, oidc.Account{Subject: "bob", Email: "bob@corp.test"})
	keepLog, log := logToFile(t)
	s := start(t, signInAt(provider), keepLog)
	const invalid = "no longer valid"
	var codes []string
	run := func(name string, test func(t *testing.T, b *oidc.Browser, authorize func(address string) string)) {
		t.Run(name, func(t *testing.T) {
			b := provider.NewBrowser(t, s.node.URL())
			test(t, b, func(address string) string {
				callback := b.Authorize(address, "ann")
				codes = append(codes, queryParam(t, callback, "code"))
				return callback
			})
		})
	}

	run("cookies", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		begun := opened(t, b, loginURL).is(http.StatusFound)
		mentions(t, begun.header.Get("Set-Cookie"), "Path=/-/login;", "Max-Age=900", "HttpOnly", "Secure", "SameSite=Lax")
		ended := opened(t, b, authorize(begun.header.Get("Location"))).is(http.StatusFound).has("Location", "/-/")
		session := ended.header.Values("Set-Cookie")[1]
		mentions(t, session, "ringlet_session=", "Max-Age=43200", "HttpOnly", "Secure")
		equal(t, "cookies on a short link", len(b.Cookies(baseURL+"/sale")), 0)
	})
	run("another host", func(t *testing.T, b *oidc.Browser, _ func(string) string) {
		moved := opened(t, b, "https://brand.test/-/login?next=/-/links").is(http.StatusFound).has("Set-Cookie", "").header.Get("Location")
		mentions(t, moved, loginURL+"?next=%2F-%2Flinks")
		behindProxy := strings.Replace(moved, baseURL, "http://backend.test", 1)
		mentions(t, opened(t, b, behindProxy).is(http.StatusFound).header.Get("Location"), provider.Issuer)
	})
	run("another scheme", func(t *testing.T, _ *oidc.Browser, _ func(string) string) {
		from := func(page string) string {
			return s.on(t).visit("-/login", "Host", "short.test", "Referer", page).is(http.StatusFound).header.Get("Location")
		}
		mentions(t, from("http://short.test/-/links"), loginURL)
		mentions(t, from(baseURL+"/-/links"), provider.Issuer)
	})
	run("no base URL behind a proxy", func(t *testing.T, _ *oidc.Browser, _ func(string) string) {
		local := start(t, signInAt(provider), func(c *node.Config) { c.BaseURL = "" })
		local.visit("-/login", "Referer", baseURL+"/-/").shows(400, "The browser is at "+baseURL)
		local.visit("-/login", "Referer", "http://localhost/-/").is(http.StatusFound)
	})
	run("another node", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		callback := authorize(b.Begin(loginPath))
		b.Node = start(t, signInAt(provider)).node.URL()
		opened(t, b, callback).is(http.StatusFound)
	})
	run("next", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		for next, want := range map[string]string{"/-/links?q=a%20b": "/-/links?q=a%20b", "//other.test": "/-/", "/-/%2e%2e/sale": "/-/"} {
			opened(t, b, authorize(b.Begin(loginPath+"?next="+url.QueryEscape(next)))).is(http.StatusFound).has("Location", want)
		}
	})
	run("many tabs", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		var tabs []string
		for range 7 {
			s.clock.advance(time.Second)
			tabs = append(tabs, b.Begin(loginPath))
		}
		equal(t, "cookies", len(b.Cookies(loginURL)), 5)
		opened(t, b, authorize(tabs[1])).signsNobodyIn(http.StatusBadRequest, invalid)
		opened(t, b, authorize(tabs[2])).is(http.StatusFound)
		opened(t, b, authorize(tabs[6])).is(http.StatusFound)
	})
	run("wrong state", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		callback := authorize(b.Begin(loginPath))
		for _, state := range []string{"", "wrong"} {
			opened(t, b, withParam(t, callback, "state", state)).signsNobodyIn(http.StatusBadRequest, invalid)
		}
		opened(t, b, callback).is(http.StatusFound)
	})
	run("replayed", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		callback := authorize(b.Begin(loginPath))
		copied := b.Cookies(loginURL)[0].String()
		opened(t, b, callback).is(http.StatusFound)
		opened(t, b, callback).signsNobodyIn(http.StatusBadRequest, "another browser")
		s.on(t).visit(strings.TrimPrefix(callback, baseURL+"/"), "Cookie", copied).signsNobodyIn(http.StatusBadRequest, invalid)
	})
	run("another browser", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		callback := authorize(b.Begin(loginPath))
		other := provider.NewBrowser(t, s.node.URL())
		itsState := queryParam(t, other.Begin(loginPath), "state")
		opened(t, other, callback).signsNobodyIn(http.StatusBadRequest, invalid)
		opened(t, other, withParam(t, callback, "state", itsState)).signsNobodyIn(http.StatusBadRequest, invalid)
	})
	run("wrong nonce", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		callback := authorize(withParam(t, b.Begin(loginPath), "nonce", "wrong"))
		opened(t, b, callback).signsNobodyIn(http.StatusForbidden, "could not be confirmed")
	})
	run("too slow", func(t *testing.T, b *oidc.Browser, authorize func(string) string) {
		callback := authorize(b.Begin(loginPath + "?next=/-/keys"))
		s.clock.advance(15 * time.Minute)
		opened(t, b, callback).signsNobodyIn(http.StatusBadRequest, `href="/-/login?next=%2F-%2Fkeys"`)
	})
	run("refused", func(t *testing.T, b *oidc.Browser, _ func(string) string) {
		opened(t, b, b.Authorize(b.Begin(loginPath), "nobody")).signsNobodyIn(http.StatusForbidden, "not signed in")
		mentions(t, log(), "access_denied: no such account")
	})
	run("another account", func(t *testing.T, b *oidc.Browser, _ func(string) string) {
		equal(t, "the first prompt", queryParam(t, b.Begin(loginPath), "prompt"), "")
		b.SignIn("ann")
		b.SignIn("bob")
		var session struct{ Name string }
		rig.Check(t, b.Client(s.node.URL()).Call(http.MethodGet, "/api/session", nil, &session, http.StatusOK))
		equal(t, "who is signed in", session.Name, "bob@corp.test")
	})

	for _, secret := range append(codes, oidc.ClientSecret, "eyJ") {
		if strings.Contains(log(), secret) {
			t.Errorf("the log holds %q:\n%s", secret, log())
		}
	}
}

func TestAHangingProviderStopsOnlySignIn(t *testing.T) {
	t.Parallel()
	provider := oidc.Start(t, oidc.Account{Subject: "ann", Email: "ann@corp.test"})
	rig.Check(t, provider.Pause())
	s := start(t, signInAt(provider))
	begin := func() reply { return s.visit("-/login", "Host", "short.test") }

	const crowd, admitted = 20, 16
	answers := make(chan reply, crowd)
	for range crowd {
		go func() { answers <- begin() }()
	}
	s.visit(s.create(object{"longUrl": page}).Code).leadsTo(page)
	for range crowd - admitted {
		(<-answers).signsNobodyIn(http.StatusServiceUnavailable, "busy")
	}
	for range admitted {
		(<-answers).signsNobodyIn(http.StatusServiceUnavailable, "not answering")
	}

	rig.Check(t, provider.Resume())
	eventually(t, "sign-in begins again", func() bool { return begin().status == http.StatusFound })
	provider.SignIn(t, s.node.URL(), "ann")
}

func TestWithoutAProviderThereAreOnlyKeys(t *testing.T) {
	t.Parallel()
	start(t).visit("-/login").shows(http.StatusNotFound, "not set up")
}
