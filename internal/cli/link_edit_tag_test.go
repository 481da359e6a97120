package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"path"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/cli/linkcmd"
)

// campaignSize makes three pages.
const campaignSize = 450

var retarget = strings.Fields("link edit --tag c --replace-prefix https://old.example/ --with https://old.example/v2/")

// campaign starts a server with links tagged c, and one, other, that is not.
func campaign(t *testing.T) *user {
	u := newUser(t)
	u.serve()
	var links []map[string]any
	for i := range campaignSize {
		links = append(links, map[string]any{"longUrl": fmt.Sprint("https://old.example/", i), "tags": []string{"c"}, "ref": fmt.Sprint(i)})
	}
	u.post("/api/v1/links/batch", map[string]any{"links": links})
	u.ok("link", "create", "https://old.example/other", "--alias", "other")
	return u
}

func (u *user) countLinks(matches func(*wire.Link) bool) (n int) {
	u.t.Helper()
	for _, l := range decode[wire.LinkPage](u.t, u.ok("link", "list", "--all", "--json")).Links {
		if matches(l) {
			n++
		}
	}
	return n
}

func (u *user) expectRetargeted(want int) {
	u.t.Helper()
	if n := u.countLinks(func(l *wire.Link) bool { return l.LongURL == "https://old.example/v2/"+l.Ref }); n != want {
		u.t.Errorf("%d links are retargeted, want %d", n, want)
	}
}

// through returns the user behind a proxy, whose handler gets each edit with its number, from 1.
func (u *user) through(handle func(n int64, server http.Handler, w http.ResponseWriter, r *http.Request)) *user {
	target, _ := url.Parse(u.vars["RINGLET_SERVER"])
	server := httputil.NewSingleHostReverseProxy(target)
	server.Transport = &http.Transport{DisableKeepAlives: true}
	var edits atomic.Int64
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method != http.MethodGet {
			handle(edits.Add(1), server, w, r)
		} else {
			server.ServeHTTP(w, r)
		}
	}))
	u.t.Cleanup(proxy.Close)
	return u.with("RINGLET_SERVER=" + proxy.URL)
}

func TestTagEdit(t *testing.T) {
	t.Parallel()
	u := campaign(t)
	contains(t, u.ok(append(retarget, "--dry-run")...),
		"This would replace https://old.example/ with https://old.example/v2/",
		"  from  https://old.example/", "  to    https://old.example/v2/", "and 445 more", "450 would change, 0 would stay, 0 would fail")
	u.expectRetargeted(0)
	contains(t, u.ok(retarget...), `450 links with the tag "c": 450 changed, 0 unchanged, 0 failed.`)
	contains(t, u.ok(retarget...), "0 changed, 450 unchanged")
	u.expectRetargeted(campaignSize)

	u.ok("link", "edit", "--tag", "c", "--url", "https://new.example/", "--disable", "--yes")
	if n := u.countLinks(func(l *wire.Link) bool { return l.Disabled && l.LongURL == "https://new.example/" }); n != campaignSize {
		t.Errorf("%d links are moved and disabled", n)
	}
	contains(t, u.fails(ExitFailure, "link", "edit", "--tag", "typo", "--enable"), `no link has the tag "typo"`)
}

func TestTagEditGivesAllLinksOneExpiry(t *testing.T) {
	t.Parallel()
	u := campaign(t)
	r := u.run(ExitOK, "link", "edit", "--tag", "c", "--ttl", "30d", "--json")
	report := decode[linkcmd.TagReport](t, r.stdout)
	end, err := time.Parse(time.RFC3339, string(report.ExpiresAt.Value))
	if err != nil || !report.Complete || time.Until(end).Round(24*time.Hour) != 30*24*time.Hour {
		t.Fatalf("reported %+v", report)
	}
	if n := u.countLinks(func(l *wire.Link) bool { return l.ExpiresAt != nil && l.ExpiresAt.Equal(end) }); n != campaignSize {
		t.Errorf("%d links end at %s", n, end)
	}
	if report.Job == "" || report.Examined != campaignSize || len(report.Samples) != 5 {
		t.Errorf("reported %+v", report)
	}
}

func TestVariablesNeverMakeATagEdit(t *testing.T) {
	u := newUser(t)
	u.stub(refuseCalls(t))
	contains(t, u.with("RINGLET_TAG=c").fails(ExitUsage, "link", "edit", "--disable"), "missing the link's code")
	contains(t, u.with("RINGLET_TAG=c", "RINGLET_DISABLE=true").fails(ExitUsage, "link", "edit"), "missing the link's code")
	contains(t, u.with("RINGLET_TTL=1h").fails(ExitUsage, "link", "edit", "--tag", "c"), "nothing to change")
	contains(t, u.with("RINGLET_DRY_RUN=true").fails(ExitUsage, "link", "edit", "a", "--disable"), "RINGLET_DRY_RUN works only with --tag")
}

// A server that knows no jobs edits one page, whatever it is asked.
func TestTagEditWithoutJobsGoesThroughThePages(t *testing.T) {
	t.Parallel()
	u := campaign(t)
	var edits atomic.Int64
	r := u.through(func(_ int64, server http.Handler, w http.ResponseWriter, r *http.Request) {
		r.Header.Del(wire.HeaderPrefer)
		if r.URL.Query().Has("partial") {
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusUnprocessableEntity)
			fmt.Fprint(w, `{"detail":"partial: unknown query parameter"}`)
			return
		}
		switch edits.Add(1) {
		case 1:
			w.WriteHeader(http.StatusServiceUnavailable)
		case 3: // the page is changed, but one link is said to have timed out
			answer := httptest.NewRecorder()
			server.ServeHTTP(answer, r)
			body := strings.Replace(answer.Body.String(), `"failed":[]`, `"failed":[{"status":503,"detail":"the store did not answer"}]`, 1)
			fmt.Fprint(w, strings.Replace(body, `"changed":200`, `"changed":199`, 1))
		case 5: // the page is changed, and the answer lost
			server.ServeHTTP(httptest.NewRecorder(), r)
			panic(http.ErrAbortHandler)
		default:
			server.ServeHTTP(w, r)
		}
	}).run(ExitOK, retarget...)
	contains(t, r.stdout, "450 links", "399 changed, 51 unchanged, 0 failed")
	contains(t, r.stderr, "too old for jobs", "503 Service Unavailable", "the store did not answer", "lost the connection")
	u.expectRetargeted(campaignSize)
}

func TestTagEditListsFailuresAndGoesOn(t *testing.T) {
	t.Parallel()
	u := campaign(t)
	long := u.ok("link", "create", "https://old.example/"+strings.Repeat("a", 8<<10-len("https://old.example/")), "--tag", "c")
	r := u.run(ExitFailure, append(retarget, "--json")...)
	report := decode[linkcmd.TagReport](t, r.stdout)
	if !report.Complete || report.Changed != campaignSize || report.Failed != 1 || report.Failures[0].ShortURL != long {
		t.Errorf("reported %+v", report)
	}
	if failure := report.Failures[0]; failure.Code != path.Base(long) || failure.Status != http.StatusUnprocessableEntity {
		t.Errorf("the failure is %+v", failure)
	}
	contains(t, r.stderr, long+": ", "8 KiB", "1 link cannot take this change")

	r = u.run(ExitFailure, "job", "wait", report.Job)
	contains(t, r.stdout, "Failed: 450 links changed, 1 failed")
	lacks(t, r.stdout+r.stderr, "Done")
	contains(t, u.ok("job", "result", report.Job), long)
}
