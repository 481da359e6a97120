package cli

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/transfercmd"
)

func TestExportThenImportGivesTheSameLinks(t *testing.T) {
	t.Parallel()
	old, s := importer(t, "--base-url", "https://short.test")
	old.ok("domain", "add", "brand.test")
	yesterday := time.Now().Add(-24 * time.Hour)
	links := []map[string]any{
		{"code": "all", "ref": "=m-1", "tags": []string{"x"}, "redirect": 308, "cdnTtl": "5m", "forwardQuery": true, "importedClicks": 7,
			"createdAt": "2020-01-02T03:04:05.678Z", "startsAt": "2021-01-01T00:00:00Z", "expiresAt": "2099-01-01T00:00:00.5Z",
			"fallbackUrl": "https://a.test/over"},
		{"code": "all", "domain": "brand.test", "cdnTtl": "off", "ref": " padded "},
		{"code": "expired", "expiresAt": yesterday},
		{"code": "off", "disabled": true, "tags": []string{"=x", "y"}},
		{"code": "-x", "tags": []string{"a,b", "c|d", `["e"]`}}, {"code": "007", "tags": []string{"a;b"}},
		{"code": "1e5"}, {"code": "docs/größe"},
		{"code": "decides", "maxClicks": 5, "clicksUsed": 3,
			"split": []wire.Side{{LongURL: "a.test/a", Weight: 7}, {LongURL: "a.test", Weight: 1}},
			"rules": []wire.Rule{{LongURL: "a.test/?a=1,2&b", When: wire.When{
				Country: []string{"DE", "AT"}, OS: []string{"ios"}, Device: []string{"tv"}, Language: []string{"de-AT"}, Network: []string{"::1"},
				Query: map[string]string{"=a": "\"b\",\n e\u0301", "c": ""}, After: "2020-01-01T00:00:00.123Z", Before: "2099-01-01T00:00:00Z",
			}}}},
	}
	for i, title := range []string{
		"@SUM(1,2)", "=1+1", "+1", "-1", "\ttab", "'quoted", "'=x", "''", " =pad ", "a\r\nb\rc\n", `"q", x;y`, "e\u0301\u00a0", "n/a",
	} {
		links = append(links, map[string]any{"code": fmt.Sprint("t", i), "title": title})
	}
	var rows []wire.ImportRow
	for _, l := range links {
		l["longUrl"] = "https://a.test/?a=1,2&b=%22"
		text, _ := json.Marshal(l)
		rows = append(rows, decode[wire.ImportRow](t, string(text)))
	}
	api, err := client.New(s.url, strings.TrimSpace(readFile(t, old.keyFile())))
	if err != nil {
		t.Fatal(err)
	}
	defer api.Close()
	if _, err := api.Importer(func(error) {}).Send(t.Context(), rows, false); err != nil {
		t.Fatal(err)
	}
	want := portable(old.exported())
	if len(want) != len(links) {
		t.Fatalf("%d of %d links were exported", len(want), len(links))
	}

	for _, format := range []string{"jsonl", "csv"} {
		file := filepath.Join(t.TempDir(), "links."+format)
		old.ok("export", "--out", file)
		if format == "csv" {
			expectSafeAndComplete(t, csvRows(t, readFile(t, file)))
		}
		fresh, _ := importer(t, "--base-url", "https://short.test", "--default-ttl", "1h")
		fresh.ok("domain", "add", "brand.test")
		if s := decode[transfercmd.ImportSummary](t, fresh.ok("import", file, "--json")); len(s.Warnings)+len(s.IgnoredColumns) > 0 {
			t.Errorf("%s: warnings %v, and ignored columns %q", format, s.Warnings, s.IgnoredColumns)
		}
		got := portable(fresh.exported())
		for i := range want {
			if len(got) != len(want) || !reflect.DeepEqual(got[i], want[i]) {
				t.Fatalf("%s: %d links; %+v came back as %+v", format, len(got), want[i], got[min(i, len(got)-1)])
			}
		}
		contains(t, old.ok("import", file), "0 created, 22 already there")
	}
}

// portable drops the fields that every server fills in for itself.
func portable(links []wire.Link) []wire.Link {
	for i := range links {
		l := &links[i]
		l.CreatedBy, l.UpdatedBy, l.UpdatedAt, l.ETag = nil, nil, nil, ""
	}
	return links
}

func TestAnExportOfNoLinksImports(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	for _, format := range []string{"jsonl", "csv"} {
		file := filepath.Join(t.TempDir(), "links."+format)
		u.ok("export", "--out", file)
		contains(t, u.ok("import", file), "0 rows: 0 created")
		u.ok("import", file, "--out", "-", "--ref-column", "ref")
	}
	contains(t, fmt.Sprint(u.importText(ExitOK, "").Warnings), "the file is empty")
}

