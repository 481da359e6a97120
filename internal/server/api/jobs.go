package api

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
	"ringlet/internal/service/jobs"
)

const jobsPath = "/api/v1/jobs/"

// JobPath names one job. It is exported so that huma sees it when embedded.
type JobPath struct {
	ID string `path:"id"`
}

// Preference lets a caller ask for a job. It is exported so that huma sees it when embedded.
type Preference struct {
	Prefer string `header:"Prefer" doc:"With respond-async, the answer is 202 and a job for all of the work."`
}

func (p *Preference) async() bool {
	for preference := range strings.SplitSeq(p.Prefer, ",") {
		name, _, _ := strings.Cut(preference, ";")
		if strings.EqualFold(strings.TrimSpace(name), wire.PreferAsync) {
			return true
		}
	}
	return false
}

type jobsInput struct {
	Tag   string        `query:"tag"`
	State wire.JobState `query:"state" enum:"running,done,failed,cancelled"`
	Paging
}

// jobOutput is the answer of an operation that starts a job, or may.
type jobOutput struct {
	Status   int
	Location string `header:"Location"`
	Body     any
}

func accepted(job *wire.Job, err error) (*jobOutput, error) {
	if err != nil {
		return nil, err
	}
	return &jobOutput{Status: http.StatusAccepted, Location: jobsPath + job.ID, Body: job}, nil
}

// withJob describes an operation that starts a job. page is what it answers unless it is asked for one, or nil if it always starts one.
func (a *API) withJob(op huma.Operation, page any) huma.Operation {
	op.Responses["202"] = a.response("The job has started", "application/json", wire.Job{})
	op.DefaultStatus = http.StatusAccepted
	if page != nil {
		op.Responses["200"] = a.response("OK", "application/json", page)
		op.DefaultStatus = http.StatusOK
	}
	return op
}

func (a *API) registerJobs() {
	see := a.operations("Jobs", access.Read|access.Write)
	write := a.operations("Jobs", access.Write)
	admin := a.operations("Jobs", access.Admin)
	handle(a, withRows(see("listJobs", "GET /api/v1/jobs", "List the jobs of the last seven days", 422), listRows), a.listJobs)
	handle(a, see("getJob", "GET /api/v1/jobs/{id}", "Get a job", 404), a.getJob)
	handle(a, write("cancelJob", "DELETE /api/v1/jobs/{id}", "Cancel a job", 404, 409), a.cancelJob)
	handleRaw(a, a.withJob(write("undoJob", "POST /api/v1/jobs/{id}/undo", "Undo a job", 404, 409, 410), nil), a.undoJob)
	handleRaw(a, a.withJob(admin("erase", "POST /api/v1/erasures", "Erase a person's links", 400, 422), nil), a.erase)
	a.registerJobFiles()
}

func (a *API) listJobs(ctx context.Context, caller *access.Principal, in *jobsInput) (*wire.Jobs, error) {
	below, err := parseCursor(in.Cursor)
	if err != nil {
		return nil, err
	}
	page, next, err := a.cfg.Jobs.List(ctx, caller, jobs.Query{Tag: strings.TrimSpace(in.Tag), State: in.State, Below: below, Limit: in.Limit})
	return &wire.Jobs{Jobs: page, Next: showCursor(next)}, err
}

func (a *API) getJob(ctx context.Context, caller *access.Principal, in *JobPath) (*wire.Job, error) {
	return a.cfg.Jobs.Get(ctx, caller, in.ID)
}

func (a *API) cancelJob(ctx context.Context, caller *access.Principal, in *JobPath) (*wire.Job, error) {
	return a.cfg.Bulk.Cancel(ctx, caller, in.ID)
}

func (a *API) undoJob(ctx context.Context, caller *access.Principal, in *JobPath) (*jobOutput, error) {
	return accepted(a.cfg.Jobs.StartUndo(ctx, caller, in.ID))
}

func (a *API) erase(ctx context.Context, caller *access.Principal, in *Input[wire.Erasure]) (*jobOutput, error) {
	return accepted(a.cfg.Bulk.Erase(ctx, caller, in.Body.value))
}
