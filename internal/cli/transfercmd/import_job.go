package transfercmd

import (
	"context"
	"net/http"
	"strings"
	"sync"
	"time"

	"ringlet/client"
	"ringlet/client/wire"
	"ringlet/internal/cli/remote"
	"ringlet/internal/transfer"
)

// endWithin bounds the call that ends a job, which is made after Ctrl-C too.
const endWithin = 5 * time.Second

// importJob sends an import's rows under a job, by which they can be undone. It starts that before the first write.
type importJob struct {
	report *importReport
	api    *client.Client
	notify func(error)
	// checker sends the dry runs.
	checker *client.Importer
	request wire.NewImportJob
	// optional lets the rows go without a job while the server cannot store one.
	optional bool

	starting sync.Once
	writer   *client.Importer
	startErr error
	// job is nil if none was started.
	job *wire.Job
}

func newImportJob(report *importReport, notify func(error)) *importJob {
	return &importJob{report: report, api: report.API, notify: notify, checker: report.API.Importer(notify)}
}

// describe says what the job is about.
func (j *importJob) describe(file *transfer.File, source string, tags []string) {
	j.request = wire.NewImportJob{Fingerprint: file.Fingerprint(source), Total: file.Rows()}
	if len(tags) > 0 {
		j.request.Tag = tags[0]
	}
	// A region that is cut off can store no job, and must still make a campaign's links.
	j.optional = !file.HasCodes()
}

// send is a [transfer.Sender].
func (j *importJob) send(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
	if dryRun {
		return j.checker.Send(ctx, rows, true)
	}
	j.starting.Do(func() { j.startErr = client.Retry(ctx, j.notify, func() error { return j.start(ctx) }) })
	if j.startErr != nil {
		return nil, j.startErr
	}
	return j.writer.Send(ctx, rows, false)
}

func (j *importJob) start(ctx context.Context) error {
	job, err := j.api.StartImport(ctx, j.request)
	switch status := remote.Status(err); {
	case err == nil:
		j.job = job
		j.writer = j.api.JobImporter(job.ID, j.notify)
		return nil
	case status == http.StatusNotFound, status == http.StatusMethodNotAllowed:
		j.report.progress.Note("This import cannot be undone, because the server is too old for that.")
	case status == http.StatusServiceUnavailable && j.optional && strings.Contains(err.Error(), "majority"):
		j.report.progress.Note("This import cannot be undone: %v.", err)
	default:
		return err
	}
	j.writer = j.checker
	return nil
}

// end tells the server how the import has ended, and the report which job it was.
func (j *importJob) end(ctx context.Context, s transfer.Summary, stopped error) {
	if j.job == nil {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), endWithin)
	defer cancel()
	end := wire.ImportEnd{Done: s.Rows, Failed: s.Failed, Left: s.Left, Interrupted: stopped != nil}
	api := j.api
	if stopped == nil {
		api = api.With(client.WithRetries(j.notify))
	}
	ended, err := api.EndImport(ctx, j.job.ID, end)
	// A job that is not ended ends by itself.
	if err != nil || ended.CanUndo && ended.UndoneBy == "" {
		j.report.summary.Job = j.job.ID
	}
}
