package node_test

import (
	"fmt"
	"net/http"
	"time"
)

const jobsPath = "/api/v1/jobs"

// job is spelt out here, as link is.
type job struct {
	ID, Kind, State, Tag               string
	Done, Total, Failed, Changed, Left int
	Cancelling, CanUndo, HasResult     bool
	Error, Waiting, UndoneBy           string
	KeptUntil                          time.Time
	Problems                           []struct {
		ShortURL, Ref, Detail string
		Line                  int
		Left                  bool
	}
}

func (j job) summary() string {
	return fmt.Sprintf("%s %s: %d of %d, %d changed, %d left, %d failed", j.Kind, j.State, j.Done, j.Total, j.Changed, j.Left, j.Failed)
}

// mend asks for a job that edits a tag.
func (s *server) mend(tag string, body any, headers ...string) reply {
	return s.call(http.MethodPost, "/api/v1/tags/"+tag+"/edit", body, append(headers, "Prefer", "respond-async")...)
}

func (s *server) undo(id string) reply { return s.call(http.MethodPost, jobsPath+"/"+id+"/undo", nil) }

func (s *server) job(id string, headers ...string) job {
	s.t.Helper()
	return decode[job](s.call(http.MethodGet, jobsPath+"/"+id, nil, headers...).is(200))
}

// started returns the job with which a request was answered.
func (r reply) started() job {
	r.t.Helper()
	j := decode[job](r.is(http.StatusAccepted))
	r.has("Location", jobsPath+"/"+j.ID)
	return j
}

// await returns the job with which a request was answered, once it has ended.
func (s *server) await(answer reply, headers ...string) job {
	s.t.Helper()
	return s.awaitEnd(answer.started().ID, headers...)
}

func (s *server) awaitEnd(id string, headers ...string) (j job) {
	s.t.Helper()
	eventually(s.t, "the job ends", func() bool {
		j = s.job(id, headers...)
		return j.State != "running"
	})
	return j
}

func (s *server) jobs(query string, headers ...string) []job {
	s.t.Helper()
	return decode[struct{ Jobs []job }](s.call(http.MethodGet, jobsPath+"?"+query, nil, headers...).is(200)).Jobs
}

func (s *server) awaitJobs(headers ...string) {
	s.t.Helper()
	eventually(s.t, "no job runs", func() bool { return len(s.jobs("state=running&limit=1", headers...)) == 0 })
}

// campaign makes links with a tag, each with a ref and a token of its own, and returns them oldest first.
func (s *server) campaign(tag string, size int) (made []link) {
	s.t.Helper()
	for len(made) < size {
		var batch []any
		for n := len(made); n < min(size, len(made)+1000); n++ {
			batch = append(batch, object{"longUrl": fmt.Sprint(page, "?t=", tag, n), "ref": fmt.Sprint(tag, "-", n), "tags": []string{tag}})
		}
		for _, r := range s.batch(batch) {
			made = append(made, r.Link)
		}
	}
	return made
}
