package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"ringlet/test/rig"
)

// A subject is a server under a load.
type subject struct {
	name   string
	server *rig.Process
	url    string
	load   load
	// counted, if set, is the node whose allocations interleave counts.
	counted *rig.Node
}

func ringletUnder(node *rig.Node, work load) subject {
	return subject{name: "ringlet", server: node.Process, url: node.URL, load: work}
}

// A sample is the outcome of one run.
type sample struct {
	requests     int
	elapsed, cpu time.Duration
	// tail is how long after the run the server was seen to be idle.
	tail time.Duration
	p99  time.Duration
	// allocations is set for a subject that is counted.
	allocations float64
}

func (s sample) perSecond() float64 { return float64(s.requests) / s.elapsed.Seconds() }

func (s sample) cpuMicros() float64 { return float64(s.cpu.Microseconds()) / float64(s.requests) }

// measure makes one run. The CPU time includes what the server still does
// afterwards, such as compaction, and leaves out what it had left from before.
func (l *lab) measure(ctx context.Context, s subject) (sample, error) {
	before, err := cpuOnceIdle(s.server)
	if err != nil {
		return sample{}, err
	}
	result, err := l.wrk(ctx, s.url, s.load)
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%.4000s", s.name, err, s.server.Stderr())
	}
	ended := time.Now()
	after, err := cpuOnceIdle(s.server)
	if err != nil {
		return sample{}, err
	}
	taken := sample{
		requests: result.Requests, elapsed: result.elapsed(), cpu: after - before,
		tail: time.Since(ended) - idleWindow, p99: time.Duration(result.P99) * time.Microsecond,
	}
	log.Printf("  %-8s %9.0f requests/s %10.1f µs of CPU each", s.name, taken.perSecond(), taken.cpuMicros())
	return taken, nil
}

// idleWindow is how long a server must use next to no CPU to count as idle.
const idleWindow = 300 * time.Millisecond

// cpuOnceIdle waits until the server has stopped working, and returns its CPU time.
func cpuOnceIdle(server *rig.Process) (time.Duration, error) {
	last := -idleWindow
	for deadline := time.Now().Add(rig.Patience); time.Now().Before(deadline); time.Sleep(idleWindow) {
		used, err := cpuTime(server.PID())
		if err != nil || used-last <= tick {
			return used, err
		}
		last = used
	}
	return 0, fmt.Errorf("the server is still busy %v after its load ended", rig.Patience)
}

// interleave measures the baseline and the subject in turn, so that drift in
// the machine's speed falls on both.
func (l *lab) interleave(ctx context.Context, baseline, s subject) (comparison, error) {
	c := comparison{against: baseline.name}
	for range l.runs {
		theirs, err := l.measure(ctx, baseline)
		if err != nil {
			return c, err
		}
		ours, err := l.measureCounting(ctx, s)
		if err != nil {
			return c, err
		}
		c.baseline, c.subject = append(c.baseline, theirs), append(c.subject, ours)
	}
	return c, nil
}

// measureCounting counts over one run, which leaves out what the node's
// background work allocates while it is the baseline's turn.
func (l *lab) measureCounting(ctx context.Context, s subject) (sample, error) {
	if s.counted == nil {
		return l.measure(ctx, s)
	}
	var run sample
	allocations, err := growth(allocationsMetric, []*rig.Node{s.counted}, func() (err error) {
		run, err = l.measure(ctx, s)
		return err
	})
	run.allocations = allocations
	return run, err
}

// A comparison holds runs in pairs.
type comparison struct {
	// against names the baseline.
	against           string
	baseline, subject []sample
}

// figure judges the median ratio of CPU time per request within a pair.
func (c comparison) figure(name string, most float64) figure {
	ratios := make([]float64, len(c.subject))
	for i := range ratios {
		ratios[i] = c.subject[i].cpuMicros() / c.baseline[i].cpuMicros()
	}
	ratio := median(ratios)
	return figure{
		name:   name,
		value:  fmt.Sprintf("%.2f× %s", ratio, c.against),
		target: fmt.Sprintf("at most %g×", most),
		missed: !(ratio <= most),
		detail: fmt.Sprintf("%.1f µs at %s/s; %s %.1f µs at %s/s; runs %.2f–%.2f×",
			median(each(c.subject, sample.cpuMicros)), whole(median(each(c.subject, sample.perSecond))),
			c.against, median(each(c.baseline, sample.cpuMicros)), whole(median(each(c.baseline, sample.perSecond))),
			slices.Min(ratios), slices.Max(ratios)),
	}
}

// profile saves a CPU profile if one was asked for. It takes a run of its
// own, because profiling costs CPU time.
func (l *lab) profile(ctx context.Context, name string, node *rig.Node, work load) error {
	if l.profileDir == "" {
		return nil
	}
	loaded := make(chan error)
	go func() {
		_, err := l.wrk(ctx, node.URL, work)
		loaded <- err
	}()
	seconds := min(l.duration, rig.Patience/2).Seconds()
	res, err := node.Internal.Do(http.MethodGet, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", seconds), nil)
	if err := errors.Join(err, <-loaded, os.MkdirAll(l.profileDir, 0o755)); err != nil {
		return fmt.Errorf("profile: %w", err)
	}
	if res.Status != http.StatusOK {
		return fmt.Errorf("profile: status %d: %s", res.Status, res.Body)
	}
	file := filepath.Join(l.profileDir, name+".pprof")
	log.Printf("  saving %s", file)
	return os.WriteFile(file, res.Body, 0o644)
}

// total sums a metric over nodes.
func total(name string, nodes ...*rig.Node) (float64, error) {
	sum := 0.0
	for _, node := range nodes {
		value, err := node.Metric(name)
		if err != nil {
			return 0, err
		}
		sum += value
	}
	return sum, nil
}

// growth returns how much a counter grows on the nodes during some work.
func growth(name string, nodes []*rig.Node, work func() error) (float64, error) {
	before, err := total(name, nodes...)
	if err != nil {
		return 0, err
	}
	if err := work(); err != nil {
		return 0, err
	}
	after, err := total(name, nodes...)
	return after - before, err
}

// counters reads several metrics of a node.
func counters(node *rig.Node, names ...string) (map[string]float64, error) {
	values := map[string]float64{}
	for _, name := range names {
		value, err := node.Metric(name)
		if err != nil {
			return nil, err
		}
		values[name] = value
	}
	return values, nil
}

func each[T any](samples []T, value func(T) float64) []float64 {
	values := make([]float64, len(samples))
	for i, s := range samples {
		values[i] = value(s)
	}
	return values
}

func median(values []float64) float64 {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
