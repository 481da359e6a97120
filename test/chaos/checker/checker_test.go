package checker

import (
	"slices"
	"testing"
	"time"

	"ringlet/test/chaos/history"
)

func seconds(s float64) time.Duration { return time.Duration(s * float64(time.Second)) }

func span(start, end float64) history.Span {
	return history.Span{Start: seconds(start), End: seconds(end)}
}

// place takes a region such as "us", a node such as "us-1", or the edge "lima".
func place(name string) history.Place {
	if name == "lima" {
		return history.EdgeNamed(name)
	}
	if len(name) == 2 {
		return history.Place{Region: name}
	}
	return history.Place{Region: name[:2], Node: name}
}

// op is an operation on the one link of these tests, and takes a tenth of a second.
func op(start float64, node string, kind history.Kind, status int, url string) history.Op {
	return history.Op{Span: span(start, start+0.1), Place: place(node), Kind: kind, Code: "c", Status: status, URL: url}
}

func follow(start float64, node string, status int, url string) history.Op {
	return op(start, node, history.Follow, status, url)
}

func final(o history.Op) history.Op { o.Final = true; return o }

func lasting(o history.Op, s float64) history.Op { o.End = o.Start + seconds(s); return o }

func counting(start float64, node string, kind history.Kind, region string, count int) history.Op {
	o := op(start, node, kind, 200, "")
	o.Counts = map[string]int{region: count}
	return o
}

func fault(kind history.FaultKind, where string, start, end float64) history.Fault {
	return history.Fault{Span: span(start, end), Held: span(start+0.1, end-0.1), Recovered: seconds(end + 2), Place: place(where), Kind: kind}
}

type stall history.Span

// expect checks a history of operations, faults, calls and stalls. Promise 0 means that none is broken.
func expect(t *testing.T, name string, want Promise, events ...any) {
	t.Helper()
	var h history.History
	for _, event := range events {
		switch e := event.(type) {
		case history.Op:
			h.Ops = append(h.Ops, e)
		case history.Fault:
			h.Faults = append(h.Faults, e)
		case history.Call:
			h.Calls = append(h.Calls, e)
		case stall:
			h.Stalls = append(h.Stalls, history.Span(e))
		}
	}
	found := New(&h).Check()
	if (len(found) == 0) != (want == 0) || slices.ContainsFunc(found, func(v Violation) bool { return v.Promise != want }) {
		t.Errorf("%s: want promise %d broken, got %v", name, int(want), found)
	}
}

func TestKept(t *testing.T) {
	made, edited := op(0, "us-1", history.Create, 201, "a"), op(1, "us-1", history.Edit, 200, "b")
	expect(t, "there", 0, made, edited, final(follow(2, "eu-1", 302, "b")))
	expect(t, "link lost", Kept, made, final(follow(2, "eu-1", 404, "")))
	expect(t, "edit lost", Kept, made, edited, final(follow(2, "eu-1", 302, "a")))
	expect(t, "unreadable", Kept, made, stall(span(1, 2)), final(follow(2, "eu-1", 503, "")))
	expect(t, "an edit beside a delete cannot undo it", Kept,
		made, edited, op(1, "eu-1", history.Delete, 204, ""), final(follow(2, "eu-1", 302, "b")))

	doubtful := []any{made, op(1, "us-1", history.Edit, 0, "b"), fault(history.Kill, "us-1", 1, 2), op(5, "eu-1", history.Edit, 200, "c")}
	expect(t, "a timeout may not have happened", 0, append(doubtful, final(follow(90, "eu-1", 302, "c")))...)
	expect(t, "a timeout may happen late", 0, append(doubtful, final(follow(90, "eu-1", 302, "b")))...)
	expect(t, "a 503 that was seen has happened", Kept, made, stall(span(0, 1)), op(1, "us-1", history.Edit, 503, "b"),
		follow(2, "us-1", 302, "b"), op(5, "eu-1", history.Edit, 200, "c"), final(follow(90, "eu-1", 302, "b")))
}

