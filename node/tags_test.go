package node_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	api "ringlet/client/wire"
)

// listsTags checks each query's tags, read in one page and one by one.
func (s *server) listsTags(queries map[string]string) {
	s.t.Helper()
	for q, want := range queries {
		for _, limit := range []string{"50", "1"} {
			var names []string
			for query := (url.Values{"q": {q}, "limit": {limit}}); ; {
				page := decode[api.Tags](s.call(http.MethodGet, "/api/v1/tags?"+query.Encode(), nil).is(200))
				for _, tag := range page.Tags {
					names = append(names, tag.Name)
				}
				if page.Next == nil {
					break
				}
				query.Set("cursor", *page.Next)
			}
			equal(s.t, "the tags for "+q, strings.Join(names, "|"), want)
		}
	}
}

func TestTagsAreListedLastUsedFirst(t *testing.T) {
	t.Parallel()
	s := start(t)
	equal(t, "no tags", decode[object](s.call(http.MethodGet, "/api/v1/tags", nil)), object{"tags": []any{}, "next": nil})
	tagged := func(alias, tag string) { s.create(object{"alias": alias, "longUrl": page, "tags": []string{tag}}) }
	tagged("a", "Été 2027")
	tagged("b", "BlackFriday")
	s.batch([]any{object{"longUrl": page, "tags": []string{"春のセール"}}})
	tagged("c", "Été 2027")
	s.listsTags(map[string]string{
		"": "Été 2027|春のセール|BlackFriday", "ETE": "Été 2027", "2027 été": "Été 2027",
		"frid": "BlackFriday", "セー": "春のセール", "x": "",
	})

	s.edit("b", object{"title": "no new tag"}).is(200)
	s.listsTags(map[string]string{"": "Été 2027|春のセール|BlackFriday"})
	s.edit("b", object{"tags": []string{"autumn"}}).is(200)
	s.delete("a").is(204)
	s.delete("c").is(204)
	s.listsTags(map[string]string{"": "autumn|春のセール", "ete": ""})
	s.clock.advance(time.Hour)
	s.call(http.MethodPost, linksPath+"/a/restore", object{}).is(200)
	s.listsTags(map[string]string{"": "Été 2027|autumn|春のセール"})

	s.call(http.MethodPost, "/api/v1/keys", object{"name": "k", "workspace": "sales", "scopes": []string{"read"}}).is(201)
	s.call(http.MethodPost, linksPath+"/b/move", object{"workspace": "sales"}).is(200)
	s.listsTags(map[string]string{"autumn": ""})
	moved := decode[api.Tags](s.call(http.MethodGet, "/api/v1/tags", nil, api.HeaderWorkspace, "sales"))
	equal(t, "the other workspace's tags", len(moved.Tags), 1)
	s.call(http.MethodGet, "/api/v1/tags?cursor=x", nil).refused(422, "cursor")
}
