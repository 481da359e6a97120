package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
	"ringlet/internal/service/tags"
)

type tagListInput struct {
	Q string `query:"q" maxLength:"256" doc:"Words that the tag contains, whatever their case and accents."`
	Paging

	Partial bool `query:"partial" doc:"While a region does not answer, list the tags that this one has instead of answering 503."`
}

func (a *API) registerTagList() {
	read := a.operations("Links", access.Read)
	handle(a, withRows(read("listTags", "GET /api/v1/tags", "List the tags, last used first", 422), listRows), a.listTags)
}

func (a *API) listTags(ctx context.Context, caller *access.Principal, in *tagListInput) (*wire.Tags, error) {
	below, err := parseCursor(in.Cursor)
	if err != nil {
		return nil, err
	}
	page, err := a.cfg.Tags.List(ctx, caller, tags.Query{Text: in.Q, Below: below, Limit: in.Limit, Partial: in.Partial})
	return &wire.Tags{Tags: page.Tags, Next: showCursor(page.Next), Incomplete: page.Incomplete}, err
}
