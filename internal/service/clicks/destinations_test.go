package clicks

import (
	"context"
	"encoding/binary"
	"fmt"
	"strings"
	"testing"
	"time"

	"ringlet/internal/link"
)

const person = "Mozilla/5.0 (X11; Linux x86_64; rv:133.0) Gecko/20100101 Firefox/133.0"

func TestPages(t *testing.T) {
	for _, c := range []struct{ url, sides, want string }{
		{"/p?to=jane#top", "", "/p"},
		{"/p#top?to=jane", "", "/p"},
		{"/a?to=jane", "/a?to=jane /b?who=jane", "/a"},
		{"/p?to=jane&v=a", "/p?to=jane&v=a /p?v=b&to=jane", "/p?v=a"},
		{"/p?v=a&to=jane&w=1#top", "/p?v=a&to=jane&w=1#top /p?to=jane#top /q", "/p?v=a&w=1"},
		{"/p?to=jane", "/p?to=jane /p?to=jane&v=b", "/p"},
		{"/p?to=jane#a", "/p?to=jane#a /p?to=jane#b", "/p#a"},
		{"/p?v=a&v=a", "/p?v=a&v=a /p?v=b", "/p?v=a&v=a"},
		{"/p?of=a-rule", "/p?v=a /p?v=b", "/p"},
	} {
		var split []link.Side
		for url := range strings.FieldsSeq(c.sides) {
			split = append(split, link.Side{Destination: link.Destination{URL: url}})
		}
		if got := Page(c.url, split); got != c.want {
			t.Errorf("%s among %q counts under %s, want %s", c.url, c.sides, got, c.want)
		}
	}
}

func TestTheHashOfAURLNeverChanges(t *testing.T) {
	if got := HashOf("a"); got != 0xa98c6e5b {
		t.Errorf("got %x", got)
	}
}

// open counts a person's visit to a link with a tag.
func open(c *Counter, n int, destination string) {
	label := newLabel(uint64(n), "sale")
	label.Key.Code = fmt.Sprint(n)
	c.Count(&Visit{Link: label, Destination: destination, Agent: []byte(person)}, 0)
}

// historyOf is a store with one subject's history.
type historyOf struct {
	Reader
	history History
}

func (h historyOf) ClickHistory(context.Context, Subject, Span) ([]History, error) {
	return []History{h.history}, nil
}

func reportOn(t *testing.T, h History) *Report {
	report, err := (&Reporter{Store: historyOf{history: h}, Now: time.Now}).Report(t.Context(), Subject{}, Query{Zone: time.UTC})
	must(t, err)
	return report
}

func TestRowsHoldNoURLAndStayBounded(t *testing.T) {
	const flushes, each = 10, 500
	popular := "https://example.com/" + strings.Repeat("p", 8000)
	h := History{Rows: map[Row][]byte{}}
	c := newTestCounter(nil, func(batch *Batch) error {
		for _, e := range batch.Entries {
			if strings.Contains(string(e.Detail), "example") || e.Subject[0] == kindLink && len(e.Detail) > 150 {
				t.Fatalf("a detail has %q", e.Detail)
			}
			if e.Subject.IsTag() {
				var f Folder
				f.Add(e.Detail)
				f.Fold(func(row Row) []byte { return h.Rows[row] }, func(row Row, value []byte) { h.Rows[row] = []byte(string(value)) })
				h.Total.Add(e.Count)
			}
		}
		return nil
	})
	for n := range flushes * each {
		open(c, 2*n, fmt.Sprint(popular, "?to=", n))
		open(c, 2*n+1, fmt.Sprint("https://example.com/of/", n))
		if n%each == each-1 {
			runFor(0, c.Run)
		}
	}

	for row, value := range h.Rows {
		if len(value) > 2000 {
			t.Errorf("the row %v has %d bytes", row, len(value))
		}
	}
	report := reportOn(t, h)
	first := report.Sent[0]
	if len(report.Sent) != maxDestinations || first.Hash != HashOf(popular) || len(first.Examples) < maxExamples {
		t.Errorf("there are %d destinations, and the first is %+v", len(report.Sent), first)
	}
	report.Sent[0].URL = "popular"
	report.ListDestinations()
	if got := fmt.Sprint(report.Destinations); got != "[{popular 5000} {other 4901} {unknown 99}]" {
		t.Errorf("got %s", got)
	}
}

func TestClicksOfAnEarlierReleaseAreUnknown(t *testing.T) {
	earlier := tally{Count: Count{People: 3}, shares: []share{{byDevice + "mobile", 3}}}
	// Two more are beyond the retention.
	h := History{Total: Count{People: 6}, Details: [][]byte{earlier.append(binary.AppendUvarint(nil, uint64(QuarterOf(time.Now()))))}}
	c := newTestCounter(nil, func(batch *Batch) error {
		h.Details = append(h.Details, batch.Entries[0].Detail)
		return nil
	})
	open(c, 1, "https://example.com/")
	runFor(0, c.Run)

	report := reportOn(t, h)
	report.Sent[0].URL = "here"
	report.ListDestinations()
	if got := fmt.Sprint(report.Systems, report.Destinations); got != "[{unknown 3} {other 2} {linux 1}] [{unknown 3} {other 2} {here 1}]" {
		t.Errorf("got %s", got)
	}
}

func TestAPersonWithABotsAgentCounts(t *testing.T) {
	var count Count
	c := newTestCounter(nil, func(batch *Batch) error {
		count = batch.Entries[0].Count
		return nil
	})
	c.Count(&Visit{Link: newLabel(1), Agent: []byte("curl/8.5.0"), Person: true}, 0)
	runFor(0, c.Run)
	if count != (Count{People: 1}) {
		t.Errorf("got %+v", count)
	}
}
