package checker

import (
	"testing"

	"ringlet/test/chaos/history"
)

// call is one that the edge of these tests makes, and a node answers.
func call(start float64, node string) history.Call {
	return history.Call{Span: span(start, start+0.1), From: "lima", To: place(node), Answered: true}
}

func cutFromUS(start, end float64) history.Fault {
	f := fault(history.OriginCut, "lima", start, end)
	f.Origin = "us"
	return f
}

func TestAnEdgeThatIgnoresAChangeIsCaught(t *testing.T) {
	made, edited := op(0, "us-1", history.Create, 201, "a"), op(5, "us-1", history.Edit, 200, "b")
	old := func(at float64) history.Op { return follow(at, "lima", 302, "a") }
	expect(t, "old in time", 0, made, edited, old(9))
	expect(t, "old too long", Spread, made, edited, call(6, "eu-1"), call(8, "eu-2"), old(9.2))
	expect(t, "deleted", Spread, made, op(5, "us-1", history.Delete, 204, ""), old(9.2))
	mend := edited
	mend.Mend = true
	expect(t, "mended", Mended, made, mend, old(9.2))

	for _, kind := range []history.FaultKind{history.OriginsCut, history.Freeze} {
		expect(t, "just back", 0, made, edited, fault(kind, "lima", 4, 20), old(24.9))
		expect(t, "long back", Spread, made, edited, fault(kind, "lima", 4, 20), old(25.1))
		expect(t, "away after it was due", Spread, made, edited, fault(kind, "lima", 10, 20), old(21))
	}
	expect(t, "killed", Spread, made, edited, fault(history.Kill, "lima", 4, 20), old(21))
	expect(t, "failing over", 0, made, edited, cutFromUS(4, 20), old(11))
	expect(t, "not failing over", Spread, made, edited, cutFromUS(4, 20), old(11.2))

	cut := fault(history.Cut, "eu", 4, 20)
	expect(t, "it follows a region that is cut off", 0, made, edited, cut, call(14, "eu-1"), old(15))
	expect(t, "it follows another", Spread, made, edited, cut, call(14, "us-1"), old(15))
	expect(t, "it has left that region", Spread, made, edited, cut, call(10, "eu-1"), call(11, "us-1"), old(15))
	unanswered := call(14, "eu-1")
	unanswered.Answered = false
	expect(t, "that region told it nothing", Spread, made, edited, cut, unanswered, old(15))
}

func TestANewLinkWorksAtOnceOnAnEdge(t *testing.T) {
	made, claimed := op(1, "us-1", history.Create, 201, "a"), op(1, "us-1", history.Claim, 201, "a")
	unknown := func(at float64) history.Op { return follow(at, "lima", 404, "") }
	cut := fault(history.OriginsCut, "lima", 0.95, 20)
	expect(t, "unknown", AtOnce, made, unknown(1.1))
	expect(t, "unknown alias", AtOnce, claimed, unknown(1.1))
	expect(t, "asked just before", 0, unknown(0.8), claimed, unknown(5), follow(3, "eu-1", 404, ""))
	expect(t, "its region is cut off", 0, claimed, fault(history.Cut, "eu", 0, 10), call(2, "eu-1"), unknown(2))
	expect(t, "cut off, and says so", 0, made, cut, follow(2, "lima", 503, ""))
	expect(t, "cut off, and denies it", AtOnce, claimed, cut, unknown(2))
	expect(t, "cut off, and remembers a miss", AtOnce, unknown(0.8), claimed, cut, unknown(6))
}

func TestRedirectsOutliveAnEdgesOrigins(t *testing.T) {
	made, failed := op(0, "us-1", history.Create, 201, "a"), follow(20, "lima", 503, "")
	cut := fault(history.OriginsCut, "lima", 19, 40)
	served := func(more ...any) []any {
		return append(more, made, cut, failed, follow(7, "lima", 302, "a"), follow(8, "lima", 302, "a"))
	}
	expect(t, "cached", Outlive, served()...)
	expect(t, "cached before a kill", 0, served(fault(history.Kill, "lima", 9, 10))...)
	expect(t, "dropped after an earlier cut", 0, served(fault(history.OriginsCut, "lima", 9, 10))...)
	expect(t, "dropped for a change", 0, served(op(18, "us-1", history.Edit, 200, "b"))...)
	expect(t, "dropped for a node's restart", Outlive, served(fault(history.Restart, "us-1", 9, 10))...)
	expect(t, "a slow refusal", Outlive, made, cut, lasting(failed, 7))
	expect(t, "another error", Outlive, made, cut, follow(20, "lima", 502, ""))
	expect(t, "healthy at first", 0, cut, op(26, "lima", history.Health, 200, ""))
	expect(t, "healthy too long", Outlive, cut, op(27, "lima", history.Health, 200, ""))

	expect(t, "for no reason", Outlive, made, failed)
	expect(t, "its only origin is lost", 0, made, cutFromUS(9, 30), failed)
	expect(t, "another is left", Outlive, made, follow(1, "eu-1", 302, "a"), cutFromUS(9, 30), failed)

	limited, regionCut := limitedTo(3, 201), fault(history.Cut, "eu", 9, 30)
	expect(t, "passed to a minority", 0, limited, regionCut, call(20, "eu-1"), failed)
	expect(t, "passed to the majority", Outlive, limited, regionCut, call(20, "us-1"), failed)
	expect(t, "passed on, and given up", 0, limited, cut, lasting(follow(19.2, "lima", 503, ""), 6.5))
	expect(t, "passed on, and waited for", Outlive, limited, cut, lasting(follow(19.2, "lima", 503, ""), 9))
	expect(t, "passed into a new cut", 0, limited, cutFromUS(19, 30), failed)
	expect(t, "passed into an old cut", Outlive, limited, cutFromUS(9, 30), failed)
	expect(t, "past the limit", Limited, limitedTo(1, 201), follow(1, "us-1", 302, "a"), follow(2, "lima", 302, "a"))
}

func TestAnEdgesClicks(t *testing.T) {
	with := func(events ...any) []any {
		return append(events, op(0, "us-1", history.Create, 201, "a"), follow(1, "lima", 302, "a"), follow(2, "lima", 302, "a"))
	}
	shows := func(name string, clicks int) history.Op {
		return final(counting(60, "us-1", history.Stats, name, clicks))
	}
	expect(t, "exact", 0, with(shows("lima", 2))...)
	expect(t, "twice", Clicks, with(shows("lima", 3))...)
	expect(t, "lost", Clicks, with(shows("lima", 1))...)
	expect(t, "under a region's name", Clicks, with(shows("us", 2))...)
	expect(t, "lost in a kill", 0, with(fault(history.Kill, "lima", 7.5, 9), shows("lima", 1))...)
	for _, kind := range []history.FaultKind{history.Restart, history.Freeze, history.OriginsCut} {
		expect(t, "lost in a "+string(kind), Clicks, with(fault(kind, "lima", 3, 20), shows("lima", 1))...)
	}
	expect(t, "lost on its disk", Clicks,
		with(fault(history.OriginsCut, "lima", 3, 20), fault(history.Kill, "lima", 9, 21), shows("lima", 1))...)

	passed := []any{limitedTo(3, 201), follow(1, "lima", 302, "a"), call(1, "eu-1"), shows("lima", 0)}
	expect(t, "passed on, and lost", Clicks, passed...)
	expect(t, "passed to a node that was killed", 0, append(passed, fault(history.Kill, "eu-1", 2, 3))...)
}
