package browser

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/test/rig"
)

// slowJobs is a proxy in front of a site. While it holds jobs it shows them as running, which a small one is only for a moment.
type slowJobs struct {
	proxy
	held    atomic.Bool
	cancels atomic.Int64
	// uploaded counts the bytes of recipient files.
	uploaded atomic.Int64
}

func newSlowJobs(s *site) *slowJobs {
	j := &slowJobs{}
	j.proxy = newProxy(s, func(w http.ResponseWriter, r *http.Request, site http.Handler) {
		aboutJobs := strings.HasPrefix(r.URL.Path, "/api/v1/jobs")
		if r.URL.Path == "/api/v1/imports/recipients" {
			j.uploaded.Add(r.ContentLength)
		}
		switch {
		case j.held.Load() && strings.HasSuffix(r.URL.Path, "/links") && r.Method == http.MethodDelete:
			w.WriteHeader(http.StatusConflict)
			_, _ = io.WriteString(w, `{"status":409,"detail":"the tag is busy"}`)
		case j.held.Load() && aboutJobs && r.Method == http.MethodDelete:
			j.cancels.Add(1)
		case j.held.Load() && aboutJobs:
			answer := httptest.NewRecorder()
			r.Header.Del("Accept-Encoding")
			r.URL.RawQuery = strings.Replace(r.URL.RawQuery, "state=running", "", 1)
			site.ServeHTTP(answer, r)
			running := []byte(`"state":"running","waiting":"the CDN is behind"`)
			_, _ = w.Write(bytes.ReplaceAll(answer.Body.Bytes(), []byte(`"state":"done"`), running))
		default:
			site.ServeHTTP(w, r)
		}
	})
	return j
}

func (j *slowJobs) awaitCancel(t *testing.T) {
	t.Helper()
	rig.Eventually(t, func() error {
		if j.cancels.Load() == 0 {
			return errors.New("no job was cancelled")
		}
		return nil
	})
}

func TestARunningJobIsFoundAgainAndIsInTheWayOfAnother(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	s.recipients("sms", 3)
	jobs := newSlowJobs(s)
	jobs.held.Store(true)
	p := jobs.open(t, "/-/campaigns/sms/retarget")
	p.expect(http.StatusConflict)
	p.click("Disable all")
	p.click("Preview")
	p.click("Change 3 links")
	p.click("Apply the change")
	p.sees("You can close this page", "Waiting. The CDN is behind.")
	p.audit("a running job")

	p.open("/-/campaigns/sms")
	p.sees("Changing links", "3 of 3", "Open the job")
	p.click("Delete its links")
	p.click("Delete 3 links")
	p.sees("another job is changing this campaign")
	p.click("Open the running job")
	p.sees("Disable every link.")
	p.click("Cancel")
	p.click("Cancel the job")
	jobs.awaitCancel(t)

	jobs.held.Store(false)
	p.reads("figure", "Changed", "3")
	p.lacks("Cancel")
	p.click("Jobs")
	rig.Check(t, contains(p.rows("Jobs", 1)[0], "sms | Done | 3"))

	viewer := s.signedIn(s.key("Analyst", "read").Key, "/-/jobs")
	viewer.click("Disable links")
	viewer.reads("figure", "Changed", "3")
	viewer.lacks("Undo", "Cancel")
}

func TestAnUndoListsTheLinksThatItLeaves(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	made := s.recipients("sms", 3)
	p := s.signedIn(rig.AdminKey, "/-/campaigns/sms/retarget")
	p.fill("Destinations that start with", s.shop+"/old/")
	p.fill("Will start with", s.shop+"/new/")
	p.click("Preview")
	p.click("Change 3 links")
	p.click("Apply the change")
	p.reads("figure", "Changed", "3")
	s.edit(made[1].Code, rig.Fields{"longUrl": s.shop + "/own"})

	p.click("Undo")
	p.click("Undo the job")
	p.reads("figure", "Links undone", "2")
	p.sees("1 link left", s.name(made[1].Code)+" (r1)")
	p.click("Download the list")
	rig.Check(t, contains(p.downloaded("sms-problems.csv"), made[1].Code+",r1,left,"))
	rig.Check(t, s.Redirects(made[0].Code, s.shop+"/old/0"))
	rig.Check(t, s.Redirects(made[1].Code, s.shop+"/own"))

	p.click("sms")
	p.click("Delete its links")
	p.click("Delete 3 links")
	p.reads("figure", "Deleted", "3")
	s.hasLinks(0)
	p.click("Undo")
	p.click("Undo the job")
	p.reads("figure", "Links undone", "3")
	s.hasLinks(3)

	p.click("Audit log")
	p.sees("Job undone sms", "Campaign’s links deleted sms", "3 links. Open the job")
}

func TestAnErasureCountsFirstAndAsks(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	made := s.recipients("sms", 12)
	p := s.signedIn(rig.AdminKey, "/-/erase")
	p.click("By text in the destination")
	p.fill("Campaign tag", "sms")
	p.fill("Text", "/old/1")
	p.click("Count the links")
	p.sees("Found 3 links", "This cannot be undone")
	p.audit("an erasure's count")

	p.click("By ref")
	p.lacks("Erase 3 links")
	p.fill("Ref", "r1")
	p.click("Count the links")
	p.click("Erase 1 link")
	s.hasLinks(12)
	p.click("Erase for good")
	p.reads("figure", "Erased", "1")
	p.lacks("Undo")
	s.hasLinks(11)
	rig.Check(t, s.Redirects(made[10].Code, s.shop+"/old/10"))
}
