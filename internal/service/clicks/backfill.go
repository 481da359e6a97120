package clicks

import (
	"context"
	"encoding/binary"
	"math/rand/v2"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// Backfiller is the store's role in indexing what an earlier release stored.
type Backfiller interface {
	// ListClicked puts links that a person has opened in their tags' lists of such links. It is safe to repeat.
	ListClicked(ctx context.Context, records []link.Record) error
	// ListImported adds links' imported clicks to their tags' sums. It is safe to repeat.
	ListImported(ctx context.Context, records []link.Record) error
}

// Backfill indexes the clicks that an earlier release counted or imported.
type Backfill struct {
	Store interface {
		Writer
		Reader
		Backfiller
	}
	Now func() time.Time
}

// Page takes links of one workspace. It is safe to repeat.
func (b *Backfill) Page(ctx context.Context, records []link.Record) error {
	if len(records) == 0 {
		return nil
	}
	totals, err := b.Store.ClickTotals(ctx, subjectsOf(records))
	if err != nil {
		return err
	}
	var clicked []link.Record
	var all Total
	for i, total := range totals {
		if total.People > 0 {
			clicked = append(clicked, records[i])
			all.Add(total.Count)
			all.Opened.Add(total.Opened)
		}
	}
	if err := b.Store.ListClicked(ctx, clicked); err != nil {
		return err
	}
	if err := b.Store.ListImported(ctx, records); err != nil {
		return err
	}
	return b.markUncounted(ctx, records[0].Workspace, all)
}

// An earlier release counted no clicks for workspaces. A workspace whose links have clicks that it lacks gets
// a mark: one click on a subject of its own, which also records the time.
func ofUncounted(workspace string) Subject {
	return newSubject(kindUncounted, link.NewTerm(workspace, link.All, ""))
}

func (b *Backfill) markUncounted(ctx context.Context, workspace string, ofLinks Total) error {
	if ofLinks.People == 0 {
		return nil
	}
	totals, err := b.Store.ClickTotals(ctx, []Subject{OfWorkspace(workspace), ofUncounted(workspace)})
	if err != nil {
		return err
	}
	counted, mark := totals[0], totals[1]
	lacking := ofLinks.People > counted.People || ofLinks.Opened.First < counted.Opened.First
	if !lacking || mark.People > 0 {
		return nil
	}
	one := tally{Count: Count{People: 1}}
	detail := one.append(binary.AppendUvarint(nil, uint64(QuarterOf(b.Now()))))
	entry := Entry{Subject: ofUncounted(workspace), Count: one.Count, Detail: detail}
	return b.Store.AddClicks(ctx, &Batch{Source: rand.Int64(), Sequence: 1, Entries: []Entry{entry}})
}

// noteUncounted says in a workspace's report when its figures begin, if the range begins sooner and its links had clicks by then.
func (r *Reporter) noteUncounted(ctx context.Context, workspace string, q Query, report *wire.Stats) error {
	marks, err := r.Store.ClickTotals(ctx, []Subject{ofUncounted(workspace)})
	if err != nil {
		return err
	}
	since, _ := marks[0].Opened.Times()
	if !since.IsZero() && QuarterOf(q.From) <= QuarterOf(since) {
		report.CountedSince = new(since.In(q.Zone))
	}
	return nil
}
