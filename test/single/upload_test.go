package single

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"ringlet/client/wire"
	"ringlet/test/rig"
)

// uploadThroughKills runs an upload, and kills its node twice, each time when it has come further by a step.
func uploadThroughKills(t *testing.T, node *rig.Node, file string, step int) (wire.Job, string) {
	t.Helper()
	started, err := node.Upload("tag=spring", strings.NewReader(file))
	rig.Check(t, err)
	for range 2 {
		next := started.Done + step
		started, err = node.AwaitJob(started.ID, func(j rig.Job) bool { return j.Done >= next })
		rig.Check(t, err)
		node.Kill()
		rig.Check(t, node.Start())
	}
	_, err = node.AwaitJob(started.ID, nil)
	rig.Check(t, err)
	var job wire.Job
	rig.Check(t, node.Call(http.MethodGet, "/api/v1/jobs/"+started.ID, nil, &job, http.StatusOK))
	result, err := node.Do(http.MethodGet, "/api/v1/jobs/"+job.ID+"/result", nil)
	rig.Check(t, err)
	return job, string(result.Body)
}

func TestAnUploadGoesOnThroughKills(t *testing.T) {
	t.Parallel()
	const rows = 4000
	node := binaries.Serve(t, "--base-url", "https://short.test")
	// Rows come in equal pairs, and each of a pair is to get a link.
	var file strings.Builder
	file.WriteString("Name,Ref,URL\n")
	for i := range rows {
		fmt.Fprintf(&file, "Customer %d,c-%[1]d,https://shop.test/offer\n", i/2)
	}
	job, returned := uploadThroughKills(t, node, file.String(), rows/8)
	if want := (wire.JobCounts{Done: rows, Total: rows, Changed: rows}); job.JobCounts != want || job.Upload.Created != rows {
		t.Fatalf("the upload ended as %+v, with %d created", job, job.Upload.Created)
	}
	records, err := csv.NewReader(strings.NewReader(returned)).ReadAll()
	rig.Check(t, err)
	links, err := node.List()
	rig.Check(t, err)
	if len(links) != rows || len(records) != rows+1 {
		t.Fatalf("there are %d links, and %d lines came back", len(links), len(records))
	}
	refs := map[string]string{}
	for _, l := range links {
		refs[l.ShortURL] = l.Ref
	}
	for i, record := range records[1:] {
		if want := fmt.Sprint("c-", i/2); record[1] != want || refs[record[3]] != want {
			t.Fatalf("row %d is %q, and its link has the ref %q", i, record, refs[record[3]])
		}
		delete(refs, record[3])
	}

	const updated = rows / 2
	mended := strings.Replace(returned, "/offer", "/mended", updated)
	job, _ = uploadThroughKills(t, node, mended, rows/8)
	if job.State != wire.JobDone || job.Changed != updated || job.Upload.Updated != updated || job.Upload.Existing != rows-updated {
		t.Fatalf("the update ended as %+v, with %+v", job.JobCounts, job.Upload)
	}
	undo, err := node.StartJob(http.MethodPost, "/api/v1/jobs/"+job.ID+"/undo", nil)
	rig.Check(t, err)
	undo, err = node.AwaitJob(undo.ID, nil)
	if err != nil || undo.Changed != updated || undo.Done != updated {
		t.Fatalf("its undo ended as %+v (%v)", undo, err)
	}
}
