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
	"ringlet/internal/transfer/cell"
	"ringlet/internal/transfer/table"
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

// recipientsInput names its parameters as package option does, so errors need no rewording.
type recipientsInput struct {
	Tag        string `query:"tag" required:"true" doc:"The campaign's tag, which every link gets."`
	URLColumn  string `query:"urlColumn" doc:"The name of the column with the destinations, or its number from 1."`
	RefColumn  string `query:"refColumn" doc:"The column with your own ID for each link, or none."`
	CodeColumn string `query:"codeColumn" doc:"The column with codes to keep, or none."`
	Domain     string `query:"domain"`
	Style      string `query:"style" enum:"snowflake,compact"`
	TTL        string `query:"ttl" doc:"90s, 12h or 30d; or never, whatever the server's default."`
	Sheet      string `query:"sheet" doc:"A workbook's sheet, if not the first with a URL column."`
	Zone       string `query:"tz" doc:"The IANA zone of times that have none. UTC if absent."`
	DateOrder  string `query:"dateOrder" enum:"dmy,mdy,ymd"`
	Decimal    string `query:"decimal" enum:"point,comma"`
	Encoding   string `query:"encoding" doc:"If the file is not in UTF-8, UTF-16 or Windows-1252."`
	From       int    `query:"from" minimum:"0" doc:"The next of the call before."`
	DryRun     bool   `query:"dryRun"`
	RawBody    []byte
}

func (a *API) registerRecipients() {
	write := a.operations("Links", access.Write)
	op := write("importRecipients", "POST /api/v1/imports/recipients",
		"Give each row of a CSV, JSON or .xlsx file a link", 400, 413, 422, 507)
	uploads := admission.NewQueue(uploadsAtOnce, 0)
	handle(a, withLargeBody(op), func(ctx context.Context, caller *access.Principal, in *recipientsInput) (*wire.Recipients, error) {
		flow := admission.FlowOf(ctx)
		if uploads.Acquire(ctx, flow, 1) != nil {
			return nil, newProblem(http.StatusServiceUnavailable, "the server is busy with other files; try again")
		}
		defer uploads.Release(flow, 1)
		answer, err := a.importRecipients(ctx, caller, in)
		if err != nil {
			return nil, uploadProblem(ctx, err)
		}
		return answer, nil
	})
}

func (a *API) importRecipients(ctx context.Context, caller *access.Principal, in *recipientsInput) (*wire.Recipients, error) {
	opts, err := in.options()
	if err != nil {
		return nil, err
	}
	file, err := transfer.Open(ctx, table.FromBytes(in.RawBody), opts)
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
	answer.Columns, answer.URLColumn, answer.RefColumn = file.Columns()
	answer.IgnoredColumns = file.IgnoredColumns()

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
	answer.Created, answer.Existing = summary.Created, summary.Existing
	answer.CSV = csv.String()
	if in.From < answer.Rows-rowsPerCall {
		answer.Next = new(in.From + rowsPerCall)
	}
	return answer, nil
}

func (in *recipientsInput) options() (opts transfer.Options, err error) {
	opts = transfer.Options{
		URLColumn: in.URLColumn, RefColumn: in.RefColumn, CodeColumn: in.CodeColumn, Sheet: in.Sheet, Upload: true, InMemory: true,
		DateOrder: cell.Order(in.DateOrder), Decimal: cell.Mark(in.Decimal), Domain: in.Domain, Style: in.Style,
	}
	if in.TTL == "never" {
		opts.ExpiresAt = wire.Null[wire.Time]()
	} else if in.TTL != "" {
		opts.TTL = &in.TTL
		if _, err := link.ParseDuration(in.TTL); err != nil {
			return opts, link.Invalidf("ttl: %v", err)
		}
	}
	if opts.Zone, err = time.LoadLocation(in.Zone); err != nil {
		return opts, link.Invalidf("tz: %.60q is not a zone such as Europe/Berlin", in.Zone)
	}
	if in.Encoding != "" {
		if opts.Encoding, err = table.ParseEncoding(in.Encoding); err != nil {
			return opts, link.Invalidf("encoding: %v", err)
		}
	}
	opts.Tags, err = link.CleanTags([]string{strings.ToValidUTF8(in.Tag, "\ufffd")})
	return opts, err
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
