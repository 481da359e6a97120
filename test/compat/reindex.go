package compat

import (
	"fmt"
	"net/http"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// findOldLinks looks for what only the job that the node starts by itself can have listed.
func findOldLinks(api *rig.Client) error {
	for query, want := range map[string]string{
		"q=phish": "blocked", "q=fall": "fallen", "q=shop+ite": "moved", "q=movi": "moved", "q=CAFE": "old/café",
		"clicked=true&q=poster&tag=" + clickedTag: clickedAlias,
	} {
		var found wire.LinkPage
		if err := api.Call(http.MethodGet, "/api/v1/links?"+query, nil, &found, http.StatusOK); err != nil {
			return err
		}
		if len(found.Links) != 1 || found.Links[0].Code != want {
			return fmt.Errorf("%s finds %d links, want only %s", query, len(found.Links), want)
		}
	}
	var found wire.Tags
	err := api.Call(http.MethodGet, "/api/v1/tags?q=moving", nil, &found, http.StatusOK)
	if err == nil && len(found.Tags) != 1 {
		return fmt.Errorf("a search for an old tag finds %v", found.Tags)
	}
	return err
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
