package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"ringlet/test/rig"
)

const (
	// redirectsPerCreate sets the rate of the creates beside the redirects.
	redirectsPerCreate = 100
	// answerGrace is how long after a load its last answers may come.
	answerGrace = 10 * time.Second
)

// latencyOnEmbedded measures how long visitors wait at a fixed rate, with creates beside them.
func latencyOnEmbedded(ctx context.Context, l *lab) ([]figure, error) {
	node, links, err := l.startSeeded(ctx)
	if err != nil {
		return nil, err
	}
	runs, err := l.measureLatency(ctx, node, links)
	if err != nil {
		return nil, err
	}
	const limit = 10
	figures := runs.figures("")
	figures[0].target = fmt.Sprintf("under %d ms, and no failure", limit)
	figures[0].missed = !(runs.redirects.p99() < limit) || runs.redirects.failures+runs.creates.failures > 0
	figures[0].note = fmt.Sprintf("Latency is from an open-loop generator in wrk's place, and counts from when a request was due. "+
		"Its runs last %v and are parts of one unbroken load; nginx has one before and one after.", l.latencyRun())
	return figures, nil
}

// latencyOnCassandra has no target, because Cassandra takes its CPU from the server and the generator.
func latencyOnCassandra(ctx context.Context, l *lab) ([]figure, error) {
	k, err := l.sharedKeyspace(ctx)
	if err != nil {
		return nil, err
	}
	nodes, err := l.startFleet(k, fleet{cacheBytes: []int{256 << 20}, pinned: true})
	if err != nil {
		return nil, err
	}
	runs, err := l.measureLatency(ctx, nodes[0], k.links)
	if err != nil {
		return nil, err
	}
	return runs.figures(" on Cassandra"), nil
}

func (l *lab) latencyRun() time.Duration { return 3 * l.duration }

// measureLatency makes Ringlet's runs with no pause between them. A node rolls
// its clicks up every minute or two, or as soon as it is left alone, so pauses
// would keep that work out of every run.
func (l *lab) measureLatency(ctx context.Context, node *rig.Node, links []link) (r latencyRuns, err error) {
	nginx, err := l.startNginx(ctx, links)
	if err != nil {
		return r, err
	}
	if err := visitAll(ctx, node.Client, links); err != nil {
		return r, err
	}
	visits := visitStream(links, l.rate)
	creates := l.createStream(rig.AdminKey, max(l.rate/redirectsPerCreate, 1))
	undo, err := l.takeLoadCore()
	defer func() { err = errors.Join(err, undo()) }()
	if err != nil {
		return r, err
	}
	run := l.latencyRun()
	warmUp := l.duration
	floor := func() error {
		if _, err := ringletUnder(node, load{}).cpuOnceDone(); err != nil {
			return err
		}
		before, beforeErr := cpuTime(os.Getpid())
		traces, err := offer(ctx, nginx.url, run, answerGrace, visits)
		after, afterErr := cpuTime(os.Getpid())
		if err := cmp.Or(err, beforeErr, afterErr); err != nil {
			return err
		}
		r.floor.add("nginx", traces[0], 0, run)
		r.generatorShare = max(r.generatorShare, (after-before).Seconds()/run.Seconds())
		return nil
	}
	if err := floor(); err != nil {
		return r, err
	}

	length := warmUp + time.Duration(l.runs)*run
	log.Printf("  loading ringlet for %v", length)
	stopWatching := watchRollUps(node)
	traces, err := offer(ctx, node.URL, length, answerGrace, visits, creates)
	for _, at := range stopWatching() {
		if at > warmUp {
			r.rollUps = append(r.rollUps, min(int((at-warmUp)/run)+1, l.runs))
		}
	}
	if err != nil {
		return r, err
	}
	r.redirects.add("ringlet", traces[0], warmUp, run)
	r.creates.add("creates", traces[1], warmUp, run)
	r.overall = traces[0].between(warmUp, length)
	return r, floor()
}

// visitStream is the audience opening links in a Zipf distribution.
func visitStream(links []link, perSecond int) stream {
	return orderedVisits(zipfOrder(links), perSecond)
}

// orderedVisits is the audience opening links in turn, round and round.
func orderedVisits(order []link, perSecond int) stream {
	var tails []string
	for _, v := range audience() {
		tail := " HTTP/1.1\r\nHost: 127.0.0.1\r\nUser-Agent: " + v.agent + "\r\n"
		if v.referrer != "" {
			tail += "Referer: " + v.referrer + "\r\n"
		}
		tails = append(tails, tail+"\r\n")
	}
	return stream{perSecond: perSecond, connections: 4 * connections, status: http.StatusFound, request: func(buffer []byte, i int) []byte {
		return append(append(append(buffer, "GET /"...), order[i%len(order)].code...), tails[i%len(tails)]...)
	}}
}

