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

const (
	// nameWidth is the most characters of a referrer or other name that a top list shows.
	nameWidth = 40
	// urlWidth is the same for a destination.
	urlWidth = 200
)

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
		v.writeDestinations(&out)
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
	t := console.Table{Out: out}
	for i, l := range v.TopLinks[:min(v.top, len(v.TopLinks))] {
		if i == 0 {
			t.Blank()
			t.Row("TOP LINK", v.aligned("CLICKS"), "TITLE OR DESTINATION")
		}
		t.Row(l.ShortURL, v.aligned(console.Commas(l.Clicks)), console.Clip(cmp.Or(l.Title, l.LongURL), nameWidth))
	}
	for i, tag := range v.TopTags[:min(v.top, len(v.TopTags))] {
		if i == 0 {
			t.Blank()
			t.Row("TOP CAMPAIGN", v.aligned("CLICKS"))
		}
		t.Row(console.Clip(tag.Name, nameWidth), v.aligned(console.Commas(tag.Clicks)))
	}
	_ = t.Flush() // writes to memory
	if v.Approximate {
		fmt.Fprintln(out, "These rankings are approximate: an entry may be missing.")
	}
}

// writeDestinations lists where people went, if that was more than one place. The URL comes last, so that a long one shifts no figure.
func (v *statsView) writeDestinations(out *bytes.Buffer) {
	urls := slices.DeleteFunc(slices.Clone(v.Destinations), func(s wire.Share) bool { return s.Name == "other" || s.Name == "unknown" })
	if len(urls) < 2 {
		return
	}
	t := console.Table{Out: out}
	t.Blank()
	t.Row(v.aligned("CLICKS"), " SHARE", "DESTINATION")
	for _, share := range v.largest(v.Destinations) {
		t.Row(v.aligned(console.Commas(share.Clicks)), v.percent(share), console.Clip(share.Name, urlWidth))
	}
	_ = t.Flush() // writes to memory
}

func (v *statsView) writeLists(out *bytes.Buffer) {
	t := console.Table{Out: out}
	for _, list := range []struct {
		heading string
		shares  []wire.Share
	}{
		{"COUNTRY", v.Countries}, {"REFERRER", v.Referrers}, {"DEVICE", v.Devices},
		{"SYSTEM", v.Systems}, {"BROWSER", v.Browsers}, {"REGION", v.Regions},
	} {
		t.Blank()
		t.Row(list.heading, v.aligned("CLICKS"), " SHARE")
		for _, share := range v.largest(list.shares) {
			t.Row(console.Clip(share.Name, nameWidth), v.aligned(console.Commas(share.Clicks)), v.percent(share))
		}
	}
	_ = t.Flush() // writes to memory
}

// largest returns the top of a breakdown, and the rest as one more entry.
func (v *statsView) largest(shares []wire.Share) []wire.Share {
	if len(shares) <= v.top {
		return shares
	}
	rest := wire.Share{Name: fmt.Sprintf("(%d more)", len(shares)-v.top)}
	for _, share := range shares[v.top:] {
		rest.Clicks += share.Clicks
	}
	return append(slices.Clone(shares[:v.top]), rest)
}

// aligned pads a cell of a column of clicks on the left.
func (v *statsView) aligned(text string) string {
	return fmt.Sprintf("%*s", max(len(console.Commas(v.Clicks)), len("CLICKS")), text)
}

func (v *statsView) percent(share wire.Share) string {
	return fmt.Sprintf("%6s", console.Percent(float64(share.Clicks)/float64(v.Clicks)))
}
