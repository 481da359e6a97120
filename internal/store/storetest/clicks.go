package storetest

import (
	"context"
	"crypto/rand"
	"fmt"
	"log/slog"
	mathrand "math/rand/v2"
	"reflect"
	"slices"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// Browser is a person's User-Agent.
const Browser = "Mozilla/5.0 (Windows NT 10.0; Win64; x64) AppleWebKit/537.36 (KHTML, like Gecko) Chrome/141.0.0.0 Safari/537.36"

type click struct {
	at       time.Time
	link     *link.Label
	referrer string
	bot      bool
}

// destination depends on the referrer, so that a test's clicks have several.
func (c *click) destination() string { return "https://example.com/from/" + c.referrer }

type batches []*clicks.Batch

func (b *batches) AddClicks(_ context.Context, batch *clicks.Batch) error {
	*b = append(*b, batch)
	return nil
}

// sum returns the batch that a counter makes of some clicks.
func sum(source, sequence int64, visits []click) *clicks.Batch {
	var made batches
	var now time.Time
	counter := clicks.NewCounter(clicks.Config{Store: &made, Now: func() time.Time { return now }, Logger: slog.Default()})
	for _, c := range visits {
		now = c.at
		visit := clicks.Visit{Link: c.link, Agent: []byte(Browser), Referrer: []byte("https://" + c.referrer + "/"), Automatic: c.bot}
		visit.Destination = c.destination()
		counter.Count(&visit, 0)
	}
	stopped, stop := context.WithCancel(context.Background())
	stop()
	counter.Run(stopped)
	made[0].Source, made[0].Sequence = source, sequence
	return made[0]
}

// clicksAreExact compares every report with the clicks themselves: before a fold,
// after it, and after a batch that was folded is offered again.
func clicksAreExact(t *testing.T, s Store) {
	random := mathrand.New(mathrand.NewPCG(1, 2))
	workspace := rand.Text()
	var links []*link.Label
	for range 2 {
		r := NewRecord()
		insert(t, s, r)
		links = append(links, &link.Label{ID: r.ID, Key: r.Key, Workspace: workspace, Tags: []string{"t"}})
	}
	subjects := []clicks.Subject{clicks.OfLink(links[0].ID), clicks.OfTag(workspace, "t")}
	start := time.Date(2026, 3, 6, 0, 0, 0, 0, time.UTC) // New York changes its clocks on the 8th
	source := mathrand.Int64N(1 << 62)
	var all []click
	offer := func(source, sequence int64, visits []click) {
		Must(t, s.AddClicks(t.Context(), sum(source, sequence, visits)))
	}
	add := func(source, sequence int64) []click {
		visits := make([]click, 60)
		for i := range visits {
			at := start.Add(time.Duration(random.IntN(5*86400)) * time.Second)
			visits[i] = click{at, links[i%2], fmt.Sprint("r", random.IntN(4), ".test"), i%7 == 0}
		}
		offer(source, sequence, visits)
		offer(source, sequence, visits)
		all = append(all, visits...)
		return visits
	}
	check := func(stage string) {
		t.Helper()
		for _, name := range []string{"UTC", "Asia/Kolkata", "Asia/Kathmandu", "America/New_York"} {
			zone, err := time.LoadLocation(name)
			Must(t, err)
			from := start.Add(time.Duration(random.IntN(200)) * 15 * time.Minute)
			for _, q := range []clicks.Query{
				{}, {From: from}, {From: from, To: from.Add(45 * time.Minute)}, {From: from, To: from.Add(55 * time.Hour), Hourly: true},
			} {
				q.Zone = zone
				checkReport(t, s, stage, subjects[0], q, slices.DeleteFunc(slices.Clone(all), func(c click) bool { return c.link != links[0] }))
				checkReport(t, s, stage, subjects[1], q, all)
			}
		}
	}
	var last []click
	for sequence := range int64(10) {
		add(source+1, sequence+1)
		last = add(source, sequence+1)
	}
	recognises := func(stage string) {
		t.Helper()
		for sequence, want := range map[int64]bool{10: true, 11: false} {
			batch := sum(source, sequence, last)
			Must(t, s.MarkStored(t.Context(), batch))
			if slices.ContainsFunc(batch.Entries, func(e clicks.Entry) bool { return e.Stored != want }) {
				t.Errorf("%s, not all of batch %d is marked with %v", stage, sequence, want)
			}
		}
	}
	check("before the fold")
	recognises("before the fold")
	s.Fold(t, subjects...)
	check("after the fold")
	recognises("after the fold")
	offer(source, 10, last)
	for sequence := range int64(9) {
		add(source, sequence+11)
	}
	check("after a late repeat")
	s.Fold(t, subjects...)
	check("after the second fold")
}

func checkReport(t *testing.T, s Store, stage string, subject clicks.Subject, q clicks.Query, all []click) {
	t.Helper()
	reporter := clicks.Reporter{Store: s, Now: func() time.Time { return time.Date(2026, 3, 12, 0, 0, 0, 0, time.UTC) }}
	got, err := reporter.Report(t.Context(), subject, q)
	Must(t, err)
	totals, err := s.ClickTotals(t.Context(), []clicks.Subject{subject, clicks.OfLink(NewRecord().ID)})
	Must(t, err)

	layout := map[bool]string{false: time.DateOnly, true: "2006-01-02 15h -0700"}[q.Hourly]
	want, have := map[string]int64{}, map[string]int64{}
	for _, c := range all {
		kind := map[bool]string{false: "people", true: "bots"}[c.bot]
		want["total "+kind]++
		want["listed "+kind]++
		if c.at.Before(q.From) || !q.To.IsZero() && !c.at.Before(q.To) {
			continue
		}
		want[kind]++
		want[c.at.In(q.Zone).Format(layout)+kind]++
		if !c.bot {
			want[c.referrer]++
			want["desktop"]++
			want["windows"]++
			want[fmt.Sprint(clicks.HashOf(c.destination()))]++
		}
	}
	note := func(name string, n int64) {
		if n != 0 {
			have[name] += n
		}
	}
	for name, count := range map[string]clicks.Count{
		"": {People: got.Clicks, Bots: got.Bots}, "total ": {People: got.TotalClicks, Bots: got.TotalBots},
		"listed ": totals[0].Count, "unclicked ": totals[1].Count,
	} {
		note(name+"people", count.People)
		note(name+"bots", count.Bots)
	}
	for _, point := range got.Series {
		note(point.Time.Format(layout)+"people", point.Clicks)
		note(point.Time.Format(layout)+"bots", point.Bots)
	}
	for _, share := range slices.Concat(got.Referrers, got.Devices, got.Systems) {
		note(share.Name, share.Clicks)
	}
	for _, d := range got.Sent {
		note(fmt.Sprint(d.Hash), d.People)
	}
	if !reflect.DeepEqual(have, want) {
		t.Fatalf("%s, %+v:\n got %v\nwant %v", stage, q, have, want)
	}
}

func tagsAreCounted(t *testing.T, s Store) {
	const large = 1200
	records := NewRecords(large)
	for i := range records {
		records[i].Workspace = records[0].Workspace
		records[i].Tags = []string{"large"}
	}
	records[0].Tags = []string{"large", "small"}
	counts := func(tag string, want int64) {
		t.Helper()
		Eventually(t, fmt.Sprint(tag, " has ", want, " links"), func() bool {
			got, err := s.CountTagged(t.Context(), link.NewTerm(records[0].Workspace, link.ByTag, tag))
			return err == nil && got == want
		})
	}
	insert(t, s, records...)
	insert(t, s, records[:50]...)
	counts("large", large)
	counts("small", 1)
	swap(t, s, &records[1], Revise(records[1], func(r *link.Record) { r.Tags = []string{"small"} }))
	swap(t, s, &records[2], Revise(records[2], func(r *link.Record) { r.Title = "edited" }))
	deleted := records[60].Tombstone(in(time.Hour))
	deleted.Revision = time.Now().UnixMilli()
	swap(t, s, &records[60], deleted)
	counts("large", large-2)
	counts("small", 2)
	counts("unused", 0)
}
