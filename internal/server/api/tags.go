package api

import (
	"cmp"
	"context"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

const (
	tagEditPage    = 200
	tagEditSamples = 10
)

type tagEditInput struct {
	Tag     string `path:"tag"`
	Partial bool   `query:"partial" doc:"While a region does not answer, edit the links that this one has instead of answering 503."`
	Input[wire.TagEdit]
}

func (a *API) registerTagEdit() {
	write := a.operations("Links", access.Write)
	op := write("editTag", "POST /api/v1/tags/{tag}/edit", "Edit a page of the links that have a tag", 400, 413, 422)
	handle(a, withRows(op, always(maxBatchLinks)), a.editTag)
}

func (in *tagEditInput) edit() (edit links.TagEdit, err error) {
	e := &in.Body.value
	edit = links.TagEdit{
		Tag: in.Tag, Edit: links.Edit{LongURL: e.LongURL, Disabled: e.Disabled}, Prefix: e.ReplacePrefix,
		DryRun: e.DryRun, Limit: cmp.Or(e.Limit, tagEditPage), Partial: in.Partial,
	}
	if edit.Limit < 1 || edit.Limit > maxBatchLinks {
		return edit, link.Invalidf("limit: must be from 1 to 1,000")
	}
	if edit.Below, err = parseCursor(e.Cursor); err != nil {
		return edit, err
	}
	edit.Expiry, err = parseExpiry(e.ExpiresAt, e.TTL)
	return edit, err
}

func (a *API) editTag(ctx context.Context, caller *access.Principal, in *tagEditInput) (*wire.TagEdited, error) {
	edit, err := in.edit()
	if err != nil {
		return nil, err
	}
	page, err := a.cfg.Links.EditTag(ctx, caller, edit)
	if err != nil {
		return nil, err
	}
	done := &wire.TagEdited{Examined: len(page.Outcomes), Next: showCursor(page.Next), Incomplete: page.Incomplete}
	var failure error
	for _, o := range page.Outcomes {
		shortURL := a.cfg.Domains.ShortURL(o.Key)
		switch {
		case o.Err != nil:
			p, internal := problemOf(o.Err)
			done.Failed = append(done.Failed, wire.EditFailure{
				Code: o.Key.Code, Domain: a.cfg.Domains.ByID(o.Key.Domain).Name, ShortURL: shortURL, Status: p.Status, Detail: p.Detail,
			})
			if internal {
				failure = o.Err
			}
		case o.Changed:
			done.Changed++
			if done.Changed <= tagEditSamples {
				done.Samples = append(done.Samples, wire.EditSample{ShortURL: shortURL, From: o.From, To: o.To})
			}
		default:
			done.Unchanged++
		}
	}
	if failure != nil {
		a.cfg.Logger.Warn("a link could not be edited", "err", failure)
	}
	return done, nil
}
