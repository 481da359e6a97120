package cli

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/text/encoding/charmap"
)

func TestImportKeepsGoodRowsAndOverwritesNothing(t *testing.T) {
	t.Parallel()
	u, s := importer(t)
	u.ok("link", "create", "https://a.test/mine", "--alias", "taken")
	const content = `Export

keyword,url,title,clicks
one,https://a.test/1,"two
lines",1
two,javascript:alert(1),,2
taken,https://a.test/theirs,,3
one,https://a.test/other,,4
one,https://a.test/1,"two
lines",1
four,https://a.test/4,,many
five,https://a.test/5,6,,7
six,,,
api,https://a.test/7,,
last,https://a.test/8,,8`
	lines := []int{6, 7, 8, 11, 12, 13, 14}
	expectCounts(t, u.importText(ExitFailure, content, "--dry-run"), "2/1/7", lines...)
	if n := len(u.exported()); n != 1 {
		t.Fatalf("there are %d links after a dry run", n)
	}
	expectCounts(t, u.importText(ExitFailure, content), "2/1/7", lines...)
	r := u.run(ExitFailure, "import", dataFile(t, content))
	contains(t, r.stdout, "0 created, 3 already there, 7 failed")
	contains(t, r.stderr, "\nline 6: longUrl", "line 8: code: \"one\" is also on line 4",
		`line 11: clicks: "many"`, "line 12: the row has 5 cells")
	for code, want := range map[string]string{"taken": "https://a.test/mine", "one": "https://a.test/1", "last": "https://a.test/8"} {
		if _, got := visit(t, s.url+"/"+code); got != want {
			t.Errorf("%s leads to %q, want %q", code, got, want)
		}
	}
	// A bad row does not hold the code against a good one.
	expectCounts(t, u.importText(ExitFailure, "keyword,url\nnew,javascript:x\nnew,a.test/1\nnew,a.test/2"), "1/0/2", 2, 4)
}

func TestRecipientsKeepTheirLinks(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	flags := []string{"--tag", "spring", "--ref-column", "no", "--ttl", "30d", "--style", "compact"}
	const first = "Name,No,URL\nZoë,1,a.test/o\nBo,2,a.test/o\nBo,2,a.test/o\nCy,3,javascript:x\nDi,4,a.test/o\n"
	rows := u.importRows(ExitFailure, first, flags...)
	zoe, bo, twin, di := rows[0][3], rows[1][3], rows[2][3], rows[4][3]
	links := u.exported("--tag", "spring")
	if len(links) != 4 || rows[3][0] != "Cy" || rows[3][3] != "" {
		t.Fatalf("%d links for %q", len(links), rows)
	}
	for _, l := range links {
		row := rows[slices.IndexFunc(rows, func(row []string) bool { return row[3] == l.ShortURL })]
		if l.Ref != row[1] || len(l.Code) != 7 || time.Until(*l.ExpiresAt).Round(24*time.Hour) != 30*24*time.Hour {
			t.Errorf("%q has the link %+v", row, l)
		}
	}

	// One row is mended, one removed, and the rest reordered and saved another way.
	second, _ := charmap.Windows1252.NewEncoder().String(
		"url, NAME ,no\r\na.test/o,Bo,2\r\na.test/c,Cy,3\r\n\r\na.test/o,Zoë,1\r\na.test/o,Bo,2")
	rows = u.importRows(ExitOK, second, flags...)
	got := []string{rows[2][3], rows[0][3], rows[3][3]}
	if !slices.Equal(got, []string{zoe, bo, twin}) || rows[1][3] == di || len(u.exported()) != 5 {
		t.Errorf("then the rows are %q, want the links %q", rows, []string{zoe, bo, twin})
	}
	expectCounts(t, u.importText(ExitFailure, first, "--tag", "summer"), "4/0/1", 5)

	// What --out wrote can be mended and imported in its turn.
	rows = u.importRows(ExitOK, "Name,No,URL,shortUrl\nBo,2,a.test/o,"+bo+"\nBo,2,a.test/o,", flags...)
	if len(rows[0]) != 4 || rows[0][3] != bo || rows[1][3] != twin {
		t.Errorf("from its own output: %q, want %s and %s", rows, bo, twin)
	}
}

