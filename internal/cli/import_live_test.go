package cli

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/internal/cli/transfercmd"
)

const sourceKey = "the-old-s3cret"

// liveProducts are the answers of a stand-in for all four products. Package source tests their paging and limits.
var liveProducts = map[string]string{
	"/rest/v3/short-urls": `{"shortUrls":{"pagination":{"pagesCount":1,"totalItems":3},"data":[
{"shortCode":"s1","shortUrl":"https://s.test/s1","longUrl":"https://a.test/s","dateCreated":"2021-05-04T02:45:16+02:00","tags":["x"],
 "meta":{"validSince":"2020-01-01T00:00:00+00:00","validUntil":"2999-01-01T00:00:00+00:00","maxVisits":50},"domain":null,"title":"T",
 "visitsSummary":{"total":31,"nonBots":30,"bots":1},"forwardQuery":false,"hasRedirectRules":true},
{"shortCode":"s2","shortUrl":"https://s.test/base/s2","longUrl":"https://a.test/","meta":{},"hasRedirectRules":false},
{"shortCode":"bad","shortUrl":"https://s.test/bad","longUrl":"javascript:1","meta":{},"hasRedirectRules":false}]}}`,
	"/rest/v3/short-urls/s1/redirect-rules": `{"redirectRules":[
{"longUrl":"https://a.test/ios","priority":1,"conditions":[{"type":"device","matchKey":null,"matchValue":"ios"}]}]}`,
	"/yourls-api.php": `{"links":{"link_1":{"shorturl":"https:\/\/s.test\/y1","url":"https:\/\/a.test\/y?a&b","title":"Caf\u00e9",
"timestamp":"2020-01-02 03:04:05","ip":"192.0.2.1","clicks":"7"}},"stats":{"total_links":1}}`,
	"/api/v2/links/admin": `{"total":1,"data":[{"address":"k1","target":"https://a.test/k","description":"D","password":true,
"visit_count":"1,204","created_at":"2023-06-01T09:00:00.000Z","domain":"s.test",
"link":{"url":"https://s.test/k1"},"expire_in":null}]}`,
	"/v4/groups": `{"groups":[{"guid":"G"}]}`,
	"/v4/groups/G/bitlinks": `{"pagination":{"next":""},"links":[{"id":"go.test/b1","link":"https://go.test/b1","archived":true,
"long_url":"https://a.test/b","expiration_at":"2999-05-05T05:00:00+0000","deeplinks":[{"app_uri_path":"/store"}],"dynamic_routing":[
 {"long_url":"https://a.test/ca","region_match":["US-CA"],"os_match":["ios"]},
 {"long_url":"https://a.test/de","country_match":["DE"],"device_match":["tablet"],"os_match":[],"os_exclude":[]}],
"custom_bitlinks":["` + strings.Join(strings.Fields(numbered("https://go.test/half%d", 12)), `","`) + `"]}]}`,
	"/v4/bitlinks/go.test/b1/clicks/summary": `{"total_clicks":9}`,
}

