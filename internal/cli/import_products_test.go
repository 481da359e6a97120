package cli

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

// expectSettings compares the links under a tag, each written as its code and the settings that it has.
func (u *user) expectSettings(tag string, want ...string) {
	u.t.Helper()
	var got []string
	for _, l := range u.exported("--tag", tag) {
		line := l.Code
		add := func(has bool, text string) {
			if has {
				line += " " + text
			}
		}
		add(l.Title != "", "title="+l.Title)
		add(len(l.Tags) > 1, "tags="+strings.Join(l.Tags[:len(l.Tags)-1], "+"))
		add(l.StartsAt.Given, fmt.Sprintf("from=%.13s", l.StartsAt.Value))
		if l.ExpiresAt != nil {
			line += l.ExpiresAt.Format(" until=2006-01-02T15")
		}
		add(l.FallbackURL.Given, "then="+l.FallbackURL.Value)
		add(l.ImportedClicks > 0, fmt.Sprint("clicks=", l.ImportedClicks))
		add(l.ForwardQuery.Value, "forwards")
		if l.ClicksUsed != nil {
			line += fmt.Sprintf(" used=%d/%d", *l.ClicksUsed, l.MaxClicks.Value)
		}
		add(l.Disabled, "disabled")
		got = append(got, line)
	}
	if !slices.Equal(got, want) {
		u.t.Errorf("the links under %s are\n%s\nwant\n%s", tag, strings.Join(got, "\n"), strings.Join(want, "\n"))
	}
}

const phpMyAdminDump = `[
{"type":"header","version":"5.2.1","comment":"Export to JSON plugin for PHPMyAdmin"},
{"type":"database","name":"polr"},
{"type":"table","name":"clicks","database":"polr","data":
[
{"id":"1","ip":"192.0.2.9","referer":"https:\/\/news.test\/","link_id":"1","created_at":"2018-02-02 00:00:00"}
]
}
,{"type":"table","name":"links","database":"polr","data":
[
{"id":"1","short_url":"m1","long_url":"https:\/\/a.test\/1","clicks":"12","secret_key":"","is_disabled":"0"},
{"id":"2","short_url":"m2","long_url":"https:\/\/a.test\/2","clicks":"0","secret_key":"0a1f","is_disabled":"0"}
]
}
,{"type":"table","name":"users","database":"polr","data":
[
{"id":"1","username":"root","password":"hash","active":"1"}
]
}
]`

func TestImportKeepsWhatEachProductKnows(t *testing.T) {
	t.Parallel()
	u, _ := importer(t, "--base-url", "https://s.test")
	for tag, c := range map[string]struct {
		format, content string
		want, warns     []string
	}{
		"bitly-api": {"Bitly", `{"links":[
{"id":"s.test/b1","link":"https://s.test/b1","custom_bitlinks":["https:\/\/s.test\/b2"],"long_url":"https://a.test/","archived":true,
 "expiration_at":"2031-05-05T05:00:00+0000","deeplinks":[],"references":{"group":"g"}},
{"id":"s.test/b3","link":"https://s.test/b3","long_url":"https://a.test/","is_deleted":true}],
"pagination":{"next":"https://api.test/?search_after=x"}}`,
			[]string{"b1 until=2031-05-05T05", "b2 until=2031-05-05T05", "b3 disabled"},
			[]string{"lacks the history of clicks, click totals and tags", `ignored columns: "id", "archived" and "references"`,
				"points to a next one", `"b3" was deleted`}},
		"shlink-api": {"Shlink", `{"shortUrls":{"data":[
{"shortCode":"s1","longUrl":"https://a.test/","visitsSummary":{"total":31,"nonBots":30,"bots":1},"forwardQuery":false,
 "meta":{"validSince":"2020-01-01T02:00:00+02:00","validUntil":"2021-01-01T00:00:00+00:00","maxVisits":null},"crawlable":true},
{"shortCode":"s2","longUrl":"https://a.test/","meta":{"validSince":null,"validUntil":null,"maxVisits":5}},
{"shortCode":"s3","longUrl":"https://a.test/","hasRedirectRules":true}],"pagination":{"currentPage":1,"totalItems":40}}}`,
			[]string{"s1 from=2020-01-01T00 until=2021-01-01T00 clicks=31", "s2 forwards used=0/5", "s3 forwards"},
			[]string{`ignored columns: "crawlable"`, "40 links, and holds 3", `"s3" sent some visitors elsewhere`}},
		"shlink-csv": {"Shlink", "shortCode,shortUrl,longUrl\n%C3%A9t%C3%A9,https://s.test/été,a.test\n1%25,https://s.test/1%2525,a.test\n",
			[]string{"1%25 forwards", "été forwards"}, []string{"start times, expiries, limits on visits", "/rest/v3/short-urls"}},
		"dub-api": {"Dub", `[
{"domain":"s.test","key":"d1","url":"https://a.test/","shortLink":"https://s.test/d1","qrCode":"https://api.test/qr","password":null,
 "tags":[{"id":"t1","name":"ads, paid","color":"red"},{"id":"t2","name":"q3"},{"name":null}],"expiresAt":"2032-01-01T00:00:00.000Z",
 "expiredUrl":"https://a.test/over","clicks":8,"geo":null},
{"domain":"s.test","key":"d2","url":"https://a.test/","password":"hunter2"},
{"domain":"s.test","key":"d3","url":"https://a.test/","disabledAt":"2025-01-01T00:00:00.000Z"},
{"domain":"s.test","key":"xn--d4-9ia","url":"https://a.test/","shortLink":"https://s.test/d4é","geo":{"DE":"https://a.test/de"}}]`,
			[]string{"d1 tags=ads, paid+q3 until=2032-01-01T00 then=https://a.test/over clicks=8 forwards", "d2 forwards disabled",
				"d3 forwards disabled", "d4é forwards"},
			[]string{`ignored columns: "qrCode"`, `"d2" had a password`, `"d3" was disabled`}},
		"dub-table": {"Dub", "domain,key,url,expiresAt,expiredUrl,title,tags,clicks\ns.test,d5,a.test,null,null,null,null,2\n",
			[]string{"d5 clicks=2 forwards"}, []string{"passwords"}},
		"yourls-api": {"YOURLS", `{"links":{"link_1":{"shorturl":"https:\/\/s.test\/y1","url":"a.test","timestamp":null,"ip":"::1","clicks":"5"},
"link_2":{"shorturl":"https:\/\/s.test\/y2","url":"a.test","title":"Two"}},"stats":{"total_links":"2"},"statusCode":"200"}`,
			[]string{"y1 clicks=5", "y2 title=Two"}, []string{`ignored columns: "ip"`, "plugins"}},
		"polr": {"Polr", "short_url,long_url,secret_key,is_disabled\nna,a.test,,0\np2,a.test,NULL,1\np3,a.test,9f2c,0\n",
			[]string{"na", "p2 disabled", "p3 disabled"}, []string{`"p2" was disabled`, `"p3" needed a secret`}},
		"phpmyadmin": {"Polr", phpMyAdminDump, []string{"m1 clicks=12", "m2 disabled"}, []string{`ignored columns: "id"`}},
		"other": {"links", "slug,destination,Valid From,Expires,Views,Active,Max Clicks,Owner,\n" +
			"o1,a.test,2020-02-02,2033-03-03,4,yes,0,Al\no2,a.test,,,,no,,Bo\no3,a.test,,,,,10,Cy\n",
			[]string{"o1 from=2020-02-02T00 until=2033-03-03T00 clicks=4", "o2 disabled", "o3 used=0/10"}, []string{`ignored columns: "Owner"}`}},
	} {
		s := u.importText(ExitOK, c.content, "--tag", tag)
		if s.Format != c.format {
			t.Errorf("%s is read as %s", tag, s.Format)
		}
		contains(t, fmt.Sprint(s.Warnings), c.warns...)
		u.expectSettings(tag, c.want...)
	}
}

