package campaign

import (
	"fmt"
	"net/http"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// testGrowing copies links to a server that has others: it adds the domains, then pipes an export into an import.
func testGrowing(t *testing.T, us, eu *rig.Node) {
	small := binaries.Serve(t, "--base-url", baseURL)
	run(t, small, "domain", "add", "brand.test")
	run(t, us, "domain", "add", "brand.test")
	links := []rig.Fields{
		{"alias": "sale", "title": "@SUM(1,2)", "tags": []string{"a,b", "c|d"}, "ref": "m-1", "redirect": 301, "cdnTtl": "5m"},
		{
			"alias": "sale", "domain": "brand.test", "forwardQuery": true,
			"startsAt": "2030-01-01T00:00:00Z", "ttl": "9000d", "fallbackUrl": "https://shop.test/over",
		},
	}
	for i := range 300 {
		links = append(links, rig.Fields{"style": []string{"snowflake", "compact"}[i%2]})
	}
	for i, l := range links {
		l["longUrl"] = fmt.Sprint("https://shop.test/", i)
	}
	made, err := small.Batch(links)
	rig.Check(t, err)
	run(t, small, "import", writeFile(t, "keyword,url,clicks,timestamp,expiresAt,disabled\n"+
		"docs/größe,https://shop.test/old,41,2015-01-01 00:00:00,,\n"+
		"off,https://shop.test/off,,,,true\n"+
		"over,https://shop.test/over,,,"+made[0].CreatedAt.Format("2006-01-02")+",\n"))
	// An import is a new link's first change, so it has its own time and ETag.
	lastChange := regexp.MustCompile(`,"updatedAt":"[^"]*","etag":"[^,}]*`)
	export := func(n *rig.Node) []string {
		return slices.Sorted(strings.Lines(lastChange.ReplaceAllString(run(t, n, "export"), "")))
	}
	want := export(small)
	if len(want) != len(links)+3 {
		t.Fatalf("%d links were exported", len(want))
	}

	// The pipe stays open, so links that arrive show that standard input is not read to its end first.
	r, w, err := os.Pipe()
	rig.Check(t, err)
	defer r.Close()
	defer w.Close()
	importing := launch(t, us, r, "import", "-")
	go func() { _, _ = w.WriteString(strings.Repeat(strings.Join(want, ""), 2)) }() // a failure shows below
	rig.Eventually(t, func() error { return us.Answers("off", http.StatusGone) })
	rig.Eventually(t, func() error {
		if got := export(eu); !slices.Equal(got, want) {
			differing := slices.DeleteFunc(got, func(l string) bool { return slices.Contains(want, l) })
			return fmt.Errorf("%d links, of which these differ: %.1000q", len(got), differing)
		}
		return nil
	})
	importing.Kill()

	out := run(t, eu, "import", writeFile(t, run(t, small, "export", "--format", "csv")))
	if !strings.Contains(out, fmt.Sprintf("0 created, %d already there", len(want))) {
		t.Errorf("the same links as CSV, in the other region: %s", out)
	}
	for _, l := range made[2:] {
		rig.Check(t, eu.Redirects(l.Code, l.LongURL))
	}
}
