package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/client/wire"
	"ringlet/internal/cli/transfercmd"
)

// expectUpdate compares "created/existing/updated/left/failed".
func expectUpdate(t *testing.T, s transfercmd.ImportSummary, want string) {
	t.Helper()
	if got := fmt.Sprintf("%d/%d/%d/%d/%d", s.Created, s.Existing, s.Updated, s.Left, s.Failed); got != want {
		t.Errorf("got %s with %v and %v, want %s", got, s.LeftLinks, s.Problems, want)
	}
}

func (u *user) shown(code string) wire.Link {
	u.t.Helper()
	return decode[wire.Link](u.t, u.ok("link", "get", code, "--json"))
}

// undo undoes a job, and compares "changed/left".
func (u *user) undo(job, want string) wire.Job {
	u.t.Helper()
	undo := decode[wire.Job](u.t, u.ok("job", "undo", job, "--yes", "--json"))
	if got := fmt.Sprintf("%d/%d", undo.Changed, undo.Left); got != want {
		u.t.Errorf("the undo has changed and left %s with %v, want %s", got, undo.Problems, want)
	}
	return undo
}

func (u *user) verifyText(exit int, content string, flags ...string) transfercmd.VerifySummary {
	u.t.Helper()
	r := u.run(exit, append([]string{"import", dataFile(u.t, content), "--verify", "--json"}, flags...)...)
	return decode[transfercmd.VerifySummary](u.t, r.stdout)
}

const inBrowser = "User-Agent: Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

func TestCutOver(t *testing.T) {
	t.Parallel()
	operator, s := importer(t, "--unknown-code-rate", "5")
	for name, test := range map[string]func(*testing.T, *user, server){
		"update": updateAndUndo, "cleared": updateClears, "sources": updateFromAnotherSource, "limits": updateLimits,
		"interrupted": undoInterrupted, "recipients": undoRecipients, "export": updateFromOwnExport,
		"verify": func(t *testing.T, u *user, s server) { verifyFindsEachCause(t, u, operator.on(t), s) },
	} {
		member := operator.member(name, "--scopes", "read,write")
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, member.on(t), s)
		})
	}
}

func (u *user) on(t *testing.T) *user {
	other := u.with()
	other.t = t
	return other
}

func updateAndUndo(t *testing.T, u *user, s server) {
	file := func(version string, clicks int, codes ...string) string {
		text := "code,url,title,clicks\n"
		for _, code := range codes {
			text += fmt.Sprintf("%s,https://example.com/%s,%[2]s,%d\n", code, version, clicks)
		}
		return text
	}
	u.ok("link", "create", "https://example.com/mine", "--alias", "u-mine")
	first := u.importText(ExitOK, file("v1", 1, "u-plain", "u-edited", "u-deleted", "u-dropped"))
	u.ok("link", "edit", "u-edited", "--title", "ours")
	u.ok("link", "delete", "u-deleted", "--yes")

	second := file("v2", 5, "u-plain", "u-edited", "u-deleted", "u-mine", "u-new", "u-plain")
	contains(t, u.run(ExitFailure, "import", dataFile(t, second), "--dry-run").stderr, "add --update")
	expectUpdate(t, u.importText(ExitFailure, second, "--update", "--dry-run"), "1/1/1/2/1")
	leadsTo(t, s.url+"/u-plain", "https://example.com/v1")
	update := u.importText(ExitFailure, second, "--update")
	expectUpdate(t, update, "1/1/1/2/1")
	contains(t, fmt.Sprint(update.LeftLinks), `"u-edited" stays as it is: it was edited here`, `"u-deleted" stays as it is: it was deleted`)
	for code, want := range map[string]string{"u-plain": "v2", "u-edited": "v1", "u-mine": "mine", "u-dropped": "v1"} {
		leadsTo(t, s.url+"/"+code, "https://example.com/"+want)
	}
	again := u.importText(ExitFailure, second, "--update")
	if expectUpdate(t, again, "0/3/0/2/1"); again.Job != "" {
		t.Error("a run that changed nothing offers an undo")
	}
	expectUpdate(t, u.importText(ExitOK, file("mine", 9, "u-mine"), "--update"), "0/0/0/1/0")

	totals := u.importText(ExitOK, file("v2", 8, "u-plain"), "--update")
	u.undo(totals.Job, "1/0")
	if l := u.shown("u-plain"); l.ImportedClicks != 5 || l.Title != "v2" {
		t.Errorf("after the totals are undone: %+v", l)
	}
	u.undo(update.Job, "2/0")
	if l := u.shown("u-plain"); l.ImportedClicks != 1 || l.LongURL != "https://example.com/v1" {
		t.Errorf("after the update is undone: %+v", l)
	}
	expectUpdate(t, u.importText(ExitOK, file("v3", 9, "u-plain", "u-new"), "--update"), "1/0/1/0/0")

	undo := u.undo(first.Job, "2/1")
	contains(t, undo.Problems[0].ShortURL, "u-edited")
	leadsTo(t, s.url+"/u-plain", "")
	expectUpdate(t, u.importText(ExitOK, file("v1", 1, "u-plain", "u-dropped"), "--dry-run"), "2/0/0/0/0")
	contains(t, u.run(ExitOK, "import", dataFile(t, file("v1", 1, "u-plain", "u-dropped"))).stderr, "ringlet job undo ")
	u.undo(first.Job, "0/1")
	leadsTo(t, s.url+"/u-plain", "https://example.com/v1")
}

