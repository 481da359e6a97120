package cassandra

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/service/clicks"
)

// clickPartition is one region's clicks of a subject, and a session to read them with.
type clickPartition struct {
	session *session
	subject []byte
	region  int
}

// clickHead is the row at time zero among the deltas.
type clickHead struct {
	clicks.Count
	// mark is the time before which deltas are folded, and zero if there is no head.
	mark int64
	// sources has the last batch folded of each source, the most recent source last.
	sources []sourceMark
	// opened is zero if an earlier release wrote the head.
	opened clicks.Opened
}

type delta struct {
	at int64
	sourceMark
	clicks.Count
	detail []byte
}

func (d *delta) fields() []any {
	return []any{&d.at, &d.source, &d.sequence, &d.People, &d.Bots, &d.detail}
}

// opened returns when the delta's people clicked. Once its detail has gone, that is taken to be when it was stored.
func (d *delta) opened() clicks.Opened {
	if d.People > 0 && len(d.detail) == 0 {
		stored := clicks.QuarterOf(time.UnixMicro(d.at))
		return clicks.Opened{First: stored, Last: stored}
	}
	return clicks.OpenedInDetail(d.detail)
}

const selectDeltas = "SELECT at, source, sequence, people, bots, detail FROM clicks WHERE subject = ? AND region = ? AND level = 0"

// head reads the head, and reports whether the partition has any clicks.
func (p clickPartition) head(ctx context.Context) (h clickHead, clicked bool, err error) {
	var first delta
	clicked, err = p.session.one(ctx, cql(selectDeltas+" LIMIT 1", p.subject, p.region), first.fields()...)
	if clicked && first.at == 0 {
		h = first.asHead()
	}
	return h, clicked, err
}

// asHead returns what the row at time zero holds.
func (d *delta) asHead() clickHead {
	h := clickHead{Count: d.Count, mark: d.sequence}
	h.decode(d.detail)
	return h
}

// unfolded returns the deltas that a head lacks, oldest first and without copies.
// If it reached the limit, cutAt is the time of the last one read.
func (p clickPartition) unfolded(ctx context.Context, h *clickHead, limit int) (deltas []delta, cutAt int64, err error) {
	deltas, err = all(ctx, p.session, cql(selectDeltas+" AND at >= ? LIMIT ?", p.subject, p.region, max(h.mark, 1), limit), (*delta).fields)
	if len(deltas) == limit {
		cutAt = deltas[limit-1].at
	}
	return h.withoutRepeats(deltas), cutAt, err
}

// withoutRepeats drops the copies of deltas that the head has, or that come earlier.
func (h *clickHead) withoutRepeats(deltas []delta) []delta {
	folded := make(map[int64]int64, len(h.sources))
	for _, m := range h.sources {
		folded[m.source] = m.sequence
	}
	seen := make(map[sourceMark]bool, len(deltas))
	return slices.DeleteFunc(deltas, func(d delta) bool {
		repeat := seen[d.sourceMark] || d.sequence <= folded[d.source]
		seen[d.sourceMark] = true
		return repeat
	})
}

// noLimit is a limit that no partition reaches.
const noLimit = 1 << 30

// eachRegion reads a subject's partition of each region. It reads in that region, which has
// all of it, or failing that from this region's replica.
func (s *Store) eachRegion(subject clicks.Subject, read func(r *region, p clickPartition) error) error {
	regions := s.regionsWithClicks()
	return fanout.Each(len(regions), len(regions), func(i int) error {
		r := regions[i]
		if r != s.local && r.connected() && read(r, clickPartition{r.session(), subject[:], r.number}) == nil {
			return nil
		}
		return read(r, clickPartition{s.session(), subject[:], r.number})
	})
}

// total adds deltas to a head, and asks for a fold if they are many.
func (s *Store) total(r *region, subject clicks.Subject, h *clickHead, deltas []delta) clicks.Count {
	if r == s.local && len(deltas) >= foldAt {
		s.folds.add(subject)
	}
	total := h.Count
	for i := range deltas {
		total.Add(deltas[i].Count)
	}
	return total
}

// ClickTotals implements [clicks.Reader].
func (s *Store) ClickTotals(ctx context.Context, subjects []clicks.Subject) ([]clicks.Total, error) {
	totals := make([]clicks.Total, len(subjects))
	var mu sync.Mutex
	return totals, fanout.Each(len(subjects), parallelism, func(i int) error {
		return s.eachRegion(subjects[i], func(r *region, p clickPartition) error {
			var opened clicks.Opened
			h, deltas, err := p.read(ctx, func(h *clickHead) (err error) {
				opened, err = p.undated(ctx, h)
				return err
			})
			if err != nil {
				return err
			}
			opened.Add(h.opened)
			for _, d := range deltas {
				opened.Add(d.opened())
			}
			mu.Lock()
			defer mu.Unlock()
			totals[i].Add(s.total(r, subjects[i], &h, deltas))
			totals[i].Opened.Add(opened)
			return nil
		})
	})
}

