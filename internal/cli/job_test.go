package cli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	"ringlet/client/wire"
)

// answering runs a command at a terminal, types an answer, and returns all that is shown.
func (u *user) answering(answer string, exit int, args ...string) string {
	u.t.Helper()
	var shown syncBuffer
	env := u.env(screen{&shown}, screen{&shown})
	env.Keyboard = strings.NewReader(answer)
	if got := Run(u.t.Context(), args, env); got != exit {
		u.t.Fatalf("%q: exit %d, want %d\n%s", args, got, exit, &shown)
	}
	return shown.String()
}

func (u *user) lastJob() *wire.Job {
	u.t.Helper()
	return decode[wire.Jobs](u.t, u.ok("job", "list", "--json")).Jobs[0]
}

func TestOneURLForDifferentDestinationsAsksFirst(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.serve()
	// Only the oldest link differs, and it is past the first page.
	oldest := u.ok("link", "create", "https://old.example/?token=1", "--tag", "c")
	same := make([]wire.NewLink, 1000)
	for i := range same {
		same[i] = wire.NewLink{LongURL: "https://old.example/", Tags: []string{"c"}}
	}
	u.post("/api/v1/links/batch", wire.NewLinks{Links: same})
	edit := strings.Fields("link edit --tag c --url https://new.example/")

	contains(t, u.with("RINGLET_YES=true").fails(ExitFailure, edit...), "wipes every recipient's token", "add --yes")
	contains(t, u.run(ExitOK, append(edit, "--dry-run")...).stderr, "wipes every recipient's token")
	for _, no := range []string{"n\n", "\n", ""} {
		contains(t, u.answering(no, ExitFailure, edit...), "[y/N]", "nothing was changed")
	}
	leadsTo(t, oldest, "https://old.example/?token=1")
	contains(t, u.answering("Y\n", ExitOK, edit...), "1,001 changed", "ringlet job undo ")
	leadsTo(t, oldest, "https://new.example/")

	job := u.lastJob()
	contains(t, u.ok("job", "get", job.ID), "send every visitor to https://new.example/", "1,001 links changed")
	contains(t, u.ok("job", "undo", job.ID), "Done: 1,001 links put back")
	leadsTo(t, oldest, "https://old.example/?token=1")

	// Links that have one destination lose nothing.
	u.ok("link", "delete", oldest)
	u.ok(edit...)
}

func TestDeleteByTagAsksAndCanBeUndone(t *testing.T) {
	t.Parallel()
	u := campaign(t)
	contains(t, u.fails(ExitFailure, "link", "delete", "--tag", "c"), "deletes 450 links", "add --yes")
	contains(t, u.with("RINGLET_TAG=c").fails(ExitUsage, "link", "delete", "--yes"), "missing the link's code")
	contains(t, u.fails(ExitFailure, "link", "delete", "--tag", "typo"), `no link has the tag "typo"`)
	u.expectStored(campaignSize + 1)

	id := u.ok("link", "delete", "--tag", "c", "--yes", "--no-wait")
	contains(t, u.ok("job", "wait", id), `Done: 450 links deleted, in the tag "c".`)
	u.expectStored(1)
	contains(t, u.ok("job", "list", "--tag", "c"), id, "delete", "done")
	contains(t, u.fails(ExitFailure, "job", "cancel", id), "ended already")
	if undo := decode[wire.Job](t, u.ok("job", "undo", id, "--json")); undo.Changed != campaignSize || undo.State != wire.JobDone {
		t.Errorf("the undo is %+v", undo)
	}
	u.expectStored(campaignSize + 1)

	out := writeFile(t, filepath.Join(t.TempDir(), "links.csv"), "earlier links")
	contains(t, u.fails(ExitFailure, "job", "result", id, "--out", out), "exists", "add --yes")
	contains(t, u.fails(ExitFailure, "job", "result", id, "--out", out+".xlsx"), "no workbook")
	u.ok("job", "result", id, "--out", out, "--yes")
	contains(t, readFile(t, out), "shortUrl")
	u.ok("job", "remove-files", id)
	u.fails(ExitFailure, "job", "result", id)
}

