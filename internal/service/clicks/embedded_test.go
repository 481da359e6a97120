package clicks_test

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"reflect"
	"testing"
	"testing/synctest"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
	"ringlet/internal/store/embedded"
	"ringlet/internal/store/storetest"
)

type storeFunc func(context.Context, *clicks.Batch) error

func (f storeFunc) AddClicks(ctx context.Context, batch *clicks.Batch) error { return f(ctx, batch) }

type eventLog []clicks.Event

func (l *eventLog) Send(event *clicks.Event) { *l = append(*l, *event) }

// openWithLink returns a real store, and the label of a link in it that has the tag "sale".
func openWithLink(t *testing.T) (*embedded.Store, *link.Label) {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	storetest.Must(t, err)
	t.Cleanup(func() { storetest.Must(t, store.Close()) })
	r := storetest.NewRecord()
	storetest.Must(t, store.Insert(t.Context(), []link.Record{r})...)
	return store, &link.Label{ID: r.ID, Key: r.Key, Workspace: r.Workspace, Tags: []string{"sale"}}
}

func noon() time.Time { return time.Date(2027, 3, 1, 12, 0, 0, 0, time.UTC) }

func newCounter(cfg clicks.Config) *clicks.Counter {
	cfg.Now = noon
	cfg.Logger = slog.New(slog.DiscardHandler)
	cfg.DomainName = func(link.DomainID) string { return "go.example" }
	return clicks.NewCounter(cfg)
}

// stop has a counter flush, as at the end of its node.
func stop(t *testing.T, c *clicks.Counter) {
	stopped, cancel := context.WithCancel(t.Context())
	cancel()
	c.Run(stopped)
	storetest.Must(t, c.Err())
}

func want(t *testing.T, what string, got, want any) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func wantTotals(t *testing.T, store *embedded.Store, of *link.Label, count clicks.Count) {
	t.Helper()
	totals, err := store.ClickTotals(t.Context(), []clicks.Subject{clicks.OfLink(of.ID), clicks.OfTag(of.Workspace, "sale")})
	storetest.Must(t, err)
	want(t, "the totals of the link and its tag", []clicks.Count{totals[0].Count, totals[1].Count}, []clicks.Count{count, count})
}

func TestVisitsReachTheReportAndTheStream(t *testing.T) {
	t.Parallel()
	store, of := openWithLink(t)
	var events eventLog
	c := newCounter(clicks.Config{Store: store, Stream: &events, Region: "us"})
	browser := []byte(storetest.Browser)
	for _, visit := range []clicks.Visit{
		{Agent: browser, Referrer: []byte("https://user@News.example.:8443/a?b"), Country: []byte("de")},
		{Agent: browser, Referrer: []byte("http://news.example"), Country: []byte("DE")},
		{Agent: browser, Referrer: []byte("https://<script>/"), Country: []byte("XX")},
		{Agent: browser},
		{Agent: browser, Automatic: true},
		{Agent: []byte(storetest.Browser + " Googlebot/2.1"), Referrer: []byte("https://bot.example/")},
	} {
		visit.Link = of
		visit.Destination = "https://example.com/?a=1"
		c.Count(&visit, 0)
	}
	stop(t, c)

	count := clicks.Count{People: 4, Bots: 2}
	wantTotals(t, store, of, count)
	check := func() {
		reporter := clicks.Reporter{Store: store, Region: "us", Now: noon}
		report, err := reporter.Report(t.Context(), clicks.OfLink(of.ID), clicks.Query{Zone: time.UTC, Hourly: true})
		storetest.Must(t, err)
		want(t, "series", report.Series, []wire.Point{{Time: noon(), Clicks: count.People, Bots: count.Bots}})
		want(t, "breakdowns", fmt.Sprint(report.Countries, report.Referrers, report.Devices, report.Browsers, report.Regions),
			"[{DE 2} {unknown 2}] [{news.example 2} {direct 1} {other 1}] [{desktop 4}] [{Chrome 4}] [{us 4}]")
	}
	check()
	storetest.Eventually(t, "the journal is folded", func() bool { return store.Unfolded() == 0 })
	check()

	if len(events) != 6 || events[0].ID == events[1].ID {
		t.Fatalf("the stream has %+v", events)
	}
	want(t, "the first event", events[0], clicks.Event{
		ID: events[0].ID, Time: noon(), Workspace: of.Workspace, Domain: "go.example", Code: of.Key.Code, Tags: of.Tags,
		Country: "DE", Device: "desktop", Browser: "Chrome", Referrer: "news.example", Region: "us",
		System: "windows", Destination: "https://example.com/?a=1",
	})
	want(t, "what a bot imitates", events[5].Device+" "+events[5].System, "other other")
}

func TestABatchWhoseAnswerIsLostCountsOnce(t *testing.T) {
	t.Parallel()
	store, of := openWithLink(t)
	answers := []error{errors.New("timed out"), nil}
	c := newCounter(clicks.Config{Store: storeFunc(func(ctx context.Context, batch *clicks.Batch) error {
		answer := answers[0]
		answers = answers[1:]
		return errors.Join(store.AddClicks(ctx, batch), answer)
	})})
	c.Count(&clicks.Visit{Link: of, Automatic: true}, 0)
	stop(t, c)
	wantTotals(t, store, of, clicks.Count{Bots: 1})
	want(t, "stats", c.Stats(), clicks.Stats{Stored: 1, FlushFailures: 1})
}

func TestASpooledBatchCountsOnceHoweverOftenItIsDelivered(t *testing.T) {
	t.Parallel()
	store, of := openWithLink(t)
	spooled := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		down := storeFunc(func(context.Context, *clicks.Batch) error { return errors.New("the store is down") })
		c := newCounter(clicks.Config{Store: down, Spool: &clicks.Spool{Dir: spooled}})
		c.Count(&clicks.Visit{Link: of, Automatic: true}, 0)
		stop(t, c)
	})
	// Each round is a node that finds the file, as after a crash before its removal.
	for range 2 {
		dir := t.TempDir()
		storetest.Must(t, os.CopyFS(dir, os.DirFS(spooled)))
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		c := newCounter(clicks.Config{Spool: &clicks.Spool{Dir: dir}, Store: storeFunc(func(ctx context.Context, batch *clicks.Batch) error {
			defer cancel()
			return store.AddClicks(ctx, batch)
		})})
		c.DeliverSpool(ctx)
		left, err := os.ReadDir(dir)
		storetest.Must(t, err)
		want(t, "files left", len(left), 0)
		wantTotals(t, store, of, clicks.Count{Bots: 1})
	}
}
