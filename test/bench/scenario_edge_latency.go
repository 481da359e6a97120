package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"ringlet/test/rig"
)

const (
	// visitsOfEachKind are made in a second.
	visitsOfEachKind = 50
	// popularLinks are those of the cached visits.
	popularLinks = 100
	warmedTag    = "sent-ahead"
)

// A route is one kind of visit: to a server, for some links in turn.
type route struct {
	name   string
	server *rig.Node
	links  []link
	// most is the target for the median, as a share of the direct one.
	most float64
	trace
}

// latencyThroughEdge measures the time to a redirect from a far origin, and from an edge beside the visitors.
func latencyThroughEdge(ctx context.Context, l *lab) (_ []figure, err error) {
	length := time.Duration(l.runs) * l.duration
	visits := stream{perSecond: visitsOfEachKind}.dueBefore(length)
	if least := 2 * (2*visits + popularLinks); l.links < least {
		return nil, fmt.Errorf("-links must be %d or more, so that no link is opened twice", least)
	}
	near, far, closeNetwork, err := farApart()
	if err != nil {
		return nil, err
	}
	defer closeNetwork()
	origin, err := l.startOrigin(place{l.serverCPU, far})
	if err != nil {
		return nil, err
	}
	campaign, others, err := l.seedWithCampaign(ctx, origin.Client)
	if err != nil {
		return nil, err
	}
	edge, err := l.startSecureEdge(origin, place{l.serverCPU, near})
	if err != nil {
		return nil, err
	}
	began := time.Now()
	if _, err := origin.Output("edge", "warm", "--tag", warmedTag); err != nil {
		return nil, err
	}
	warming := time.Since(began)
	popular, others := others[:popularLinks], others[popularLinks:]
	// One at a time, since a rush would leave the edge more connections to the origin than it keeps by itself.
	for _, each := range popular {
		if err := edge.Redirects(each.code, each.longURL); err != nil {
			return nil, err
		}
	}
	if _, err := cpuOnceIdle(origin.Process); err != nil {
		return nil, err
	}

	direct := &route{name: "directly from the origin", server: origin.Node, links: others[:visits]}
	cold := &route{name: "from a cold edge", server: edge, links: others[visits:], most: 0.5}
	cached := &route{name: "from an edge's cache", server: edge, links: popular, most: 0.1}
	warmed := &route{name: "from a warmed edge", server: edge, links: campaign, most: 0.1}
	undo, err := l.takeLoadCore()
	defer func() { err = errors.Join(err, undo()) }()
	if err != nil {
		return nil, err
	}
	before, err := counters(edge, hitsMetric, missesMetric)
	if err != nil {
		return nil, err
	}
	if err := visitByTurns(ctx, near.Dial, length, direct, cold, cached, warmed); err != nil {
		return nil, err
	}
	after, err := counters(edge, hitsMetric, missesMetric)
	if err != nil {
		return nil, err
	}
	hits, misses := int(after[hitsMetric]-before[hitsMetric]), int(after[missesMetric]-before[missesMetric])
	// Each cold visit went to the origin, so with no more misses than that, all the others were hits.
	if fastest := slices.Min(cold.latencies); fastest < originDistance || misses != visits || hits != 2*visits {
		return nil, fmt.Errorf("%d visits of each kind gave %d misses and %d hits; a cold one took %v", visits, misses, hits, fastest)
	}

	baseline := direct.figure()
	baseline.note = fmt.Sprintf("Visitors and their edge are %v of round trip from the origin. Each visit has a new connection and a full "+
		"TLS handshake. There are %s of each kind, by turns; the edge counted %s misses and %s hits.",
		originDistance, whole(float64(visits)), whole(float64(misses)), whole(float64(hits)))
	return []figure{
		baseline, cold.against(direct, l.duration), cached.against(direct, l.duration), warmed.against(direct, l.duration),
		{name: fmt.Sprintf("Time to send %s links ahead", whole(float64(len(campaign)))), value: fmt.Sprintf("%.1f s", warming.Seconds())},
	}, nil
}

