package shlink

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

// retagPage is how many links are rewritten for one event of the audit log.
const retagPage = 500

func (c *call) renameTag(ctx context.Context) (any, error) {
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	from, to := readTagName(body, "oldName"), readTagName(body, "newName")
	if err := cmp.Or(body.done(), c.query.done()); err != nil {
		return nil, err
	}
	newest, err := c.newestWithTag(ctx, from)
	switch {
	case err != nil:
		return nil, err
	case newest == nil:
		detail := fmt.Sprintf("no link has the tag %.100q", from)
		return nil, newProblem(http.StatusNotFound, "tag-not-found", "Tag not found", detail).with("tag", from)
	case from == to:
		return nil, nil
	}
	if err := c.checkRetag(ctx, "oldName", from); err != nil {
		return nil, err
	}
	if err := c.checkNameIsFree(ctx, from, to, newest.ID); err != nil {
		return nil, err
	}
	return nil, c.retag(ctx, from, to)
}

func readTagName(body *fields, field string) string {
	name := strings.TrimSpace(body.text(field))
	if _, err := link.CleanTags([]string{name}); err != nil {
		body.fail(field, "must be a tag: one line of 1 to %d bytes", link.MaxTagBytes)
	}
	return name
}

// checkNameIsFree refuses to merge two tags, but lets a rename that was cut short be finished:
// then all links of the new tag once had the old one, and were changed after its newest link was made.
func (c *call) checkNameIsFree(ctx context.Context, from, to string, newest link.ID) error {
	free := true
	err := c.walk(ctx, links.Query{Tag: to}, func(r *link.Record) bool {
		free = r.LostTag(from) && r.LastChange().ID.Compare(newest) > 0
		return free
	})
	if free && !errors.Is(err, errTooMany) {
		return err
	}
	p := newProblem(http.StatusConflict, "tag-conflict", "Tag conflict", fmt.Sprintf("other links have the tag %q already", to))
	return p.with("oldName", from).with("newName", to)
}

func (c *call) deleteTags(ctx context.Context) (any, error) {
	names := c.query.texts("tags")
	if len(names) == 0 || len(names) > maxTagsSent {
		c.query.fail("tags", "must name 1 to %d tags, as in tags[]=sale", maxTagsSent)
	}
	if err := c.query.done(); err != nil {
		return nil, err
	}
	if err := c.checkRetag(ctx, "tags", names...); err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := c.retag(ctx, name, ""); err != nil {
			return nil, err
		}
	}
	return nil, nil
}

// checkRetag refuses tags with too many links, before any of them is changed.
func (c *call) checkRetag(ctx context.Context, field string, tags ...string) error {
	count, err := estimate(ctx, c.withAnyTag(tags...), &links.Query{})
	if count > maxWalked {
		return invalidf(field, "more than the limit of 10,000 links would have to be changed")
	}
	return err
}

// retag rewrites each link of a tag, since a tag is no more than a word in its links.
func (c *call) retag(ctx context.Context, from, to string) error {
	page := links.TagPage{Tag: from, Limit: retagPage}
	for {
		done, err := c.Links.Retag(ctx, c.caller, page, to)
		for _, outcome := range done.Outcomes {
			err = cmp.Or(err, outcome.Err)
		}
		if errors.Is(err, context.DeadlineExceeded) {
			return plainProblem(http.StatusServiceUnavailable, "time ran out with only some links changed; send the request again to go on")
		}
		if err != nil || done.Next == (link.ID{}) {
			return err
		}
		page.Below = done.Next
	}
}