func TestRecipientKeysNeverChange(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stubWithoutJobs(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodPost {
			body, _ := io.ReadAll(r.Body)
			contains(t, string(body), `"key":"7c1f16fe11d95f5cb3cb5cf3d681a4a9-1"`)
		}
		fmt.Fprint(w, `{`+aboutServer+`,"results":[{"status":201}]}`)
	})
	u.importText(ExitOK, "Name,URL\nZoë,https://a.test/", "--tag", "spring")
}

func TestImportOut(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	in := dataFile(t, "=Name;Phone;Balance;URL\n=1+1;+4915112345678;-5,50;a.test\n@x;;;a.test;extra\n"+numbered("n%d;;;a.test", 3500))
	out := filepath.Join(filepath.Dir(in), "out.csv")
	u.run(ExitFailure, "import", in, "--out", out, "--dry-run")
	if _, err := os.Stat(out); err == nil {
		t.Error("a dry run wrote the file")
	}
	u.run(ExitFailure, "import", in, "--out", out, "--ref-column", "name")
	written := readFile(t, out)
	contains(t, written, "'=Name;Phone;Balance;URL;shortUrl\n'=1+1;+4915112345678;\"-5,50\";a.test;http", "\n'@x;;;a.test;;extra\n")
	refs := map[string]string{}
	for _, l := range u.exported() {
		refs[l.ShortURL] = l.Ref
	}
	lines := strings.Split(strings.TrimSpace(written), "\n")[3:]
	for i, line := range lines {
		if cells := strings.Split(line, ";"); len(lines) != 3500 || cells[0] != fmt.Sprint("n", i) || refs[cells[4]] != cells[0] {
			t.Fatalf("row %d of %d is %q", i, len(lines), line)
		}
	}

	alias := filepath.Join(t.TempDir(), "alias.csv")
	if err := os.Symlink(in, alias); err != nil {
		t.Fatal(err)
	}
	contains(t, u.fails(ExitUsage, "import", in, "--out", alias), "being imported")
	contains(t, u.fails(ExitFailure, "import", in, "--out", filepath.Join(out, "no", "such.csv")), "cannot write")
}

func TestImportAdvancesOnAStoreTooSlowForABatch(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stubWithoutJobs(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		late := strings.Repeat(`,{"status":503}`, max(strings.Count(string(body), `"code"`)-1, 0))
		fmt.Fprintf(w, `{`+aboutServer+`,"results":[{"status":201}%s]}`, late)
	})
	expectCounts(t, u.importText(ExitOK, "keyword,url\n"+numbered("c%d,a.test", 4)), "4/0/0")
}

func TestImportSitsOutFailuresButNotAFullDisk(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	var calls atomic.Int32
	var first atomic.Value
	u.stubWithoutJobs(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodGet {
			fmt.Fprint(w, "{"+aboutServer+"}")
			return
		}
		body, _ := io.ReadAll(r.Body)
		first.CompareAndSwap(nil, string(body))
		if first.Load() != string(body) {
			t.Errorf("another batch was sent: %s", body)
		}
		fmt.Fprintf(w, `{"results":[%s]}`, []string{
			`{"status":201},{"status":503}`, `{"status":200},{"status":503}`, `{"status":200},{"status":201}`,
			`{"status":200},{"status":507,"error":{"detail":"the disk is full"}}`,
		}[calls.Add(1)-1])
	})
	const content = "url\na.test/1\na.test/2"
	expectCounts(t, u.importText(ExitOK, content), "2/0/0")

	out := writeFile(t, filepath.Join(t.TempDir(), "out.csv"), "earlier")
	contains(t, u.run(ExitFailure, "import", dataFile(t, content), "--out", out).stderr, "not complete", "the disk is full")
	if got := readFile(t, out); got != "earlier" {
		t.Errorf("a failed import left %q", got)
	}
}
