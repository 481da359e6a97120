package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"time"

	"ringlet/test/chaos/checker"
	"ringlet/test/chaos/history"
)

// tally counts operations, and those of them that got a definite answer.
type tally struct{ sent, answered int }

func (t tally) String() string {
	if t.sent == 0 {
		return "none"
	}
	// Rounded down, so that 100% means all.
	return fmt.Sprintf("%.1f%% of %d", float64(1000*t.answered/t.sent)/10, t.sent)
}

// report sums up any number of histories.
type report struct {
	runs, links, swept, lost int
	ops                      map[history.Kind]int
	faults                   map[history.FaultKind]int
	// availability has follows, generated creates, writes that need a majority, and follows of links with a click limit.
	availability     map[string][4]tally
	longest, stalled time.Duration
}

func newReport() *report {
	return &report{ops: map[history.Kind]int{}, faults: map[history.FaultKind]int{}, availability: map[string][4]tally{}}
}

func (r *report) add(h *history.History, violations []checker.Violation) {
	r.runs++
	made := checker.New(h)
	r.links += len(made.Codes())
	for _, v := range violations {
		if v.Promise == checker.Kept {
			r.lost++
		}
	}
	for _, f := range h.Faults {
		kind := f.Kind
		if f.Edge {
			kind = "edge: " + kind
		}
		r.faults[kind]++
	}
	for _, s := range h.Stalls {
		r.longest = max(r.longest, s.End-s.Start)
		r.stalled += s.End - s.Start
	}
	for _, op := range h.Ops {
		r.ops[op.Kind]++
		follows := op.Kind == history.Follow
		column := slices.Index([]bool{follows && !made.HasLimit(op.Code), op.Kind == history.Create, op.NeedsMajority(), follows}, true)
		if op.Final && follows {
			r.swept++
		} else if column >= 0 {
			name := condition(h.Faults, &op)
			if op.Edge {
				name = "through an edge: " + edgeCondition(h.Faults, &op)
			}
			row := r.availability[name]
			row[column].sent++
			if !op.Failed() {
				row[column].answered++
			}
			r.availability[name] = row
		}
	}
}

// condition names the fault that an operation ran under. One that strikes its
// own node counts before one of its region, and that before one elsewhere.
func condition(faults []history.Fault, op *history.Op) string {
	name, nearest := "no fault", 0
	for _, f := range faults {
		where, rank := "", 0
		switch {
		case f.Edge || !f.Felt().Overlaps(op.Span):
		case f.Node == op.Node && f.Kind != history.ClockStep:
			where, rank = "on that node", 6
		case f.Node == "" && f.Region == op.Region && f.Kind != history.ReplicaLost:
			where, rank = "in that region", 5
		case f.Node == op.Node:
			where, rank = "on that node", 4
		case f.Kind == history.ReplicaLost:
			where, rank = "in that region", 3
		case f.Node == "":
			where, rank = "in the other regions", 2
		default:
			where, rank = "on the other nodes", 1
		}
		if rank > nearest {
			name = fmt.Sprintf("%s, %s", f.Kind, where)
			nearest = rank
		}
	}
	return name
}

// edgeCondition names the fault that a visit to an edge ran under: the edge's own, or else any of its origins'.
func edgeCondition(faults []history.Fault, op *history.Op) string {
	name := "no fault"
	for _, f := range faults {
		switch {
		case !f.Felt().Overlaps(op.Span):
		case f.Place == op.Place:
			return string(f.Kind)
		case !f.Edge:
			name = "a fault of a node or a region"
		}
	}
	return name
}

func (r *report) print(w io.Writer) {
	fmt.Fprintf(w, "\nRuns: %d. Operations: %s.\nFaults: %s.\n", r.runs, counts(r.ops), counts(r.faults))
	fmt.Fprintf(w, "Stalls: %v over all Cassandra nodes, the longest %v.\n",
		r.stalled.Round(time.Millisecond), r.longest.Round(time.Millisecond))
	fmt.Fprintf(w, "Acknowledged links: %d. Reads of the final sweeps: %d, of which %d showed a loss.\n\n", r.links, r.swept, r.lost)
	fmt.Fprint(w, "| answered during | follows | generated creates | aliases, edits, deletes | follows with a limit |\n")
	fmt.Fprint(w, "| --- | --- | --- | --- | --- |\n")
	for _, name := range slices.Sorted(maps.Keys(r.availability)) {
		row := r.availability[name]
		fmt.Fprintf(w, "| %s | %v | %v | %v | %v |\n", name, row[0], row[1], row[2], row[3])
	}
}

func counts[K ~string](of map[K]int) string {
	total, parts := 0, ""
	for _, name := range slices.Sorted(maps.Keys(of)) {
		total += of[name]
		parts = fmt.Sprintf("%s, %s %d", parts, name, of[name])
	}
	return fmt.Sprintf("%d in all%s", total, parts)
}