// seedWithCampaign stores the method's links, half of them with warmedTag, and returns each half in a random order.
func (l *lab) seedWithCampaign(ctx context.Context, client *rig.Client) (campaign, others []link, err error) {
	log.Printf("  storing a campaign of %d links", l.links/2)
	tag := func(link rig.Fields, _ *rand.Rand) { link["tags"] = []string{warmedTag} }
	if campaign, err = l.sendBatchesWith(ctx, client, l.links/2, batchSize, 4, tag); err != nil {
		return nil, nil, err
	}
	others, err = l.seed(ctx, client, l.links-len(campaign))
	return shuffled(campaign), shuffled(others), err
}

// startSecureEdge starts an edge that its visitors reach over TLS.
func (l *lab) startSecureEdge(of origin, at place) (*rig.Node, error) {
	edge, err := l.newEdge(of, "near")
	if err != nil {
		return nil, err
	}
	if _, err := secure(edge, at); err != nil {
		return nil, err
	}
	return edge, l.startAt(at, edge)
}

// visitByTurns fills the routes' traces from one open loop, so that drift in the machine's speed falls on all. A wrong answer ends it.
func visitByTurns(ctx context.Context, dial rig.Dialer, length time.Duration, routes ...*route) error {
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	for _, r := range routes {
		r.trace = newTrace(orderedVisits(r.links, visitsOfEachKind), length)
	}
	log.Printf("  visiting for %v", length)
	all := stream{perSecond: visitsOfEachKind * len(routes)}
	start := time.Now()
	var visitors sync.WaitGroup
	for turn := 0; turn < all.dueBefore(length) && ctx.Err() == nil; turn++ {
		r, i := routes[turn%len(routes)], turn/len(routes)
		due := start.Add(all.due(turn))
		time.Sleep(time.Until(due))
		visitors.Go(func() {
			arrived, err := r.visit(ctx, dial, i)
			if err != nil {
				fail(fmt.Errorf("a visit %s: %w", r.name, err))
			}
			r.latencies[i] = arrived.Sub(due)
		})
	}
	visitors.Wait()
	return context.Cause(ctx)
}

// visit makes the i-th visit on a new connection, and returns when its redirect arrived.
func (r *route) visit(ctx context.Context, dial rig.Dialer, i int) (arrived time.Time, err error) {
	plain, err := dial(ctx, "tcp", strings.TrimPrefix(r.server.URL, "https://"))
	if err != nil {
		return arrived, err
	}
	conn := tls.Client(plain, firstVisitTLS())
	defer conn.Close()
	deadlineErr := conn.SetDeadline(time.Now().Add(rig.Patience))
	_, err = conn.Write(r.request(nil, i))
	if err := cmp.Or(deadlineErr, err); err != nil {
		return arrived, err
	}
	res, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return arrived, err
	}
	defer res.Body.Close()
	want := r.links[i%len(r.links)]
	if location := res.Header.Get("Location"); res.StatusCode != http.StatusFound || location != want.longURL {
		return arrived, fmt.Errorf("/%s answers %d %q, want 302 %q", want.code, res.StatusCode, location, want.longURL)
	}
	return time.Now(), nil
}

func (r *route) figure() figure {
	all := r.overall()
	return figure{
		name: "Median time to a redirect " + r.name, value: fmt.Sprintf("%.1f ms", all.p50), detail: fmt.Sprintf("p99 %.1f ms", all.p99),
	}
}

// against cuts the load into runs, and judges the median of their ratios.
func (r *route) against(direct *route, run time.Duration) figure {
	var ratios []float64
	for from := time.Duration(0); r.dueBefore(from) < len(r.latencies); from += run {
		ratios = append(ratios, r.between(from, from+run).p50/direct.between(from, from+run).p50)
	}
	f := r.figure()
	f.detail = fmt.Sprintf("%s; %s; runs %.3f–%.3f×", f.value, f.detail, slices.Min(ratios), slices.Max(ratios))
	f.value = fmt.Sprintf("%.3f× direct", median(ratios))
	f.target = fmt.Sprintf("at most %g×", r.most)
	f.missed = !(median(ratios) <= r.most)
	return f
}
