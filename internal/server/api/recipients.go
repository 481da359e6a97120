package api

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/transfer"
	"ringlet/internal/transfer/table"
	"ringlet/internal/transfer/upload"
)

const (
	rowsPerCall = 5000
	// maxUploadRows bounds the memory that an import takes for each row.
	maxUploadRows = 500_000
	// maxCSVBytes bounds an answer, since a workbook may repeat one long text in every row.
	maxCSVBytes = 24 << 20
	// uploadsAtOnce bounds the memory of all uploads together. A workspace gets one of them.
	uploadsAtOnce = 3
)

type recipientsInput struct {
	upload.Params
	Preference
	From int    `query:"from" minimum:"0" doc:"Without a job: the next of the call before."`
	File string `query:"file" doc:"For a job, in place of a body: the ID of an earlier job, whose file is used again."`
}

func (a *API) registerRecipients() {
	write := a.operations("Links", access.Write)
	op := write("importRecipients", "POST /api/v1/imports/recipients",
		"Give each row of a CSV, JSON or .xlsx file a link", 400, 404, 408, 410, 413, 422, 507)
	op = a.withJob(withFile(withDryRun(op, dryRunInQuery)), wire.Recipients{})
	uploads := admission.NewQueue(uploadsAtOnce, 0)
	handleRaw(a, op, func(ctx context.Context, caller *access.Principal, in *recipientsInput) (*jobOutput, error) {
		if in.async() {
			return accepted(a.startUpload(ctx, caller, in))
		}
		flow := admission.FlowOf(ctx)
		if uploads.Acquire(ctx, flow, 1) != nil {
			return nil, newProblem(http.StatusServiceUnavailable, "the server is busy with other files; try again")
		}
		defer uploads.Release(flow, 1)
		answer, err := a.importRecipients(ctx, caller, in)
		if err != nil {
			return nil, uploadProblem(ctx, err)
		}
		return &jobOutput{Status: http.StatusOK, Body: answer}, nil
	})
}

// importRecipients handles one page of a file's rows.
func (a *API) importRecipients(ctx context.Context, caller *access.Principal, in *recipientsInput) (*wire.Recipients, error) {
	body := callOf(ctx).req.PostBody()
	switch {
	case in.File != "" || in.Existing != "":
		return nil, link.Invalidf("file and existing are for a job; send the header %s: %s", wire.HeaderPrefer, wire.PreferAsync)
	case len(body) == 0:
		return nil, newProblem(http.StatusBadRequest, "request body is required")
	}
	opts, err := in.Options(a.cfg.Now())
	if err != nil {
		return nil, err
	}
	opts.InMemory = true
	file, err := transfer.Open(ctx, table.FromBytes(body), opts)
	if unknown, ok := errors.AsType[*transfer.URLColumnError](err); ok && in.DryRun && len(unknown.Columns) > 0 {
		return &wire.Recipients{Columns: unknown.Columns, RefColumn: unknown.RefColumn, Rows: unknown.Rows}, nil
	}
	if err != nil {
		return nil, err
	}
	defer file.Close()
	answer := &wire.Recipients{Rows: file.Rows()}
	if answer.Rows > maxUploadRows {
		return nil, link.Errorf(link.ErrTooLarge, `the file has more than the limit of 500,000 rows; split it, or use "ringlet import"`)
	}

	collect := func(list *[]wire.LineMessage) func(int, error) {
		return func(line int, detail error) {
			*list = append(*list, wire.LineMessage{Line: line, Detail: detail.Error()})
		}
	}
	var csv strings.Builder
	job := transfer.Job{
		Domains: a.showDomains(caller), Send: a.rowSender(caller), DryRun: in.DryRun, Skip: in.From, Limit: rowsPerCall,
		Out: &csv, MaxOutBytes: maxCSVBytes, Problem: collect(&answer.Problems), Warning: collect(&answer.Warnings),
	}
	if err := file.KeepShortURLs(ctx, job); err != nil {
		return nil, err
	}
	answer.Columns, answer.URLColumn, answer.RefColumn = file.Columns()
	answer.IgnoredColumns = file.IgnoredColumns()
	file.Decide(nil, "")
	err = a.checkQuota(ctx, caller, file, &job)
	if in.DryRun && errors.Is(err, link.ErrLimited) {
		// Other settings may find the links there already, so the caller still gets the columns.
		job.Warning(1, err)
	} else if err != nil {
		return nil, err
	}
	summary, err := file.Import(ctx, job)
	if err != nil {
		return nil, err
	}
	answer.Created, answer.Existing, answer.Updated = summary.Created, summary.Existing, summary.Updated
	answer.CSV = csv.String()
	if in.From < answer.Rows-rowsPerCall {
		answer.Next = new(in.From + rowsPerCall)
	}
	return answer, nil
}

// rowSender imports rows as POST /api/v1/imports does, so that an upload and "ringlet import" make the same links.
func (a *API) rowSender(caller *access.Principal) transfer.Sender {
	return func(ctx context.Context, rows []wire.ImportRow, dryRun bool) ([]wire.BatchResult, error) {
		items := make([]strict[wire.ImportRow], len(rows))
		for i := range rows {
			items[i].value = rows[i]
		}
		answer, err := a.importRows(ctx, caller, items, dryRun)
		if err != nil {
			return nil, a.fail(err)
		}
		return answer.Results, nil
	}
}

// checkQuota gives the check of the caller's quota half of the request's time.
func (a *API) checkQuota(ctx context.Context, caller *access.Principal, file *transfer.File, job *transfer.Job) error {
	usage := &wire.Usage{MonthlyQuota: caller.MonthlyQuota}
	usage.Links, usage.ResetsAt = a.cfg.Meter.Spent(ctx, caller)
	counting, cancel := context.WithTimeout(ctx, requestTimeout/2)
	defer cancel()
	err := file.CheckQuota(counting, job, usage)
	switch {
	case errors.Is(err, transfer.ErrOverQuota):
		return link.Limited(time.Until(usage.ResetsAt), "%v", err)
	case err != nil && counting.Err() != nil && ctx.Err() == nil:
		return link.Limited(time.Until(usage.ResetsAt), "this key's monthly quota has %d links left, and the file has too many rows "+
			`to find out here which of them are new; split it, or use "ringlet import"`, max(usage.MonthlyQuota-usage.Links, 0))
	}
	return err
}

// uploadProblem gives a status to what stopped an upload. All that has none is the file's fault.
func uploadProblem(ctx context.Context, err error) error {
	if stopped, ok := errors.AsType[*wire.Problem](err); ok {
		return newProblem(stopped.Status, stopped.Detail)
	}
	switch {
	case errors.As(err, new(*problem)), errors.As(err, new(*link.Error)):
		return err
	case ctx.Err() != nil:
		return newProblem(http.StatusServiceUnavailable, "the rows took too long; send the same request again, which makes no duplicates")
	case errors.Is(err, transfer.ErrOutTooLarge):
		return link.Errorf(link.ErrTooLarge, `%v: %d rows may come to %d MiB as CSV; remove columns, or use "ringlet import"`,
			err, rowsPerCall, maxCSVBytes>>20)
	case errors.Is(err, table.ErrTooLarge):
		return newProblem(http.StatusRequestEntityTooLarge, err.Error())
	}
	return newProblem(http.StatusUnprocessableEntity, err.Error())
}
