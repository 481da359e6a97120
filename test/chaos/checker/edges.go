package checker

import (
	"net/http"
	"slices"
	"time"

	"ringlet/test/chaos/history"
)

// The times that an edge is held to.
const (
	edgeSpreadTime = 3 * time.Second
	// edgeBackTime is for an edge to catch up after a cut or a freeze.
	edgeBackTime = 4 * time.Second
	// failoverTime is for an edge to give up on an origin that has gone silent.
	failoverTime = 3 * time.Second
	// lostTime is for its health check to fail once all have.
	lostTime = 6 * time.Second
)

// asked returns the calls that an edge had under way during a span.
func (c *Checker) asked(edge history.Place, s history.Span) (calls []history.Call) {
	for _, call := range c.calls {
		if call.From == edge.Node && call.Overlaps(s) {
			calls = append(calls, call)
		}
	}
	return calls
}

// passedOn reports whether a visit to an edge is one that only an origin can answer.
func (c *Checker) passedOn(visit *history.Op) bool {
	mend := func(w *history.Op) bool { return w.Mend && w.Start < visit.End }
	return visit.Edge && (c.HasLimit(visit.Code) || c.Locked(visit.Code) || slices.ContainsFunc(c.links[visit.Code].writes, mend))
}

// dueAtEdge returns when the edge of a visit must know of an acknowledged write.
func (c *Checker) dueAtEdge(l *link, w, visit *history.Op) time.Duration {
	if w.Kind == history.Create {
		return w.End
	}
	atNodes, due := c.after(w.End, spreadTime), c.after(w.End, edgeSpreadTime)
	askedBefore := func(f *history.Op) bool { return f.Start < w.End }
	if w == l.made && !slices.ContainsFunc(l.follows, askedBefore) && !c.starved(w.Span) {
		atNodes, due = w.End, w.End
	}
	// The time begins again with each answer from a node that a fault allows to be behind.
	for _, call := range c.asked(visit.Place, history.Span{Start: w.Start, End: visit.End}) {
		if call.Answered && c.dueAt(l, w, call.To) > max(atNodes, call.Start) {
			due = max(due, c.after(call.End, edgeSpreadTime))
		}
	}
	if visit.Status == http.StatusNotFound {
		return due // An edge that cannot ask must answer 503.
	}
	for _, f := range c.faults {
		switch {
		case f.Place != visit.Place || !f.Felt().Overlaps(history.Span{Start: w.Start, End: due}):
		case f.Kind == history.OriginCut:
			due = max(due, c.after(f.Held.Start, failoverTime+edgeSpreadTime))
		case f.Kind == history.OriginsCut || f.Kind == history.Freeze:
			due = max(due, f.Recovered)
		}
	}
	return due
}

// edgeAvailable holds a failed visit to an edge against promise 6.
func (c *Checker) edgeAvailable(op *history.Op) *Violation {
	if !op.Edge || !op.Visits() || !op.Failed() || c.starved(op.Span) || c.felt(op.Span, halts(op.Place)) {
		return nil
	}
	l := c.links[op.Code]
	switch {
	case c.cachedAtEdge(l, op):
		return broke(Outlive, op, "failed for a link that the edge had cached")
	case c.felt(op.Span, at(op.Place, history.OriginsCut)):
		return nil
	case c.passedOn(op):
		// It may have had an effect, so it is not tried again elsewhere.
		excused := func(call history.Call) bool { return c.available(movedTo(call.To, op)) == nil }
		if c.failingOver(op) || slices.ContainsFunc(c.asked(op.Place, op.Span), excused) {
			return nil
		}
		return broke(Outlive, op, "failed while the nodes that the edge asked could answer")
	}
	for region := range c.regions {
		troubled := func(f *history.Fault) bool {
			return f.Place == op.Place && f.Origin == region || f.Region == region && f.Kind == history.Freeze
		}
		if !c.felt(op.Span, troubled) && c.available(movedTo(history.Place{Region: region}, op)) != nil {
			return broke(Outlive, op, "failed while the origin in %s could answer", region)
		}
	}
	return nil
}

// movedTo returns a visit as if a node had served it.
func movedTo(node history.Place, visit *history.Op) *history.Op {
	moved := *visit
	moved.Place = node
	return &moved
}

// failingOver reports whether a visit's edge may not yet have noticed the loss of an origin.
func (c *Checker) failingOver(op *history.Op) bool {
	return slices.ContainsFunc(c.faults, func(f history.Fault) bool {
		return at(op.Place, history.OriginCut)(&f) && op.Overlaps(history.Span{Start: f.Start, End: c.after(f.Held.Start, failoverTime)})
	})
}

// cachedAtEdge reports whether an edge has served a link twice, and has had no reason to drop it since.
// One that comes back from a cut or a freeze may drop what it cannot vouch for.
func (c *Checker) cachedAtEdge(l *link, op *history.Op) bool {
	served, ok := l.servedTwice(op)
	if !ok || c.passedOn(op) {
		return false
	}
	cameBack := func(f history.Fault) bool {
		away := halts(op.Place)(&f) || at(op.Place, history.OriginsCut)(&f)
		return away && f.Held.End < op.End && f.Recovered > served
	}
	outdates := func(w *history.Op) bool {
		return w != l.made && w.Start < op.End && (w.Failed() || c.dueAtEdge(l, w, op) > served)
	}
	return !slices.ContainsFunc(c.faults, cameBack) && !slices.ContainsFunc(l.writes, outdates)
}

// edgeCutOff holds what an edge says while no origin answers against promise 6.
func (c *Checker) edgeCutOff(op *history.Op) *Violation {
	cut := at(op.Place, history.OriginsCut)
	if !c.held(op.Span, cut) || c.felt(op.Span, halts(op.Place)) {
		return nil
	}
	noticedBy := func(moment time.Duration) bool {
		return c.held(op.Span, func(f *history.Fault) bool { return cut(f) && c.after(f.Held.Start, lostTime) <= moment })
	}
	// A visit that was passed on may wait until the edge has noticed.
	late := op.End > c.after(op.Start, quickTime) && (!c.passedOn(op) || noticedBy(op.End))
	switch {
	case op.Kind == history.Health && op.Acknowledged() && noticedBy(op.Start):
		return broke(Outlive, op, "passed while the edge had no origin")
	case op.Failed() && !c.starved(op.Span) && (op.Status != http.StatusServiceUnavailable || late):
		return broke(Outlive, op, "was not refused with a quick 503")
	}
	return nil
}

// mustShowOfEdge reports whether the final count must have a click that an edge served.
// Only kill -9 excuses the edge. A visit that it passed on is also at the mercy of the node that counted it.
func (c *Checker) mustShowOfEdge(click, stats *history.Op) bool {
	frozen := at(click.Place, history.Freeze)
	unsaved := history.Span{Start: click.Start, End: c.due(click.Span, c.after(click.End, flushTime), flushTime, frozen)}
	if c.felt(unsaved, at(click.Place, history.Kill)) {
		return false
	}
	mayLose := func(call history.Call) bool { return !c.mustShow(movedTo(call.To, click), stats) }
	return !c.passedOn(click) || !slices.ContainsFunc(c.asked(click.Place, click.Span), mayLose)
}
