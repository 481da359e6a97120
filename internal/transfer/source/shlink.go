package source

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"
)

var shlink = dialect{
	example: "https://s.example.org", keyName: "API key", keyHeader: "X-Api-Key",
	apiPath:   regexp.MustCompile(`/rest(/v\d+)?(/short-urls|/health)?$`),
	idMembers: []string{"domain", "shortCode", "shortUrl"}, urlMember: "shortUrl",
	list: listShlink, complete: addShlinkRules,
}

func listShlink(ctx context.Context, f *Fetch) error {
	path := "/rest/v3/short-urls"
	return f.walk(ctx, func(ctx context.Context, offset, size int) (page, error) {
		got, err := f.shlinkPage(ctx, path, offset/size+1, size)
		if f.Count() == 0 && statusOf(err) == http.StatusNotFound {
			path = "/rest/v2/short-urls" // before Shlink 3.3
			return f.shlinkPage(ctx, path, 1, size)
		}
		if offset > 0 && statusOf(err) != 0 {
			// The last page may have gone with its links.
			first, firstErr := f.shlinkPage(ctx, path, 1, size)
			if firstErr == nil && first.total > 0 && first.total <= offset {
				return page{total: first.total}, nil
			}
		}
		return got, err
	}, 500, 701, 2003, 9001, 30011)
}

func (f *Fetch) shlinkPage(ctx context.Context, path string, number, size int) (page, error) {
	var answer struct {
		ShortURLs struct {
			Data       []object
			Pagination struct{ PagesCount, TotalItems count }
		}
	}
	query := url.Values{"page": {strconv.Itoa(number)}, "itemsPerPage": {strconv.Itoa(size)}}
	if err := f.api.call(ctx, request{path: path, query: query}, &answer); err != nil {
		return page{}, err
	}
	links, paging := answer.ShortURLs.Data, answer.ShortURLs.Pagination
	if links == nil {
		return page{}, f.api.unexpected(notAList)
	}
	got := page{links: links, next: number * size, total: int(paging.TotalItems)}
	if number == 1 {
		got.next = len(links)
	}
	got.last = paging.PagesCount > 0 && number >= int(paging.PagesCount)
	return got, nil
}

// addShlinkRules asks for the rules of each link that may have some. They came with Shlink 4.0, and hasRedirectRules with 4.3.
func addShlinkRules(ctx context.Context, f *Fetch) error {
	beforeRules := false
	var withheld error
	err := f.rewrite("the redirect rules", func(link object) error {
		if link["redirectRules"] != nil {
			return nil
		}
		link["redirectRules"] = json.RawMessage("[]")
		if beforeRules || string(link["hasRedirectRules"]) == "false" {
			return ctx.Err()
		}
		rules, err := f.shlinkRules(ctx, link)
		switch {
		case statusOf(err) != http.StatusNotFound:
			link["redirectRules"] = rules
			return err
		case link["hasRedirectRules"] == nil:
			beforeRules = link["visitsCount"] != nil // which Shlink 4 dropped
		case !isDeletedInShlink(err):
			withheld = fmt.Errorf("the rules of %.200s are missing, as are those of any other link with a warning: %w", link.text("shortUrl"), err)
		}
		return nil
	})
	if withheld != nil {
		f.gaps = append(f.gaps, withheld)
	}
	return err
}

func isDeletedInShlink(err error) bool {
	r, ok := errors.AsType[*refusal](err)
	return ok && strings.HasSuffix(r.kind, "/short-url-not-found")
}

func (f *Fetch) shlinkRules(ctx context.Context, link object) (json.RawMessage, error) {
	query := url.Values{}
	if domain := link.text("domain"); domain != "" {
		query.Set("domain", domain)
	}
	var answer object
	ask := func(code string) error {
		return f.api.call(ctx, request{path: "/rest/v3/short-urls/" + code + "/redirect-rules", query: query}, &answer)
	}
	// Web servers differ in whether a slash in a code must be escaped.
	code := link.text("shortCode")
	err := ask(escapeSegments(code))
	if statusOf(err) == http.StatusNotFound && url.PathEscape(code) != escapeSegments(code) {
		err = ask(url.PathEscape(code))
	}
	if answer["redirectRules"] == nil {
		return nil, cmp.Or[error](err, f.api.unexpected("something other than a link's rules"))
	}
	return answer["redirectRules"], err
}
