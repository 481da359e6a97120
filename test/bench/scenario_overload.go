package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"ringlet/test/rig"
)

const (
	// overloadCore is the part of a core that the node is left, so that the other core can offer ten times too much.
	overloadCore = 0.05
	// warmCacheMiB holds all the method's links.
	warmCacheMiB = 64
	// maxConnections is the default of --max-connections.
	maxConnections = 20_000
)

// An overload is one kind of request, of which a throttled node gets too many.
type overload struct {
	*lab
	name     string
	node     *rig.Node
	cacheMiB int
	// keepAlive has the clients share a pool of connections.
	keepAlive bool
	// stream returns the requests of one load.
	stream func(perSecond int) stream
}

func overloadByConnections(ctx context.Context, l *lab) ([]figure, error) {
	node, err := l.startRinglet("--cache-size", fmt.Sprint(warmCacheMiB, "MiB"))
	if err != nil {
		return nil, err
	}
	return l.overloadByVisitors(ctx, "new connections", node)
}

func overloadByHandshakes(ctx context.Context, l *lab) ([]figure, error) {
	node, _, err := l.startTLS("--cache-size", fmt.Sprint(warmCacheMiB, "MiB"))
	if err != nil {
		return nil, err
	}
	return l.overloadByVisitors(ctx, "new TLS connections", node)
}

func (l *lab) overloadByVisitors(ctx context.Context, name string, node *rig.Node) ([]figure, error) {
	links, err := l.seed(ctx, node.Client, l.links)
	if err != nil {
		return nil, err
	}
	if err := visitAll(ctx, node.Client, links); err != nil {
		return nil, err
	}
	visits := func(perSecond int) stream { return visitStream(links, perSecond) }
	return overload{lab: l, name: name, node: node, cacheMiB: warmCacheMiB, stream: visits}.figures(ctx)
}

func overloadByColdVisits(ctx context.Context, l *lab) ([]figure, error) {
	node, links, err := l.startSeeded(ctx, "--cache-size", fmt.Sprint(smallestCache))
	if err != nil {
		return nil, err
	}
	visits := func(perSecond int) stream { return orderedVisits(shuffled(links), perSecond) }
	return overload{lab: l, name: "cold redirects", node: node, keepAlive: true, stream: visits}.figures(ctx)
}

func overloadByCreates(ctx context.Context, l *lab) ([]figure, error) {
	o, _, err := l.startCreateOverload(ctx)
	if err != nil {
		return nil, err
	}
	return o.figures(ctx)
}

func (l *lab) startCreateOverload(ctx context.Context) (overload, []link, error) {
	node, links, err := l.startSeeded(ctx, "--cache-size", fmt.Sprint(smallestCache))
	creates := func(perSecond int) stream { return l.createStream(rig.AdminKey, perSecond) }
	return overload{lab: l, name: "creates", node: node, keepAlive: true, stream: creates}, links, err
}

// overloadBesideIdlers stops at twice capacity. Ten times would pass --max-connections, where idle connections are meant to be closed.
func overloadBesideIdlers(ctx context.Context, l *lab) ([]figure, error) {
	o, links, err := l.startCreateOverload(ctx)
	if err != nil {
		return nil, err
	}
	idle, err := openIdle(o.node, links[0])
	defer idle.close()
	if err != nil {
		return nil, err
	}
	usual, err := o.capacity(ctx)
	if err != nil {
		return nil, err
	}
	run, err := o.offer(ctx, 2, usual)
	if err != nil {
		return nil, err
	}
	answering := idle.answering(links[0])
	o.name = "creates beside idle connections"
	memory, err := o.memoryFigure(idleClients + run.perSecond*int(clientPatience.Seconds()))
	return []figure{{
		name: "Idle connections that still answer after an overload", value: whole(float64(answering)),
		target: whole(idleClients), missed: answering < idleClients,
	}, memory}, cmp.Or(err, run.keptUp())
}

// figures measures capacity and then goodput at each multiple of it, in each run.
func (o overload) figures(ctx context.Context) ([]figure, error) {
	levels := []struct {
		times int
		least float64
		runs  []overloadRun
	}{{times: 2, least: 0.8}, {times: 10, least: 0.5}}
	var failures []error
	for range o.runs {
		usual, err := o.capacity(ctx)
		if err != nil {
			return nil, err
		}
		for i := range levels {
			run, err := o.offer(ctx, levels[i].times, usual)
			if err != nil {
				return nil, err
			}
			levels[i].runs = append(levels[i].runs, run)
			failures = append(failures, run.keptUp())
		}
	}
	var figures []figure
	for _, level := range levels {
		figures = append(figures, o.goodputFigure(level.times, level.least, level.runs))
	}
	memory, err := o.memoryFigure(maxConnections)
	figures[0].note = fmt.Sprintf("Under an overload of %s, signals hold the server to %.0f%% of its core, and clients wait %v.",
		o.name, 100*overloadCore, clientPatience)
	return append(figures, memory), errors.Join(append(failures, err)...)
}

// A delivery is the right answers a second of a throttled node, and the part of a core that it used meanwhile.
type delivery struct{ right, core float64 }