func TestEraseCountsAndAsks(t *testing.T) {
	t.Parallel()
	u := campaign(t)
	contains(t, u.ok("erase", "--tag", "c", "--containing", "example/44", "--dry-run"), "Dry run: 11 links would be erased")
	contains(t, u.fails(ExitFailure, "erase", "--ref", "7"), `Found 1 link with the ref "7"`, "add --yes")
	contains(t, u.with("RINGLET_REF=7").fails(ExitUsage, "erase", "--yes"), "give either --ref")
	u.expectStored(campaignSize + 1)
	contains(t, u.answering("yes\n", ExitOK, "erase", "--ref", "7"), "Done: 1 link erased")
	u.expectStored(campaignSize)
}

// stuckEdit stands in for a server whose edit of the tag c is held up. It tells of each reading of the job.
func stuckEdit(u *user, read func(n int64)) {
	var starts, reads atomic.Int64
	var cancelled atomic.Bool
	u.stub(func(w http.ResponseWriter, r *http.Request) {
		job := &wire.Job{ID: "j1", Kind: wire.JobEdit, State: wire.JobRunning, Tag: "c", Edit: &wire.TagChange{Disabled: new(true)}}
		job.Done, job.Changed, job.Total = 500, 500, 2000
		job.Waiting, job.Warnings = "a region does not answer", []string{"an older version runs"}
		var answer any = job
		switch {
		case r.Method == http.MethodPost && starts.Add(1) > 1:
			w.Header().Set("Content-Type", "application/problem+json")
			w.WriteHeader(http.StatusConflict)
			answer = wire.Problem{Detail: "the tag is busy"}
		case r.Method == http.MethodPost:
			w.WriteHeader(http.StatusAccepted)
		case r.Method == http.MethodDelete:
			cancelled.Store(true)
		case r.URL.Path == "/api/v1/jobs":
			answer = wire.Jobs{Jobs: []*wire.Job{job}}
		case cancelled.Load():
			job.State, job.Changed, job.Waiting = wire.JobCancelled, 0, ""
		default:
			read(reads.Add(1))
		}
		_ = json.NewEncoder(w).Encode(answer)
	})
}

func TestCtrlCLeavesTheJobRunning(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	stuckEdit(u, func(n int64) {
		if n == 3 {
			interrupt()
		}
	})
	disable := strings.Fields("link edit --tag c --disable")
	var stdout, stderr syncBuffer
	if exit := Run(ctx, disable, u.env(&stdout, screen{&stderr})); exit != ExitFailure || stdout.String() != "" {
		t.Errorf("exit %d, after %q", exit, &stdout)
	}
	contains(t, stderr.String(), "500 of 2,000 links (25%)", "a region does not answer", "ringlet job wait j1", "ringlet job cancel j1")
	if n := strings.Count(stderr.String(), "Warning: an older version runs"); n != 1 {
		t.Errorf("the warning is shown %d times", n)
	}

	// The same command finds its job again, and another does not take that for its own.
	if id := u.ok(append(disable, "--no-wait")...); id != "j1" {
		t.Errorf("the job is %q", id)
	}
	contains(t, u.fails(ExitFailure, "link", "edit", "--tag", "c", "--enable"), "the tag is busy")
	contains(t, u.ok("job", "cancel", "j1"), "Cancelled: 0 links changed")
	contains(t, u.run(ExitFailure, "job", "wait", "j1").stderr, "was cancelled")
}

func TestDownloadThatBreaksOffLeavesNoFile(t *testing.T) {
	t.Parallel()
	u := newUser(t)
	u.stub(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/csv")
		fmt.Fprint(w, "ref,shortUrl\n1,https://s.test/1\n")
		_ = http.NewResponseController(w).Flush()
		if strings.Contains(r.URL.Path, "stalled") {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
		}
		panic(http.ErrAbortHandler)
	})
	out := filepath.Join(t.TempDir(), "links.csv")
	contains(t, u.fails(ExitFailure, "job", "result", "cut", "--out", out), "incomplete", "lost the connection")
	contains(t, u.fails(ExitFailure, "job", "result", "stalled", "--out", out, "--timeout", "1s"), "did not answer in time")
	if _, err := os.Stat(out); err == nil {
		t.Error("a part of the file was written")
	}
	contains(t, u.run(ExitFailure, "job", "result", "cut").stdout, "\nERROR: ")
}
