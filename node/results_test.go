package node_test

import (
	"encoding/csv"
	"fmt"
	"net/http"
	"reflect"
	"strings"
	"testing"
	"time"

	api "ringlet/client/wire"
)

// results waits until a tag's statistics give its links, clicked links and imported clicks.
func (s *server) results(want ...int64) {
	const tag = "sms"
	s.t.Helper()
	eventually(s.t, fmt.Sprint(tag, " has the figures ", want), func() bool {
		got := decode[api.Stats](s.call(http.MethodGet, "/api/v1/tags/"+tag+"/stats", nil).is(200))
		return reflect.DeepEqual([]int64{*got.Links, *got.ClickedLinks, *got.ImportedClicks}, want)
	})
}

// everyCode follows a listing to its end.
func (s *server) everyCode(query string) (codes []string) {
	s.t.Helper()
	for cursor := new(""); cursor != nil; {
		page := decode[api.LinkPage](s.call(http.MethodGet, linksPath+"?"+query+"&cursor="+*cursor, nil).is(200))
		for _, l := range page.Links {
			codes = append(codes, l.Code)
		}
		cursor = page.Next
	}
	return codes
}

func TestWhoClickedIsCountedListedAndDownloaded(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.clock.advance(5 * time.Minute)
	for _, recipient := range [][2]string{{"a", "007"}, {"b", "+33 6 12"}, {"c", "=cmd()"}, {"d", "Zoë, \"Z\""}} {
		s.create(object{"longUrl": page, "alias": recipient[0], "ref": recipient[1], "tags": []string{"sms"}})
	}
	old := object{"longUrl": page, "code": "old", "importedClicks": 40, "tags": []string{"sms"}}
	s.call(http.MethodPost, "/api/v1/imports", object{"links": []object{old}}).is(200)
	s.click("a")
	s.clock.advance(time.Hour)
	s.click("a")
	s.click("c")
	s.click("b", "User-Agent", "Slackbot-LinkExpanding 1.0")
	s.stats("tags/sms", "", 4)
	s.results(5, 2, 40)

	equal(t, "clicked", s.everyCode("tag=sms&clicked=true&limit=1"), []string{"c", "a"})
	equal(t, "not clicked", s.everyCode("tag=sms&clicked=false&limit=1"), []string{"old", "d", "b"})
	equal(t, "by ref", s.everyCode("tag=sms&clicked=false&ref=007"), nil)
	s.call(http.MethodGet, linksPath+"?clicked=true", nil).refused(422, "tag")
	s.call(http.MethodGet, linksPath+"?tag=sms&clicked=yes", nil).refused(422, "clicked")

	a := decode[api.Link](s.call(http.MethodGet, linksPath+"/a", nil).is(200))
	equal(t, "first click", *a.FirstClickAt, a.CreatedAt)
	equal(t, "last click", a.LastClickAt.Format(time.RFC3339), "2027-03-01T01:00:00Z")

	download := func(query string) (rows []string) {
		text := s.call(http.MethodGet, "/api/v1/tags/sms/clicks.csv"+query, nil).is(200).body
		records, err := csv.NewReader(strings.NewReader(strings.Replace(text, "\ufeff", "BOM ", 1))).ReadAll()
		equal(t, "reading the file", err, nil)
		for _, cells := range records {
			rows = append(rows, strings.Join(cells, "|"))
		}
		return rows
	}
	const header = "ref|shortUrl|longUrl|clicks|importedClicks|firstClickAt|lastClickAt"
	equal(t, "the file of who clicked", download("?clicked=true"), []string{
		header,
		"'=cmd()|" + baseURL + "/c|" + page + "|1|0|2027-03-01T01:00:00Z|2027-03-01T01:00:00Z",
		"007|" + baseURL + "/a|" + page + "|2|0|" + a.CreatedAt.Format(time.RFC3339Nano) + "|2027-03-01T01:00:00Z",
	})
	equal(t, "the file of who did not", download("?clicked=false"), []string{
		"BOM " + header,
		"|" + baseURL + "/old|" + page + "|0|40||",
		`Zoë, "Z"|` + baseURL + "/d|" + page + "|0|0||",
		"+33 6 12|" + baseURL + "/b|" + page + "|0|0||",
	})
	equal(t, "rows of all", len(download("")), 6)

	s.delete("a").is(204)
	s.delete("old").is(204)
	s.results(3, 1, 0)
	s.call(http.MethodPost, linksPath+"/a/restore", object{}).is(200)
	s.results(4, 2, 0)
}

