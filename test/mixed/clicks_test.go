package mixed

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"

// countEarlierClicks has the release import two links and count a click on one. It returns a check for after their reindexing.
func countEarlierClicks(t *testing.T, older node) (check func(newer node)) {
	tag := rand.Text()
	opened := older.newAlias()
	var rows []rig.Fields
	for _, code := range []string{opened, older.newAlias()} {
		rows = append(rows, rig.Fields{"longUrl": destination, "code": code, "tags": []string{tag}, "importedClicks": 5})
	}
	rig.Check(t, older.Call(http.MethodPost, "/api/v1/imports", rig.Fields{"links": rows}, nil, http.StatusOK))
	rig.Check(t, older.With("User-Agent", firefox).Call(http.MethodGet, "/"+opened, nil, nil, http.StatusFound))

	return func(newer node) {
		var ofTag, ofWorkspace wire.Stats
		var page wire.LinkPage
		for path, into := range map[string]any{"tags/" + tag + "/stats": &ofTag, "stats": &ofWorkspace, "links?clicked=true&tag=" + tag: &page} {
			rig.Check(t, newer.Call(http.MethodGet, "/api/v1/"+path, nil, into, http.StatusOK))
		}
		if *ofTag.ClickedLinks != 1 || *ofTag.ImportedClicks != 10 || len(page.Links) != 1 || page.Links[0].FirstClickAt == nil {
			t.Errorf("the tag has %d clicked links and %d imported clicks, and lists %+v", *ofTag.ClickedLinks, *ofTag.ImportedClicks, page.Links)
		}
		if got := fmt.Sprint(ofTag.Systems, ofTag.Destinations); got != "[{unknown 1}] [{unknown 1}]" {
			t.Errorf("the release's click has the systems and destinations %s", got)
		}
		if ofWorkspace.CountedSince == nil {
			t.Error("the workspace's statistics do not say that they lack the release's clicks")
		}
	}
}

func testClicksAddUp(t *testing.T, first, second node) {
	tag := rand.Text()
	var codes []string
	for _, owner := range []node{first, second} {
		code := first.MustCreate(t, rig.Fields{"longUrl": destination, "alias": owner.newAlias(), "tags": []string{tag}}).Code
		codes = append(codes, code)
		for n, clicks := range map[node]int{first: 30, second: 12} {
			person := n.With("User-Agent", firefox)
			for range clicks {
				rig.Check(t, person.Call(http.MethodGet, "/"+code, nil, nil, http.StatusFound))
			}
			rig.Check(t, person.Call(http.MethodHead, "/"+code, nil, nil, http.StatusFound))
		}
	}

	for path, want := range map[string]string{
		"links/" + codes[0]: "{42 2 [{Firefox 42}]}",
		"links/" + codes[1]: "{42 2 [{Firefox 42}]}",
		"tags/" + tag:       "{84 4 [{Firefox 84}]}",
	} {
		for _, n := range []node{first, second} {
			rig.Eventually(t, func() error {
				var stats struct {
					Clicks, Bots int
					Browsers     []struct {
						Name   string
						Clicks int
					}
				}
				rig.Check(t, n.Call(http.MethodGet, "/api/v1/"+path+"/stats", nil, &stats, http.StatusOK))
				if got := fmt.Sprint(stats); got != want {
					return fmt.Errorf("%s gives %s the clicks, bots and browsers %s, want %s", n.name, path, got, want)
				}
				return nil
			})
		}
	}
}
