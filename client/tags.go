package client

import (
	"context"
	"iter"
	"net/http"

	"ringlet/client/wire"
)

// TagQuery picks tags. Zero fields are left to the server.
type TagQuery struct {
	// Search has words that the tag must contain, whatever their case and accents.
	Search string
	Paging
	// Partial accepts what the server's region has, if another does not answer.
	Partial bool
}

// TagPage returns one page of the workspace's tags, last used first. It may be short, even empty, while more follow.
func (c *Client) TagPage(ctx context.Context, q TagQuery) (*wire.Tags, error) {
	return fetch[wire.Tags](ctx, c, request{method: http.MethodGet, path: "/api/v1/tags", query: params{
		"q": q.Search, "limit": ifPositive(q.Limit), "cursor": q.Cursor, "partial": ifTrue(q.Partial),
	}})
}

// TagPages yields one page of tags after another, up to the last. An error ends them, and comes with a nil page.
func (c *Client) TagPages(ctx context.Context, q TagQuery) iter.Seq2[*wire.Tags, error] {
	return pages(q.Paging, tagsOf, func(p Paging) (*wire.Tags, error) {
		return c.TagPage(ctx, TagQuery{Search: q.Search, Paging: p, Partial: q.Partial})
	})
}

// Tags yields the tags of [Client.TagPages], last used first. An error ends them, and comes with a nil tag.
func (c *Client) Tags(ctx context.Context, q TagQuery) iter.Seq2[*wire.Tag, error] {
	return items(c.TagPages(ctx, q), tagsOf)
}

func tagsOf(page *wire.Tags) ([]*wire.Tag, *string) { return page.Tags, page.Next }