// MarkStored implements [clicks.Recogniser].
func (s *Store) MarkStored(ctx context.Context, batch *clicks.Batch) error {
	mark := sourceMark{batch.Source, batch.Sequence}
	return fanout.Each(len(batch.Entries), parallelism, func(i int) error {
		e := &batch.Entries[i]
		if e.Stored {
			return nil
		}
		p := clickPartition{s.session(), e.Subject[:], s.local.number}
		h, deltas, err := p.read(ctx, nil)
		if err != nil {
			return err
		}
		fresh, err := p.withoutOldRepeats(ctx, &h, h.withoutRepeats([]delta{{sourceMark: mark}}))
		if err != nil {
			return err
		}
		e.Stored = len(fresh) == 0 || slices.ContainsFunc(deltas, func(d delta) bool { return d.sourceMark == mark })
		return nil
	})
}

func (h *clickHead) isDated() bool { return h.People == 0 || h.opened != (clicks.Opened{}) }

// undated returns when the people of a head clicked, if it does not say so itself.
func (p clickPartition) undated(ctx context.Context, h *clickHead) (clicks.Opened, error) {
	if h.isDated() || clicks.Subject(p.subject).IsTag() {
		return clicks.Opened{}, nil
	}
	days := map[clicks.Row][]byte{}
	err := p.selectRows(ctx, true, days, "at > 0")
	return clicks.OpenedInDays(days, h.People), err
}

// ClickHistory implements [clicks.Reader].
func (s *Store) ClickHistory(ctx context.Context, subject clicks.Subject, span clicks.Span) (histories []clicks.History, err error) {
	var mu sync.Mutex
	err = s.eachRegion(subject, func(r *region, p clickPartition) error {
		history := clicks.History{Region: r.Name}
		h, deltas, err := p.read(ctx, func(*clickHead) error {
			history.Rows = map[clicks.Row][]byte{}
			return p.readSpan(ctx, span, history.Rows)
		})
		if err != nil {
			return err
		}
		history.Total = s.total(r, subject, &h, deltas)
		for i := range deltas {
			history.Details = append(history.Details, deltas[i].detail)
		}
		s.damage.Note(s.logger, subject, history.DropDamaged())
		mu.Lock()
		defer mu.Unlock()
		histories = append(histories, history)
		return nil
	})
	return histories, err
}

// read returns the head and the deltas that it lacks. If there is a head, it also calls rows,
// unless that is nil. It starts over if a fold has moved the head meanwhile.
func (p clickPartition) read(ctx context.Context, rows func(*clickHead) error) (clickHead, []delta, error) {
	h, clicked, err := p.head(ctx)
	if !clicked {
		return h, nil, err
	}
	for range casAttempts {
		deltas, _, err := p.unfolded(ctx, &h, noLimit)
		if err == nil {
			deltas, err = p.withoutOldRepeats(ctx, &h, deltas)
		}
		if err == nil && h.mark != 0 && rows != nil {
			err = rows(&h)
		}
		if err != nil {
			return h, nil, err
		}
		mark := h.mark
		h, _, err = p.head(ctx)
		if err != nil || h.mark == mark {
			return h, deltas, err
		}
	}
	return h, nil, errors.New("the clicks keep changing under the reader")
}

func levelOf(day bool) int8 {
	if day {
		return levelDay
	}
	return levelQuarter
}

// readSpan reads the days that a span touches, and the quarters of its edges.
func (p clickPartition) readSpan(ctx context.Context, span clicks.Span, into map[clicks.Row][]byte) error {
	const within = "at >= ? AND at < ?"
	for _, edge := range span.Edges() {
		if err := p.selectRows(ctx, false, into, within, int64(edge.From), int64(edge.To)); err != nil {
			return err
		}
	}
	return p.selectRows(ctx, true, into, within, int64(span.From.Day()), int64(span.To))
}

func (p clickPartition) readNamedRows(ctx context.Context, names []clicks.Row) (map[clicks.Row][]byte, error) {
	starts := map[bool][]int64{}
	for _, row := range names {
		starts[row.Day] = append(starts[row.Day], int64(row.Start))
	}
	rows := map[clicks.Row][]byte{}
	for days, in := range starts {
		if err := p.selectRows(ctx, days, rows, "at IN ?", in); err != nil {
			return nil, err
		}
	}
	return rows, nil
}

func (p clickPartition) selectRows(ctx context.Context, days bool, into map[clicks.Row][]byte, condition string, values ...any) error {
	values = append([]any{p.subject, p.region, levelOf(days)}, values...)
	st := cql("SELECT at, detail FROM clicks WHERE subject = ? AND region = ? AND level = ? AND "+condition, values...)
	rows, err := all(ctx, p.session, st, func(d *delta) []any { return []any{&d.at, &d.detail} })
	for _, r := range rows {
		into[clicks.Row{Day: days, Start: clicks.Quarter(r.at)}] = r.detail
	}
	return err
}

// DamagedClickRows implements [clicks.Reader].
func (s *Store) DamagedClickRows() uint64 { return s.damage.Rows() }
