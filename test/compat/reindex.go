package compat

import (
	"fmt"
	"net/http"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// findOldLinks waits for the job that the node starts by itself, and looks for what that has listed.
func findOldLinks(t *testing.T, n *rig.Node) {
	api := rig.NewClient(n.URL, rig.AdminKey)
	rig.Eventually(t, func() error { return reindexedOnce(api) })
	for query, want := range map[string]string{
		"q=phish": "blocked", "q=fall": "fallen", "q=shop+ite": "moved", "q=movi": "moved", "q=CAFE": "old/café",
		"clicked=true&q=poster&tag=" + clickedTag: clickedAlias,
	} {
		var found wire.LinkPage
		rig.Check(t, api.Call(http.MethodGet, "/api/v1/links?"+query, nil, &found, http.StatusOK))
		if len(found.Links) != 1 || found.Links[0].Code != want {
			t.Errorf("%s finds %d links, want only %s", query, len(found.Links), want)
		}
	}
	var found wire.Tags
	rig.Check(t, api.Call(http.MethodGet, "/api/v1/tags?q=moving", nil, &found, http.StatusOK))
	if len(found.Tags) != 1 {
		t.Errorf("a search for an old tag finds %v", found.Tags)
	}
}

func reindexedOnce(api *rig.Client) error {
	var list wire.Jobs
	if err := api.Call(http.MethodGet, "/api/v1/jobs", nil, &list, http.StatusOK); err != nil {
		return err
	}
	if len(list.Jobs) != 1 {
		return fmt.Errorf("there are %d jobs", len(list.Jobs))
	}
	if job := list.Jobs[0]; job.Kind != wire.JobReindex || job.State != wire.JobDone || job.Done == 0 || job.CreatedBy != nil {
		return fmt.Errorf("the job is %+v", job)
	}
	return nil
}
