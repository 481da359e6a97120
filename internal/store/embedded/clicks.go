package embedded

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// total is a subject's lifetime count, and what is known of its rows.
type total struct {
	clicks.Count
	// folded is the last batch of the journal that the count and the rows include.
	folded int64
	// first and last are the days of its oldest and newest row, or zero.
	first, last int64
	opened      clicks.Opened
	// undated is how many people opened lacks, in a total that an earlier release stored.
	undated int64
}

func totalKey(subject clicks.Subject) []byte { return appendSubjectKey(nil, spaceTotal, subject) }

func appendSubjectKey(b []byte, space byte, subject clicks.Subject) []byte {
	return append(append(slices.Grow(b, 1+subjectLen), space), subject[:]...)
}

func (t *total) append(b []byte) []byte {
	return appendNumbers(b, t.People, t.Bots, t.folded, t.first, t.last, int64(t.opened.First), int64(t.opened.Last))
}

// decodeTotal returns a zero total if there is none, or it is damaged.
func (s *Store) decodeTotal(subject clicks.Subject, stored []byte) (t total) {
	rest := cutNumbers(stored, &t.People, &t.Bots, &t.folded, &t.first, &t.last)
	if stored != nil && rest == nil {
		s.noteDamage(subject, 1)
		return total{}
	}
	var first, last int64
	if cutNumbers(rest, &first, &last) != nil {
		t.opened = clicks.Opened{First: clicks.Quarter(first), Last: clicks.Quarter(last)}
	} else if !subject.IsTag() {
		t.undated = t.People
	}
	return t
}

// cover notes that the subject has a row for a day.
func (t *total) cover(day clicks.Quarter) {
	t.first = min(cmp.Or(t.first, int64(day)), int64(day))
	t.last = max(t.last, int64(day))
}

// date adds the undated people to opened, from the subject's rows.
func (t *total) date(from pebble.Reader, subject clicks.Subject) error {
	if t.undated == 0 {
		return nil
	}
	days := map[clicks.Row][]byte{}
	for day := t.first; day <= t.last; day += clicks.QuartersPerDay {
		row := clicks.Row{Day: true, Start: clicks.Quarter(day)}
		stored, err := get(from, appendRowKey(nil, row, subject[:]))
		if err != nil {
			return err
		}
		if stored != nil {
			days[row] = stored
		}
	}
	t.opened.Add(clicks.OpenedInDays(days, t.undated))
	return nil
}

// appendRowKey puts the time first, so that a day's detail goes in one range delete.
func appendRowKey(b []byte, row clicks.Row, subject []byte) []byte {
	space := byte(spaceQuarter)
	if row.Day {
		space = spaceDay
	}
	return append(binary.BigEndian.AppendUint32(append(b, space), uint32(row.Start)), subject...)
}

// clickView reads clicks as they stood at one moment, while a fold goes on.
type clickView struct {
	store        *Store
	snapshot     *pebble.Snapshot
	journal      *pebble.Iterator
	folded, last int64
}

func (s *Store) viewClicks(read func(*clickView) error) (err error) {
	// The order matters: folded is read before the snapshot and last after it, so that
	// the range between them covers every batch that the snapshot's rows lack.
	v := &clickView{store: s, folded: s.journal.folded.Load()}
	v.snapshot = s.db.NewSnapshot()
	defer v.snapshot.Close()
	v.last = s.journal.last.Load()
	bounds := &pebble.IterOptions{LowerBound: journalKey(v.folded+1, nil), UpperBound: journalKey(v.last+1, nil)}
	if v.journal, err = v.snapshot.NewIter(bounds); err != nil {
		return err
	}
	return cmp.Or(read(v), v.journal.Close())
}

// total returns a subject's total, including its clicks in the journal. It passes their details to unfolded.
func (v *clickView) total(subject clicks.Subject, unfolded func(detail []byte)) (total, error) {
	stored, err := get(v.snapshot, totalKey(subject))
	if stored == nil && err == nil && v.last > v.folded {
		if removed, err := get(v.snapshot, removedKey(subject)); removed != nil || err != nil {
			return total{}, err
		}
	}
	t := v.store.decodeTotal(subject, stored)
	for number := max(t.folded, v.folded) + 1; number <= v.last && err == nil; number++ {
		key := append(journalKey(number, subject[:]), 0)
		if !v.journal.SeekLT(key) || !bytes.HasPrefix(v.journal.Key(), key[:1+8]) {
			err = v.journal.Error()
			continue
		}
		if entry, found := findEntry(v.journal.Value(), subject); found {
			t.Add(entry.Count)
			t.opened.Add(clicks.OpenedInDetail(entry.Detail))
			unfolded(entry.Detail)
		}
	}
	return t, err
}

