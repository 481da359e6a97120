package web

import (
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
)

func ask(h *Handler, method, path string, header ...string) *fasthttp.Response {
	var ctx fasthttp.RequestCtx
	ctx.Request.Header.SetMethod(method)
	ctx.Request.SetRequestURI(path)
	for i := 0; i < len(header); i += 2 {
		ctx.Request.Header.Set(header[i], header[i+1])
	}
	h.Serve(&ctx)
	return &ctx.Response
}

func realApp(t *testing.T) *Handler {
	t.Helper()
	h, err := New()
	if err != nil {
		t.Fatal(err)
	}
	return h
}

func assetsOf(h *Handler) []string {
	return regexp.MustCompile(`/-/assets/[^"]+`).FindAllString(string(ask(h, "GET", "/-/").Body()), -1)
}

func TestOwnsAllOfItsFolderButTheHealthRoutes(t *testing.T) {
	for path, want := range map[string]bool{
		"/-": true, "/-/": true, "/-/links/healthz": true, "/-/campaigns/..%2F..%2Fx": true,
		"/-/healthz": false, "/-/readyz": false, "/-/region-health": false, "/": false, "/-x": false, "/api/v1/links": false,
	} {
		if got := Owns([]byte(path)); got != want {
			t.Errorf("Owns(%q) = %v, want %v", path, got, want)
		}
	}
}

func TestEveryAnswerHasItsStatusAndThePolicy(t *testing.T) {
	h := realApp(t)
	for request, want := range map[string]int{
		"GET /-/": 200, "HEAD /-/keys": 200, "GET /-/links/a%2Fb?domain=x": 200, "GET /-": 302,
		"GET /-/healthy": 404, "GET /-/assets/nothing.js": 404, "POST /-/": 405, "GET " + assetsOf(h)[0]: 200,
	} {
		method, path, _ := strings.Cut(request, " ")
		res := ask(h, method, path)
		if res.StatusCode() != want {
			t.Errorf("%s: status %d, want %d", request, res.StatusCode(), want)
		}
		csp := string(res.Header.Peek("Content-Security-Policy"))
		for _, directive := range []string{"default-src 'none'", "frame-ancestors 'none'", "require-trusted-types-for 'script'"} {
			if !strings.Contains(csp, directive) || strings.Contains(csp, "unsafe") {
				t.Errorf("%s: policy %q, want %s and nothing unsafe", request, csp, directive)
			}
		}
		if got := string(res.Header.Peek("X-Content-Type-Options")); got != "nosniff" {
			t.Errorf("%s: X-Content-Type-Options is %q", request, got)
		}
	}
}

func TestEveryRouteOfTheAppIsAPage(t *testing.T) {
	source, err := embedded.ReadFile("app/js/shell/routes.js")
	routes := regexp.MustCompile(`\{ path: "([^"]*)"`).FindAllSubmatch(source, -1)
	if err != nil || len(routes) == 0 {
		t.Fatalf("found no routes: %v", err)
	}
	h := realApp(t)
	for _, route := range routes {
		if status := ask(h, "GET", root+string(route[1])).StatusCode(); status != http.StatusOK {
			t.Errorf("the route %q has status %d", route[1], status)
		}
	}
}

func TestTheAppOffersTheCountriesThatARuleTakes(t *testing.T) {
	source, err := embedded.ReadFile("app/js/rules/names.js")
	list := regexp.MustCompile("COUNTRY_CODES = `([^`]*)`").FindSubmatch(source)
	if err != nil || list == nil {
		t.Fatalf("found no countries: %v", err)
	}
	for i := range 26 * 26 {
		code := string([]byte{'A' + byte(i/26), 'A' + byte(i%26)})
		_, err := link.ParseCountry("country", code)
		if offered := strings.Contains(string(list[1]), code); offered != (err == nil) {
			t.Errorf("%s: offered is %v, and a rule's error is %v", code, offered, err)
		}
	}
}

func TestEveryFileOfThePageIsServedPlainOrGzipped(t *testing.T) {
	h := realApp(t)
	for _, path := range assetsOf(h) {
		plain, packed := ask(h, "GET", path), ask(h, "GET", path, "Accept-Encoding", "gzip, br")
		unpacked, err := packed.BodyGunzip()
		if plain.StatusCode() != http.StatusOK || err != nil || string(unpacked) != string(plain.Body()) {
			t.Errorf("%s: status %d, and the gzipped body differs or fails: %v", path, plain.StatusCode(), err)
		}
	}
}

func TestVersionsNeverMix(t *testing.T) {
	version := func(second string) *Handler {
		h, err := load(fstest.MapFS{shellName: {Data: []byte("{{links}}")}, "a.js": {Data: []byte("same")}, "b.js": {Data: []byte(second)}})
		if err != nil {
			t.Fatal(err)
		}
		return h
	}
	old, twin, next := version("1"), version("1"), version("2")

	for _, path := range assetsOf(old) {
		res := ask(twin, "GET", path)
		if res.StatusCode() != http.StatusOK || !strings.Contains(string(res.Header.Peek("Cache-Control")), "immutable") {
			t.Errorf("%s on another node of the same version:\n%s", path, &res.Header)
		}
		res = ask(next, "GET", path)
		if res.StatusCode() != http.StatusNotFound || string(res.Header.Peek("Cache-Control")) != "private, no-store" {
			t.Errorf("%s on a node of the next version:\n%s", path, &res.Header)
		}
	}

	page := ask(old, "GET", "/-/")
	if got := string(page.Header.Peek("Cache-Control")); got != "private, no-cache" {
		t.Errorf("the page has Cache-Control %q, so a browser could miss an upgrade", got)
	}
	tag := string(page.Header.Peek("ETag"))
	if res := ask(twin, "GET", "/-/", "If-None-Match", tag); res.StatusCode() != http.StatusNotModified || len(res.Body()) > 0 {
		t.Errorf("the page is sent again by the same version: status %d", res.StatusCode())
	}
	if res := ask(next, "GET", "/-/", "If-None-Match", tag); res.StatusCode() != http.StatusOK {
		t.Errorf("the page is not sent by the next version: status %d", res.StatusCode())
	}
}
