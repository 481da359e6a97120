package checker

import (
	"cmp"
	"slices"
	"time"

	"ringlet/test/chaos/history"
)

// The promised times, and what is allowed beyond them.
const (
	spreadTime  = 2 * time.Second
	catchUpTime = 60 * time.Second
	flushTime   = 5 * time.Second
	statsTime   = 10 * time.Second
	// quickTime is the most that counts as "a quick 503".
	quickTime = 5 * time.Second
	// redialTime is for a node to notice that a region is back, and open a session to it.
	redialTime = 5 * time.Second

	// slack is added to each of those, and so is every stall meanwhile.
	slack = time.Second
	// An operation may fail after stalls of starvedFor, in its own time or the starvedAfter before it.
	starvedFor   = 500 * time.Millisecond
	starvedAfter = 3 * time.Second
)

// timeline knows what was broken when.
type timeline struct {
	faults []history.Fault
	// stalls are in order, and do not overlap.
	stalls []history.Span
}

func newTimeline(h *history.History) timeline {
	t := timeline{faults: slices.SortedFunc(slices.Values(h.Faults), func(a, b history.Fault) int { return cmp.Compare(a.Start, b.Start) })}
	for _, s := range slices.SortedFunc(slices.Values(h.Stalls), func(a, b history.Span) int { return cmp.Compare(a.Start, b.Start) }) {
		if last := len(t.stalls) - 1; last >= 0 && t.stalls[last].Overlaps(s) {
			t.stalls[last].End = max(t.stalls[last].End, s.End)
		} else {
			t.stalls = append(t.stalls, s)
		}
	}
	// After a region's fault, the harness waits until every node that runs has its connections
	// back. One that was frozen meanwhile can only begin with that when it wakes.
	for i := range t.faults {
		f := &t.faults[i]
		hidesStore := func(other *history.Fault) bool { return other.Kind == history.Cut || other.Kind == history.StoreDown }
		switch {
		case f.Edge && at(f.Place, history.Freeze, history.OriginCut, history.OriginsCut)(f):
			// The harness does not wait for an edge, whose time to come back is a promise.
			f.Recovered = t.after(f.End, edgeBackTime)
		case f.Kind == history.Freeze && t.felt(f.Span, hidesStore):
			f.Recovered = max(f.Recovered, f.End+redialTime)
		}
	}
	return t
}

// match picks faults.
type match func(*history.Fault) bool

// at matches faults of the given kinds that strike a node or its region.
func at(p history.Place, kinds ...history.FaultKind) match {
	return func(f *history.Fault) bool {
		return slices.Contains(kinds, f.Kind) && f.Region == p.Region && (f.Node == "" || f.Node == p.Node)
	}
}

// halts matches the faults during which a node or an edge does not run.
func halts(p history.Place) match { return at(p, history.Kill, history.Restart, history.Freeze) }

// between matches the faults that keep news of a writer from a reader.
func between(writer, reader history.Place) match {
	return func(f *history.Fault) bool {
		if writer.Region != reader.Region && (at(writer, history.Cut, history.StoreDown)(f) || at(reader, history.Cut)(f)) {
			return true
		}
		return at(reader, history.StoreDown, history.Freeze)(f)
	}
}

// felt reports whether a matching fault may have had an effect during a span.
func (t *timeline) felt(s history.Span, m match) bool {
	return slices.ContainsFunc(t.faults, func(f history.Fault) bool { return m(&f) && f.Felt().Overlaps(s) })
}

// held reports whether a matching fault was in force all through a span.
func (t *timeline) held(s history.Span, m match) bool {
	return slices.ContainsFunc(t.faults, func(f history.Fault) bool { return m(&f) && f.Held.Start <= s.Start && s.End <= f.Held.End })
}

// after returns when a promised time, with its slack, has passed on a running machine.
func (t *timeline) after(from, promised time.Duration) time.Duration {
	end := from + promised + slack
	for _, s := range t.stalls {
		if s.End > from && s.Start < end {
			end += s.End - max(s.Start, from)
		}
	}
	return end
}

// due returns when something done during a span must have arrived: at first, or,
// if a matching fault came in the way, again after that fault's end.
func (t *timeline) due(done history.Span, first, again time.Duration, m match) time.Duration {
	for _, f := range t.faults {
		if m(&f) && f.Felt().Overlaps(history.Span{Start: done.Start, End: first}) {
			first = max(first, t.after(f.End, again))
		}
	}
	return first
}

// AllDue returns when every change has had its time, whatever stood in its way.
func (c *Checker) AllDue() (due time.Duration) {
	for _, op := range c.ops {
		due = max(due, op.End)
	}
	return c.after(due, catchUpTime)
}

func (t *timeline) starved(s history.Span) bool {
	var total time.Duration
	for _, stall := range t.stalls {
		total += max(0, min(stall.End, s.End)-max(stall.Start, s.Start-starvedAfter))
	}
	return total >= starvedFor
}

// clock returns the earliest and the latest that a node's clock may have shown during an operation.
func (t *timeline) clock(op *history.Op) history.Span {
	shown := op.Span
	for _, f := range t.faults {
		if at(op.Place, history.ClockStep)(&f) && f.Overlaps(op.Span) {
			stepped := history.Span{Start: op.Start + f.Step, End: op.End + f.Step}
			if f.Held.Start <= op.Start && op.End <= f.Held.End {
				return stepped
			}
			shown = history.Span{Start: min(shown.Start, stepped.Start), End: max(shown.End, stepped.End)}
		}
	}
	return shown
}
