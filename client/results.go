package client

import (
	"context"
	"strconv"

	"ringlet/client/wire"
)

// WorkspaceStats counts the clicks of all links of the workspace, and ranks its links and tags.
func (c *Client) WorkspaceStats(ctx context.Context, p Period) (*wire.Stats, error) {
	return fetch[wire.Stats](ctx, c, p.request("/api/v1", ""))
}

// TagClicks downloads a tag's links as CSV, each with its ref, its clicks, and its first and last click.
// Unless it is nil, clicked picks those that a person has opened, or the others.
func (c *Client) TagClicks(ctx context.Context, tag string, clicked *bool) (*Download, error) {
	return c.download(ctx, tagPath(tag)+"/clicks.csv", params{"clicked": ifSet(clicked)}, MediaTypeCSV)
}

// ifSet returns the value of a parameter that is true, false or left out.
func ifSet(value *bool) string {
	if value == nil {
		return ""
	}
	return strconv.FormatBool(*value)
}
