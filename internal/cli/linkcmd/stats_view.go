package linkcmd

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/cli/console"
)

// nameWidth is the most characters of a referrer or other name that a top list shows.
const nameWidth = 40

// statsView lays stats out for a terminal of some width.
type statsView struct {
	*wire.Stats
	subject    [2]string
	top, width int
}

func (v *statsView) print(w io.Writer) error {
	var out bytes.Buffer
	t := console.Table{Out: &out}
	t.Row(v.subject[:]...)
	if n := len(v.Series); n > 0 {
		t.Row("Period:", fmt.Sprintf("%s (%s)", span(v.when(0), v.when(n-1)), v.TZ))
	}
	if links := valueOf(v.Links); links > 0 && v.ClickedLinks != nil {
		rate := console.Percent(float64(*v.ClickedLinks) / float64(links))
		if rate == console.Percent(0) && *v.ClickedLinks > 0 {
			rate = "under 0.1%"
		}
		t.Row("Clicked:", fmt.Sprintf("%s of %s (%s), at any time", console.Commas(*v.ClickedLinks), console.Count(links, "link"), rate))
	}
	t.Row("Clicks:", ofAllTime(v.Clicks, v.TotalClicks))
	t.Row("Bots:", ofAllTime(v.Bots, v.TotalBots))
	if imported := valueOf(v.ImportedClicks); imported > 0 {
		t.Row("Imported:", console.Count(imported, "more click")+", counted by another shortener")
	}
	_ = t.Flush() // writes to memory
	if v.CountedSince != nil {
		fmt.Fprintf(&out, "Clicks before %s are counted only for each link and tag.\n", console.FormatTime(*v.CountedSince, time.DateOnly))
	}
	if v.Clicks > 0 {
		v.writeSeries(&out)
		v.writeRankings(&out)
		v.writeLists(&out)
	}
	_, err := out.WriteTo(w)
	return err
}

func span(first, last string) string {
	if first == last {
		return first
	}
	return first + " to " + last
}

func ofAllTime(n, total int64) string {
	if n == total {
		return console.Commas(n)
	}
	return fmt.Sprintf("%s (%s in all time)", console.Commas(n), console.Commas(total))
}

// when names a bucket in the zone of the stats, whose offset its time carries.
func (v *statsView) when(bucket int) string {
	layout := time.DateOnly
	if v.Unit == "hour" {
		layout += " 15:04"
	}
	return v.Series[bucket].Time.Format(layout)
}

// writeSeries draws a sparkline, with as many buckets to a column as make it fit.
func (v *statsView) writeSeries(out *bytes.Buffer) {
	n := len(v.Series)
	if n == 0 {
		return
	}
	per := (n + v.width - 1) / v.width
	sums := make([]int64, (n+per-1)/per)
	// If one column has fewer buckets, it is the oldest, so that the latest shows no false drop.
	short := len(sums)*per - n
	for i, bucket := range v.Series {
		sums[(i+short)/per] += bucket.Clicks
	}
	peak := slices.Max(sums)
	unit := v.Unit
	preposition := "on"
	if per > 1 {
		unit = console.Count(per, v.Unit)
		preposition = "from"
	} else if v.Unit == "hour" {
		preposition = "at"
	}
	fmt.Fprintf(out, "\nClicks per %s, at most %s %s %s\n%s\n", console.Printable(unit), console.Commas(peak), preposition,
		v.when(max(slices.Index(sums, peak)*per-short, 0)), sparkline(sums))
	first, last := v.when(0), v.when(n-1)
	if gap := len(sums) - len(first) - len(last); gap > 1 {
		fmt.Fprintln(out, first+strings.Repeat(" ", gap)+last)
	}
}

// sparkline draws zero as a dot, so that one click differs from none however high the peak is.
func sparkline(values []int64) string {
	levels := []rune("·▁▂▃▄▅▆▇█")
	peak := max(slices.Max(values), 1)
	steps := int64(len(levels) - 1)
	line := make([]rune, len(values))
	for i, value := range values {
		line[i] = levels[min(max((value*steps+peak-1)/peak, 0), steps)]
	}
	return string(line)
}

// writeRankings lists a workspace's top links and campaigns.
func (v *statsView) writeRankings(out *bytes.Buffer) {
	digits := max(len(console.Commas(v.Clicks)), len("CLICKS"))
	aligned := func(text string) string { return fmt.Sprintf("%*s", digits, text) }
	t := console.Table{Out: out}
	for i, l := range v.TopLinks[:min(v.top, len(v.TopLinks))] {
		if i == 0 {
			t.Blank()
			t.Row("TOP LINK", aligned("CLICKS"), "TITLE OR DESTINATION")
		}
		t.Row(l.ShortURL, aligned(console.Commas(l.Clicks)), console.Clip(cmp.Or(l.Title, l.LongURL), nameWidth))
	}
	for i, tag := range v.TopTags[:min(v.top, len(v.TopTags))] {
		if i == 0 {
			t.Blank()
			t.Row("TOP CAMPAIGN", aligned("CLICKS"))
		}
		t.Row(console.Clip(tag.Name, nameWidth), aligned(console.Commas(tag.Clicks)))
	}
	_ = t.Flush() // writes to memory
	if v.Approximate {
		fmt.Fprintln(out, "These rankings are approximate: an entry may be missing.")
	}
}

func (v *statsView) writeLists(out *bytes.Buffer) {
	t := console.Table{Out: out}
	digits := max(len(console.Commas(v.Clicks)), len("CLICKS"))
	entry := func(name string, clicks int64) {
		share := console.Percent(float64(clicks) / float64(v.Clicks))
		t.Row(console.Clip(name, nameWidth), fmt.Sprintf("%*s", digits, console.Commas(clicks)), fmt.Sprintf("%6s", share))
	}
	for _, list := range []struct {
		heading string
		shares  []wire.Share
	}{{"COUNTRY", v.Countries}, {"REFERRER", v.Referrers}, {"DEVICE", v.Devices}, {"BROWSER", v.Browsers}, {"REGION", v.Regions}} {
		t.Blank()
		t.Row(list.heading, fmt.Sprintf("%*s", digits, "CLICKS"), " SHARE")
		shown := min(v.top, len(list.shares))
		for _, share := range list.shares[:shown] {
			entry(share.Name, share.Clicks)
		}
		if rest := list.shares[shown:]; len(rest) > 0 {
			var clicks int64
			for _, share := range rest {
				clicks += share.Clicks
			}
			entry(fmt.Sprintf("(%d more)", len(rest)), clicks)
		}
	}
	_ = t.Flush() // writes to memory
}
