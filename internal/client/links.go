package client

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

const linksPath = "/api/v1/links"

// Link is a link as the API shows it.
type Link struct {
	Code      string    `json:"code"`
	ShortURL  string    `json:"shortUrl"`
	LongURL   string    `json:"longUrl"`
	Domain    string    `json:"domain"`
	Title     string    `json:"title"`
	Tags      []string  `json:"tags"`
	Ref       string    `json:"ref"`
	CreatedAt time.Time `json:"createdAt"`
	// ExpiresAt is zero for a link that never expires.
	ExpiresAt time.Time `json:"expiresAt"`
	Redirect  int       `json:"redirect"`
	Disabled  bool      `json:"disabled"`
	// CDNTTL is empty for a link that goes by the server's setting.
	CDNTTL string `json:"cdnTtl"`
}

func (l Link) plausible() bool { return l.Code != "" && l.ShortURL != "" }

// Expiry is an RFC 3339 time or [Never]. Empty leaves the field out.
type Expiry string

// Never is the expiry of a link that lasts for ever, whatever the server's default.
const Never Expiry = "never"

// MarshalJSON writes [Never] as null.
func (e Expiry) MarshalJSON() ([]byte, error) {
	if e == Never {
		return []byte("null"), nil
	}
	return json.Marshal(string(e))
}

// NewLink asks for a link. Zero fields are not sent, which matters: the server
// reuses a link only for a request that has no field but LongURL.
type NewLink struct {
	LongURL   string   `json:"longUrl"`
	Alias     string   `json:"alias,omitempty"`
	Style     string   `json:"style,omitempty"`
	Domain    string   `json:"domain,omitempty"`
	Title     string   `json:"title,omitempty"`
	Tags      []string `json:"tags,omitempty"`
	Ref       string   `json:"ref,omitempty"`
	ExpiresAt Expiry   `json:"expiresAt,omitempty"`
	TTL       string   `json:"ttl,omitempty"`
	Redirect  int      `json:"redirect,omitempty"`
	Reuse     *bool    `json:"reuse,omitempty"`
	CDNTTL    string   `json:"cdnTtl,omitempty"`

	// IdempotencyKey makes a retry return the link that the first try made.
	IdempotencyKey string `json:"-"`
}

// Change edits a link. Zero fields stay as they are; a pointer to an empty
// title, or empty but non-nil tags, clear the field.
type Change struct {
	LongURL   *string  `json:"longUrl,omitzero"`
	Title     *string  `json:"title,omitzero"`
	Tags      []string `json:"tags,omitzero"`
	ExpiresAt Expiry   `json:"expiresAt,omitzero"`
	TTL       string   `json:"ttl,omitzero"`
	Redirect  int      `json:"redirect,omitzero"`
	Disabled  *bool    `json:"disabled,omitzero"`
	CDNTTL    string   `json:"cdnTtl,omitzero"`
}

// Target names one link. An empty Domain is the default domain.
type Target struct{ Domain, Code string }

func (t Target) request(method string, body any) request {
	return request{
		method: method,
		path:   linksPath + "/" + url.PathEscape(t.Code),
		query:  query(map[string]string{"domain": t.Domain}),
		body:   body,
	}
}

// CreateLink makes a link. The reply's status is 200, not 201, if one was reused.
func (c *Client) CreateLink(ctx context.Context, l NewLink) (Reply[Link], error) {
	return call[Link](ctx, c, request{method: http.MethodPost, path: linksPath, body: l, idempotencyKey: l.IdempotencyKey})
}

// GetLink reads a link.
func (c *Client) GetLink(ctx context.Context, t Target) (Reply[Link], error) {
	return call[Link](ctx, c, t.request(http.MethodGet, nil))
}

// EditLink changes a link and returns it as it now is.
func (c *Client) EditLink(ctx context.Context, t Target, change Change) (Reply[Link], error) {
	return call[Link](ctx, c, t.request(http.MethodPatch, change))
}

// DeleteLink deletes a link. Doing so twice is not an error.
func (c *Client) DeleteLink(ctx context.Context, t Target) error {
	return c.doForNothing(ctx, t.request(http.MethodDelete, nil))
}

// doForNothing makes a request whose answer is 204.
func (c *Client) doForNothing(ctx context.Context, r request) error {
	resp, err := c.do(ctx, r)
	if err == nil && resp.status != http.StatusNoContent {
		return c.notRinglet(resp.status)
	}
	return err
}

// MaxPageSize is the most links that the API returns at once.
const MaxPageSize = 1000

// Query picks a page of links. Zero fields are left to the server.
type Query struct {
	Tag, Ref, Search string
	Limit            int
	Cursor           string
}

// Page is part of a list. It may be short, even empty, while Next is set.
type Page struct {
	Links []Link `json:"links"`
	// Next is the cursor of the following page, or empty on the last.
	Next string `json:"next"`
}

func (p Page) plausible() bool { return p.Links != nil }

// ListLinks returns one page of links, newest first.
func (c *Client) ListLinks(ctx context.Context, q Query) (Reply[Page], error) {
	params := map[string]string{"tag": q.Tag, "ref": q.Ref, "q": q.Search, "cursor": q.Cursor}
	if q.Limit > 0 {
		params["limit"] = strconv.Itoa(q.Limit)
	}
	return call[Page](ctx, c, request{method: http.MethodGet, path: linksPath, query: query(params)})
}
