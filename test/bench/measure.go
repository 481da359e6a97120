package main

import (
	"cmp"
	"context"
	"fmt"
	"log"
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
	// node is nil for nginx.
	node *rig.Node
	// counted has the node's allocations counted, while the load lasts.
	counted bool
	// origin is set if the node is an edge.
	origin *rig.Node
}

func ringletUnder(node *rig.Node, work load) subject {
	return subject{name: "ringlet", server: node.Process, url: node.URL, load: work, node: node}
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
	// originCPU is set for an edge.
	originCPU time.Duration
}

func (s sample) perSecond() float64 { return float64(s.requests) / s.elapsed.Seconds() }

func (s sample) cpuMicros() float64 { return float64(s.cpu.Microseconds()) / float64(s.requests) }

// measure makes one run. The CPU time includes what the server still does
// afterwards, such as storing clicks and compaction, and leaves out what it had left from before.
func (l *lab) measure(ctx context.Context, s subject) (sample, error) {
	originBefore, err := s.originCPUOnceDone()
	if err != nil {
		return sample{}, err
	}
	before, err := s.cpuOnceDone()
	if err != nil {
		return sample{}, err
	}
	var counted []*rig.Node
	if s.counted {
		counted = append(counted, s.node)
	}
	var result wrkResult
	allocations, err := growth(allocationsMetric, counted, func() (err error) {
		result, err = l.apply(ctx, s.url, s.load)
		return err
	})
	if err != nil {
		return sample{}, fmt.Errorf("%s: %w\n%.4000s", s.name, err, s.server.Stderr())
	}
	ended := time.Now()
	after, err := s.cpuOnceDone()
	if err != nil {
		return sample{}, err
	}
	taken := result.sample()
	taken.cpu = after - before
	taken.tail = time.Since(ended) - idleWindow
	taken.allocations = allocations
	originAfter, err := s.originCPUOnceDone()
	if err != nil {
		return sample{}, err
	}
	taken.originCPU = originAfter - originBefore
	log.Printf("  %-8s %9.0f requests/s %10.1f µs of CPU each", s.name, taken.perSecond(), taken.cpuMicros())
	return taken, nil
}

func (s subject) cpuOnceDone() (time.Duration, error) {
	if s.node != nil {
		if err := awaitClicks(s.node); err != nil {
			return 0, err
		}
	}
	return cpuOnceIdle(s.server)
}

func (s subject) originCPUOnceDone() (time.Duration, error) {
	if s.origin == nil {
		return 0, nil
	}
	return ringletUnder(s.origin, load{}).cpuOnceDone()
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
		ours, err := l.measure(ctx, s)
		if err != nil {
			return c, err
		}
		c.baseline, c.subject = append(c.baseline, theirs), append(c.subject, ours)
	}
	return c, nil
}

// A comparison holds runs in pairs.
type comparison struct {
	// against names the baseline.
	against           string
	baseline, subject []sample
}

// ratios returns the ratio of CPU time per request within each pair.
func (c comparison) ratios() []float64 {
	ratios := make([]float64, len(c.subject))
	for i := range ratios {
		ratios[i] = c.subject[i].cpuMicros() / c.baseline[i].cpuMicros()
	}
	return ratios
}

// figure judges the median of the ratios.
func (c comparison) figure(name string, most float64) figure {
	ratios := c.ratios()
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

// medianBy returns the middle sample, or the lower of two.
func medianBy[T any](samples []T, value func(T) float64) T {
	sorted := slices.SortedFunc(slices.Values(samples), func(a, b T) int { return cmp.Compare(value(a), value(b)) })
	return sorted[(len(sorted)-1)/2]
}
