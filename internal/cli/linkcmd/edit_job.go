package linkcmd

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"reflect"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/console"
	"ringlet/internal/cli/jobwatch"
	"ringlet/internal/cli/remote"
)

// runAsJob has the server edit the tag's links, and follows that.
func (e *tagEdit) runAsJob(ctx context.Context, s remote.Session, report *TagReport) error {
	if s.JSON && !e.watcher.NoWait {
		report.Samples = e.samples(ctx, s.API)
	}
	job, err := e.start(ctx, s)
	if old, ok := errors.AsType[*client.NoJobError](err); ok {
		s.Tell("The server is too old for jobs, so this command edits a page at a time. Keep it running.")
		report.Samples = report.Samples[:0]
		return e.pages(ctx, s, report, old.Page).run(ctx, s)
	}
	if err != nil {
		return explainNoTag(ctx, s, e.tag, err)
	}
	if e.watcher.NoWait {
		return jobwatch.Leave(s, job)
	}
	last, err := jobwatch.Wait(ctx, s, job.ID)
	if last != nil {
		job = last
	}
	report.setJob(job)
	if err == nil {
		tellProblems(ctx, s, job, report)
	}
	// Counts so far would pass for the outcome, but for JSON, which says that it is not complete.
	if err == nil || s.JSON {
		err = errors.Join(err, report.print(s))
	}
	if err != nil {
		return err
	}
	if !s.JSON {
		jobwatch.TellUndo(s, job)
	}
	if report.Complete && report.Failed > 0 {
		return report.failure()
	}
	return jobwatch.Failure(job)
}

// samples returns a few of the changes to come. They are only for show, so a failure gives none.
func (e *tagEdit) samples(ctx context.Context, api *client.Client) []wire.EditSample {
	preview := e.change
	preview.DryRun = true
	report := newTagReport(e.tag, true)
	if page, err := api.EditTag(ctx, e.tag, preview); err == nil {
		report.add(*page)
	}
	return report.Samples
}

// start returns a new job, or the one that is making the same change already, as after Ctrl-C or a lost answer.
func (e *tagEdit) start(ctx context.Context, s remote.Session) (job *wire.Job, err error) {
	err = client.Retry(ctx, console.NewProgress(s.Env).WaitNotice(), func() error {
		job, err = s.API.StartTagEdit(ctx, e.tag, e.change)
		return err
	})
	if err != nil && ctx.Err() != nil {
		return nil, errors.New(`interrupted; the job may have started, which "ringlet job list" shows`)
	}
	if remote.Status(err) != http.StatusConflict {
		return job, err
	}
	for other, listErr := range s.API.Jobs(ctx, client.JobQuery{Tag: e.tag, State: wire.JobRunning}) {
		if listErr == nil && other.Edit != nil && !other.Cancelling && reflect.DeepEqual(*other.Edit, e.tagChange()) {
			s.Tell("The job %s is making this change already.", other.ID)
			return s.API.GetJob(ctx, other.ID)
		}
	}
	return nil, fmt.Errorf(`%w ("ringlet job wait" or "ringlet job cancel")`, err)
}
