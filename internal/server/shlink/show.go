package shlink

import (
	"context"
	"slices"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/links"
)

// shortURL is what Shlink shows of a link. A walk holds thousands, so it keeps no rules.
type shortURL struct {
	id               link.ID
	key              link.Key
	longURL, title   string
	tags             []string
	starts, expires  time.Time
	maxVisits        int64
	forwardQuery     bool
	hasRedirectRules bool
	// visits has only the imported ones until [call.countVisits].
	visits clicks.Count
}

func newShortURL(r *link.Record) *shortURL {
	return &shortURL{
		id: r.ID, key: r.Key, longURL: r.LongURL, title: r.Title, tags: r.Tags, starts: r.StartsAt, expires: r.ExpiresAt,
		maxVisits: r.MaxClicks, forwardQuery: r.ForwardQuery, hasRedirectRules: len(r.Rules) > 0, visits: clicks.Count{People: r.ImportedClicks},
	}
}

func (c *call) countVisits(ctx context.Context, urls []*shortURL) error {
	for page := range slices.Chunk(urls, walkPage) {
		records := make([]link.Record, len(page))
		for i, u := range page {
			records[i].ID = u.id
		}
		totals, err := c.Stats.Totals(ctx, c.caller, records)
		if err != nil {
			return err
		}
		for i, u := range page {
			u.visits.Add(totals[i].Count)
		}
	}
	return nil
}

func (c *call) show(u *shortURL) object {
	var domain any
	if u.key.Domain != link.DefaultDomain {
		domain = c.Domains.ByID(u.key.Domain).Name
	}
	return object{
		"shortCode": u.key.Code, "shortUrl": c.Domains.ShortURL(u.key), "domain": domain, "longUrl": u.longURL, "title": orNull(u.title),
		"tags": u.tags, "dateCreated": showTime(u.id.Time()), "visitsSummary": showVisits(u.visits),
		"meta":      object{"validSince": showTime(u.starts), "validUntil": showTime(u.expires), "maxVisits": orNull(u.maxVisits)},
		"crawlable": false, "forwardQuery": u.forwardQuery, "hasRedirectRules": u.hasRedirectRules,
	}
}

// showWritten shows the link of a create or an edit, less what the caller may not read.
func (c *call) showWritten(ctx context.Context, result *links.Result, isNew bool) object {
	u := newShortURL(new(c.Links.Mended(result.Link)))
	// The change is made, with or without a count to show.
	counted := isNew || c.caller.Has(access.Read) && c.countVisits(ctx, []*shortURL{u}) == nil
	shown := c.show(u)
	if !counted {
		delete(shown, "visitsSummary")
	}
	if result.Only == nil {
		return shown
	}
	hide := func(from object, theirs, ours string) {
		if !slices.Contains(result.Only, ours) {
			delete(from, theirs)
		}
	}
	for _, name := range []string{"longUrl", "title", "tags", "forwardQuery"} {
		hide(shown, name, name)
	}
	hide(shown, "dateCreated", "createdAt")
	hide(shown, "hasRedirectRules", "rules")
	meta, _ := shown["meta"].(object)
	hide(meta, "validSince", "startsAt")
	hide(meta, "validUntil", "expiresAt")
	hide(meta, "maxVisits", "maxClicks")
	return shown
}

func total(visits clicks.Count) int64 { return visits.People + visits.Bots }

func showVisits(visits clicks.Count) object {
	return object{"total": total(visits), "nonBots": visits.People, "bots": visits.Bots}
}

// timeLayout has whole seconds and a numeric zone, which is all that some clients parse.
const timeLayout = "2006-01-02T15:04:05-07:00"

func showTime(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(timeLayout)
}

func orNull[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}
