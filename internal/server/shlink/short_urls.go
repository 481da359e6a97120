package shlink

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

// defaultDomain names that domain in a filter.
const defaultDomain = "DEFAULT"

func domainName(sent string) string {
	if sent == defaultDomain {
		return ""
	}
	return sent
}

// linkName reads the link that the path and the query name.
func (c *call) linkName() (links.Name, error) {
	name := links.Name{Code: c.code, Domain: domainName(c.query.text("domain"))}
	if _, err := c.Domains.Named(name.Domain); err != nil {
		return name, c.noSuchShortURL(err.Error())
	}
	return name, c.query.done()
}

// load returns the link that the request names, as its visitors meet it.
func (c *call) load(ctx context.Context) (*link.Record, error) {
	name, err := c.linkName()
	if err != nil {
		return nil, err
	}
	r, err := c.Links.Get(ctx, c.caller, name)
	return new(c.Links.Mended(r)), err
}

func (c *call) get(ctx context.Context) (any, error) {
	r, err := c.load(ctx)
	if err != nil {
		return nil, err
	}
	u := newShortURL(r)
	if err := c.countVisits(ctx, []*shortURL{u}); err != nil {
		return nil, err
	}
	return c.show(u), nil
}

func (c *call) edit(ctx context.Context) (any, error) {
	name, err := c.linkName()
	if err != nil {
		return nil, err
	}
	body, err := c.body()
	if err != nil {
		return nil, err
	}
	// Clients send back what they have read.
	body.skip("shortCode", "shortUrl", "domain", "dateCreated", "visitsSummary", "visitsCount", "hasRedirectRules", "meta")
	edit, err := c.readEdit(ctx, body)
	if err != nil {
		return nil, err
	}
	result := c.Links.Update(ctx, c.caller, name, edit)
	if result.Err != nil {
		return nil, result.Err
	}
	return c.showWritten(ctx, &result, false), nil
}

// readEdit reads the fields that a create and an edit share, which must be all that the body has left.
func (c *call) readEdit(ctx context.Context, body *fields) (edit links.Edit, err error) {
	body.skip("validateUrl") // Shlink has ignored it since version 4
	if body.isOn("crawlable") {
		body.fail("crawlable", "Ringlet lists no short URL in robots.txt, which lets crawlers follow them all; leave it out")
	}
	if body.values["longUrl"] != nil {
		edit.LongURL = new(body.text("longUrl"))
	}
	if body.has("title") {
		title := strings.TrimSpace(body.text("title"))
		edit.Title = new(strings.ToValidUTF8(title[:min(len(title), link.MaxTitleBytes)], ""))
	}
	if body.has("validUntil") {
		at := body.time("validUntil")
		edit.Expiry = &links.Expiry{At: at, MayBePast: !at.IsZero()}
	}
	settings := readSettings(body)
	tags, err := c.readTags(ctx, body, "tags", link.MaxTags)
	if err := cmp.Or(err, body.done()); err != nil {
		return edit, err
	}
	if tags != nil {
		edit.Tags = &tags
	}
	edit.Settings, err = link.ParseSettings(settings)
	return edit, err
}

func readSettings(body *fields) (settings wire.Settings) {
	if body.has("validSince") {
		settings.StartsAt = wire.Null[wire.Time]()
	}
	if at := body.time("validSince"); !at.IsZero() {
		settings.StartsAt = wire.At(at)
	}
	if body.has("maxVisits") {
		settings.MaxClicks = wire.Null[int64]()
	}
	if limit := body.number("maxVisits"); limit != nil {
		settings.MaxClicks = wire.Some(int64(*limit))
	}
	if forwards := body.flag("forwardQuery"); forwards != nil {
		settings.ForwardQuery = wire.Some(*forwards)
	}
	return settings
}

func (c *call) delete(ctx context.Context) (any, error) {
	name, err := c.linkName()
	if err != nil {
		return nil, err
	}
	// Shlink answers a second delete with 404. It is still made, since it finishes a first one that failed halfway.
	_, absent := c.Links.ShortURL(ctx, c.caller, name)
	if absent != nil && !errors.Is(absent, link.ErrGone) {
		return nil, absent
	}
	return nil, cmp.Or(c.Links.Delete(ctx, c.caller, name).Err, absent)
}