func TestUnique(t *testing.T) {
	won, lost := op(0, "us-1", history.Claim, 201, "a"), op(0, "eu-1", history.Claim, 409, "b")
	expect(t, "one winner", 0, won, lost, follow(1, "ap-1", 302, "a"))
	expect(t, "two winners", Unique, won, op(0, "eu-1", history.Claim, 201, "b"))
	expect(t, "the loser's link is served", Unique, won, lost, follow(1, "ap-1", 302, "b"))
	expect(t, "claimed again after a delete", 0,
		won, op(1, "us-1", history.Delete, 204, ""), op(2, "eu-1", history.Claim, 201, "b"), final(follow(9, "ap-1", 302, "b")))
	expect(t, "a code twice", Unique, op(0, "us-1", history.Create, 201, "a"), op(5, "us-2", history.Create, 201, "b"))
	expect(t, "a code twice, which the store hid", Unique, counting(0, "us-1", history.Collisions, "us", 1))
}

func TestWorksAtOnce(t *testing.T) {
	made := op(1, "us-1", history.Create, 201, "a")
	claimed := op(1, "us-1", history.Claim, 201, "a")
	cut := fault(history.Cut, "eu", 0, 10)
	expect(t, "unknown", AtOnce, made, follow(1.1, "eu-1", 404, ""))
	expect(t, "cut off, and says so", 0, made, cut, follow(2, "eu-1", 503, ""))
	expect(t, "cut off, and denies it", AtOnce, made, cut, follow(2, "eu-1", 404, ""))
	expect(t, "unknown alias", AtOnce, claimed, follow(1.1, "eu-1", 404, ""))
	expect(t, "unknown alias, cut off", 0, claimed, cut, follow(9, "eu-1", 404, ""))
	expect(t, "asked just before", 0, follow(0.8, "eu-1", 404, ""), claimed, follow(3, "eu-1", 404, ""))
	expect(t, "asked long before", AtOnce, follow(0.8, "eu-1", 404, ""), claimed, follow(4.2, "eu-1", 404, ""))
}

func TestChangesSpread(t *testing.T) {
	made, edited := op(0, "us-1", history.Create, 201, "a"), op(5, "us-1", history.Edit, 200, "b")
	old := func(at float64, node string) history.Op { return follow(at, node, 302, "a") }
	expect(t, "old on the node that took it", Spread, made, edited, old(5.1, "us-1"))
	expect(t, "old in time", 0, made, edited, old(8, "eu-1"))
	expect(t, "old too long", Spread, made, edited, old(8.2, "eu-1"))
	expect(t, "a stall adds its length", 0, made, edited, stall(span(6, 8)), stall(span(7, 8)), old(10, "eu-1"))
	expect(t, "and no more", Spread, made, edited, stall(span(6, 8)), stall(span(7, 8)), old(10.2, "eu-1"))
	expect(t, "a minute after a cut", 0, made, edited, fault(history.Cut, "eu", 4, 20), old(80, "eu-1"))
	expect(t, "longer after a cut", Spread, made, edited, fault(history.Cut, "eu", 4, 20), old(82, "eu-1"))
	expect(t, "a cut elsewhere", Spread, made, edited, fault(history.Cut, "ap", 4, 20), old(9, "eu-1"))
	expect(t, "a cut after it was due", Spread, made, edited, fault(history.Cut, "eu", 9, 20), old(10, "eu-1"))
	expect(t, "a frozen peer", Spread, made, edited, fault(history.Freeze, "eu-2", 4, 20), old(21, "eu-1"))
	expect(t, "disabled", Spread, made, op(5, "us-1", history.Disable, 200, ""), old(9, "eu-1"))
	expect(t, "enabled again", Spread, made, op(1, "us-1", history.Disable, 200, ""), edited, follow(9, "eu-1", 410, ""))
}