func TestImportFromRunningShorteners(t *testing.T) {
	t.Parallel()
	var totals atomic.Int64
	old := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		isTotal := strings.HasSuffix(r.URL.Path, "summary")
		switch {
		case !strings.Contains(fmt.Sprint(r.Header, r.FormValue("signature")), sourceKey):
			w.WriteHeader(http.StatusUnauthorized)
		case isTotal && totals.Add(1) > 1:
			http.Error(w, `{"message":"API_USAGE_LIMIT_EXCEEDED"}`, http.StatusTooManyRequests)
		default:
			fmt.Fprint(w, liveProducts[r.URL.Path])
		}
	}))
	defer old.Close()
	u, _ := importer(t, "--base-url", "https://s.test")
	u = u.with("RINGLET_SOURCE_KEY="+sourceKey, "RINGLET_FROM=7d")
	from := func(exit int, product string, flags ...string) (transfercmd.ImportSummary, string) {
		t.Helper()
		r := u.run(exit, append([]string{"import", "--from", product, old.URL, "--tag", product, "--json"}, flags...)...)
		lacks(t, r.stdout+r.stderr, sourceKey)
		return decode[transfercmd.ImportSummary](t, r.stdout), r.stderr
	}

	saved := filepath.Join(t.TempDir(), "shlink.jsonl")
	from(ExitFailure, "shlink", "--dry-run", "--save", saved)
	u.expectLinks("shlink")
	summary, said := from(ExitFailure, "shlink")
	expectCounts(t, summary, "2/0/1", 3)
	contains(t, said, "lists 3 links", "line 3: https://s.test/bad: ", "lacks the history of clicks\n")
	contains(t, u.ok("link", "get", "s1", "--json"), `"expiresAt":"2999-01-01T`, `"startsAt":"2020-01-01T`, `"maxClicks":50`,
		`"clicksUsed":31`, `"importedClicks":31`, "https://a.test/ios", `"createdAt":"2021-05-04T00:45:16Z"`)
	contains(t, u.ok("link", "get", "base/s2", "--json"), `"forwardQuery":true`)
	expectCounts(t, u.importText(ExitFailure, readFile(t, saved), "--tag", "shlink"), "0/2/1", 3)
	u.importText(ExitOK, `{"shortCode":"s1","longUrl":"https://a.test/new","hasRedirectRules":true,"redirectRules":[]}`, "--update")
	contains(t, u.ok("link", "get", "s1"), "https://a.test/new", "https://a.test/ios")
	summary, _ = from(ExitFailure, "shlink", "--update")
	if summary.Updated != 1 {
		t.Errorf("%d links were updated from the source, want 1", summary.Updated)
	}

	from(ExitOK, "yourls", "--tz", "Europe/Berlin")
	u.expectLinks("yourls", "y1 https://a.test/y?a&b [Café] [] 2020-01-02 02:04:05 7")
	u.ok("import", "--from", "yourls", old.URL, "--verify")
	from(ExitOK, "kutt")
	u.expectLinks("kutt", "k1 https://a.test/k [D] [] 2023-06-01 09:00:00 1204 disabled")

	contains(t, u.fails(ExitFailure, "import", "--from", "bitly", old.URL), "ringlet domain add go.test")
	u.ok("domain", "add", "go.test")
	summary, said = from(ExitOK, "bitly") // would fail if the run above had spent the one call for a total
	expectCounts(t, summary, "13/0/0")
	contains(t, said, "elsewhere (deeplinks)", "elsewhere (dynamic_routing) in a way")
	bitlink := u.ok("link", "get", "https://go.test/b1", "--json")
	contains(t, bitlink, `"importedClicks":9`, `"expiresAt":"2999-05-05T05`, "https://a.test/de", `"tablet"`)
	lacks(t, bitlink, "a.test/ca")
	from(ExitOK, "bitly", "--no-totals")
	summary, said = from(ExitFailure, "bitly")
	expectCounts(t, summary, "0/13/0")
	contains(t, said, "used up")

	contains(t, u.fails(ExitFailure, "import", "--from", "kutt", old.URL, "--source-key", "wrong"), "401", "came from --source-key")
	for want, args := range map[string][]string{
		"name it with --from":  {old.URL + "?signature=" + sourceKey},
		"goes with --from":     {saved, "--source-key", sourceKey},
		"to import a file":     {"--from", "shlink", saved},
		"give one argument":    {"--from", "shlink", old.URL, sourceKey},
		"give the URL of Kutt": {"--from", "kutt", "ftp://me:" + sourceKey + "@127.0.0.1"},
		"missing Kutt's API":   {"--from", "kutt", old.URL},
	} {
		said := u.with("RINGLET_SOURCE_KEY=").fails(ExitUsage, append([]string{"import"}, args...)...)
		contains(t, said, want)
		lacks(t, said, sourceKey)
	}
}