func TestImportCutsALongTitle(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	s := u.importText(ExitOK, "alias,url,title\nlong,a.test,"+strings.Repeat("語", 200)+"\n", "--tag", "t")
	contains(t, fmt.Sprint(s.Warnings), `"long" has a title of 600 bytes, which is cut`)
	u.expectSettings("t", "long title="+strings.Repeat("語", 170))
}

func TestImportNoticesWhatASpreadsheetRounded(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	s := u.importText(ExitOK, "Message ID,URL\n9.00218E+17,a.test\n9.00218E+17,a.test\n")
	contains(t, fmt.Sprint(s.Created, s.Warnings), "2 [{2 a spreadsheet has rounded the ref")
	expectCounts(t, u.importText(ExitFailure, "keyword,url\n1.00E+05,a.test\n1e5,a.test\n"), "1/0/1", 2)
}

func TestImportFailsARowWhoseSettingsCannotBeRead(t *testing.T) {
	t.Parallel()
	u, _ := importer(t, "--base-url", "https://s.test")
	expectCounts(t, u.importText(ExitFailure, "shortCode,longUrl,meta\na,a.test,{'maxVisits': 1}\n"), "0/0/1", 2)
	contains(t, fmt.Sprint(u.importText(ExitFailure, "domain,key,url\ns.test,_root,a.test\n").Problems), "--root-url")
}

func TestImportNamesTheColumnsThatItIgnores(t *testing.T) {
	t.Parallel()
	u, _ := importer(t)
	r := u.run(ExitOK, "import", dataFile(t, ",Name,Phone,URL,maxClicks\n1,Al,x,a.test,\n2,Bo,y,a.test,1\n"), "--tag", "t")
	contains(t, r.stderr, `Ignored columns: "column 1", "Name" and "Phone".`, `"maxClicks" for maxClicks`)

	late := numbered(`{"alias":"a%d","longUrl":"a.test"}`, 60) + `{"alias":"z","longUrl":"a.test","owner":"Al"}`
	contains(t, u.importPiped(ExitOK, late).stderr, `ignored columns: "owner"`)
}

func TestImportSaysWhenAClosedLinkIsAlreadyThereAndLive(t *testing.T) {
	t.Parallel()
	u, s := importer(t)
	u.ok("link", "create", "https://a.test/", "--alias", "live")
	const content = "keyword,url,clicks,password\nlive,https://a.test/,0,x\nclosed,https://a.test/,0,x\n"
	u.importText(ExitOK, content)
	warnings := fmt.Sprint(u.importText(ExitOK, content).Warnings)
	contains(t, warnings, "ringlet link edit "+s.url+"/live --disable")
	lacks(t, warnings, "/closed --disable")
}
