package cli

import (
	"fmt"
	"testing"
)

func TestNoClosedLinkComesInLive(t *testing.T) {
	t.Parallel()
	u, _ := importer(t, "--base-url", "https://s.test")
	for tag, c := range map[string]struct {
		content string
		want    []string
	}{
		"short URL last": {
			"id,owner,longUrl,clicks,disabled,validUntil,shortUrl\n1,ann,https://a.test/,44,true,2031-01-01,https://s.test/a1\n",
			[]string{"a1 until=2031-01-01T00 clicks=44 disabled"},
		},
		"short URL last after an ID": {
			"id,longUrl,password,shortUrl\n1,https://a.test/,hunter2,https://s.test/b1\n", []string{"b1 disabled"},
		},
		"short URL last in JSON": {
			`[{"owner":"ann","destination":"https://a.test/","status":"inactive","shortUrl":"s.test/c1"}]`, []string{"c1 disabled"},
		},
		"statuses": {
			"code,url,status\nd1,https://a.test/,Not active\nd2,https://a.test/,0\nd3,https://a.test/,Password protected\nd4,https://a.test/,1\n",
			[]string{"d1 disabled", "d2 disabled", "d3 disabled", "d4"},
		},
		"a password that reads like a no": {
			`[{"domain":"s.test","key":"e1","url":"https://a.test/","clicks":0,"password":"none"},
			  {"domain":"s.test","key":"e2","url":"https://a.test/","clicks":0,"password":null}]`,
			[]string{"e1 forwards disabled", "e2 forwards"},
		},
		"no limit": {
			"alias,longUrl,maxClicks,private\nf1,https://a.test/,unlimited,public\nf2,https://a.test/,-1,\nf3,https://a.test/,5,\n",
			[]string{"f1", "f2", "f3 used=0/5"},
		},
		"stopped by its server": {
			"code,shortUrl,longUrl,createdAt,redirect,state\ng0,https://s.test/g0,https://a.test/,,302,blocked\n" +
				"g1,https://s.test/g1,https://a.test/,,302,domain-removed\ng2,https://s.test/g2,https://a.test/,,302,scheduled\n",
			[]string{"g0 disabled", "g1 disabled", "g2"},
		},
	} {
		u.importText(ExitOK, c.content, "--tag", tag)
		u.expectSettings(tag, c.want...)
	}
	contains(t, fmt.Sprint(u.importText(ExitOK, "code,url,status\nh1,https://a.test/,In review\n").Warnings), "does not know")
}

func TestAColumnNamedDomainMayBeAboutSomethingElse(t *testing.T) {
	t.Parallel()
	u, _ := importer(t, "--base-url", "https://s.test")
	u.ok("domain", "add", "go.test")
	u.importText(ExitOK, "shortUrl,longUrl,domain\nhttps://go.test/a,https://shop.test/,shop.test\n")
	contains(t, u.ok("link", "get", "go.test/a"), "https://shop.test/")

	recipients := dataFile(t, "Name,Domain,URL\nAnn,acme.test,https://a.test/\n")
	contains(t, u.fails(ExitFailure, "import", recipients), `the column "Domain"`, "something else", "--domain")
}