func updateFromAnotherSource(t *testing.T, u *user, s server) {
	u.importText(ExitOK, "code,url,created,password\no-promo,https://example.com/a,2020-01-01,\no-vip,https://example.com/v,2020-01-01,true\n")
	other := u.importText(ExitOK,
		"code,url,created,banned\no-promo,https://example.com/b,2024-01-01,false\no-vip,https://example.com/v,2020-01-01,false\n", "--update")
	expectUpdate(t, other, "0/1/0/1/0")
	leadsTo(t, s.url+"/o-promo", "https://example.com/a")
	leadsTo(t, s.url+"/o-vip", "")
}

func updateClears(t *testing.T, u *user, _ server) {
	const header = "code,url,title,tags,expiresAt,maxClicks,rules,disabled,clicks\n"
	const rules = `"[{""when"":{""os"":[""ios""]},""longUrl"":""https://example.com/ios""}]"`
	u.importText(ExitOK, header+"c-all,https://example.com/,T,a,2001-01-01T00:00:00Z,9,"+rules+",true,3\n")
	before := u.shown("c-all")
	expectUpdate(t, u.importText(ExitOK, "code,url,clicks\nc-all,https://example.com/,\n", "--update", "--tag", "a"), "0/1/0/0/0")

	cleared := u.importText(ExitOK, header+"c-all,https://example.com/,,,,,,,3\n", "--update")
	l := u.shown("c-all")
	if l.Title != "" || len(l.Tags) > 0 || l.ExpiresAt != nil || l.MaxClicks.Given || l.Rules.Given || l.State != wire.StateActive {
		t.Errorf("not all is cleared: %+v", l)
	}
	u.undo(cleared.Job, "1/0")
	if l = u.shown("c-all"); l.Title != "T" || !l.ExpiresAt.Equal(*before.ExpiresAt) || len(l.Rules.Value) != 1 || !l.Disabled {
		t.Errorf("not all is back: %+v", l)
	}

	// Whoever reverts an update has edited the link.
	u.importText(ExitOK, "code,url\nc-back,https://example.com/1\n")
	u.importText(ExitOK, "code,url\nc-back,https://example.com/2\n", "--update")
	history := decode[struct{ Changes []wire.Change }](t, u.ok("link", "history", "c-back", "--json"))
	u.ok("link", "restore", "c-back", "--change", history.Changes[0].ID)
	expectUpdate(t, u.importText(ExitOK, "code,url\nc-back,https://example.com/2\n", "--update"), "0/0/0/1/0")
}