// createStream makes links from new bare URLs.
func (l *lab) createStream(key string, perSecond int) stream {
	head := "POST /api/v1/links HTTP/1.1\r\nHost: 127.0.0.1\r\nAuthorization: Bearer " + key +
		"\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n%s"
	format := `{"longUrl":"` + l.destinationFormat() + `"}`
	random := rand.New(rand.NewPCG(4, 0))
	return stream{perSecond: perSecond, connections: connections, status: http.StatusCreated, request: func(buffer []byte, i int) []byte {
		body := fmt.Sprintf(format, i, random.IntN(1<<28), random.IntN(1<<28))
		return fmt.Appendf(buffer, head, len(body), body)
	}}
}

// watchRollUps notes when the node's journal of clicks is seen to have shrunk, until
// the result is called. It asks seldom, because a scrape delays redirects too.
func watchRollUps(node *rig.Node) (stop func() []time.Duration) {
	var seen []time.Duration
	var watcher sync.WaitGroup
	began := time.Now()
	done := make(chan struct{})
	watcher.Go(func() {
		for last := 0.0; ; {
			select {
			case <-done:
				return
			case <-time.After(5 * time.Second):
			}
			batches, err := node.Metric("ringlet_click_journal_batches")
			if err != nil { // Cassandra has no journal.
				return
			}
			if batches < last {
				seen = append(seen, time.Since(began))
			}
			last = batches
		}
	})
	return func() []time.Duration {
		close(done)
		watcher.Wait()
		return seen
	}
}

type latencyRuns struct {
	redirects, creates, floor streamRuns
	// overall is of the redirects of all runs together.
	overall spread
	// rollUps has the numbers of the runs in which one was seen to have ended.
	rollUps []int
	// generatorShare is the most of its core that the generator used in a run of nginx.
	generatorShare float64
}

func (r latencyRuns) figures(where string) []figure {
	redirects := r.redirects.figure(fmt.Sprintf("Redirect p99%s at %s/s, with creates", where, whole(r.redirects.offered)))
	redirects.detail += fmt.Sprintf("; p99 of all runs together %.2f ms", r.overall.p99)
	for _, run := range r.rollUps {
		redirects.detail += fmt.Sprint("; a roll-up ended in run ", run)
	}
	floor := r.floor.figure("The floor: nginx's p99 under the same redirects")
	floor.detail += fmt.Sprintf("; the generator used %.0f%% of its core", 100*r.generatorShare)
	return []figure{
		redirects,
		r.creates.figure(fmt.Sprintf("Create p99%s at %s/s, beside them", where, whole(r.creates.offered))),
		floor,
	}
}

// streamRuns holds the runs of one stream. Failures include those of the warm-up.
type streamRuns struct {
	runs     []spread
	offered  float64
	failures int
}

// add cuts a trace into runs, after its warm-up.
func (s *streamRuns) add(name string, t trace, warmUp, run time.Duration) {
	s.offered = float64(t.perSecond)
	s.failures += t.failures()
	for from := warmUp; t.dueBefore(from) < len(t.latencies); from += run {
		got := t.between(from, from+run)
		log.Printf("  %-8s %9.0f requests/s; p50 %.2f, p99 %.2f, p99.9 %.2f, max %.2f ms",
			name, got.perSecond, got.p50, got.p99, got.p999, got.slowest)
		s.runs = append(s.runs, got)
	}
}

func (s streamRuns) p99() float64 {
	return median(each(s.runs, func(run spread) float64 { return run.p99 }))
}

func (s streamRuns) figure(name string) figure {
	var p99s []string
	for _, run := range s.runs {
		p99s = append(p99s, fmt.Sprintf("%.2f", run.p99))
	}
	return figure{
		name:  name,
		value: fmt.Sprintf("%.2f ms", s.p99()),
		detail: fmt.Sprintf("p50 %.2f ms, p99.9 %.2f ms, max %.2f ms; %s/s answered, %s failed; each run's p99 %s ms",
			median(each(s.runs, func(run spread) float64 { return run.p50 })),
			median(each(s.runs, func(run spread) float64 { return run.p999 })),
			slices.Max(each(s.runs, func(run spread) float64 { return run.slowest })),
			whole(median(each(s.runs, func(run spread) float64 { return run.perSecond }))),
			whole(float64(s.failures)), strings.Join(p99s, ", ")),
	}
}
