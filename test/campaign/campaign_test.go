package campaign

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"ringlet/test/rig"
)

const (
	recipients = 8_000
	oldOffer   = "https://shop.test/offer"
	newOffer   = "https://shop.test/mended"
)

func testCampaign(t *testing.T, us, eu *rig.Node) {
	// Rows come in equal pairs, and each of a pair is to get a link.
	var file strings.Builder
	file.WriteString("Recipient,Message ID,URL\n")
	for i := range recipients {
		fmt.Fprintf(&file, "Customer %d,m-%[1]d,%s\n", i/2, oldOffer)
	}
	out := filepath.Join(t.TempDir(), "links.csv")
	args := []string{"import", writeFile(t, file.String()), "--tag", "spring", "--style", "compact", "--out", out, "--json"}

	const created = "ringlet_links_created_total"
	before, err := us.Metric(created)
	rig.Check(t, err)
	// This run keeps no lock, for which the next would wait.
	first := launch(t, us, nil, append([]string{"import", "--existing", "new"}, args[1:]...)...)
	rig.Check(t, rig.Poll(5*rig.Patience, func() error {
		now, err := us.Metric(created)
		if err == nil && now-before < 2000 && !first.Exited() {
			return fmt.Errorf("only %.0f links so far", now-before)
		}
		return err
	}))
	first.Kill()
	if left, _ := os.ReadDir(filepath.Dir(out)); len(left) > 0 || first.Stdout() != "" {
		t.Fatalf("the killed import left %v, and printed\n%s%s", left, first.Stdout(), first.Stderr())
	}

	// At once, while the server is still at the batches of the killed run.
	var summary struct{ Created, Existing int }
	rig.Check(t, json.Unmarshal([]byte(run(t, us, args...)), &summary))
	if summary.Created == 0 || summary.Existing == 0 || summary.Created+summary.Existing != recipients {
		t.Fatalf("the second run: %+v", summary)
	}
	written, err := os.ReadFile(out)
	rig.Check(t, err)
	refs := map[string]string{}
	var sample []string
	for i, row := range records(t, string(written)) {
		if want := fmt.Sprint("m-", i/2); row["Message ID"] != want {
			t.Fatalf("row %d is %v, want %s", i, row, want)
		}
		refs[row["shortUrl"]] = row["Message ID"]
		if i%97 == 0 {
			sample = append(sample, strings.TrimPrefix(row["shortUrl"], baseURL+"/"))
		}
	}

	everywhere := func(destination string) {
		t.Helper()
		for _, n := range []*rig.Node{us, eu} {
			rig.Eventually(t, func() error {
				return rig.Each(len(sample), 8, func(i int) error { return n.Redirects(sample[i], destination) })
			})
			rig.Eventually(t, func() error {
				counted, err := linksWithTag(n, "spring")
				if err == nil && counted != recipients {
					return fmt.Errorf("the tag's stats have %d links", counted)
				}
				return err
			})
		}
	}
	everywhere(oldOffer) // which also puts the sample in both caches
	run(t, eu, "link", "edit", "--tag", "spring", "--url", newOffer, "--yes")
	everywhere(newOffer)
	// Listing them all is slow, so it is done once: in the region that did not take the edit.
	rig.Eventually(t, func() error { return holdsExactly(t, us, refs, newOffer) })
}

// holdsExactly checks that the tag has the links of the written file, and no others.
func holdsExactly(t *testing.T, n *rig.Node, refs map[string]string, destination string) error {
	links := records(t, run(t, n, "export", "--tag", "spring", "--format", "csv"))
	seen := map[string]bool{}
	for _, l := range links {
		if short := l["shortUrl"]; seen[short] || l["ref"] != refs[short] || l["longUrl"] != destination {
			return fmt.Errorf("%v is listed twice, or has not the ref %q and the destination %s", l, refs[short], destination)
		}
		seen[l["shortUrl"]] = true
	}
	if len(links) != recipients || len(refs) != recipients {
		return fmt.Errorf("%d links are listed, and the file has %d", len(links), len(refs))
	}
	return nil
}
