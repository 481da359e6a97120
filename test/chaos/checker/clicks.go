package checker

import (
	"net/http"
	"slices"

	"ringlet/test/chaos/history"
)

// counted holds a link's stats against promise 7. No region may show more clicks
// than it served. The region that was asked must also show all that were due;
// for the others that is up to Cassandra's replication. The final count must show the edges' too.
func (c *Checker) counted(op *history.Op) *Violation {
	if op.Kind != history.Stats || !op.Acknowledged() {
		return nil
	}
	l := c.links[op.Code]
	if slices.ContainsFunc(l.writes, func(w *history.Op) bool { return w.Kind == history.Delete }) {
		return nil // The code may be another link's by now.
	}
	most := map[string]int{}
	least := map[string]int{}
	for _, f := range l.follows {
		if f.Start < op.End && (f.Status == http.StatusFound || f.Status == 0 || f.Failed() && c.passedOn(f)) {
			most[f.Region]++
		}
		due := f.Region == op.Region && c.mustShow(f, op) || f.Edge && op.Final && c.mustShowOfEdge(f, op)
		if due && f.Status == http.StatusFound {
			least[f.Region]++
		}
	}
	for region, shown := range op.Counts {
		if shown > most[region] {
			return broke(Clicks, op, "shows %d clicks in %s, which served at most %d", shown, region, most[region])
		}
	}
	for region, due := range least {
		if shown := op.Counts[region]; shown < due {
			return broke(Clicks, op, "shows %d clicks in %s, where %d were due", shown, region, due)
		}
	}
	return nil
}

func (c *Checker) mustShow(click, stats *history.Op) bool {
	held := at(click.Place, history.StoreDown, history.Freeze)
	// The time to reconnect to a store that is back is not the counter's.
	unsaved := history.Span{Start: click.Start, End: c.due(click.Span, c.after(click.End, flushTime), statsTime, held)}
	if c.felt(unsaved, at(click.Place, history.Kill)) {
		return false
	}
	for _, f := range c.faults {
		if at(click.Place, history.Restart)(&f) && f.Held.Start >= click.Start && f.Start <= unsaved.End {
			stopping := history.Span{Start: f.Start, End: f.Held.Start}
			return stopping.End < stats.Start && !c.felt(stopping, at(click.Place, history.StoreDown)) && !c.starved(stopping)
		}
	}
	return c.due(click.Span, c.after(click.End, statsTime), statsTime, held) <= stats.Start
}
