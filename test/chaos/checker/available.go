package checker

import (
	"net/http"
	"slices"
	"time"

	"ringlet/test/chaos/history"
)

// replicationTime is ample for a link to reach every region, when nothing is broken.
const replicationTime = 3 * time.Second

// available holds a failure against promise 6: some fault must excuse it.
func (c *Checker) available(op *history.Op) *Violation {
	if !op.Failed() || op.Edge || c.starved(op.Span) || c.felt(op.Span, halts(op.Place)) {
		return nil
	}
	l := c.links[op.Code]
	storeDown := c.felt(op.Span, at(op.Place, history.StoreDown))
	switch {
	case op.Visits() && l.limit() > 0:
		if !storeDown && !c.felt(op.Span, at(op.Place, history.Cut)) && !c.stranded(l, op) {
			return broke(Outlive, op, "failed while a majority was within reach")
		}
	case op.Kind == history.Follow && c.cached(l, op):
		return broke(Outlive, op, "failed for a link that the node had cached")
	case storeDown:
	case op.Kind == history.Create:
		return broke(Outlive, op, "failed while its region's store was up")
	case op.Visits() && !c.stranded(l, op):
		return broke(Outlive, op, "failed while the link was within reach")
	case op.NeedsMajority() && !c.felt(op.Span, at(op.Place, history.Cut)) && !c.stranded(l, op) && !l.contested(op):
		return broke(Outlive, op, "failed while a majority was within reach")
	}
	return nil
}

// outnumbered holds what a region says when it is cut off, or has no store, against promise 6.
func (c *Checker) outnumbered(op *history.Op) *Violation {
	if op.Kind == history.Health && op.Acknowledged() && c.held(op.Span, at(op.Place, history.StoreDown)) {
		return broke(Outlive, op, "passed while its region's store was down")
	}
	if !op.NeedsMajority() && !c.takesClick(op) || !c.held(op.Span, at(op.Place, history.Cut, history.StoreDown)) {
		return nil
	}
	if op.Status == http.StatusFound {
		return broke(Limited, op, "got through without a majority")
	}
	if op.Acknowledged() {
		return broke(Outlive, op, "was acknowledged without a majority")
	}
	if op.End > c.after(op.Start, quickTime) && !c.felt(op.Span, at(op.Place, history.Freeze, history.Restart)) {
		return broke(Outlive, op, "was not refused quickly")
	}
	return nil
}

// servedTwice returns since when a node or an edge has served a link twice. Once is too
// little to have it cached, since news of a change keeps the load that it overtakes out of the cache.
func (l *link) servedTwice(op *history.Op) (served time.Duration, ok bool) {
	served = op.Start
	for range 2 {
		before := served
		for _, f := range l.follows {
			if f.Node == op.Node && f.End < before && (f.Status == http.StatusFound || f.Status == http.StatusGone) {
				served = f.Start
			}
		}
		if served == before {
			return 0, false
		}
	}
	return served, true
}

// cached reports whether a node has served a link twice since it started, and since it last failed to change it.
func (c *Checker) cached(l *link, op *history.Op) bool {
	served, ok := l.servedTwice(op)
	since := history.Span{Start: served, End: op.End}
	doubted := func(w *history.Op) bool {
		return w.Node == op.Node && w.Failed() && w.Start < op.End && (w.Status == 0 || w.End > served)
	}
	return ok && !c.felt(since, at(op.Place, history.Kill, history.Restart)) && !slices.ContainsFunc(l.writes, doubted)
}

// stranded reports whether a generated link may be only in its home region, and that is out of reach.
func (c *Checker) stranded(l *link, op *history.Op) bool {
	if l.made == nil || l.made.Kind != history.Create {
		return false
	}
	apart := between(l.made.Place, history.Place{Region: op.Region})
	// Without hints, Cassandra may drop a copy also some time after a fault.
	sinceTheStart := history.Span{End: c.after(l.made.End, replicationTime)}
	return c.felt(op.Span, apart) && (c.felt(sinceTheStart, apart) || c.starved(history.Span{Start: l.made.Start, End: sinceTheStart.End}))
}

// contested reports whether another write ran beside this one. Paxos may then time out.
func (l *link) contested(op *history.Op) bool {
	return slices.ContainsFunc(l.attempts, func(w *history.Op) bool { return w != op && w.Overlaps(op.Span) })
}