func TestExpiry(t *testing.T) {
	made := op(0, "us-1", history.Create, 201, "a")
	fast := fault(history.ClockStep, "eu-1", 1, 9)
	made.Expires = seconds(5)
	fast.Step = time.Minute
	expect(t, "exact", 0, made, follow(4.99, "eu-1", 302, "a"), follow(5, "eu-1", 410, ""))
	expect(t, "late", Expiry, made, follow(5, "eu-1", 302, "a"))
	expect(t, "early", Expiry, made, follow(4.8, "eu-1", 410, ""))
	expect(t, "by a fast clock", 0, made, fast, follow(2, "eu-1", 410, ""))
	expect(t, "against a fast clock", Expiry, made, fast, follow(2, "eu-1", 302, "a"))
}

func TestRedirectsOutlive(t *testing.T) {
	made := op(0, "us-1", history.Create, 201, "a")
	failed := follow(10, "eu-1", 503, "")
	down, cut := fault(history.StoreDown, "eu", 9, 30), fault(history.Cut, "eu", 9, 30)
	served := []any{made, down, failed, follow(1, "eu-1", 302, "a"), follow(2, "eu-1", 302, "a")}
	expect(t, "a dead peer", Outlive, made, fault(history.Kill, "eu-2", 9, 20), failed)
	frozen, over := fault(history.Freeze, "eu-1", 4, 6), fault(history.Cut, "us", 4, 5)
	expect(t, "long after a freeze", Outlive, made, frozen, failed)
	expect(t, "frozen while a cut healed", 0, made, frozen, over, failed)
	expect(t, "long after that", Outlive, made, frozen, over, follow(11.1, "eu-1", 503, ""))
	expect(t, "starved", 0, made, stall(span(8, 9)), failed)
	expect(t, "cold, with no store", 0, made, down, failed)
	expect(t, "cached, with no store", Outlive, served...)
	expect(t, "cached before a restart", 0, append(served, fault(history.Kill, "eu-1", 3, 4))...)
	expect(t, "cut off, with the link", Outlive, made, cut, failed)
	expect(t, "cut off, a create", Outlive, cut, op(10, "eu-1", history.Create, 503, "a"))
	expect(t, "cut off, an alias", 0, cut, op(10, "eu-1", history.Claim, 503, "a"))
	expect(t, "cut off, a slow refusal", Outlive, cut, lasting(op(10, "eu-1", history.Claim, 503, "a"), 7))
	expect(t, "cut off, a yes", Outlive, cut, op(10, "eu-1", history.Claim, 201, "a"))
	expect(t, "the majority", Outlive, cut, op(10, "us-1", history.Claim, 503, "a"))
	expect(t, "a lost replica", Outlive, fault(history.ReplicaLost, "us", 9, 30), op(10, "us-1", history.Claim, 503, "a"))
	expect(t, "healthy with no store", Outlive, down, op(10, "eu-1", history.Health, 200, ""))
}

func TestClicks(t *testing.T) {
	with := func(events ...any) []any {
		return append(events, op(0, "us-1", history.Create, 201, "a"), follow(1, "us-1", 302, "a"), follow(2, "us-2", 302, "a"))
	}
	shows := func(at float64, clicks int) history.Op { return counting(at, "us-1", history.Stats, "us", clicks) }
	expect(t, "exact", 0, with(shows(14, 2))...)
	expect(t, "twice", Clicks, with(shows(3, 3))...)
	expect(t, "not yet due", 0, with(shows(11, 0))...)
	expect(t, "lost", Clicks, with(shows(14, 1))...)
	expect(t, "lost in a kill", 0, with(fault(history.Kill, "us-2", 7, 9), shows(14, 1))...)
	expect(t, "lost long before a kill", Clicks, with(fault(history.Kill, "us-2", 8.5, 9), shows(14, 1))...)
	expect(t, "lost in a graceful stop", Clicks, with(fault(history.Restart, "us-2", 3, 4), shows(14, 1))...)
	expect(t, "served by a stopping node with no store", 0,
		with(fault(history.StoreDown, "us", 1.5, 20), fault(history.Restart, "us-2", 1.95, 21), shows(40, 1))...)
	expect(t, "held up by the store", 0, with(fault(history.StoreDown, "us", 3, 20), shows(25, 0))...)
	expect(t, "lost while the store was down", Clicks, with(fault(history.StoreDown, "us", 3, 20), shows(32, 0))...)
}

