package api

import (
	"context"
	"strconv"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

// Paging chooses a page of a listing. It is exported so that huma sees it when embedded.
type Paging struct {
	Limit  int    `query:"limit" default:"50" minimum:"1" maximum:"1000"`
	Cursor string `query:"cursor" doc:"The previous page's next."`
}

type historyInput struct {
	LinkPath
	Paging
}

func (a *API) registerHistory() {
	read := a.operations("History", access.Read)
	write := a.operations("History", access.Write)
	handle(a, withRows(read("getLinkHistory", "GET /api/v1/links/{code}/history", "List a link's changes", 404, 422), listRows), a.history)
	restore := write("restoreLink", "POST /api/v1/links/{code}/restore", "Undo a delete or an edit", 400, 404, 409, 410, 412, 422, 507)
	handleRaw(a, restore, a.restore)
}

func (a *API) history(ctx context.Context, caller *access.Principal, in *historyInput) (*wire.History, error) {
	from, err := strconv.ParseUint(in.Cursor, 36, 62)
	if in.Cursor != "" && (err != nil || from == 0) {
		return nil, errBadCursor
	}
	history, err := a.cfg.Links.History(ctx, caller, in.name(), int64(from), in.Limit)
	shown := &wire.History{}
	for _, step := range history.Steps {
		shown.Changes = append(shown.Changes, showStep(step))
	}
	if history.Next != 0 {
		shown.Next = new(strconv.FormatInt(history.Next, 36))
	}
	return shown, err
}

func showStep(step links.Step) *wire.Change {
	shown := &wire.Change{ID: step.Name(), At: step.ID.Time().Truncate(time.Millisecond), Actor: showActor(step.By), Action: step.Action}
	if step.Job != (link.ID{}) {
		shown.Job = step.Job.String()
	}
	if step.After != nil {
		shown.After = step.After.Content()
	}
	if step.Before != nil {
		shown.Before = step.Before.Content()
		shown.Fields = link.ChangedFields(step.Before, step.After)
	}
	return shown
}

func (a *API) restore(ctx context.Context, caller *access.Principal, in *changeInput[wire.Restore]) (*linkOutput, error) {
	return a.showChanged(ctx, caller, a.cfg.Links.Restore(ctx, caller, in.name(), in.Body.value.Change))
}
