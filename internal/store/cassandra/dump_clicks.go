package cassandra

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
)

// Most subjects are links with a few rows. One statement reads several of them whole, and so sees each at one moment.
// A larger subject is read as statistics are, a few days at a time.
const (
	// smallRows is more than a small subject has in any region.
	smallRows = 48
	// partitionsPerRead is how many one statement reads, and dumpWidth how many such statements are in flight.
	partitionsPerRead = 32
	dumpWidth         = 2
	// daysPerRead of a busy workspace take a few megabytes in each region.
	daysPerRead = 4
)

// regionClicks is what one region has of a subject at one moment. It may have only some of the rows.
type regionClicks struct {
	region *region
	head   clickHead
	deltas []delta
	rows   map[clicks.Row][]byte
}

// clickRow is any row of the table of clicks.
type clickRow struct {
	token   int64
	subject []byte
	region  int
	level   int8
	delta
	// written is when its people were.
	written int64
}

func (r *clickRow) fields() []any {
	return append([]any{&r.token, &r.subject, &r.region, &r.level, &r.written}, r.delta.fields()...)
}

func (d *dump) clicks(ctx context.Context) error {
	scan := tableScan[[]byte]{
		table: "clicks", key: "subject, region", columns: "subject, region", distinct: true, pageRows: dumpPage,
		fields: func(subject *[]byte) []any { return []any{subject, nil} },
	}
	return scan.run(ctx, d.store, func(page [][]byte, readUpTo int64) error {
		subjects := map[clicks.Subject]bool{}
		for _, subject := range page {
			subjects[clicks.Subject(subject)] = true
		}
		return d.eachSubject(ctx, slices.Collect(maps.Keys(subjects)), func(subject clicks.Subject, rows []clickRow) error {
			// The scan meets a subject once for each region. It is dumped the last time.
			if slices.ContainsFunc(rows, func(r clickRow) bool { return r.token > readUpTo }) {
				return nil
			}
			return d.subject(ctx, subject, rows)
		})
	})
}

// eachSubject visits those of some subjects that have clicks, with up to smallRows of each region's first rows.
func (d *dump) eachSubject(ctx context.Context, subjects []clicks.Subject, visit func(clicks.Subject, []clickRow) error) error {
	var numbers []int
	for _, r := range d.store.regionsWithClicks() {
		numbers = append(numbers, r.number)
	}
	names := make([][]byte, len(subjects))
	for i := range subjects {
		names[i] = subjects[i][:]
	}
	chunks := slices.Collect(slices.Chunk(names, partitionsPerRead/len(numbers)))
	for some := range slices.Chunk(chunks, dumpWidth) {
		admission.Yield(ctx)
		pages := make([][]clickRow, len(some))
		err := fanout.Each(len(some), dumpWidth, func(i int) (err error) {
			// With a limit that fits one page, Cassandra reads the partitions side by side.
			st := cql("SELECT token(subject, region), subject, region, level, WRITETIME(people), at, source, sequence, people, bots, detail "+
				"FROM clicks WHERE subject IN ? AND region IN ? PER PARTITION LIMIT ? LIMIT ?",
				some[i], numbers, smallRows, partitionsPerRead*smallRows)
			pages[i], err = allEverywhere(ctx, d.store, st.reading(partitionsPerRead*smallRows), (*clickRow).fields)
			return err
		})
		if err != nil {
			return fmt.Errorf("read the table clicks: %w", err)
		}
		bySubject := map[clicks.Subject][]clickRow{}
		for _, row := range slices.Concat(pages...) {
			subject := clicks.Subject(row.subject)
			bySubject[subject] = append(bySubject[subject], row)
		}
		for subject, rows := range bySubject {
			if err := visit(subject, rows); err != nil {
				return err
			}
		}
	}
	return nil
}

// clickedAmong returns the links that a person has opened. One whose first person may have come
// after its clicks were dumped has them dumped again, so that its total agrees with its lists.
func (d *dump) clickedAmong(ctx context.Context, ids []link.ID) (map[link.ID]bool, error) {
	subjects := make([]clicks.Subject, len(ids))
	for i, id := range ids {
		subjects[i] = clicks.OfLink(id)
	}
	clicked := map[link.ID]bool{}
	return clicked, d.eachSubject(ctx, subjects, func(subject clicks.Subject, rows []clickRow) error {
		id, _ := subject.Link()
		if slices.ContainsFunc(rows, func(r clickRow) bool { return r.People > 0 && r.written < d.began }) {
			clicked[id] = true
			return nil
		}
		parts, small := d.smallSubject(rows)
		if !small {
			var err error
			if parts, err = d.readDays(ctx, subject, clicks.Span{}); err != nil {
				return err
			}
		}
		if totalOf(subject, parts).Count.People == 0 {
			return nil
		}
		clicked[id] = true
		return d.subject(ctx, subject, rows)
	})
}

func allTime() clicks.Span { return clicks.Span{To: math.MaxInt32} }

// subject dumps a subject, given its first rows.
func (d *dump) subject(ctx context.Context, subject clicks.Subject, first []clickRow) error {
	parts, small := d.smallSubject(first)
	if !small {
		return d.largeSubject(ctx, subject)
	}
	if err := d.addRows(subject, parts, allTime()); err != nil {
		return err
	}
	return d.add(totalOf(subject, parts))
}

