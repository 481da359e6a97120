package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
	"log/slog"
	"net/http"
	"time"

	stored "ringlet/internal/link"
	"ringlet/internal/service/clicks"
	"ringlet/test/rig"
)

const (
	manyClicks = 10_000_000
	year       = 365 * 24 * time.Hour
	// statsQuery has edges inside days, so that rows of both levels are read.
	statsQuery = "/stats?tz=Asia/Kolkata&from="
)

func statsOnEmbedded(ctx context.Context, l *lab) ([]figure, error) {
	node, open, err := l.openableEmbedded()
	if err != nil {
		return nil, err
	}
	return l.compareStats(ctx, "the embedded store", node, open, 0)
}

func statsOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	node, open, err := l.openableCassandra(ctx)
	if err != nil {
		return nil, err
	}
	// A delta is folded once it is 15 s old, and a year of them arrives here at once.
	const folding = 45 * time.Second
	return l.compareStats(ctx, "Cassandra", node, open, folding)
}

// compareStats times the stats of a link and of a tag beside those with a hundredth of the clicks or links.
func (l *lab) compareStats(
	ctx context.Context, where string, node *rig.Node, open func() (openStore, error), warmUp time.Duration,
) (figures []figure, err error) {
	type pair struct {
		name   string
		paths  [2]string
		clicks int
	}
	scale := manyClicks / fullMethod().links * l.links
	busy := pair{name: fmt.Sprintf("a link with %s clicks over a year", whole(float64(scale))), clicks: scale}
	campaign := pair{name: fmt.Sprintf("a tag with %s links", whole(float64(l.links))), clicks: l.links}
	var codes [2][2][]string
	for size, part := range []int{1, 100} {
		tag := fmt.Sprint("campaign-", part)
		codes[0][size], err = makeTagged(node, "busy", 1)
		if err != nil {
			return nil, err
		}
		codes[1][size], err = makeTagged(node, tag, l.links/part)
		if err != nil {
			return nil, err
		}
		busy.paths[size] = "/api/v1/links/" + codes[0][size][0]
		campaign.paths[size] = "/api/v1/tags/" + tag
	}
	time.Sleep(warmUp / 10) // for the tags' counts
	if err := node.Stop(); err != nil {
		return nil, err
	}
	store, err := open()
	if err != nil {
		return nil, err
	}
	pairs := []pair{busy, campaign}
	for kind, p := range pairs {
		for size, part := range []int{1, 100} {
			err = cmp.Or(err, clickThroughYear(ctx, store, codes[kind][size], p.clicks/part))
		}
	}
	if err := cmp.Or(err, store.Close(), l.start(node), awaitClicks(node)); err != nil {
		return nil, err
	}

	from := time.Now().Add(-year - 24*time.Hour).Format(time.DateOnly)
	took := map[string][]float64{}
	for began, round := time.Now(), 0; round < 50; time.Sleep(20 * time.Millisecond) {
		for _, p := range pairs {
			for size, part := range []int{1, 100} {
				var got struct{ Clicks, Bots, Links int }
				asked := time.Now()
				if err := node.Call(http.MethodGet, p.paths[size]+statsQuery+from, nil, &got, http.StatusOK); err != nil {
					return nil, err
				}
				if want := p.clicks / part; got.Clicks+got.Bots != want || p == campaign && got.Links != want {
					return nil, fmt.Errorf("%s has %+v, not %d", p.paths[size], got, want)
				}
				if time.Since(began) > warmUp {
					took[p.paths[size]] = append(took[p.paths[size]], time.Since(asked).Seconds()*1000)
					round = len(took[p.paths[size]])
				}
			}
		}
	}
	for _, p := range pairs {
		large, small := median(took[p.paths[0]]), median(took[p.paths[1]])
		figures = append(figures, figure{
			name: "Stats of " + p.name + ", on " + where, value: fmt.Sprintf("%.1f ms, %.2f× a hundredth", large, large/small),
			target: "under 100 ms, at most 3×", missed: large >= 100 || large/small > 3,
			detail: fmt.Sprintf("%.1f ms for a hundredth; medians of 50", small),
		})
	}
	return figures, nil
}

func makeTagged(node *rig.Node, tag string, n int) (codes []string, err error) {
	for len(codes) < n {
		fields := make([]rig.Fields, min(batchSize, n-len(codes)))
		for i := range fields {
			fields[i] = rig.Fields{"longUrl": "https://shop.example.com/offer", "tags": []string{tag}}
		}
		made, err := node.Batch(fields)
		if err != nil {
			return nil, err
		}
		for _, each := range made {
			codes = append(codes, each.Code)
		}
	}
	return codes, nil
}

// clickThroughYear spreads n clicks evenly over the links and the last year, and
// stores them through the server's own counter in 200 flushes.
func clickThroughYear(ctx context.Context, store openStore, codes []string, n int) error {
	const flushes = 200
	log.Printf("  clicking %d links %d times", len(codes), n)
	labels := make([]stored.Label, len(codes))
	urls := make([]string, len(codes))
	if err := rig.Each(len(codes), connections, func(i int) error {
		r, err := store.Get(ctx, stored.Key{Code: codes[i]})
		labels[i] = stored.Label{ID: r.ID, Key: r.Key, Workspace: r.Workspace, Tags: r.Tags}
		urls[i] = r.LongURL
		return err
	}); err != nil {
		return firstOf(err)
	}
	stopped, stop := context.WithCancel(ctx)
	stop()
	mix := audience()
	countries := []byte("USUSUSUSINBRDEGBFRJPMXIDNGCAESITAUNLPLSE")
	now := time.Now().Add(-year)
	counter := clicks.NewCounter(clicks.Config{Store: store, Now: func() time.Time { return now }, Logger: slog.Default()})
	for i := range n {
		v := mix[i%len(mix)]
		country := i % (len(countries) / 2) * 2
		counter.Count(&clicks.Visit{
			Link: &labels[i%len(labels)], Destination: urls[i%len(urls)],
			Agent: []byte(v.agent), Referrer: []byte(v.referrer), Country: countries[country:][:2],
		}, 0)
		now = now.Add(year / time.Duration(n))
		if (i+1)%max(n/flushes, 1) == 0 || i == n-1 {
			counter.Run(stopped)
		}
	}
	if dropped := counter.Stats().Dropped; dropped > 0 {
		return fmt.Errorf("%d clicks were dropped", dropped)
	}
	return nil
}
