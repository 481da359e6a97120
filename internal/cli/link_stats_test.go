package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
)

const firefox = "Mozilla/5.0 (X11; Linux x86_64; rv:128.0) Gecko/20100101 Firefox/128.0"

func click(t *testing.T, shortURL, agent, referrer string) {
	t.Helper()
	visit(t, shortURL, "User-Agent: "+agent, "Referer: "+referrer)
}

// squeeze turns aligned columns into words.
func squeeze(text string) string { return strings.Join(strings.Fields(text), " ") }

func TestStats(t *testing.T) {
	t.Parallel()
	u := newUser(t).with("TZ=Asia/Kolkata")
	u.serve()
	a := u.ok("link", "create", "https://example.com/a", "--alias", "a", "--tag", "t")
	b := u.ok("link", "create", "https://example.com/b", "--alias", "b", "--tag", "t")
	contains(t, squeeze(u.ok("link", "stats", "a")), "Clicks: 0 Bots: 0")
	for _, referrer := range []string{"https://news.example/1", "https://news.example/2", "https://news.example/3", ""} {
		click(t, a, firefox, referrer)
	}
	click(t, a, "Slackbot-LinkExpanding 1.0", "")
	click(t, b, firefox, "")
	stats := func(args ...string) wire.Stats {
		return decode[wire.Stats](t, u.ok(append([]string{"link", "stats", "--json"}, args...)...))
	}
	poll(t, "the clicks are counted", func() bool {
		tag, one := stats("--tag", "t"), stats("a")
		return tag.Clicks == 5 && tag.Bots == 1 && *tag.Links == 2 && one.Clicks == 4 && one.Bots == 1 && *u.link("get", "a").Clicks == 4
	})

	contains(t, squeeze(u.with("RINGLET_TAG=t").ok("link", "stats", a, "--from", "5d", "--top", "1")), "Link: a", "(Asia/Kolkata)",
		"Clicks: 4 Bots: 1", "Clicks per day", "··", "█", "news.example 3 75.0% (1 more) 1 25.0%", "linux 4 100.0%", "Firefox 4 100.0%")
	lacks(t, u.ok("link", "stats", "a"), "DESTINATION")
	contains(t, squeeze(u.ok("link", "stats", "--tag", "t", "--tz", "UTC")),
		"Tag: t (2 links)", "(UTC)", "Clicks: 5", "Clicks per hour", "█",
		"DESTINATION 4 80.0% https://example.com/a 1 20.0% https://example.com/b")
	contains(t, squeeze(u.ok("link", "stats", "a", "--from", "2026-01-01", "--to", "2026-01-02")),
		"2026-01-01 to 2026-01-02", "Clicks: 0 (4 in all time)")
	if s := stats("a", "--from", "2026-01-01", "--to", "2026-01-01", "--unit", "hour"); len(s.Series) != 24 {
		t.Errorf("a day has %d hours", len(s.Series))
	}
	contains(t, u.fails(ExitFailure, "link", "stats", "a", "--tz", "Mars/Olympus"), "Mars/Olympus")
	contains(t, squeeze(u.ok("link", "get", "a")), "Clicks: 4")
	contains(t, squeeze(u.ok("link", "list")), "b active 1", "a active 4")
}

func TestSparklineFitsAndKeepsEveryClick(t *testing.T) {
	start := time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC)
	u := newUser(t).with("COLUMNS=60")
	for _, days := range []int{2, 59, 60, 61, 365, 10_000} {
		stats := wire.Stats{Unit: "day", Clicks: 1001}
		for i := range days {
			stats.Series = append(stats.Series, wire.Point{Time: start.AddDate(0, 0, i)})
		}
		stats.Series[0].Clicks = 1
		stats.Series[days-1].Clicks = 1000
		u.stub(answerJSON(stats))
		out := u.ok("link", "stats", "a")
		per := (days + 59) / 60
		contains(t, out, "at most 1,000", "\n▁"+strings.Repeat("·", (days+per-1)/per-2)+"█\n")
		for line := range strings.SplitSeq(out, "\n") {
			if utf8.RuneCountInString(line) > 60 {
				t.Errorf("%d days: too wide: %s", days, line)
			}
		}
	}
}

func TestStatsFromTheServerAreEscaped(t *testing.T) {
	u := newUser(t)
	const stats = `{"clicks":1,"unit":T,"tz":T,"series":[{"clicks":1},{}],"referrers":[{"name":T,"clicks":1}],
		"destinations":[{"name":T,"clicks":1},{"name":T,"clicks":1}]}`
	u.stub(answer(strings.ReplaceAll(stats, "T", `"\u001b[2J"`)))
	out := u.ok("link", "stats", "a")
	contains(t, out, `\x1b[2J`)
	lacks(t, out, "\x1b")
}

func TestLocalZone(t *testing.T) {
	linked, copied := t.TempDir(), t.TempDir()
	if err := os.Symlink("../usr/share/zoneinfo/America/Sao_Paulo", filepath.Join(linked, "localtime")); err != nil {
		t.Fatal(err)
	}
	writeFile(t, filepath.Join(copied, "timezone"), "Europe/Oslo\n")
	for _, c := range []struct{ tz, etc, want string }{
		{"Asia/Kolkata", linked, "Asia/Kolkata"},
		{":/usr/share/zoneinfo/posix/Asia/Tokyo", linked, "Asia/Tokyo"},
		{fmt.Sprint(":", filepath.Join(linked, "localtime")), copied, "America/Sao_Paulo"},
		{"", linked, "America/Sao_Paulo"},
		{"", copied, "Europe/Oslo"},
		{"", t.TempDir(), "UTC"},
		{"CET-1CEST", linked, "UTC"},
	} {
		if got := console.LocalZone(func(string) string { return c.tz }, c.etc); got != c.want {
			t.Errorf("TZ=%q: %s, want %s", c.tz, got, c.want)
		}
	}
}
