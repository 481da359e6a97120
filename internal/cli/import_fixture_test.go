package cli

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/cli/transfercmd"
)

// importer is a user with a server of their own.
func importer(t *testing.T, flags ...string) (*user, server) {
	t.Helper()
	u := newUser(t)
	return u, u.serve(flags...)
}

// aboutServer is what an import asks a stub before it sends rows: its domains and the key's usage.
const aboutServer = `"domains":[{"name":"s.test","default":true}],"key":"k","month":"2030-01"`

// stubWithoutJobs is a stub of a server that is too old for an import's job.
func (u *user) stubWithoutJobs(handler http.HandlerFunc) {
	routes := http.NewServeMux()
	routes.Handle("/", handler)
	routes.HandleFunc("/api/v1/imports/jobs", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/problem+json")
		w.WriteHeader(http.StatusNotFound)
		fmt.Fprint(w, `{"status":404,"title":"Not Found","detail":"there is no such route"}`)
	})
	u.stub(routes.ServeHTTP)
}

func dataFile(t *testing.T, content string) string {
	t.Helper()
	return writeFile(t, filepath.Join(t.TempDir(), "data"), content)
}

// importText imports a file with this content, and returns the summary.
func (u *user) importText(exit int, content string, flags ...string) transfercmd.ImportSummary {
	u.t.Helper()
	r := u.run(exit, append([]string{"import", dataFile(u.t, content), "--json"}, flags...)...)
	return decode[transfercmd.ImportSummary](u.t, r.stdout)
}

// importRows imports a file, and returns the rows that --out writes below its header.
func (u *user) importRows(exit int, content string, flags ...string) [][]string {
	u.t.Helper()
	r := u.run(exit, append([]string{"import", dataFile(u.t, content), "--out", "-"}, flags...)...)
	return csvRows(u.t, r.stdout)[1:]
}

// importPiped imports from a pipe.
func (u *user) importPiped(exit int, content string) result {
	u.t.Helper()
	if runtime.GOOS == "windows" {
		u.t.Skip("a pipe has no path")
	}
	r, w, err := os.Pipe()
	if err != nil {
		u.t.Fatal(err)
	}
	var writing sync.WaitGroup
	defer writing.Wait()
	defer r.Close()
	writing.Go(func() {
		defer w.Close()
		_, _ = w.WriteString(content) // an import that stops early reads no more
	})
	return u.run(exit, "import", fmt.Sprint("/dev/fd/", r.Fd()))
}

func csvRows(t *testing.T, text string) [][]string {
	t.Helper()
	r := csv.NewReader(strings.NewReader(strings.TrimPrefix(text, "\ufeff")))
	r.FieldsPerRecord = -1
	rows, err := r.ReadAll()
	if err != nil || len(rows) == 0 {
		t.Fatalf("%v in %q", err, text)
	}
	return rows
}

// exported returns the links in the order of their domains and codes.
func (u *user) exported(flags ...string) (links []wire.Link) {
	u.t.Helper()
	for line := range strings.Lines(u.ok(append([]string{"export"}, flags...)...)) {
		links = append(links, decode[wire.Link](u.t, line))
	}
	slices.SortFunc(links, func(a, b wire.Link) int {
		return cmp.Or(cmp.Compare(a.Domain, b.Domain), cmp.Compare(a.Code, b.Code))
	})
	return links
}

// expectLinks compares the links under a tag, each written as "code destination [title] [tags] created clicks".
func (u *user) expectLinks(tag string, want ...string) {
	u.t.Helper()
	var got []string
	for _, l := range u.exported("--tag", tag) {
		created := l.CreatedAt.Format(time.DateTime)
		if time.Since(l.CreatedAt) < time.Hour {
			created = "now"
		}
		own := slices.DeleteFunc(l.Tags, func(t string) bool { return t == tag })
		line := fmt.Sprintf("%s %s [%s] [%s] %s %d", l.Code, l.LongURL, l.Title, strings.Join(own, "+"), created, l.ImportedClicks)
		if l.Disabled {
			line += " disabled"
		}
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		u.t.Errorf("the links under %s are\n%s\nwant\n%s", tag, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

// expectCounts compares "created/existing/failed", and then the lines that failed.
func expectCounts(t *testing.T, s transfercmd.ImportSummary, want string, lines ...int) {
	t.Helper()
	var failed []int
	for _, p := range s.Problems {
		failed = append(failed, p.Line)
	}
	if got := fmt.Sprintf("%d/%d/%d", s.Created, s.Existing, s.Failed); got != want || !slices.Equal(failed, lines) {
		t.Errorf("got %s with problems %v, want %s on lines %v", got, s.Problems, want, lines)
	}
}

func numbered(format string, n int) string {
	var b strings.Builder
	for i := range n {
		fmt.Fprintf(&b, format+"\n", i)
	}
	return b.String()
}
