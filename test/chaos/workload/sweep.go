package workload

import (
	"context"
	"slices"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/test/chaos/checker"
	"ringlet/test/rig"
)

const (
	sweepWidth = 16
	// countedLinks is how many links have their clicks read at the end.
	countedLinks = 100
)

// Sweep opens every acknowledged link without a password on each of the nodes. An answer that is
// out of date is asked for again until the last change is due.
func (w *Workload) Sweep(ctx context.Context, nodes []Node) error {
	expected := checker.New(w.Recorder.History())
	codes := slices.DeleteFunc(expected.Codes(), expected.Locked)
	due := expected.AllDue()
	return rig.Each(len(codes)*len(nodes), sweepWidth, func(i int) error {
		for {
			op := w.visit(nodes[i%len(nodes)], codes[i/len(nodes)])
			op.Final = op.Start > due || expected.UpToDate(&op)
			w.Recorder.Op(op)
			if op.Final || !wait.For(ctx, time.Second) {
				return ctx.Err()
			}
		}
	})
}

// ReadHistories reads the history of every link that anyone tried to change, on each of the nodes.
func (w *Workload) ReadHistories(ctx context.Context, nodes []Node) error {
	var codes []string
	for _, op := range w.Recorder.History().Ops {
		if op.NeedsMajority() && !op.Makes() && !slices.Contains(codes, op.Code) {
			codes = append(codes, op.Code)
		}
	}
	return rig.Each(len(codes)*len(nodes), sweepWidth, func(i int) error {
		w.readChanges(nodes[i%len(nodes)], codes[i/len(nodes)], true)
		return ctx.Err()
	})
}

// CountClicks reads the clicks of the oldest links, with and without a guard, on each of the nodes.
func (w *Workload) CountClicks(ctx context.Context, nodes []Node) error {
	codes := slices.Concat(w.codes[:min(len(w.codes), countedLinks)], w.guarded[:min(len(w.guarded), countedLinks)])
	return rig.Each(len(codes)*len(nodes), sweepWidth, func(i int) error {
		w.stats(nodes[i%len(nodes)], codes[i/len(nodes)], true)
		return ctx.Err()
	})
}