func updateLimits(t *testing.T, u *user, s server) {
	update := func(used int) {
		u.importText(ExitOK, fmt.Sprintf("code,url,maxVisits,visits\nl-ten,https://example.com/,10,%d\n", used), "--update")
	}
	expectUsed := func(want int64) {
		t.Helper()
		if got := *u.shown("l-ten").ClicksUsed; got != want {
			t.Errorf("%d clicks are used, want %d", got, want)
		}
	}
	open := func(want int) {
		t.Helper()
		if status, _ := visit(t, s.url+"/l-ten", inBrowser); status != want {
			t.Errorf("a visitor gets %d, want %d", status, want)
		}
	}
	update(2)
	open(http.StatusFound)
	open(http.StatusFound)
	update(5)
	update(5)
	expectUsed(7)
	update(4)
	expectUsed(7)
	update(5)
	u.importText(ExitOK, "code,url,visits\nl-ten,https://example.com/,7\n", "--update")
	expectUsed(9)
	open(http.StatusFound)
	open(http.StatusGone)
	expectUsed(10)
}

func updateFromOwnExport(t *testing.T, u *user, s server) {
	u.importText(ExitOK, "code,url,title,clicks\ne-own,https://example.com/1,T,4\n")
	visit(t, s.url+"/e-own", inBrowser)
	poll(t, "the click is counted", func() bool { return *u.exported()[0].Clicks == 1 })
	edited := strings.Replace(u.ok("export"), "example.com/1", "example.com/2", 1)
	expectUpdate(t, u.importText(ExitOK, edited, "--update"), "0/0/1/0/0")
	expectUpdate(t, u.importText(ExitOK, edited, "--update"), "0/1/0/0/0")
	if got := u.shown("e-own").ImportedClicks; got != 4 {
		t.Errorf("the total is %d, so it has this server's own click", got)
	}
}

func undoInterrupted(t *testing.T, u *user, s server) {
	// The server takes the first batch, but its answer is lost, as is all that follows.
	target, _ := url.Parse(s.url)
	proxy := httputil.NewSingleHostReverseProxy(target)
	var batches atomic.Int64
	broken := u.with()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/api/v1/imports" && batches.Add(1) == 1 {
			proxy.ServeHTTP(httptest.NewRecorder(), r)
		}
		if batches.Load() > 0 {
			http.Error(w, "cut", http.StatusBadRequest)
			return
		}
		proxy.ServeHTTP(w, r)
	}))
	defer front.Close()
	broken.vars["RINGLET_SERVER"] = front.URL
	file := "code,url\n" + numbered("i-%d,https://example.com/", 501)
	interrupt := func() string {
		batches.Store(0)
		job := broken.importText(ExitFailure, file).Job
		poll(t, "a batch is stored", func() bool { return decode[wire.Job](t, u.ok("job", "get", job, "--json")).Changed > 0 })
		return job
	}

	job := interrupt()
	u.ok("job", "undo", job, "--yes")
	if left := u.exported(); len(left) > 0 {
		t.Errorf("%d links are left", len(left))
	}
	job = interrupt()
	if resumed := u.importText(ExitOK, file); resumed.Job != job || resumed.Existing == 0 {
		t.Errorf("the second run does not go on with %s: %+v", job, resumed)
	}
	u.undo(job, "501/0")
}

func undoRecipients(t *testing.T, u *user, _ server) {
	const file = "name,url\nAna,https://example.com/a\nBo,https://example.com/b\n"
	for range 3 {
		made := u.importText(ExitOK, file, "--tag", "spring")
		expectCounts(t, made, "2/0/0")
		expectCounts(t, u.importText(ExitOK, file, "--tag", "spring"), "0/2/0")
		u.undo(made.Job, "2/0")
	}
	contains(t, u.fails(ExitUsage, "import", dataFile(t, file), "--update"), "--existing update")
	contains(t, u.fails(ExitUsage, "import", dataFile(t, file), "--verify"), "codes or short URLs")
}