func TestTold(t *testing.T) {
	// reading is a history in which the link led to each destination in turn. "-" disables it, and "" deletes it.
	reading := func(node string, urls ...string) history.Op {
		read := op(10, node, history.ReadChanges, 200, "")
		var before history.Version
		for i, url := range urls {
			change := history.Change{Kind: history.Edit, Before: before, After: history.Version{URL: url}}
			switch {
			case i == 0:
				change.Kind = history.Create
			case url == "":
				change.Kind = history.Delete
			case url == "-":
				change.After = history.Version{URL: before.URL, Disabled: true}
			}
			read.Changes = append(read.Changes, change)
			before = change.After
		}
		return read
	}
	writes := func(more ...any) []any {
		return append(more, op(0, "us-1", history.Create, 201, "a"), op(1, "us-1", history.Edit, 200, "b"), op(2, "eu-1", history.Edit, 200, "c"))
	}
	disable, remove := op(3, "us-1", history.Disable, 200, ""), op(4, "us-1", history.Delete, 204, "")
	expect(t, "whole", 0, writes(disable, remove, reading("ap-1", "a", "b", "c", "-", ""))...)
	expect(t, "an edit is missing", Told, writes(reading("ap-1", "a", "c"))...)
	expect(t, "a delete is missing", Told, writes(remove, reading("ap-1", "a", "b", "c"))...)
	expect(t, "the create is missing", Told, writes(reading("ap-1"))...)
	expect(t, "out of order", Told, writes(reading("ap-1", "a", "c", "b"))...)
	expect(t, "a refused edit", Told, writes(op(3, "us-1", history.Edit, 410, "d"), reading("ap-1", "a", "b", "c", "d"))...)
	expect(t, "an edit that is not due", 0, writes(op(9.5, "us-1", history.Edit, 200, "d"), reading("ap-1", "a", "b", "c"))...)
	expect(t, "the node's own edit", Told, writes(op(9.5, "ap-1", history.Edit, 200, "d"), reading("ap-1", "a", "b", "c"))...)

	gap := reading("ap-1", "a", "b", "c")
	gap.Changes[2].Before.URL = "a"
	expect(t, "a gap", Told, writes(gap)...)

	timeout := []any{op(3, "us-1", history.Edit, 0, "d"), fault(history.Kill, "us-1", 3, 4), final(follow(11, "eu-1", 302, "c"))}
	expect(t, "a timeout that did not happen", 0, writes(append(timeout, final(reading("ap-1", "a", "b", "c")))...)...)
	expect(t, "and yet is shown", Told, writes(append(timeout, final(reading("ap-1", "a", "b", "c", "d")))...)...)
}

func TestMended(t *testing.T) {
	made, mend := op(0, "us-1", history.Create, 201, "a"), op(1, "us-1", history.Edit, 202, "b")
	mend.Mend = true
	expect(t, "on its way", 0, made, mend, follow(2, "eu-1", 302, "a"), follow(5, "eu-1", 302, "b"))
	expect(t, "late on its own node", Mended, made, mend, follow(2, "us-1", 302, "a"))
	expect(t, "late elsewhere", Mended, made, mend, follow(5, "eu-1", 302, "a"))
	expect(t, "it overrules a later edit", Spread, made, mend, op(2, "eu-1", history.Edit, 200, "c"), follow(9, "eu-1", 302, "b"))

	job := func(state string, done int) history.Op {
		return history.Op{Kind: history.ReadJob, Status: 200, Detail: state, Counts: map[string]int{history.JobDone: done, history.JobLinks: 5}}
	}
	expect(t, "the job has ended", 0, job("done", 5))
	expect(t, "nobody took it over", Mended, job("running", 5))
	expect(t, "a page counted twice", Mended, job("done", 6))
}
