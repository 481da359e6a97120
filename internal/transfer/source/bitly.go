package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
)

var bitly = dialect{
	example: "https://api-ssl.bitly.com", keyName: "access token", keyHeader: "Authorization", keyPrefix: "Bearer ",
	apiPath:   regexp.MustCompile(`/v4(/groups(/[^/]+(/bitlinks)?)?)?$`),
	idMembers: []string{"id", "link"}, urlMember: "link",
	list: listBitly, complete: addBitlyTotals,
}

// backHalvesInRow is how many custom back-halves an import takes from one row.
const backHalvesInRow = 10

type bitlyGroup struct{ GUID, Name string }

// listBitly reads the group that the URL names, or else all of them.
func listBitly(ctx context.Context, f *Fetch) error {
	if rest, named := strings.CutPrefix(f.givenPath, "/v4/groups/"); named {
		return f.listBitlyGroup(ctx, strings.TrimSuffix(rest, "/bitlinks"))
	}
	var answer struct{ Groups []bitlyGroup }
	if err := f.api.call(ctx, request{path: "/v4/groups"}, &answer); err != nil {
		return err
	}
	if answer.Groups == nil {
		return f.api.unexpected(notAList)
	}
	for _, group := range answer.Groups {
		err := f.listBitlyGroup(ctx, group.GUID)
		if statusOf(err) == http.StatusForbidden {
			f.gaps = append(f.gaps, fmt.Errorf("the links of the group %.100q are missing: %w; use the token of someone who may see them",
				cmp.Or(group.Name, group.GUID), err))
		} else if err != nil {
			return err
		}
	}
	return nil
}

// listBitlyGroup follows Bitly's cursor, which keeps its place while links are made and deleted.
func (f *Fetch) listBitlyGroup(ctx context.Context, guid string) error {
	r := request{path: "/v4/groups/" + url.PathEscape(guid) + "/bitlinks", query: url.Values{"size": {"100"}, "archived": {"both"}}}
	for asked := map[string]bool{}; ; {
		asked[r.query.Encode()] = true
		var answer struct {
			Links      []object
			Pagination *bitlyPaging
		}
		if err := f.api.call(ctx, r, &answer); err != nil {
			return err
		}
		if answer.Links == nil && answer.Pagination == nil {
			return f.api.unexpected(notAList)
		}
		for _, link := range answer.Links {
			if err := f.addBitlink(link); err != nil {
				return err
			}
		}
		f.Progress("the links", len(f.listedIn), 0)
		paging := cmp.Or(answer.Pagination, new(bitlyPaging))
		paging.advance(r.query)
		switch repeats := asked[r.query.Encode()]; {
		case repeats && paging.Next != "":
			return f.api.unexpected("a next page that it has given before")
		case repeats, paging.Next == "" && len(answer.Links) == 0:
			return nil
		}
	}
}

type bitlyPaging struct {
	Next        string
	SearchAfter string `json:"search_after"`
}

// advance turns a query to the next page, if there is one. Of that page's URL it takes only the place, so the key stays on its host.
func (p *bitlyPaging) advance(query url.Values) {
	_, rawQuery, _ := strings.Cut(p.Next, "?")
	next, _ := url.ParseQuery(rawQuery) // what can be read of it
	next.Del("archived")
	maps.Copy(query, next)
	if p.SearchAfter != "" {
		query.Set("search_after", p.SearchAfter)
	}
}

// addBitlink keeps a link once. Back-halves that do not fit its row go in further rows, which have no id and so get no total.
func (f *Fetch) addBitlink(link object) error {
	id := f.identify(link)
	if f.listedIn[id] > 0 {
		return nil
	}
	f.listedIn[id] = 1
	link["id"], _ = json.Marshal(cmp.Or(link.text("id"), withoutScheme(link.text("link")))) // a string cannot fail
	// Bitly leaves out what is not set, and an import takes a missing column to be unknown.
	for _, name := range []string{"title", "tags", "expiration_at", "deeplinks", "dynamic_routing"} {
		if link[name] == nil {
			link[name] = json.RawMessage("null")
		}
	}
	var custom []string
	if json.Unmarshal(link["custom_bitlinks"], &custom) != nil || len(custom) <= backHalvesInRow {
		return f.links.add(link)
	}
	for some := range slices.Chunk(custom, backHalvesInRow) {
		link["custom_bitlinks"], _ = json.Marshal(some) // strings cannot fail
		if err := f.links.add(link); err != nil {
			return err
		}
		delete(link, "id")
		delete(link, "link")
	}
	return nil
}

func withoutScheme(shortURL string) string {
	return strings.TrimPrefix(strings.TrimPrefix(shortURL, "https://"), "http://")
}

// addBitlyTotals asks for each link's clicks. The links matter more, so if Bitly stops giving totals, the rest go without.
func addBitlyTotals(ctx context.Context, f *Fetch) error {
	var stopped, refused error
	lacking := 0
	err := f.rewrite("the click totals", func(link object) error {
		if link.text("id") == "" {
			return nil
		}
		if stopped != nil {
			lacking++
			return ctx.Err()
		}
		err := f.addBitlyTotal(ctx, link)
		switch status := statusOf(err); {
		case err == nil, ctx.Err() != nil:
			return ctx.Err()
		case status == http.StatusForbidden, status == http.StatusNotFound, status == http.StatusGone:
			refused = err
		default:
			stopped = err
		}
		lacking++
		return nil
	})
	if err != nil || lacking == 0 {
		return err
	}
	what := fmt.Sprintf("the click totals of %d of the %d links are missing", lacking, f.Count())
	r, _ := errors.AsType[*refusal](stopped)
	switch {
	case stopped == nil:
		f.Warning(fmt.Errorf("%s: %w", what, refused))
	case statusOf(stopped) == http.StatusPaymentRequired:
		f.Warning(fmt.Errorf("%s, since the plan does not include them: %w", what, stopped))
	case r != nil && r.monthly:
		f.gaps = append(f.gaps, fmt.Errorf("%s: %w", what, f.api.explain(stopped)))
	default:
		f.gaps = append(f.gaps, fmt.Errorf("%s: %w. A later run with --update adds them", what, stopped))
	}
	return nil
}

func (f *Fetch) addBitlyTotal(ctx context.Context, link object) error {
	r := request{path: "/v4/bitlinks/" + escapeSegments(link.text("id")) + "/clicks/summary"}
	r.query = url.Values{"unit": {"month"}, "units": {"-1"}}
	var answer object
	if err := f.api.call(ctx, r, &answer); err != nil {
		return err
	}
	if answer["total_clicks"] == nil {
		return f.api.unexpected("something other than a total")
	}
	link["total_clicks"] = answer["total_clicks"]
	return nil
}
