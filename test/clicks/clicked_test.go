package clicks

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// clickedTime is the promised time for a tag's clicked links.
const clickedTime = time.Minute

// hasClicked returns a check that a tag has some clicked links, newest first, and a number of others.
func hasClicked(tag string, others int, codes ...string) func(*node) error {
	return func(n *node) error {
		var stats wire.Stats
		if err := n.Call(http.MethodGet, "/api/v1/tags/"+tag+"/stats", nil, &stats, http.StatusOK); err != nil {
			return err
		}
		if *stats.ClickedLinks != int64(len(codes)) || *stats.Links != int64(len(codes)+others) {
			return fmt.Errorf("%d of %d links were clicked", *stats.ClickedLinks, *stats.Links)
		}
		listed := map[string][]string{}
		for _, clicked := range []string{"true", "false"} {
			var page wire.LinkPage
			if err := n.Call(http.MethodGet, "/api/v1/links?tag="+tag+"&clicked="+clicked, nil, &page, http.StatusOK); err != nil {
				return err
			}
			for _, l := range page.Links {
				listed[clicked] = append(listed[clicked], l.Code)
			}
		}
		if !slices.Equal(listed["true"], codes) || len(listed["false"]) != others {
			return fmt.Errorf("the lists are %v", listed)
		}
		return nil
	}
}

func TestALinkOpenedInTwoRegionsCountsOnce(t *testing.T) {
	t.Parallel()
	f := newFleet(t)
	tag, later := unique("campaign"), unique("later")
	create := func(n *node) string { return f.create(n, rig.Fields{"tags": []string{tag}}).Code }
	everywhere, inEU, inUS, byBot := create(f.us1), create(f.us1), create(f.eu), create(f.eu)
	open := func(method, code string, nodes ...*node) {
		for _, n := range nodes {
			rig.Check(t, n.With("User-Agent", agents[0].header).Call(method, "/"+code, nil, nil, http.StatusFound))
		}
	}
	open(http.MethodHead, byBot, f.all...)
	open(http.MethodGet, everywhere, f.all...)
	open(http.MethodGet, inEU, f.eu)
	open(http.MethodGet, inUS, f.us2)
	f.within(clickedTime, "who clicked shows", f.all, hasClicked(tag, 1, inUS, inEU, everywhere))

	// Each change is made in the region that did not see the link's click.
	_, err := f.us1.Edit(inEU, rig.Fields{"tags": []string{later}})
	rig.Check(t, err)
	rig.Check(t, f.eu.Call(http.MethodDelete, "/api/v1/links/"+inUS, nil, nil, http.StatusNoContent))
	f.within(clickedTime, "the changes show", f.all, hasClicked(tag, 1, everywhere))
	f.within(clickedTime, "the new tag has its link", f.all, hasClicked(later, 0, inEU))
}
