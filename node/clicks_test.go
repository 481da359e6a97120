package node_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"ringlet/internal/store/storetest"
	"ringlet/node"
	"ringlet/test/mmdb"
)

const iPhone = "Mozilla/5.0 (iPhone; CPU iPhone OS 18_5 like Mac OS X) AppleWebKit/605.1.15 (KHTML, like Gecko) " +
	"Version/18.5 Mobile/15E148 Safari/604.1"

type share struct {
	Name   string
	Clicks int
}

type point struct {
	Time         string
	Clicks, Bots int
}

type stats struct {
	Clicks, Bots, TotalClicks, Links, ImportedClicks int
	Series                                           []point
	Countries, Referrers, Devices, Browsers, Regions []share
	Systems, Destinations                            []share
}

// click opens a path as a person would.
func (s *server) click(path string, headers ...string) reply {
	return s.visit(path, append([]string{"User-Agent", storetest.Browser}, headers...)...)
}

// stats waits until a subject has a number of visits, and checks that its parts add up.
func (s *server) stats(subject, query string, visits int) (got stats) {
	s.t.Helper()
	eventually(s.t, fmt.Sprint(subject, " has ", visits, " visits"), func() bool {
		got = decode[stats](s.call(http.MethodGet, "/api/v1/"+subject+"/stats?"+query, nil).is(200))
		return got.Clicks+got.Bots >= visits
	})
	equal(s.t, "visits", got.Clicks+got.Bots, visits)
	for _, shares := range [][]share{got.Countries, got.Referrers, got.Devices, got.Browsers, got.Regions, got.Systems, got.Destinations} {
		sum := 0
		for _, each := range shares {
			sum += each.Clicks
		}
		equal(s.t, fmt.Sprint("the sum of ", shares), sum, got.Clicks)
	}
	return got
}

func TestClicksAreCountedAndBotsApart(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a", "tags": []string{"sms"}})
	s.create(object{"longUrl": page, "alias": "b", "tags": []string{"sms", "x/y"}})
	s.create(object{"longUrl": page, "alias": "quiet", "tags": []string{"sms"}})
	var clients sync.WaitGroup
	for range 50 {
		clients.Go(func() {
			for range 20 {
				s.click("a", "Referer", "https://News.example:8443/story?id=1")
			}
		})
	}
	clients.Wait()
	s.click("b.", "User-Agent", iPhone)
	longReferrer := "https://long.example/" + strings.Repeat("r", 4000)
	s.click("api/v1/b", "Referer", longReferrer, "User-Agent", storetest.Browser+strings.Repeat(" x", 1000)).leadsTo(page)
	s.click("b", "Referer", "https://<script>/")
	s.click("b+").is(200)
	s.click("b", "User-Agent", "Slackbot-LinkExpanding 1.0 (+https://api.slack.com/robots)").leadsTo(page)
	s.send(http.MethodHead, s.node.URL()+"/b", nil, "User-Agent", iPhone).leadsTo(page)

	a := s.stats("links/a", "", 1000)
	equal(t, "a", a, stats{
		Clicks: 1000, TotalClicks: 1000, Series: []point{{"2027-03-01T00:00:00Z", 1000, 0}}, Countries: []share{{"unknown", 1000}},
		Referrers: []share{{"news.example", 1000}}, Devices: []share{{"desktop", 1000}},
		Browsers: []share{{"Chrome", 1000}}, Regions: []share{{"local", 1000}},
		Systems: []share{{"windows", 1000}}, Destinations: []share{{page, 1000}},
	})
	b := s.stats("links/b", "", 5)
	equal(t, "bots", b.Bots, 2)
	equal(t, "referrers", b.Referrers, []share{{"direct", 1}, {"long.example", 1}, {"other", 1}})
	equal(t, "devices", b.Devices, []share{{"desktop", 2}, {"mobile", 1}})
	equal(t, "links with the tag", s.stats("tags/sms", "", 1005).Links, 3)
	s.stats("tags/x%2Fy", "", 5)
	equal(t, "an unused tag", s.stats("tags/none", "", 0).Links, 0)

	type counted struct{ Clicks int }
	equal(t, "listed", decode[struct{ Links []counted }](s.call(http.MethodGet, linksPath, nil)).Links, []counted{{0}, {3}, {1000}})
	s.delete("a").is(204)
	s.create(object{"longUrl": otherPage, "alias": "a"})
	s.stats("links/a", "", 0)
	equal(t, "dropped", s.metric("ringlet_clicks_dropped_total"), 0)
}

