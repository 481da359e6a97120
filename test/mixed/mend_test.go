package mixed

import (
	"net/http"
	"strings"
	"testing"

	"ringlet/test/rig"
)

// testMend checks that the release follows a mend as its links are rewritten, and that its later writes hold.
func testMend(t *testing.T, older, newer node) {
	sent, err := older.Campaign("mended", 3)
	rig.Check(t, err)
	expect(t, sent[0].Code, answer{status: http.StatusFound, location: sent[0].LongURL}, older, newer)

	job, err := newer.Mend("mended", rig.Fields{"longUrl": destination})
	rig.Check(t, err)
	if len(job.Warnings) != 1 || !strings.Contains(job.Warnings[0], "older version of Ringlet runs on old,") {
		t.Errorf("the job warns of %q", job.Warnings)
	}
	job, err = newer.AwaitJob(job.ID, nil)
	if err != nil || job.Changed != len(sent) {
		t.Fatalf("the job: %+v, %v", job, err)
	}
	expect(t, sent[0].Code, answer{status: http.StatusFound, location: destination}, older, newer)

	// The mend is still in force, for the caches.
	edit(t, older, sent[1].Code, rig.Fields{"longUrl": destination + "/own"})
	later := older.MustCreate(t, rig.Fields{"longUrl": destination + "/own", "tags": []string{"mended"}})
	for _, code := range []string{sent[1].Code, later.Code} {
		expect(t, code, answer{status: http.StatusFound, location: destination + "/own"}, older, newer)
	}
}
