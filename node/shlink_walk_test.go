// The race detector makes 10,000 links slow, and the other tests of lists run the same code.

//go:build !race

package node_test

import "testing"

func TestShlinkWalksUpTo10000Links(t *testing.T) {
	t.Parallel()
	s := start(t)
	tagged := make([]any, 1000)
	for i := range tagged {
		tagged[i] = object{"longUrl": page, "tags": scopes("all")}
	}
	for range 10 {
		s.batch(tagged)
	}
	last := decode[shlinkList](s.rest("GET", "/short-urls?page=1000", nil).is(200)).ShortURLs
	equal(t, "the last page", []int{len(last.Data), last.Pagination.PagesCount, last.Pagination.TotalItems}, []int{10, 1000, 10_000})

	s.shorten(object{"longUrl": otherPage, "customSlug": "extra", "tags": scopes("all", "few")})
	s.rest("GET", "/short-urls", nil).fails(400, "invalid-data", "narrow the list")
	s.listsShortURLs(map[string]string{"tags[]=few": "extra", "searchTerm=other": "extra", "tags[]=all&tags[]=few&tagsMode=all": "extra"})
	s.rest("DELETE", "/tags?tags[]=few&tags[]=all", nil).isInvalid("tags")
	s.click("extra")
	s.stats("tags/few", "", 1)
	mentions(t, s.rest("GET", "/tags/stats", nil).is(200).body, `"shortUrlsCount":10001`, `"tag":"few","visitsSummary":{"bots":0,"nonBots":1`)
}
