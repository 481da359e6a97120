package main

import (
	"cmp"
	"fmt"
	"slices"
)

// A heavyRun is what the heavy key got, and what the node used and logged meanwhile.
type heavyRun struct {
	wrkResult
	cores    float64
	logLines int
}

func (r heavyRun) String() string {
	return fmt.Sprintf("%.1f/s on %.2f cores (%d right, %d × 429, %d × 503, %d wrong; %d log lines)",
		r.rightPerSecond(), r.cores, r.Requests-r.Wrong, r.Limited, r.Unavailable, r.Wrong-r.Limited-r.Unavailable, r.logLines)
}

// probes are what everyone but the heavy key got.
type probes struct{ cached, uncached, creates, health trace }

func (p probes) failures() int {
	return p.cached.failures() + p.uncached.failures() + p.creates.failures() + p.health.failures()
}

func (p probes) String() string {
	describe := func(t trace) string {
		s := t.overall()
		return fmt.Sprintf("%d of %d failed, p50 %.1f and p99 %.1f ms", t.failures(), len(t.latencies), s.p50, s.p99)
	}
	return fmt.Sprintf("cached %s; uncached %s; creates %s; health %s",
		describe(p.cached), describe(p.uncached), describe(p.creates), describe(p.health))
}

type neighbourRun struct {
	probes
	alone, beside heavyRun
}

type neighbourRuns []neighbourRun

// figures judges the errors of all runs together, and the median of their latencies.
func (runs neighbourRuns) figures(calls string) []figure {
	failures := 0
	for _, r := range runs {
		failures += r.failures()
	}
	worst := slices.MaxFunc(runs, func(a, b neighbourRun) int { return cmp.Compare(a.failures(), b.failures()) })
	middle := medianBy(runs, func(r neighbourRun) float64 { return r.beside.rightPerSecond() })
	return []figure{
		{
			name: "Errors for others beside " + calls, value: whole(float64(failures)), target: "none", missed: failures > 0,
			detail: "in the run with most: " + worst.String(),
		},
		latencyFigure("Cached redirect p99 beside "+calls, 20, each(runs, func(r neighbourRun) float64 { return r.cached.overall().p99 })),
		latencyFigure("Uncached redirect median beside "+calls, 50, each(runs, func(r neighbourRun) float64 { return r.uncached.overall().p50 })),
		{
			name: "What the key with " + calls + " got", value: fmt.Sprintf("%.1f/s", middle.beside.rightPerSecond()),
			detail: fmt.Sprintf("%v; alone %v", middle.beside, middle.alone),
		},
	}
}

func latencyFigure(name string, limit float64, millis []float64) figure {
	return figure{
		name: name, value: fmt.Sprintf("%.1f ms", median(millis)),
		target: fmt.Sprintf("under %g ms", limit), missed: !(median(millis) < limit),
		detail: fmt.Sprintf("runs %.1f–%.1f ms", slices.Min(millis), slices.Max(millis)),
	}
}
