package api

import (
	"cmp"
	"context"
	"net/http"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

const (
	tagEditPage    = 200
	tagEditSamples = 10
)

// TagPage names a tag whose links are changed a page at a time. It is exported so that huma sees it when embedded.
type TagPage struct {
	Tag     string `path:"tag"`
	Partial bool   `query:"partial" doc:"While a region does not answer, change the links that this one has instead of answering 503."`
}

type tagEditInput struct {
	TagPage
	Preference
	Input[wire.TagEdit]
}

type tagMoveInput struct {
	TagPage
	Input[wire.TagMove]
}

type tagDeleteInput struct {
	Tag string `path:"tag"`
}

func (a *API) registerTagEdit() {
	write := a.operations("Links", access.Write)
	operator := a.operations("Links", access.Operator)
	edit := write("editTag", "POST /api/v1/tags/{tag}/edit",
		"Edit the links that have a tag: a page, or all as a job", 400, 404, 409, 413, 422)
	remove := write("deleteTag", "DELETE /api/v1/tags/{tag}/links", "Delete the links that have a tag", 404, 409, 422)
	move := operator("moveTag", "POST /api/v1/tags/{tag}/move", "Move a page of a tag's links to a workspace", 400, 422)
	handleRaw(a, withRows(a.withJob(withDryRun(edit, dryRunInBody), wire.TagEdited{}), always(maxBatchLinks)), a.editTag)
	handleRaw(a, a.withJob(remove, nil), a.deleteTag)
	handle(a, withRows(withDryRun(move, dryRunInBody), always(maxBatchLinks)), a.moveTag)
}

func (in *TagPage) page(cursor string, limit int, dryRun bool) (page links.TagPage, err error) {
	page = links.TagPage{Tag: in.Tag, DryRun: dryRun, Limit: cmp.Or(limit, tagEditPage), Partial: in.Partial}
	if page.Limit < 1 || page.Limit > maxBatchLinks {
		return page, link.Invalidf("limit: must be from 1 to 1,000")
	}
	page.Below, err = parseCursor(cursor)
	return page, err
}

func (a *API) editTag(ctx context.Context, caller *access.Principal, in *tagEditInput) (_ *jobOutput, err error) {
	e := &in.Body.value
	edit := links.TagEdit{Edit: links.Edit{LongURL: e.LongURL, Disabled: e.Disabled}, Prefix: e.ReplacePrefix}
	if edit.TagPage, err = in.page(e.Cursor, e.Limit, e.DryRun); err != nil {
		return nil, err
	}
	if edit.Expiry, err = links.ParseExpiry(e.ExpiresAt, e.TTL); err != nil {
		return nil, err
	}
	// A preview is no job, whatever the caller prefers.
	if in.async() && !e.DryRun {
		if e.Cursor != "" || e.Limit != 0 {
			return nil, link.Invalidf("a job edits all of the tag's links; leave out cursor and limit")
		}
		return accepted(a.cfg.Bulk.Edit(ctx, caller, edit))
	}
	done, err := a.cfg.Links.EditTag(ctx, caller, edit)
	return &jobOutput{Status: http.StatusOK, Body: a.showEdited(done)}, err
}

func (a *API) deleteTag(ctx context.Context, caller *access.Principal, in *tagDeleteInput) (*jobOutput, error) {
	return accepted(a.cfg.Bulk.Delete(ctx, caller, in.Tag))
}

func (a *API) moveTag(ctx context.Context, caller *access.Principal, in *tagMoveInput) (*wire.TagEdited, error) {
	move := &in.Body.value
	page, err := in.page(move.Cursor, move.Limit, move.DryRun)
	if err != nil {
		return nil, err
	}
	done, err := a.cfg.Links.MoveTag(ctx, caller, page, move.Workspace)
	return a.showEdited(done), err
}

func (a *API) showEdited(page links.EditedPage) *wire.TagEdited {
	done := &wire.TagEdited{Examined: len(page.Outcomes), Next: showCursor(page.Next), Incomplete: page.Incomplete}
	var failure error
	destinations := map[string]bool{}
	for _, o := range page.Outcomes {
		if o.LongURL != "" {
			destinations[o.LongURL] = true
		}
		if o.LeadsElsewhere {
			done.OtherDestinations++
		}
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
			done.Fields = append(done.Fields, o.Fields...)
			if done.Changed <= tagEditSamples {
				done.Samples = append(done.Samples, wire.EditSample{ShortURL: shortURL, From: o.From, To: o.To})
			}
		default:
			done.Unchanged++
		}
	}
	slices.Sort(done.Fields)
	done.Fields = slices.Compact(done.Fields)
	done.Destinations = len(destinations)
	if failure != nil {
		a.cfg.Logger.Warn("a link could not be edited", "err", failure)
	}
	return done
}
