package cluster

import (
	"net/http"
	"testing"

	"ringlet/test/rig"
)

func TestAMendOutlivesItsNode(t *testing.T) {
	t.Parallel()
	const size = 2500
	nodes := newRegionAlone(t).ring("ab")
	doomed, survivor := nodes[0], nodes[1]
	sent, err := doomed.Campaign("spring", size)
	rig.Check(t, err)
	cached, cold, edited := sent[0], sent[1], sent[2]
	rig.Check(t, survivor.Redirects(cached.Code, cached.LongURL))

	mended := rig.NewURL()
	job, err := doomed.Mend("spring", rig.Fields{"longUrl": mended})
	rig.Check(t, err)
	_, err = doomed.AwaitJob(job.ID, func(j rig.Job) bool { return j.Done > 0 })
	rig.Check(t, err)
	doomed.Kill()

	// No node works on the job now, and it has not come to the oldest links.
	rig.Eventually(t, func() error { return survivor.Redirects(cached.Code, mended) })
	rig.Check(t, survivor.Redirects(cold.Code, mended))
	if changes, err := survivor.History(cold.Code); err != nil || len(changes) != 1 {
		t.Fatalf("the link was to be not yet rewritten: %+v, %v", changes, err)
	}
	if _, err := survivor.Mend("spring", rig.Fields{"disabled": true}); rig.Status(err) != http.StatusConflict {
		t.Errorf("a second mend: %v", err)
	}
	_, err = survivor.Edit(edited.Code, rig.Fields{"longUrl": edited.LongURL})
	rig.Check(t, err)

	job, err = survivor.AwaitJob(job.ID, nil)
	if err != nil || job.State != "done" || job.Done != size || job.Changed != size {
		t.Fatalf("the job: %+v, %v", job, err)
	}
	rig.Check(t, survivor.Redirects(edited.Code, edited.LongURL))
	if changes, err := survivor.History(cold.Code); err != nil || len(changes) != 2 {
		t.Errorf("the link was to be rewritten once: %+v, %v", changes, err)
	}
}

func TestUndoAndErasureOnCassandra(t *testing.T) {
	t.Parallel()
	nodes := newRegionAlone(t).ring("ab")
	sent, err := nodes[0].Campaign("spring", 20)
	rig.Check(t, err)
	run := func(n *node, changes int, method, path string, body any) string {
		t.Helper()
		job, err := n.StartJob(method, path, body)
		rig.Check(t, err)
		job, err = n.AwaitJob(job.ID, nil)
		if err != nil || job.State != "done" || job.Changed != changes {
			t.Fatalf("%s %s: %+v, %v", method, path, job, err)
		}
		return job.ID
	}
	deleted := run(nodes[0], 20, http.MethodDelete, "/api/v1/tags/spring/links", nil)
	run(nodes[1], 1, http.MethodPost, "/api/v1/erasures", rig.Fields{"ref": "spring-0"})
	run(nodes[0], 1, http.MethodPost, "/api/v1/erasures", rig.Fields{"tag": "spring", "containing": sent[1].LongURL})
	run(nodes[1], 18, http.MethodPost, "/api/v1/jobs/"+deleted+"/undo", nil)

	rig.Eventually(t, func() error { return nodes[0].Redirects(sent[2].Code, sent[2].LongURL) })
	for _, erased := range sent[:2] {
		rig.Check(t, nodes[0].Answers(erased.Code, http.StatusGone))
		changes, err := nodes[0].History(erased.Code)
		if err != nil || len(changes) != 2 || changes[0].Before.LongURL+changes[1].After.LongURL != "" {
			t.Errorf("an erased link's history: %+v, %v", changes, err)
		}
	}
}
