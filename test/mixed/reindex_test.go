package mixed

import (
	"fmt"
	"net/http"
	"reflect"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// testReindex has the release write while this build runs, and then while it does not.
func testReindex(t *testing.T, older, newer node) {
	bare := rig.Fields{"longUrl": "https://example.com/quarterly-figures"}
	made, err := older.Create(bare)
	rig.Check(t, err)
	edited, err := newer.Create(rig.Fields{"longUrl": destination, "title": "Drafts"})
	rig.Check(t, err)
	edit(t, older, edited.Code, rig.Fields{"title": "Webinars"})
	rig.Check(t, newer.finds("draf"))
	before := []any{show(t, newer, made.Code), show(t, newer, edited.Code)}
	checkClicks := countEarlierClicks(t, older)

	rig.Check(t, older.Stop())
	rig.Eventually(t, func() error { return newer.reindexed(1) })
	checkClicks(newer)
	rig.Check(t, newer.finds("quarter", made.Code))
	rig.Check(t, newer.finds("webin", edited.Code))
	if after := []any{show(t, newer, made.Code), show(t, newer, edited.Code)}; !reflect.DeepEqual(before, after) {
		t.Errorf("the links were %v, and are %v", before, after)
	}
	rig.Check(t, newer.Call(http.MethodPost, "/api/v1/links", bare, nil, http.StatusOK))

	rig.Check(t, newer.Stop())
	rig.Check(t, older.Start())
	made, err = older.Create(rig.Fields{"longUrl": "https://example.com/rolled-back"})
	rig.Check(t, err)
	rig.Check(t, older.Stop())
	rig.Check(t, newer.Start())
	rig.Eventually(t, func() error { return newer.reindexed(2) })
	rig.Check(t, newer.finds("roll", made.Code))
	rig.Check(t, older.Start())
}

func (n node) finds(text string, want ...string) error {
	var page wire.LinkPage
	err := n.Call(http.MethodGet, "/api/v1/links?q="+text, nil, &page, http.StatusOK)
	var codes []string
	for _, link := range page.Links {
		codes = append(codes, link.Code)
	}
	if err == nil && !reflect.DeepEqual(codes, want) {
		err = fmt.Errorf("%s finds %v, want %v", text, codes, want)
	}
	return err
}

// reindexed returns an error unless so many jobs have reindexed the links.
func (n node) reindexed(want int) error {
	var list wire.Jobs
	err := n.Call(http.MethodGet, "/api/v1/jobs?state=done", nil, &list, http.StatusOK)
	done := 0
	for _, job := range list.Jobs {
		if job.Kind == wire.JobReindex {
			done++
		}
	}
	if err == nil && done != want {
		err = fmt.Errorf("%d jobs have reindexed, want %d", done, want)
	}
	return err
}
