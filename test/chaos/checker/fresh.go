package checker

import (
	"net/http"
	"slices"
	"time"

	"ringlet/test/chaos/history"
)

// fresh holds a follow's answer against promises 1, 3, 4, 5 and 9: some write must
// explain it, that no write which was due at that node has replaced.
func (c *Checker) fresh(op *history.Op) *Violation {
	if !op.Visits() {
		return nil
	}
	l := c.links[op.Code]
	if op.Failed() {
		if op.Final {
			return broke(Kept, op, "cannot be read after all faults have ended")
		}
		return nil
	}
	if op.Status == http.StatusNotFound {
		if w := c.dueWrite(l, op, func(*history.Op) bool { return true }); w != nil {
			return broke(lateAs(AtOnce, op), op, "does not know of %v", w)
		}
		return nil
	}
	if op.Kind == history.Preview || op.Status == http.StatusGone && l.limit() > 0 {
		return nil // these are for promise 10
	}
	if l.made != nil && l.made.Expires != 0 {
		switch clock, end := c.clock(op), l.made.Expires; {
		case op.Status == http.StatusGone && clock.End < end-time.Millisecond:
			return broke(Expiry, op, "ended before %v", end)
		case op.Status == http.StatusGone:
			return nil
		case clock.Start >= end:
			return broke(Expiry, op, "outlived %v", end)
		}
	}
	var missed *history.Op
	for _, shown := range l.writes {
		if explains(shown, op) {
			missed = c.dueWrite(l, op, func(w *history.Op) bool { return l.replaces(w, shown) })
			if missed == nil {
				return nil
			}
		}
	}
	if missed == nil {
		return broke(Unique, op, "shows what nobody was allowed to write under this code")
	}
	if missed.Mend {
		return broke(lateAs(Mended, op), op, "is older than the mend %v", missed)
	}
	return broke(lateAs(Spread, op), op, "is older than %v", missed)
}

// lateAs names the promise that a missing write breaks. At the end it is not late but lost.
func lateAs(p Promise, follow *history.Op) Promise {
	if follow.Final {
		return Kept
	}
	return p
}

// dueWrite returns an acknowledged write that is wanted, and that a follow had to know of.
func (c *Checker) dueWrite(l *link, follow *history.Op, wanted func(*history.Op) bool) *history.Op {
	for _, w := range l.writes {
		if w.Acknowledged() && w.End <= follow.Start && wanted(w) && (follow.Final || c.dueFor(l, w, follow) <= follow.Start) {
			return w
		}
	}
	return nil
}

func (c *Checker) dueFor(l *link, w, follow *history.Op) time.Duration {
	if follow.Edge {
		return c.dueAtEdge(l, w, follow)
	}
	return c.dueAt(l, w, follow.Place)
}

// dueAt returns when a node must know of an acknowledged write.
func (c *Checker) dueAt(l *link, w *history.Op, reader history.Place) time.Duration {
	// A region that cannot ask a generated code's home must answer 503, so no fault excuses a 404.
	if w.Kind == history.Create || w.Node == reader.Node {
		return w.End
	}
	due := c.after(w.End, spreadTime)
	// The nodes of a region share what they know, misses too. An edge may have asked any of them.
	askedBefore := func(f *history.Op) bool { return (f.Region == reader.Region || f.Edge) && f.Start < w.End }
	if w == l.made && !slices.ContainsFunc(l.follows, askedBefore) && !c.starved(w.Span) {
		due = w.End
	}
	return c.due(w.Span, due, catchUpTime, between(w.Place, reader))
}
