package client

import (
	"context"
	"encoding/json"
	"iter"
	"net/http"
	"net/url"
	"time"

	"ringlet/client/wire"
)

const (
	jobsPath = "/api/v1/jobs"
	// A job is read soon after its start, since most are short, and then less and less often.
	firstPoll   = 25 * time.Millisecond
	longestPoll = time.Second
)

func jobPath(id string) string { return jobsPath + "/" + url.PathEscape(id) }

// NoJobError is the answer of a server that is too old for jobs. It has edited one page of the links, and no others.
type NoJobError struct{ Page *wire.TagEdited }

func (*NoJobError) Error() string {
	return "the server is too old for jobs, and has edited only the first page of the links; upgrade it"
}

// StartTagEdit starts a job that changes all links with a tag, so the edit has no Cursor or Limit.
// Visitors follow it within two seconds. The error may be a [*NoJobError].
func (c *Client) StartTagEdit(ctx context.Context, tag string, edit wire.TagEdit) (*wire.Job, error) {
	response, err := c.do(ctx, request{method: http.MethodPost, path: tagPath(tag) + "/edit", body: edit, prefer: wire.PreferAsync})
	if err != nil {
		return nil, err
	}
	var page wire.TagEdited
	if response.Status == http.StatusOK && json.Unmarshal(response.Body, &page) == nil && plausible(&page) {
		return nil, &NoJobError{Page: &page}
	}
	return decode[wire.Job](c, response)
}

// StartTagDelete starts a job that deletes all links with a tag.
func (c *Client) StartTagDelete(ctx context.Context, tag string) (*wire.Job, error) {
	return fetch[wire.Job](ctx, c, request{method: http.MethodDelete, path: tagPath(tag) + "/links"})
}

// StartUndo starts a job that puts the links of an ended job back as they were, but for those that have been changed since.
func (c *Client) StartUndo(ctx context.Context, id string) (*wire.Job, error) {
	return fetch[wire.Job](ctx, c, request{method: http.MethodPost, path: jobPath(id) + "/undo"})
}

// StartErasure starts a job that erases links beyond restore or undo, or with DryRun counts them. It is for admins.
func (c *Client) StartErasure(ctx context.Context, erasure wire.Erasure) (*wire.Job, error) {
	return fetch[wire.Job](ctx, c, request{method: http.MethodPost, path: "/api/v1/erasures", body: erasure})
}

// GetJob reads a job, with its first problems.
func (c *Client) GetJob(ctx context.Context, id string) (*wire.Job, error) {
	return fetch[wire.Job](ctx, c, request{method: http.MethodGet, path: jobPath(id)})
}

// WaitJob reads a job until it has ended, and passes each reading to progress unless that is nil.
// A job that has failed or was cancelled is no error: look at its State. Ending ctx leaves the job running.
func (c *Client) WaitJob(ctx context.Context, id string, progress func(*wire.Job)) (*wire.Job, error) {
	get := func() (*wire.Job, error) { return c.GetJob(ctx, id) }
	return poll(ctx, get, progress, func(job *wire.Job) bool { return job.State == wire.JobRunning })
}

// poll calls get, less and less often, until its answer is no longer busy.
func poll[T any](ctx context.Context, get func() (*T, error), progress func(*T), busy func(*T) bool) (*T, error) {
	for pause := firstPoll; ; pause = min(pause*3/2, longestPoll) {
		answer, err := get()
		if err != nil {
			return nil, err
		}
		if progress != nil {
			progress(answer)
		}
		if !busy(answer) {
			return answer, nil
		}
		select {
		case <-time.After(pause):
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// CancelJob asks a job to stop, which [Client.WaitJob] then shows. An edit first puts back the links that it has changed.
func (c *Client) CancelJob(ctx context.Context, id string) (*wire.Job, error) {
	return fetch[wire.Job](ctx, c, request{method: http.MethodDelete, path: jobPath(id), repeatable: true})
}

// JobQuery picks jobs. Zero fields are left to the server.
type JobQuery struct {
	Tag   string
	State wire.JobState
	Paging
}

// JobPages yields one page of jobs after another, newest first. An error ends them, and comes with a nil page.
func (c *Client) JobPages(ctx context.Context, q JobQuery) iter.Seq2[*wire.Jobs, error] {
	return pages(q.Paging, jobsOf, func(p Paging) (*wire.Jobs, error) {
		query := params{"tag": q.Tag, "state": string(q.State), "limit": ifPositive(p.Limit), "cursor": p.Cursor}
		return fetch[wire.Jobs](ctx, c, request{method: http.MethodGet, path: jobsPath, query: query})
	})
}

// Jobs yields the jobs of [Client.JobPages]. An error ends them, and comes with a nil job.
func (c *Client) Jobs(ctx context.Context, q JobQuery) iter.Seq2[*wire.Job, error] {
	return items(c.JobPages(ctx, q), jobsOf)
}

func jobsOf(page *wire.Jobs) ([]*wire.Job, *string) { return page.Jobs, page.Next }

// JobResult downloads what an ended job has made: an upload's file with its links, and for another job a CSV file of its
// problems. A workbook comes back as a workbook, unless asCSV is set.
func (c *Client) JobResult(ctx context.Context, id string, asCSV bool) (*Download, error) {
	if asCSV {
		return c.download(ctx, jobPath(id)+"/result", params{"format": "csv"}, MediaTypeCSV)
	}
	return c.download(ctx, jobPath(id)+"/result", nil, MediaTypeWorkbook, MediaTypeCSV)
}

// JobProblems downloads, as CSV, all rows or links of a job that have failed or were left.
func (c *Client) JobProblems(ctx context.Context, id string) (*Download, error) {
	return c.download(ctx, jobPath(id)+"/problems", nil, MediaTypeCSV)
}

// RemoveJobFiles removes a job's file, result and problems from the server. Its links stay.
func (c *Client) RemoveJobFiles(ctx context.Context, id string) error {
	return c.send(ctx, request{method: http.MethodDelete, path: jobPath(id) + "/result"})
}
