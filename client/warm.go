package client

import (
	"context"
	"net/http"
	"time"

	"ringlet/client/wire"
)

// WarmTag has every edge load a tag's links, and keep them for ttl. Zero leaves that to the server.
// Calling it again loads the links that were added since.
func (c *Client) WarmTag(ctx context.Context, tag string, ttl time.Duration) (*wire.Warming, error) {
	query := params{}
	if ttl != 0 {
		query["ttl"] = ttl.String()
	}
	return fetch[wire.Warming](ctx, c, request{method: http.MethodPut, path: warmPath(tag), query: query, repeatable: true})
}

// GetWarming returns a tag's order, if it has one, and each edge's progress.
func (c *Client) GetWarming(ctx context.Context, tag string) (*wire.Warming, error) {
	return fetch[wire.Warming](ctx, c, request{method: http.MethodGet, path: warmPath(tag)})
}

// WaitWarming polls until no connected edge has more of a tag's links to load. progress, unless nil, is given each answer.
func (c *Client) WaitWarming(ctx context.Context, tag string, progress func(*wire.Warming)) (*wire.Warming, error) {
	get := func() (*wire.Warming, error) { return c.GetWarming(ctx, tag) }
	return poll(ctx, get, progress, (*wire.Warming).Busy)
}

// CancelWarming ends a tag's order, which gives its room in the edges back. It fails with 404 if there is none.
func (c *Client) CancelWarming(ctx context.Context, tag string) (*wire.Warming, error) {
	return fetch[wire.Warming](ctx, c, request{method: http.MethodDelete, path: warmPath(tag)})
}

func warmPath(tag string) string { return tagPath(tag) + "/warm" }