func TestDaysAreTheReaders(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a"})
	for _, at := range []string{"2027-03-21T02:00:00Z", "2027-03-21T18:29:59Z", "2027-03-21T18:30:00Z"} {
		moment, _ := time.Parse(time.RFC3339, at)
		s.clock.holdAt(moment)
		s.click("a")
	}
	equal(t, "New York", s.stats("links/a", "tz=America/New_York", 3).Series,
		[]point{{"2027-03-20T00:00:00-04:00", 1, 0}, {"2027-03-21T00:00:00-04:00", 2, 0}})
	equal(t, "Kolkata", s.stats("links/a", "tz=Asia/Kolkata", 3).Series,
		[]point{{"2027-03-21T00:00:00+05:30", 2, 0}, {"2027-03-22T00:00:00+05:30", 1, 0}})
	equal(t, "hours", len(s.stats("links/a", "tz=Asia/Kolkata&from=2027-03-21&to=2027-03-21&unit=hour", 2).Series), 24)
	equal(t, "a short day", len(s.stats("links/a", "tz=America/New_York&from=2027-03-14&to=2027-03-14&unit=hour", 0).Series), 23)
	equal(t, "a long day", len(s.stats("links/a", "tz=America/New_York&from=2027-11-07&to=2027-11-07&unit=hour", 0).Series), 25)
	equal(t, "a day without a midnight", s.stats("links/a", "tz=America/Havana&from=2027-03-14&to=2027-03-14", 0).Series,
		[]point{{"2027-03-14T01:00:00-04:00", 0, 0}})
	s.stats("links/a", "from=2027-03-22T00:00:00+05:30", 1)
	s.stats("links/a", "from=1999-01-01&to=2001-01-01", 0)
	for query, cause := range map[string]string{
		"tz=Mars": "tz", "tz=Local": "tz", "from=soon": "from", "unit=week": "unit",
		"from=2027-03-02&to=2027-02-01": "before", "to=8000-01-01&from=2027-01-01": "10,000",
	} {
		s.call(http.MethodGet, linksPath+"/a/stats?"+query, nil).refused(422, cause)
	}
}

func TestCountriesComeThroughTrustedProxiesAndNoAddressIsKept(t *testing.T) {
	t.Parallel()
	database := filepath.Join(t.TempDir(), "countries.mmdb")
	mmdb.Write(t, database, 6, mmdb.Records{
		"203.0.113.0/24": mmdb.Nested("JP"), "198.51.100.0/24": mmdb.Nested("BR"), "127.0.0.0/8": mmdb.Nested("IS"),
	})
	for proxies, want := range map[string][]share{"127.0.0.1,10.0.0.0/8": {{"JP", 3}, {"DE", 1}}, "10.0.0.0/8": {{"IS", 4}}} {
		t.Run(proxies, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			s := start(t, func(c *node.Config) {
				c.TrustedProxies, c.GeoIP, c.DataDir = strings.Split(proxies, ","), database, dir
			})
			s.create(object{"longUrl": page, "alias": "a"})
			s.click("a", "X-Forwarded-For", "203.0.113.7, 10.0.0.3")
			s.click("a", "X-Forwarded-For", "198.51.100.1, 203.0.113.7:4711")
			s.click("a", "X-Forwarded-For", "203.0.113.7", "CF-IPCountry", "XX")
			s.click("a", "X-Forwarded-For", "203.0.113.7", "CF-IPCountry", "de")
			equal(t, "countries", s.stats("links/a", "", 4).Countries, want)
			s.stop()
			equal(t, "walk", filepath.WalkDir(dir, func(path string, _ fs.DirEntry, err error) error {
				stored, _ := os.ReadFile(path)
				if strings.Contains(string(stored), "203.0.113") || strings.Contains(string(stored), "\xcb\x00\x71\x07") {
					t.Errorf("%s holds the address", path)
				}
				return err
			}), nil)
		})
	}
}

func TestCountriesNeedNoSetUp(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a"})
	const munich, tokyo = "129.187.0.1", "2001:200::1"
	for _, address := range []string{munich, munich, "::ffff:" + munich, tokyo, tokyo, "192.0.2.1"} {
		s.click("a", "X-Forwarded-For", address)
	}
	s.click("a", "X-Forwarded-For", munich, "CF-IPCountry", "JP")
	s.click("a", "X-Forwarded-For", munich, "CF-IPCountry", "XX")
	equal(t, "countries", s.stats("links/a", "", 8).Countries, []share{{"DE", 4}, {"JP", 3}, {"unknown", 1}})
}

func TestReferrersAreCapped(t *testing.T) {
	t.Parallel()
	s := start(t)
	s.create(object{"longUrl": page, "alias": "a"})
	for i := range 500 {
		s.click("a", "Referer", fmt.Sprintf("https://site%d.example/", i))
		s.click("a", "Referer", "https://big.example/")
	}
	got := s.stats("links/a", "", 1000).Referrers
	if len(got) > 101 || got[0] != (share{"big.example", 500}) || got[1].Name != "other" {
		t.Fatalf("%d referrers: %v", len(got), got[:2])
	}
}

func TestTotalsOutliveAStopAndTheRetention(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	settings := func(c *node.Config) { c.DataDir, c.StatsRetention = dir, 30*day }
	s := start(t, settings)
	s.create(object{"longUrl": page, "alias": "a"})
	s.click("a", "Referer", "https://old.example/")
	s.stop()

	s = start(t, settings)
	equal(t, "referrers", s.stats("links/a", "", 1).Referrers, []share{{"old.example", 1}})
	s.clock.advance(32 * day)
	s.click("a")
	equal(t, "referrers", s.stats("links/a", "", 2).Referrers, []share{{"direct", 1}, {"other", 1}})
	equal(t, "total", s.stats("links/a", "from=2027-01-01", 1).TotalClicks, 2)
}