// capacity is the better of two closed loops: more clients let the node work in larger batches, but can overload it.
func (o overload) capacity(ctx context.Context) (best delivery, err error) {
	length := o.duration / 2
	for _, inFlight := range []int{connections, 4 * connections} {
		// No node serves this many on its part of a core, so no create is sent twice.
		const mostPerSecond = 10_000
		clients := o.crowd().sending(o.stream(0), int(mostPerSecond*length.Seconds()))
		var got outcome
		core, err := o.throttled(length, func() (err error) {
			got, err = o.closedLoop(ctx, clients, inFlight, length)
			return err
		})
		if err != nil {
			return best, err
		}
		right := float64(got.Right) / length.Seconds()
		log.Printf("  %4d at once %7.0f right/s, %d failed, on %.1f%% of a core", inFlight, right, got.Failed, 100*core)
		if right > best.right {
			best = delivery{right, core}
		}
	}
	if best.right < 1 {
		return best, errors.New("the throttled node serves nothing")
	}
	return best, nil
}

func (o overload) crowd() crowd { return crowd{KeepAlive: o.keepAlive}.at(o.node.URL) }

// throttled holds the node to its part of a core during a load, and lets it finish its work at full speed before and after.
// It returns the part of a core that the node used in the middle of the load, which shows whether the throttle held.
func (o overload) throttled(length time.Duration, work func() error) (core float64, err error) {
	node := ringletUnder(o.node, load{})
	if _, err := node.cpuOnceDone(); err != nil {
		return 0, err
	}
	done := make(chan struct{})
	held := make(chan error)
	go func() { held <- holdToQuota(o.node.Process, overloadCore, done) }()
	worked := make(chan error)
	go func() { worked <- work() }()
	time.Sleep(time.Second) // for the generator to start
	span := max(length-time.Second, time.Second)
	before, beforeErr := exactCPUTime(o.node.PID())
	time.Sleep(span)
	after, afterErr := exactCPUTime(o.node.PID())
	err = cmp.Or(<-worked, beforeErr, afterErr)
	close(done)
	if err := cmp.Or(<-held, err); err != nil {
		return 0, err
	}
	_, err = node.cpuOnceDone()
	return (after - before).Seconds() / span.Seconds(), err
}

// An overloadRun is one load beyond a node's capacity.
type overloadRun struct {
	trace
	good, usual delivery
	// late counts the requests that the generator began late, and clicks those that the node stored.
	late   int
	clicks float64
}

func (r overloadRun) share() float64 { return r.good.right / r.usual.right }

// onTime is the share of the load that was really offered.
func (r overloadRun) onTime() float64 { return 1 - float64(r.late)/float64(len(r.latencies)) }

func (r overloadRun) keptUp() error {
	if r.onTime() < 0.95 {
		return fmt.Errorf("the generator began only %.0f%% of %d requests a second on time", 100*r.onTime(), r.perSecond)
	}
	return nil
}

func (o overload) offer(ctx context.Context, times int, usual delivery) (run overloadRun, err error) {
	s := o.stream(int(float64(times) * usual.right))
	clients := o.crowd().following(s, o.duration)
	var got outcome
	run.clicks, err = growth("ringlet_clicks_stored_total", []*rig.Node{o.node}, func() (err error) {
		run.good.core, err = o.throttled(o.duration, func() (err error) {
			got, err = o.openLoop(ctx, clients, s.perSecond)
			return err
		})
		return err
	})
	if err != nil {
		return run, err
	}
	run.trace = trace{s, got.Latencies}
	run.late = got.Late
	run.usual = usual
	run.good.right = run.between(o.duration/2, o.duration).perSecond
	log.Printf("  %3d× %s", times, o.describe(run))
	return run, nil
}

func (o overload) describe(r overloadRun) string {
	count := func(n int) string { return whole(float64(n)) }
	right := len(r.latencies) - r.failures()
	text := fmt.Sprintf("%s/s of a capacity of %s/s, on %.1f%% and %.1f%% of a core; %s/s offered; "+
		"in all %s right, %s refused, %s given up, %s broken or wrong",
		whole(r.good.right), whole(r.usual.right), 100*r.good.core, 100*r.usual.core, whole(r.onTime()*float64(r.perSecond)),
		count(right), count(r.count(refused)), count(r.count(abandoned)), count(r.count(unanswered)))
	if r.status == http.StatusFound {
		text += fmt.Sprintf("; %s clicks counted for %s redirects delivered", whole(r.clicks), count(right))
	}
	return text
}

// goodputFigure judges and describes the median run.
func (o overload) goodputFigure(times int, least float64, runs []overloadRun) figure {
	middle := medianBy(runs, overloadRun.share)
	shares := each(runs, overloadRun.share)
	return figure{
		name:   fmt.Sprintf("Goodput of %s at %d× capacity", o.name, times),
		value:  fmt.Sprintf("%.0f%%", 100*middle.share()),
		target: fmt.Sprintf("at least %.0f%%", 100*least),
		missed: middle.share() < least,
		detail: fmt.Sprintf("%s; runs %.0f–%.0f%%", o.describe(middle), 100*slices.Min(shares), 100*slices.Max(shares)),
	}
}

// memoryFigure judges the node's peak by the rule in docs/reference/performance.md.
func (o overload) memoryFigure(connections int) (figure, error) {
	limit := 1.7*float64(o.cacheMiB+56) + 150 + float64(connections)*8/1024
	peak, err := peakResidentMiB(o.node.PID())
	return figure{
		name: "Peak memory under an overload of " + o.name, value: fmt.Sprintf("%.0f MiB", peak),
		target: fmt.Sprintf("under %.0f MiB", limit), missed: peak >= limit,
	}, err
}
