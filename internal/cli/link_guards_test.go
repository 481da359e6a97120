package cli

import (
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"
	"testing/iotest"
)

// opensWith posts a password as the form does, and reports whether it was right.
func opensWith(t *testing.T, shortURL, password string) bool {
	t.Helper()
	form := strings.NewReader(url.Values{"password": {password}}.Encode())
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, shortURL, form)
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	resp, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	return resp.StatusCode == http.StatusSeeOther
}

// letsThrough counts the people who get to a link's destination, of five.
func letsThrough(t *testing.T, shortURL string) (people int) {
	t.Helper()
	for range 5 {
		if status, _ := visit(t, shortURL, asPerson); status/100 == 3 {
			people++
		}
	}
	return people
}

func TestAPasswordIsGivenInEachWay(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	short := u.ok("link", "create", "https://a.test/", "--alias", "p", "--password", "first one")
	if !opensWith(t, short, "first one") {
		t.Error("the typed password does not open the link")
	}
	shown := u.ok("link", "edit", "p", "--password-file", tempFile(t, "\ufeffsécond one\r\n"))
	if !opensWith(t, short, "sécond one") {
		t.Error("the password from a file does not open the link")
	}
	piped := NewRoot(u.env(io.Discard, io.Discard))
	piped.SetArgs([]string{"link", "edit", "p", "--password-file", "-"})
	piped.SetIn(strings.NewReader("piped one\n"))
	if err := piped.ExecuteContext(t.Context()); err != nil || !opensWith(t, short, "piped one") {
		t.Errorf("the password from a pipe does not open the link: %v", err)
	}
	ask := func(exit int, typed string) {
		var out syncBuffer
		env := u.env(screen{&out}, screen{&out})
		env.Keyboard = iotest.OneByteReader(strings.NewReader(typed))
		if got := Run(t.Context(), []string{"link", "edit", "p", "--ask-password"}, env); got != exit {
			t.Errorf("%q: exit %d: %s", typed, got, &out)
		}
		shown += out.String()
	}
	ask(ExitOK, "Third One\nThird One\n")
	ask(ExitFailure, "fourth one\nforth one\n")
	ask(ExitUsage, "\n")
	if !opensWith(t, short, "Third One") {
		t.Error("the password from the prompt does not open the link")
	}
	shown += u.ok("link", "list") + u.ok("link", "history", "p")
	poll(t, "the audit log has the edit", func() bool { return strings.Contains(u.ok("audit"), "password") })
	contains(t, squeezed(shown), "Password: yes", "https://a.test/ (password)", "Password: changed")
	lacks(t, strings.ToLower(shown+u.ok("audit")), "d one")

	stray := u.with("RINGLET_PASSWORD=x", "RINGLET_PASSWORD_FILE=/none", "RINGLET_NO_PASSWORD=true", "RINGLET_MAX_CLICKS=1")
	leadsTo(t, stray.ok("link", "create", "https://a.test/open"), "https://a.test/open")
	contains(t, stray.fails(ExitUsage, "link", "edit", "p"), "nothing to change")
	u.ok("link", "edit", "p", "--no-password")
	leadsTo(t, short, "https://a.test/")
}

func TestNoMistakeOpensALinkOrEchoesItsPassword(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stub(func(http.ResponseWriter, *http.Request) { t.Error("a request was sent") })
	for _, args := range [][]string{
		{"--password", ""},
		{"--password", " "},
		{"--password", "--json"},
		{"--password", "my", "hunter2"},
		{"--password", "hunter2\t"},
		{"--password", "hunter2\xff"},
		{"--password", strings.Repeat("hunter2", 40)},
		{"--password", "hunter2", "--ask-password"},
		{"--password-file", tempFile(t, "\n")},
		{"--password-file", tempFile(t, "hunter2\nmore\n")},
		{"--ask-password"},
		{"--ask-password", "hunter2"},
		{"--ask-password=hunter2"},
		{"-password=hunter2"},
	} {
		for _, command := range []string{"create", "edit"} {
			message := u.fails(ExitUsage, append([]string{"link", command, "a.test"}, args...)...)
			contains(t, message, "password")
			lacks(t, message, "hunter2")
		}
	}
	for _, path := range []string{"", "hunter2"} {
		message := u.fails(ExitFailure, "link", "create", "a.test", "--password-file", path)
		contains(t, message, "--password-file")
		lacks(t, message, "hunter2")
	}
}

func TestALimitIsSetShownAndRemoved(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	short := u.ok("link", "create", "https://a.test/", "--alias", "l", "--max-clicks", "2")
	contains(t, u.ok("link", "try", "l"), "uses up one click")
	if people := letsThrough(t, short); people != 2 {
		t.Errorf("%d people got through", people)
	}
	contains(t, u.ok("link", "list", "--state", "used-up"), "used-up", "(2 of 2 used)")
	contains(t, squeezed(u.ok("link", "edit", "l", "--max-clicks", "5")), "Limit: 2 of 5 used")
	lacks(t, u.ok("link", "edit", "l", "--max-clicks", "none"), "Limit")
	contains(t, squeezed(u.ok("link", "history", "l")), "Limit: from 5 clicks to -")
}