// smallSubject returns what a subject's first rows hold, and whether that is all that there is to know.
func (d *dump) smallSubject(first []clickRow) (parts []regionClicks, small bool) {
	for _, r := range d.store.regionsWithClicks() {
		part := regionClicks{region: r, rows: map[clicks.Row][]byte{}}
		count := 0
		for _, row := range first {
			if row.region != r.number {
				continue
			}
			count++
			switch {
			case row.level == levelDay, row.level == levelQuarter:
				part.rows[clicks.Row{Day: row.level == levelDay, Start: clicks.Quarter(row.at)}] = row.detail
			case row.level == levelSource:
				return nil, false
			case row.at == 0:
				part.head = row.asHead()
			case row.at >= part.head.mark:
				part.deltas = append(part.deltas, row.delta)
			}
		}
		if count == smallRows || !part.head.isDated() {
			return nil, false
		}
		part.deltas = part.head.withoutRepeats(part.deltas)
		parts = append(parts, part)
	}
	return parts, true
}

// largeSubject reads the total together with the latest days, which are those that change.
func (d *dump) largeSubject(ctx context.Context, subject clicks.Subject) error {
	rest := allTime()
	if d.store.retention > 0 {
		rest.From = clicks.QuarterOf(d.store.now().Add(-d.store.retention)).Day()
	}
	days, err := d.daysOf(ctx, subject, rest.From)
	if err != nil {
		return err
	}
	for {
		span := rest
		if len(days) > daysPerRead {
			days = days[min(daysPerRead, len(days)-daysPerRead):]
			span.To = days[0]
		}
		parts, err := d.readDays(ctx, subject, span)
		if err != nil {
			return err
		}
		if err := d.addRows(subject, parts, span); err != nil {
			return err
		}
		if span == rest {
			return d.add(totalOf(subject, parts))
		}
		rest.From = span.To
	}
}

// inOwnRegions reads a subject's partition of each region in that region, which has all of it. That of a removed one is read here.
func (d *dump) inOwnRegions(ctx context.Context, regions []*region, subject clicks.Subject, read func(int, clickPartition) error) error {
	return fanout.Each(len(regions), len(regions), func(i int) error {
		r := regions[i]
		err := d.store.retryEverywhere(ctx, func(here *session) error {
			return read(i, clickPartition{cmp.Or(r.session(), here).unhurried(), subject[:], r.number})
		})
		if err != nil {
			return fmt.Errorf("read the clicks of the region %s: %w", r.Name, err)
		}
		return nil
	})
}

// daysOf returns, in order, the days from one on that have a row in any region.
func (d *dump) daysOf(ctx context.Context, subject clicks.Subject, from clicks.Quarter) ([]clicks.Quarter, error) {
	regions := d.store.regionsWithClicks()
	days := make([][]clicks.Quarter, len(regions))
	err := d.inOwnRegions(ctx, regions, subject, func(i int, p clickPartition) (err error) {
		st := cql("SELECT at FROM clicks WHERE subject = ? AND region = ? AND level = ? AND at >= ?",
			p.subject, p.region, levelOf(true), int64(from))
		days[i], err = all(ctx, p.session, st, func(day *clicks.Quarter) []any { return []any{day} })
		return err
	})
	return slices.Compact(slices.Sorted(slices.Values(slices.Concat(days...)))), err
}

// readDays returns each region's head and deltas, with its rows of some whole days.
func (d *dump) readDays(ctx context.Context, subject clicks.Subject, span clicks.Span) ([]regionClicks, error) {
	admission.Yield(ctx)
	regions := d.store.regionsWithClicks()
	parts := make([]regionClicks, len(regions))
	return parts, d.inOwnRegions(ctx, regions, subject, func(i int, p clickPartition) (err error) {
		part := regionClicks{region: regions[i]}
		var undated clicks.Opened
		part.head, part.deltas, err = p.read(ctx, func(h *clickHead) (err error) {
			part.rows = map[clicks.Row][]byte{}
			for _, days := range []bool{true, false} {
				if err := p.selectRows(ctx, days, part.rows, "at >= ? AND at < ?", int64(span.From), int64(span.To)); err != nil {
					return err
				}
			}
			undated, err = p.undated(ctx, h)
			return err
		})
		part.head.opened.Add(undated)
		parts[i] = part
		return err
	})
}

// addRows dumps the rows of some whole days.
func (d *dump) addRows(subject clicks.Subject, parts []regionClicks, span clicks.Span) error {
	histories := make([]clicks.History, len(parts))
	for i, part := range parts {
		histories[i] = clicks.History{Region: part.region.Name, Rows: part.rows}
		for _, delta := range part.deltas {
			histories[i].Details = append(histories[i].Details, delta.detail)
		}
	}
	for row, value := range clicks.Merge(histories) {
		if row.Start < span.From || row.Start >= span.To {
			continue
		}
		if err := d.add(backup.Row{Subject: subject, Row: row, Value: value}); err != nil {
			return err
		}
	}
	return nil
}

func totalOf(subject clicks.Subject, parts []regionClicks) backup.Total {
	total := backup.Total{Subject: subject}
	for _, part := range parts {
		total.Count.Add(part.head.Count)
		total.Opened.Add(part.head.opened)
		for _, delta := range part.deltas {
			total.Count.Add(delta.Count)
			total.Opened.Add(delta.opened())
		}
	}
	return total
}
