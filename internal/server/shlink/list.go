package shlink

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/links"
)

const defaultItemsPerPage = 10

// filter selects links. The zero one takes all.
type filter struct {
	// query has the domain and the times.
	query                  links.Query
	search, keyName        string
	tags, excluded         tagFilter
	skipUsedUp, skipPassed bool
	// unknownDomain matches nothing.
	unknownDomain bool
}

type tagFilter struct {
	names []string
	all   bool
}

func (t tagFilter) matches(tags []string) bool {
	if t.all {
		return !slices.ContainsFunc(t.names, func(name string) bool { return !slices.Contains(tags, name) })
	}
	return slices.ContainsFunc(t.names, func(name string) bool { return slices.Contains(tags, name) })
}

func (c *call) list(ctx context.Context) (any, error) {
	paging := readPaging(c.query, defaultItemsPerPage)
	order := readOrder(c.query, "dateCreated-DESC", map[string]func(a, b *shortURL) int{
		"dateCreated":  func(a, b *shortURL) int { return a.id.Compare(b.id) },
		"longUrl":      func(a, b *shortURL) int { return compareText(a.longURL, b.longURL) },
		"shortCode":    func(a, b *shortURL) int { return compareText(a.key.Code, b.key.Code) },
		"title":        func(a, b *shortURL) int { return compareText(a.title, b.title) },
		"visits":       func(a, b *shortURL) int { return cmp.Compare(total(a.visits), total(b.visits)) },
		"nonBotVisits": func(a, b *shortURL) int { return cmp.Compare(a.visits.People, b.visits.People) },
	})
	f, err := c.readFilter(ctx)
	if err != nil {
		return nil, err
	}
	urls, err := c.matching(ctx, f)
	if err == nil && order.byVisits() {
		err = c.countVisits(ctx, urls)
	}
	if err != nil {
		return nil, err
	}
	slices.SortStableFunc(urls, order.compare)
	page, pagination := cutPage(paging, urls)
	if !order.byVisits() {
		err = c.countVisits(ctx, page)
	}
	return object{"shortUrls": showPage(page, pagination, c.show)}, err
}

func (c *call) readFilter(ctx context.Context) (f *filter, err error) {
	query := c.query
	f = &filter{
		search: query.text("searchTerm"), keyName: query.text("apiKeyName"),
		skipUsedUp: query.isOn("excludeMaxVisitsReached"), skipPassed: query.isOn("excludePastValidUntil"),
	}
	f.query.ClicksUsed = f.skipUsedUp
	f.query.CreatedFrom = query.time("startDate")
	if end := query.time("endDate"); !end.IsZero() {
		// Links show whole seconds, and the last one counts.
		f.query.CreatedTo = time.Unix(max(end.Unix(), 0)+1, 0)
	}
	if name := query.text("domain"); name != "" {
		domain, err := c.Domains.Named(domainName(name))
		f.unknownDomain = err != nil
		if err == nil {
			f.query.Domain = &domain.ID
		}
	}
	f.tags.all = query.choice("tagsMode", "any", "all") == "all"
	f.excluded.all = query.choice("excludeTagsMode", "any", "all") == "all"
	sent, _ := query.values["tags"].([]any)
	if f.tags.names, err = c.readTags(ctx, query, "tags", maxTagsSent); err != nil {
		return nil, err
	}
	if len(f.tags.names) < len(sent) {
		query.fail("tags", "has an empty tag, which no link has")
	}
	f.excluded.names, err = c.readTags(ctx, query, "excludeTags", maxTagsSent)
	return f, cmp.Or(err, query.done())
}

// matching returns a filter's links, newest first, or errTooMany.
func (c *call) matching(ctx context.Context, f *filter) (urls []*shortURL, _ error) {
	if f.unknownDomain {
		return nil, nil
	}
	q, err := c.plan(ctx, f)
	if err != nil {
		return nil, err
	}
	err = c.walk(ctx, q, func(r *link.Record) bool {
		if c.matches(f, r) {
			urls = append(urls, newShortURL(r))
		}
		return true
	})
	return urls, err
}

// plan returns a query that finds the filter's links among as few others as it can.
func (c *call) plan(ctx context.Context, f *filter) (links.Query, error) {
	q := f.query
	anyOf := f.tags.names
	if f.tags.all && len(anyOf) > 1 {
		q.Tag = anyOf[1]
		anyOf = anyOf[:1]
	}
	list := c.withAnyTag(anyOf...)
	if len(anyOf) > 0 {
		q.Within = list
	}
	count, err := estimate(ctx, list, &q)
	switch {
	case err != nil:
		return q, err
	case count > maxWalked && strings.TrimSpace(f.search) != "":
		q.Text = f.search // the index knows only the starts of words, so it is used only where it must be
	case tooLong(count) && q.Domain == nil && q.Tag == "":
		return q, errTooMany
	}
	return q, nil
}

func (c *call) matches(f *filter, r *link.Record) bool {
	return (len(f.tags.names) == 0 || f.tags.matches(r.Tags)) &&
		(len(f.excluded.names) == 0 || !f.excluded.matches(r.Tags)) &&
		(f.keyName == "" || r.CreatedBy.Kind == wire.ActorKey && r.CreatedBy.Name == f.keyName) &&
		(!f.skipUsedUp || r.MaxClicks == 0 || r.UsedClicks() < r.MaxClicks) &&
		(!f.skipPassed || !r.Expired(c.Now())) &&
		(f.search == "" || anyContains(f.search, r.LongURL, r.Key.Code, r.Title, c.Domains.ByID(r.Key.Domain).Name) ||
			anyContains(f.search, r.Tags...))
}

// anyContains ignores letter case.
func anyContains(part string, texts ...string) bool {
	part = strings.ToLower(part)
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(strings.ToLower(text), part) })
}
