package api

import (
	"cmp"
	"context"
	"encoding/base64"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

// LinkPath names one link. It is exported so that huma sees it when embedded.
type LinkPath struct {
	Code   string `path:"code"`
	Domain string `query:"domain" doc:"The default domain if absent."`
}

func (p *LinkPath) name() links.Name { return links.Name{Domain: p.Domain, Code: p.Code} }

// IfMatch makes a change conditional. It is exported so that huma sees it when embedded.
type IfMatch struct {
	IfMatch string `header:"If-Match" doc:"The etag that was read. If it has changed since, the answer is 412."`
}

// LinkVersion names a link to be changed. It is exported so that huma sees it when embedded.
type LinkVersion struct {
	LinkPath
	IfMatch
}

func (v *LinkVersion) name() links.Name {
	return links.Name{Domain: v.Domain, Code: v.Code, IfMatch: v.IfMatch.IfMatch}
}

// changeInput is a request with a body, to change one link.
type changeInput[T any] struct {
	LinkVersion
	Input[T]
}

type deleteOutput struct {
	ETag string `header:"ETag" doc:"Of the deleted link. With it, a restore cannot bring back another."`
}

type linkOutput struct {
	ETag string `header:"ETag"`
	Body *wire.Link
}

// defaultLimit is as in [Paging].
const defaultLimit = 50

type listInput struct {
	Tag string `query:"tag"`
	Ref string `query:"ref"`
	Q   string `query:"q" doc:"A code, short URL, ref, tag, destination, or the starts of words in a title, alias, tag, host or path."`

	Domain      string `query:"domain" doc:"All domains if absent."`
	State       string `query:"state" enum:"active,scheduled,expired,fallback,disabled,blocked,domain-removed,used-up" doc:"Right now."`
	CreatedFrom string `query:"createdFrom" doc:"A time, or a date in tz."`
	CreatedTo   string `query:"createdTo" doc:"A time, which is left out, or a date in tz, which counts in full."`
	TZ          string `query:"tz" default:"UTC" doc:"An IANA zone, such as Asia/Kolkata."`
	ClickedFilter
	Paging

	Partial bool `query:"partial" doc:"While a region does not answer, list the links that this one has instead of answering 503."`
}

func (a *API) registerLinks() {
	read := a.operations("Links", access.Read)
	write := a.operations("Links", access.Write)
	handle(a, withRows(read("listLinks", "GET /api/v1/links", "List links", 422), listRows), a.list)
	handleRaw(a, read("getLink", "GET /api/v1/links/{code}", "Get a link", 404, 410, 422), a.get)
	handleRaw(a, write("editLink", "PATCH /api/v1/links/{code}", "Edit, disable or enable a link", 400, 404, 410, 412, 413, 422, 507), a.edit)
	handleRaw(a, write("deleteLink", "DELETE /api/v1/links/{code}", "Delete a link", 404, 412, 422, 507), a.delete)
	operator := a.operations("Links", access.Operator)
	handleRaw(a, operator("moveLink", "POST /api/v1/links/{code}/move", "Move a link to a workspace", 400, 404, 410, 412, 422, 507), a.move)
}

// listRows counts a search as a full page, since it may read many links to find a few.
func listRows(query *fasthttp.Args) int {
	if len(query.Peek("q")) > 0 || query.Has("clicked") || query.Has("state") || query.Has("domain") {
		return maxBatchLinks
	}
	return min(cmp.Or(query.GetUintOrZero("limit"), defaultLimit), maxBatchLinks)
}

func (a *API) get(ctx context.Context, caller *access.Principal, in *LinkPath) (*linkOutput, error) {
	record, err := a.cfg.Links.Get(ctx, caller, in.name())
	if err != nil {
		return nil, err
	}
	shown, err := a.showCounted(ctx, caller, record)
	return &linkOutput{ETag: shown.ETag, Body: shown}, err
}

func (a *API) edit(ctx context.Context, caller *access.Principal, in *changeInput[wire.LinkEdit]) (*linkOutput, error) {
	edit, err := newEdit(&in.Body.value)
	if err != nil {
		return nil, err
	}
	return a.showChanged(ctx, caller, a.cfg.Links.Update(ctx, caller, in.name(), edit))
}

func (a *API) move(ctx context.Context, caller *access.Principal, in *changeInput[wire.Move]) (*linkOutput, error) {
	record, err := a.cfg.Links.Move(ctx, caller, in.name(), in.Body.value.Workspace)
	return a.showChanged(ctx, caller, links.Result{Link: record, Err: err})
}

func (a *API) showChanged(ctx context.Context, caller *access.Principal, result links.Result) (*linkOutput, error) {
	if result.Err != nil {
		return nil, result.Err
	}
	shown, _ := a.showCounted(ctx, caller, result.Link) // the change is made, with or without a count to show
	out := &linkOutput{Body: shown}
	out.Body.Only = result.Only
	if result.Only == nil {
		out.ETag = out.Body.ETag
	}
	return out, nil
}

func (a *API) delete(ctx context.Context, caller *access.Principal, in *LinkVersion) (*deleteOutput, error) {
	deleted := a.cfg.Links.Delete(ctx, caller, in.name())
	return &deleteOutput{ETag: deleted.Link.ETag()}, deleted.Err
}

func (a *API) listQuery(in *listInput) (q links.Query, err error) {
	q = links.Query{Tag: in.Tag, Ref: in.Ref, Text: in.Q, State: wire.State(in.State), Limit: in.Limit, Partial: in.Partial, ClicksUsed: true}
	if q.Below, err = parseCursor(in.Cursor); err != nil {
		return q, err
	}
	if in.Domain != "" {
		domain, err := a.cfg.Domains.Named(in.Domain)
		if err != nil {
			return q, err
		}
		q.Domain = &domain.ID
	}
	q.CreatedFrom, q.CreatedTo, _, err = link.ParseNamedPeriod("createdFrom", in.CreatedFrom, "createdTo", in.CreatedTo, in.TZ)
	return q, err
}

func (a *API) list(ctx context.Context, caller *access.Principal, in *listInput) (*wire.LinkPage, error) {
	query, err := a.listQuery(in)
	if err != nil {
		return nil, err
	}
	found, err := a.cfg.Stats.List(ctx, caller, query, in.Clicked)
	if err != nil {
		return nil, err
	}
	shown := make([]*wire.Link, len(found.Links))
	for i := range found.Links {
		shown[i] = a.show(&found.Links[i])
		showClicks(shown[i], &found.Links[i], found.Totals[i])
	}
	page := &wire.LinkPage{Links: shown, Next: showCursor(found.Next), Incomplete: found.Incomplete, GaveUp: found.GaveUp}
	for _, r := range found.Unlisted {
		page.Unlisted = append(page.Unlisted, wire.UnlistedLink{
			Code: r.Key.Code, Domain: a.cfg.Domains.ByID(r.Key.Domain).Name, ShortURL: a.cfg.Domains.ShortURL(r.Key),
			Workspace: r.Workspace, Deleted: r.Deleted,
		})
	}
	return page, nil
}

var errBadCursor = link.Invalidf("cursor: is not one that this API gave out; pass a page's next unchanged")

func parseCursor(cursor string) (below link.ID, err error) {
	id, err := base64.RawURLEncoding.DecodeString(cursor)
	if err != nil || cursor != "" && len(id) != len(below) {
		return below, errBadCursor
	}
	copy(below[:], id)
	return below, nil
}

func showCursor(next link.ID) *string {
	if next == (link.ID{}) {
		return nil
	}
	return new(base64.RawURLEncoding.EncodeToString(next[:]))
}

func (a *API) show(stored *link.Record) *wire.Link {
	return a.cfg.Links.Show(new(a.cfg.Links.Mended(*stored)))
}

func (a *API) showResult(result *links.Result) *wire.Link {
	shown := a.show(&result.Link)
	shown.Only = result.Only
	return shown
}

// showCounted shows a link with its clicks and its clicks used, or without if it fails.
func (a *API) showCounted(ctx context.Context, caller *access.Principal, r link.Record) (*wire.Link, error) {
	err := a.cfg.Links.CountClicksUsed(ctx, &r)
	shown := a.show(&r)
	if err != nil {
		shown.ClicksUsed = nil
		return shown, err
	}
	total, err := a.cfg.Stats.Total(ctx, caller, &r)
	if err == nil {
		showClicks(shown, &r, total)
	}
	return shown, err
}

func showActor(actor wire.Actor) *wire.Actor {
	if actor == (wire.Actor{}) {
		return nil
	}
	return &actor
}

func orNull(t time.Time) *time.Time {
	if t.IsZero() {
		return nil
	}
	return &t
}
