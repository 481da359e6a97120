package client

import (
	"context"
	"iter"
	"net/http"
	"net/url"

	"ringlet/client/wire"
)

const linksPath = "/api/v1/links"

// Target names one link. An empty Domain is the default domain.
type Target struct{ Domain, Code string }

// request returns a call of the link itself, or of a route below it such as /history.
func (t Target) request(method, below string, body any) request {
	return request{method: method, path: linksPath + "/" + url.PathEscape(t.Code) + below, query: params{"domain": t.Domain}, body: body}
}

// CreateLink makes a link. If the request has nothing but a LongURL, it may return a link that exists.
func (c *Client) CreateLink(ctx context.Context, link wire.NewLink, options ...CreateOption) (*wire.Link, error) {
	return fetch[wire.Link](ctx, c, createRequest(linksPath, link, options))
}

// CreateOption changes one create.
type CreateOption func(*request)

// IdempotencyKey makes a create safe to repeat: for 24 hours, the same key and request give the same links.
func IdempotencyKey(key string) CreateOption { return func(r *request) { r.idempotencyKey = key } }

func createRequest(path string, body any, options []CreateOption) request {
	return with(request{method: http.MethodPost, path: path, body: body}, options)
}

// ChangeOption sets a condition on one change of a link or a domain.
type ChangeOption func(*request)

// IfMatch makes a change fail with 412 unless the link or domain still has this ETag, and so is as it was read.
// An empty ETag sets no condition.
func IfMatch(etag string) ChangeOption { return func(r *request) { r.ifMatch = etag } }

// GetLink reads a link.
func (c *Client) GetLink(ctx context.Context, t Target) (*wire.Link, error) {
	return fetch[wire.Link](ctx, c, t.request(http.MethodGet, "", nil))
}

// Try says where a visitor would go. It changes nothing, and counts no click.
func (c *Client) Try(ctx context.Context, trial wire.Trial) (*wire.TrialResult, error) {
	return fetch[wire.TrialResult](ctx, c, request{method: http.MethodPost, path: "/api/v1/trials", body: trial, repeatable: true})
}

// EditLink changes a link and returns it. A key that may not read links gets only some of its fields.
func (c *Client) EditLink(ctx context.Context, t Target, edit wire.LinkEdit, options ...ChangeOption) (*wire.Link, error) {
	return fetch[wire.Link](ctx, c, with(t.request(http.MethodPatch, "", edit), options))
}

// DeleteLink deletes a link, which [Client.RestoreLink] undoes. Doing so twice is not an error.
func (c *Client) DeleteLink(ctx context.Context, t Target, options ...ChangeOption) error {
	r := with(t.request(http.MethodDelete, "", nil), options)
	// A delete changes the ETag, so its repeat could be refused although the first one worked.
	r.repeatable = r.ifMatch == ""
	return c.send(ctx, r)
}

// MoveLink gives a link to another workspace, with its code, clicks and history. It is for operators.
func (c *Client) MoveLink(ctx context.Context, t Target, move wire.Move, options ...ChangeOption) (*wire.Link, error) {
	return fetch[wire.Link](ctx, c, with(t.request(http.MethodPost, "/move", move), options))
}

func tagPath(tag string) string { return "/api/v1/tags/" + url.PathEscape(tag) }

// EditTag changes one page of a tag's links. While a region does not
// answer, it changes the links that the server can find, and sets Incomplete.
func (c *Client) EditTag(ctx context.Context, tag string, edit wire.TagEdit) (*wire.TagEdited, error) {
	r := request{method: http.MethodPost, path: tagPath(tag) + "/edit", query: params{"partial": "true"}, body: edit}
	return fetch[wire.TagEdited](ctx, c, r)
}

// MoveTag gives one page of a tag's links to another workspace, in the way of [Client.EditTag]. It is for operators.
func (c *Client) MoveTag(ctx context.Context, tag string, move wire.TagMove) (*wire.TagEdited, error) {
	r := request{method: http.MethodPost, path: tagPath(tag) + "/move", query: params{"partial": "true"}, body: move}
	return fetch[wire.TagEdited](ctx, c, r)
}

// Period picks the clicks to count. From and To are RFC 3339 times or dates in
// Zone, an IANA name. Unit is hour or day. Empty fields mean all time, by day, in UTC.
type Period struct{ From, To, Unit, Zone string }

func (p Period) request(path, domain string) request {
	query := params{"from": p.From, "to": p.To, "unit": p.Unit, "tz": p.Zone, "domain": domain}
	return request{method: http.MethodGet, path: path + "/stats", query: query}
}

// LinkStats counts a link's clicks.
func (c *Client) LinkStats(ctx context.Context, t Target, p Period) (*wire.Stats, error) {
	return fetch[wire.Stats](ctx, c, p.request(linksPath+"/"+url.PathEscape(t.Code), t.Domain))
}

// TagStats counts the clicks of all links with a tag.
func (c *Client) TagStats(ctx context.Context, tag string, p Period) (*wire.Stats, error) {
	return fetch[wire.Stats](ctx, c, p.request(tagPath(tag), ""))
}

// Query picks links. Zero fields are left to the server.
type Query struct {
	Tag, Ref, Search string
	Domain           string
	// State is what a visitor would meet now.
	State wire.State
	// CreatedFrom and CreatedTo are RFC 3339 times, or dates in Zone, an IANA name. A date in CreatedTo counts in full.
	CreatedFrom, CreatedTo, Zone string
	// Clicked, unless it is nil, picks the links of Tag that a person has opened, or the others.
	Clicked *bool
	// Limit is the most links on one page.
	Limit int
	// Total, unless it is zero, ends [Client.Pages] and [Client.Links] after so many links.
	Total int
	// Cursor is the Next of an earlier page.
	Cursor string
	// Partial accepts what the server's region has, if another does not answer.
	Partial bool
}

func (q Query) request() request {
	query := params{
		"tag": q.Tag, "ref": q.Ref, "q": q.Search, "domain": q.Domain, "state": string(q.State),
		"createdFrom": q.CreatedFrom, "createdTo": q.CreatedTo, "tz": q.Zone, "clicked": ifSet(q.Clicked),
		"limit": ifPositive(q.Limit), "cursor": q.Cursor, "partial": ifTrue(q.Partial),
	}
	return request{method: http.MethodGet, path: linksPath, query: query}
}

// LinkPage returns one page of links, newest first. It may be short, even empty, while more follow.
func (c *Client) LinkPage(ctx context.Context, q Query) (*wire.LinkPage, error) {
	return fetch[wire.LinkPage](ctx, c, q.request())
}

// Pages yields one page after another, up to the last. An error ends them, and comes with a nil page.
func (c *Client) Pages(ctx context.Context, q Query) iter.Seq2[*wire.LinkPage, error] {
	paging := Paging{Limit: q.Limit, Total: q.Total, Cursor: q.Cursor}
	return pages(paging, linksOf, func(p Paging) (*wire.LinkPage, error) {
		next := q
		next.Limit, next.Cursor = p.Limit, p.Cursor
		return c.LinkPage(ctx, next)
	})
}

// Links yields the links of [Client.Pages], newest first. An error ends them, and comes with a nil link.
func (c *Client) Links(ctx context.Context, q Query) iter.Seq2[*wire.Link, error] {
	return items(c.Pages(ctx, q), linksOf)
}

func linksOf(page *wire.LinkPage) ([]*wire.Link, *string) { return page.Links, page.Next }
