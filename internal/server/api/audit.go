package api

import (
	"bytes"
	"context"
	"encoding/csv"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/transfer/cell"
)

// AuditFilter is exported so that huma sees it when embedded.
type AuditFilter struct {
	Actor  string `query:"actor" doc:"A name, in any letter case, or an id."`
	Action string `query:"action" doc:"Such as link.updated."`
	From   string `query:"from" doc:"An RFC 3339 time, or a date in tz."`
	To     string `query:"to" doc:"A time, which is left out, or a date, which is included."`
	TZ     string `query:"tz" default:"UTC" doc:"An IANA zone, such as Asia/Kolkata."`
	Paging
}

type auditInput struct {
	AuditFilter
	Partial bool `query:"partial" doc:"While a region does not answer, list the events that this one has instead of answering 503."`
}

type csvOutput struct {
	ContentType string `header:"Content-Type"`
	Next        string `header:"X-Ringlet-Next" doc:"The cursor of the next page. Absent on the last."`
	Body        []byte
}

func (a *API) registerAudit() {
	admin := a.operations("History", access.Admin)
	handle(a, withRows(admin("listEvents", "GET /api/v1/audit", "Read the audit log", 422), listRows), a.listEvents)
	export := admin("exportEvents", "GET /api/v1/audit.csv", "Read a page of the audit log as CSV", 422)
	export.Responses["200"] = &huma.Response{
		Description: "The first page has the header row. Join the pages.",
		Content:     map[string]*huma.MediaType{"text/csv": {Schema: &huma.Schema{Type: huma.TypeString}}},
	}
	handleRaw(a, withRows(export, listRows), a.exportEvents)
}

func (a *API) readEvents(ctx context.Context, caller *access.Principal, in *AuditFilter, partial bool) (_ audit.Page, err error) {
	q := audit.Query{Actor: in.Actor, Action: wire.Action(in.Action), Limit: in.Limit, Partial: partial}
	if q.Below, err = parseCursor(in.Cursor); err != nil {
		return audit.Page{}, err
	}
	if q.From, q.To, _, err = link.ParsePeriod(in.From, in.To, in.TZ); err != nil {
		return audit.Page{}, err
	}
	return a.cfg.History.Events(ctx, caller, q)
}

func (a *API) listEvents(ctx context.Context, caller *access.Principal, in *auditInput) (*wire.Events, error) {
	page, err := a.readEvents(ctx, caller, &in.AuditFilter, in.Partial)
	return &wire.Events{Events: page.Events, Next: showCursor(page.Next), Incomplete: page.Incomplete}, err
}

// exportEvents has no partial, since a file could not say that it is incomplete.
func (a *API) exportEvents(ctx context.Context, caller *access.Principal, in *AuditFilter) (*csvOutput, error) {
	page, err := a.readEvents(ctx, caller, in, false)
	if err != nil {
		return nil, err
	}
	var rows [][]string
	if in.Cursor == "" {
		rows = append(rows, strings.Fields("at workspace actor actorKind actorId action target shortUrl fields count detail change key id"))
	}
	for _, event := range page.Events {
		rows = append(rows, eventRow(event))
	}
	var text bytes.Buffer
	err = csv.NewWriter(&text).WriteAll(rows)
	out := &csvOutput{ContentType: csvType, Body: text.Bytes()}
	if next := showCursor(page.Next); next != nil {
		out.Next = *next
	}
	return out, err
}

func eventRow(e *wire.Event) []string {
	var count string
	if e.Count > 0 {
		count = strconv.Itoa(e.Count)
	}
	row := []string{
		e.At.Format(time.RFC3339Nano), e.Workspace, e.Actor.Name, e.Actor.Kind, e.Actor.ID, string(e.Action), e.Target, e.ShortURL,
		strings.Join(e.Fields, " "), count, e.Detail, e.Change, e.Key, e.ID,
	}
	for i := range row {
		row[i] = cell.Guard(row[i])
	}
	return row
}
