package shlink

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/links"
	"ringlet/internal/service/tags"
)

// maxTagsSent bounds a request's list of tags, each of which costs a read.
const maxTagsSent = 100

type tagInfo struct {
	name   string
	links  int64
	visits clicks.Count
}

func compareTagNames(a, b *tagInfo) int { return compareText(a.name, b.name) }

// readTags spells tags as Shlink does, in lower case and with hyphens for spaces, but for those that the workspace has as they are.
func (c *call) readTags(ctx context.Context, from *fields, field string, limit int) ([]string, error) {
	names := from.texts(field)
	if len(names) > limit {
		return nil, invalidf(field, "has more than %d tags", limit)
	}
	for i, name := range names {
		spelled := strings.ReplaceAll(strings.ToLower(name), " ", "-")
		if spelled != name && c.caller.Has(access.Read) {
			tagged, err := c.newestWithTag(ctx, name)
			if err != nil {
				return nil, err
			}
			if tagged != nil {
				continue
			}
		}
		names[i] = spelled
	}
	return names, nil
}

// newestWithTag returns nil if no link has the tag.
func (c *call) newestWithTag(ctx context.Context, name string) (*link.Record, error) {
	page, err := c.Links.List(ctx, c.caller, links.Query{Tag: name, Limit: 1, Partial: true})
	if err != nil || len(page.Links) == 0 {
		return nil, err
	}
	return &page.Links[0], nil
}

func (c *call) listTags(ctx context.Context) (any, error) {
	paging := readPaging(c.query, 0)
	order := readOrder(c.query, "tag", map[string]func(a, b *tagInfo) int{"tag": compareTagNames})
	search := c.query.text("searchTerm")
	if err := c.query.done(); err != nil {
		return nil, err
	}
	infos, err := c.listedTags(ctx, search)
	if err != nil {
		return nil, err
	}
	page, pagination := cutPage(paging, chooseTags(infos, search, order))
	return object{"tags": showPage(page, pagination, func(t *tagInfo) string { return t.name })}, nil
}

// tagStats adds up the visits of each tag's links, as Shlink does. If there are too many, it gives the tags' own counts.
func (c *call) tagStats(ctx context.Context) (any, error) {
	paging := readPaging(c.query, 0)
	order := readOrder(c.query, "tag", map[string]func(a, b *tagInfo) int{
		"tag":            compareTagNames,
		"shortUrlsCount": func(a, b *tagInfo) int { return cmp.Compare(a.links, b.links) },
		"visits":         func(a, b *tagInfo) int { return cmp.Compare(total(a.visits), total(b.visits)) },
		"nonBotVisits":   func(a, b *tagInfo) int { return cmp.Compare(a.visits.People, b.visits.People) },
	})
	search := c.query.text("searchTerm")
	if err := c.query.done(); err != nil {
		return nil, err
	}
	infos, err := c.summedTags(ctx)
	if errors.Is(err, errTooMany) {
		infos, err = c.countedTags(ctx, search)
	}
	if err != nil {
		return nil, err
	}
	page, pagination := cutPage(paging, chooseTags(infos, search, order))
	return object{"tags": showPage(page, pagination, func(t *tagInfo) object {
		return object{"tag": t.name, "shortUrlsCount": t.links, "visitsSummary": showVisits(t.visits)}
	})}, nil
}

func chooseTags(infos []*tagInfo, search string, by order[*tagInfo]) []*tagInfo {
	infos = slices.DeleteFunc(infos, func(t *tagInfo) bool { return !anyContains(search, t.name) })
	slices.SortFunc(infos, func(a, b *tagInfo) int { return cmp.Or(by.compare(a, b), compareTagNames(a, b)) })
	return infos
}

func (c *call) summedTags(ctx context.Context) ([]*tagInfo, error) {
	urls, err := c.loadAll(ctx)
	byName := map[string]*tagInfo{}
	for _, u := range urls {
		for _, name := range u.tags {
			if byName[name] == nil {
				byName[name] = &tagInfo{name: name}
			}
			byName[name].links++
			byName[name].visits.Add(u.visits)
		}
	}
	return slices.Collect(maps.Values(byName)), err
}

func (c *call) countedTags(ctx context.Context, search string) ([]*tagInfo, error) {
	infos, err := c.listedTags(ctx, search)
	if err != nil {
		return nil, err
	}
	names := make([]string, len(infos))
	for i, t := range infos {
		names[i] = t.name
	}
	counts, err := c.Stats.TagCounts(ctx, c.caller, names)
	for i, count := range counts {
		infos[i].visits = count
	}
	return infos, err
}

var errTooManyTags = invalidData("more than 10,000 tags would have to be read; narrow the list with searchTerm, or use Ringlet's own API")

// listedTags returns the workspace's tags without their visits. If there are too many, it returns those that the index finds for a search.
func (c *call) listedTags(ctx context.Context, search string) ([]*tagInfo, error) {
	infos, err := c.walkTags(ctx, "")
	if errors.Is(err, errTooManyTags) && search != "" {
		return c.walkTags(ctx, search)
	}
	return infos, err
}

func (c *call) walkTags(ctx context.Context, search string) (infos []*tagInfo, _ error) {
	q := tags.Query{Text: search, Limit: walkPage}
	for range maxWalked/walkPage + maxGaveUp {
		page, err := c.Tags.List(ctx, c.caller, q)
		if err != nil {
			return nil, err
		}
		for _, tag := range page.Tags {
			infos = append(infos, &tagInfo{name: tag.Name, links: tag.Links})
		}
		if len(infos) > maxWalked {
			break
		}
		if page.Next == (link.ID{}) {
			return infos, nil
		}
		q.Below = page.Next
	}
	return nil, errTooManyTags
}