func expectSafeAndComplete(t *testing.T, rows [][]string) {
	t.Helper()
	contains(t, strings.Join(rows[0], ","), "code,shortUrl,longUrl,domain,title,tags,ref,clicks,importedClicks,"+
		"createdAt,startsAt,expiresAt,fallbackUrl,forwardQuery,cdnTtl,redirect,disabled,"+
		"state,workspace,createdBy,updatedBy,updatedAt,etag,fallbackBlocked,firstClickAt,lastClickAt,")
	for _, field := range reflect.VisibleFields(reflect.TypeFor[wire.Link]()) {
		name, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		if !field.Anonymous && name != "-" && name != "password" && !slices.Contains(rows[0], name) {
			t.Errorf("there is no column %s", name)
		}
	}
	for _, text := range slices.Concat(rows...) {
		if strings.IndexAny(strings.TrimLeft(text, " "), "=+-@\t\r") == 0 {
			t.Errorf("%q is a live formula", text)
		}
	}
}

func TestImportOfAnExportThatWasHandled(t *testing.T) {
	t.Parallel()
	u, _ := importer(t, "--base-url", "https://s.test")
	const header = "code,shortUrl,longUrl,clicks,importedClicks,createdAt,redirect,disabled\n"
	// A spreadsheet has made a number of the first code, and the last row is cut off.
	const rows = "7,https://s.test/007,https://a.test/,3,4,2020-01-01T00:00:00Z,302,FALSE\nb,https://s.test/b,https://a.te"
	expectCounts(t, u.importText(ExitFailure, header+rows, "--tag", "t"), "1/0/1", 3)
	u.expectLinks("t", "007 https://a.test/ [] [] 2020-01-01 00:00:00 7")
}

func TestExportOfATagShowsWhoClicked(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	u.ok("link", "create", "https://a.test/other")
	rows := u.importRows(ExitOK, "Message ID,URL\nm-1,a.test\nm-2,a.test", "--tag", "spring")
	click(t, rows[1][2], firefox, "")
	poll(t, "the export shows the click", func() bool {
		table := csvRows(t, u.ok("export", "--tag", "spring", "--format", "csv"))
		clicks := map[string]string{}
		for _, row := range table[1:] {
			clicks[row[slices.Index(table[0], "ref")]] = row[slices.Index(table[0], "clicks")]
		}
		return fmt.Sprint(clicks) == "map[m-1:0 m-2:1]"
	})
}

func TestExportThatFailsHalfWaySaysSo(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stub(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("cursor") {
			w.WriteHeader(http.StatusInternalServerError)
			return
		}
		fmt.Fprint(w, `{"links":[{"code":"a","shortUrl":"https://s.test/a","later":1}],"next":"more"}`)
	})
	r := u.run(ExitFailure, "export")
	contains(t, r.stdout, `"later":1`)
	contains(t, r.stderr, "incomplete after 1 link")

	out := writeFile(t, filepath.Join(t.TempDir(), "links.csv"), "earlier")
	contains(t, u.fails(ExitFailure, "export", "--out", out), "was not written")
	if got := readFile(t, out); got != "earlier" {
		t.Errorf("a failed export left %q", got)
	}
	u.fails(ExitUsage, "export", "--tag", "")
}

func TestExportWaitsOutAListThatIsUnavailable(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var calls atomic.Int32
	u.stub(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case calls.Add(1)%2 == 1:
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusServiceUnavailable)
		case r.URL.Query().Has("cursor"):
			fmt.Fprint(w, `{"links":[{"code":"b"}]}`)
		default:
			fmt.Fprint(w, `{"links":[{"code":"a"}],"next":"more"}`)
		}
	})
	if got := u.ok("export"); got != "{\"code\":\"a\"}\n{\"code\":\"b\"}" {
		t.Errorf("exported %q", got)
	}
}

func TestAnExportThatFailedDoesNotImportAsAWholeOne(t *testing.T) {
	t.Parallel()
	failing := newUser(t)
	failing.stub(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Query().Has("cursor") {
			w.Header().Set("Retry-After", "3600") // too long to wait for
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		fmt.Fprint(w, `{"links":[{"code":"a","shortUrl":"https://s.test/a","longUrl":"https://a.test/","createdAt":null,"redirect":302}],`+
			`"next":"more"}`)
	})
	u, _ := importer(t, "--base-url", "https://s.test")
	for _, format := range []string{"jsonl", "csv"} {
		partial := failing.run(ExitFailure, "export", "--format", format).stdout
		s := u.importText(ExitFailure, partial, "--dry-run")
		contains(t, fmt.Sprint(s.Created, s.Failed, s.Problems), "1 1 ", "export it again")
	}
}
