package checker

import (
	"net/http"
	"slices"

	"ringlet/test/chaos/history"
)

// limited holds the visits of a link with a click limit against promise 10. Such links are never changed.
func (c *Checker) limited(op *history.Op) *Violation {
	if op.MaxClicks > 0 && op.Refused() && !c.starved(history.Span{End: op.End}) {
		return broke(Limited, op, "was refused, though no node of an older version runs")
	}
	l := c.links[op.Code]
	if !op.Visits() || l.limit() == 0 {
		return nil
	}
	switch {
	case op.Kind == history.Preview && tells(op):
		return broke(Limited, op, "told a bot where the link leads")
	case op.Status == http.StatusFound && slices.Index(l.redirects(), op) >= l.limit():
		return broke(Limited, op, "is past the limit of %d, with %d redirects in all", l.limit(), len(l.redirects()))
	case op.Status == http.StatusGone && l.mayHaveUsed(op) < l.limit():
		return broke(Limited, op, "found it used up by at most %d of %d clicks", l.mayHaveUsed(op), l.limit())
	}
	return nil
}

// locked lets nobody past a link's password without it. Such links are never changed.
func (c *Checker) locked(op *history.Op) *Violation {
	if op.Kind == history.Preview && c.Locked(op.Code) && tells(op) {
		return broke(Limited, op, "told a visitor without the password where the link leads")
	}
	return nil
}

func tells(preview *history.Op) bool { return preview.URL != "" || preview.Status/100 == 3 }

// limit returns a link's maxClicks, or zero. The link may be nil.
func (l *link) limit() int {
	if l == nil || l.made == nil {
		return 0
	}
	return l.made.MaxClicks
}

func (l *link) redirects() []*history.Op {
	return slices.DeleteFunc(slices.Clone(l.follows), func(f *history.Op) bool { return f.Status != http.StatusFound })
}

// mayHaveUsed counts the people who began before a visit ended, and got through or no answer. A bot is not among them.
func (l *link) mayHaveUsed(visit *history.Op) (clicks int) {
	for _, f := range l.follows {
		if f.Start <= visit.End && (f.Status == http.StatusFound || f.Failed()) {
			clicks++
		}
	}
	return clicks
}

// takesClick reports whether an operation is a person's visit to a link with a limit, which a majority decides.
func (c *Checker) takesClick(op *history.Op) bool {
	return op.Kind == history.Follow && c.HasLimit(op.Code)
}