// ClickTotals implements [clicks.Reader].
func (s *Store) ClickTotals(ctx context.Context, subjects []clicks.Subject) ([]clicks.Total, error) {
	totals := make([]clicks.Total, len(subjects))
	return totals, s.viewClicks(func(v *clickView) error {
		for i, subject := range subjects {
			admission.Yield(ctx)
			t, err := v.total(subject, func([]byte) {})
			if err := cmp.Or(err, t.date(v.snapshot, subject)); err != nil {
				return err
			}
			totals[i] = clicks.Total{Count: t.Count, Opened: t.opened}
		}
		return nil
	})
}

// ClickHistory implements [clicks.Reader].
func (s *Store) ClickHistory(ctx context.Context, subject clicks.Subject, span clicks.Span) ([]clicks.History, error) {
	h := clicks.History{Rows: map[clicks.Row][]byte{}}
	err := s.viewClicks(func(v *clickView) error {
		t, err := v.total(subject, func(detail []byte) { h.Details = append(h.Details, bytes.Clone(detail)) })
		h.Total = t.Count
		read := func(row clicks.Row) {
			admission.Yield(ctx)
			stored, failure := get(v.snapshot, appendRowKey(nil, row, subject[:]))
			err = cmp.Or(err, failure)
			if stored != nil {
				h.Rows[row] = stored
			}
		}
		first := max(span.From.Day(), clicks.Quarter(t.first))
		for day := first; day < span.To && day <= clicks.Quarter(t.last); day += clicks.QuartersPerDay {
			read(clicks.Row{Day: true, Start: day})
		}
		for _, edge := range span.Edges() {
			for q := edge.From; q < edge.To; q++ {
				if h.Rows[clicks.Row{Day: true, Start: q.Day()}] != nil {
					read(clicks.Row{Start: q})
				}
			}
		}
		return err
	})
	s.noteDamage(subject, h.DropDamaged())
	return []clicks.History{h}, err
}

// When a link is removed, its last clicks may still be in the journal or on their way to it. Its
// subject is therefore marked as removed, which makes folds and reads skip them. The mark stays until
// they have all arrived and been folded. A late batch is instead checked against the links on arrival.

// removedFor is how long clicks may take to reach the journal without being late.
const removedFor = clicks.LateAfter + 5*time.Second

func removedKey(subject clicks.Subject) []byte { return appendSubjectKey(nil, spaceRemoved, subject) }

// removeTotal removes the total of a link that is purged or replaced.
func (s *Store) removeTotal(b batch, r *link.Record) {
	subject := clicks.OfLink(r.ID)
	b.delete(totalKey(subject))
	if s.Unfolded() > 0 || !r.Purged(s.cfg.Now().Add(-removedFor)) {
		s.markRemoved(b, removedKey(subject), nil)
	}
}

func (s *Store) markRemoved(b batch, row, value []byte) {
	b.set(row, value)
	b.set(dueKey(s.cfg.Now().Add(removedFor), row), nil)
}

// finishRemoval reports whether a mark that is due can be deleted. If not, it postpones the mark.
func (s *Store) finishRemoval(b batch, row, stored []byte) bool {
	last := s.journal.last.Load()
	cutNumbers(stored, &last)
	if s.journal.folded.Load() < last {
		s.markRemoved(b, row, appendNumbers(nil, last))
		return false
	}
	// A fold that read the total before the link was removed may have written it back.
	b.delete(totalKey(clicks.Subject(row[1:])))
	return true
}

// withoutRemovedLinks leaves out the entries whose link is known to be gone.
func (s *Store) withoutRemovedLinks(ctx context.Context, entries []clicks.Entry) []clicks.Entry {
	return slices.DeleteFunc(slices.Clone(entries), func(e clicks.Entry) bool {
		if e.Key == (link.Key{}) {
			return false
		}
		r, err := s.Get(ctx, e.Key)
		return errors.Is(err, link.ErrNotFound) || err == nil && clicks.OfLink(r.ID) != e.Subject
	})
}