func verifyFindsEachCause(t *testing.T, u, operator *user, s server) {
	operator.ok("domain", "add", "old.test")
	const header = "shortUrl,longUrl,validSince,validUntil,maxVisits,visits,rules,disabled,password\n"
	const rules = `"[{""when"":{""os"":[""ios""]},""longUrl"":""https://example.com/ios""}]"`
	const good = `https://old.test/plain,https://example.com/,,,,,,,
https://www.old.test/grüße/1,https://example.com/ä,,,,,,,
https://old.test/once,https://example.com/,,,1,0,,,
https://old.test/used,https://example.com/,,,1,1,,,
https://old.test/ended,https://example.com/,,2001-01-01,,,,,
https://old.test/later,https://example.com/,2999-01-01,,,,,,
https://old.test/off,https://example.com/,,,,,,true,
https://old.test/ruled,https://example.com/,,,,,` + rules + ",,\n"
	u.importText(ExitOK, header+good+"https://old.test/secret,https://example.com/,,,,,,,x\nhttps://old.test/bad,https://bad.test/,,,,,,,\n")
	operator.importText(ExitOK, "shortUrl,longUrl\nhttps://old.test/theirs,https://example.com/\n")
	operator.ok("block", "add", "bad.test")
	for range 2 {
		if got := u.verifyText(ExitOK, header+good); got.Matched != 8 {
			t.Errorf("not all match: %+v", got)
		}
	}

	cases := [][2]string{
		{"old.test/plain,https://example.com/new,,,,,,,", "leads to https://example.com/ here, but to https://example.com/new"},
		{"old.test/plain,https://example.com/,,2001-01-01,,,,,", "but is expired at the source"},
		{"old.test/plain,https://example.com/,,,,,,true,", "but is disabled at the source"},
		{"old.test/plain,https://example.com/,,,,,,,x", "a password at the source, and none here"},
		{"old.test/plain,https://example.com/,,,,," + rules + ",,", "other rules"},
		{"old.test/ended,https://example.com/,,,,,,,", "is expired here"},
		{"old.test/used,https://example.com/,,,2,1,,,", "is used up here"},
		{"old.test/secret,https://example.com/,,,,,,,x", "disabled here until you give it one"},
		{"old.test/bad,https://bad.test/,,,,,,,", "blocklist"},
		{"old.test/theirs,https://example.com/,,,,,,,", "no such link"},
		{"other.test/plain,https://example.com/,,,,,,,", "does not have the domain other.test"},
		{"old.test/plain,https://example.com/,,,,many,,,", "not a whole number"},
	}
	file := header
	for _, c := range cases {
		file += "https://" + c[0] + "\n"
	}
	got := u.verifyText(ExitFailure, file+numbered("https://old.test/unknown%d,https://example.com/,,,,,,,", 600))
	if got.Mismatched != len(cases)+600 || got.Matched != 0 || !got.Complete {
		t.Fatalf("%+v", got.Verified)
	}
	for i, c := range cases {
		contains(t, got.Mismatches[i].Detail, c[1])
	}

	// Once a later click is stored, any of the checks' would be too.
	u.ok("link", "create", "https://example.com/", "--alias", "v-later")
	visit(t, s.url+"/v-later", inBrowser)
	poll(t, "the click is counted", func() bool { return *u.shown("v-later").Clicks == 1 })
	if stats := decode[wire.Stats](t, u.ok("link", "stats", "https://old.test/plain", "--json")); stats.Clicks+stats.Bots != 0 {
		t.Errorf("the checks have been counted: %+v", stats)
	}
	if l := u.shown("https://old.test/once"); *l.ClicksUsed != 0 {
		t.Errorf("the checks have used a click: %+v", l)
	}
}