func TestWhoDidNotClickIsFoundWhenNearlyAllDid(t *testing.T) {
	t.Parallel()
	s := start(t)
	for range 3 {
		batch := make([]object, 800)
		for i := range batch {
			batch[i] = object{"longUrl": page, "tags": []string{"sms"}}
		}
		s.call(http.MethodPost, linksPath+"/batch", object{"links": batch}).is(200)
	}
	var quiet []string
	for i, code := range s.everyCode("tag=sms&limit=1000") {
		if i == 5 || i == 2399 {
			quiet = append(quiet, code)
		} else {
			s.click(code)
		}
	}
	favourite := s.everyCode("tag=sms&limit=1000")[2000]
	for range 50 { // a ranking is sure only of a link with over a hundredth of the clicks
		s.click(favourite)
	}
	s.stats("tags/sms", "", 2398+50)
	s.results(2400, 2398, 0)
	equal(t, "not clicked", s.everyCode("tag=sms&clicked=false"), quiet)
	file := s.call(http.MethodGet, "/api/v1/tags/sms/clicks.csv?clicked=true", nil).is(200).body
	equal(t, "rows", strings.Count(file, "\n"), 1+2398)

	workspace := decode[api.Stats](s.call(http.MethodGet, "/api/v1/stats", nil).is(200))
	equal(t, "top links", len(workspace.TopLinks), 10)
	equal(t, "the top link", workspace.TopLinks[0].Code, favourite)
	equal(t, "approximate", workspace.Approximate, true)
}

func TestAWorkspaceRanksItsLinksAndTags(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.newKey(object{"workspace": "other", "scopes": []string{"read"}})
	for code, tag := range map[string]string{"a": "spring", "b": "spring", "c": "summer", "gone": "secret", "moved": "theirs"} {
		s.create(object{"longUrl": page, "alias": code, "tags": []string{tag}})
	}
	ranked := func(query string, headers ...string) string {
		got := decode[api.Stats](s.call(http.MethodGet, "/api/v1/stats?"+query, nil, headers...).is(200))
		text := fmt.Sprint(got.Clicks, " ", got.Bots, " ", got.Approximate, " ", got.CountedSince, " ", got.TopTags)
		for _, l := range got.TopLinks {
			text += fmt.Sprint(" ", l.Code, ":", l.Clicks)
		}
		return text
	}
	equal(t, "before any click", ranked(""), "0 0 false <nil> []")
	for code := range strings.FieldsSeq("a a a a b gone moved") {
		s.click(code)
	}
	s.clock.advance(day)
	for code := range strings.FieldsSeq("b c c c") {
		s.click(code)
	}
	s.click("a", "User-Agent", "curl/8.0")
	s.stats("links/a", "", 5)
	s.delete("gone").is(204)
	s.call(http.MethodPost, linksPath+"/moved/move", object{"workspace": "other"}).is(200)

	equal(t, "all time", ranked(""), "11 1 false <nil> [{spring 6} {summer 3}] a:4 c:3 b:2")
	equal(t, "the second day", ranked("from=2027-03-02"), "4 1 false <nil> [{summer 3} {spring 1}] c:3 b:1")
	equal(t, "another workspace", ranked("", api.HeaderWorkspace, "other"), "0 0 false <nil> []")
}
