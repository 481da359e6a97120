package embedded

import (
	"bytes"
	"cmp"
	"context"
	"encoding/binary"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
)

// parseRowKey reverses appendRowKey.
func parseRowKey(key []byte) (clicks.Row, clicks.Subject) {
	return clicks.Row{Day: key[0] == spaceDay, Start: clicks.Quarter(binary.BigEndian.Uint32(key[1:]))}, clicks.Subject(key[1+4:])
}

func (d *dump) row(key, stored []byte) error {
	row, subject := parseRowKey(key)
	if d.purged[subject] || bytes.Compare(key, d.firstKept[key[0]]) < 0 {
		return nil
	}
	value := clicks.MergeRow(row, stored, d.store.cfg.Region)
	if value == nil {
		d.store.noteDamage(subject, 1)
		return nil
	}
	return d.add(backup.Row{Subject: subject, Row: row, Value: value})
}

// totalDump merges the totals with the journal, as a fold would. It adds the rows that this changes a second time.
type totalDump struct {
	*dump
	journal cursors
	// removed finds the marks of removed links.
	removed *pebble.Iterator
	folder  clicks.Folder
}

func (d *dump) totals(ctx context.Context) (err error) {
	t := totalDump{dump: d}
	if t.journal, err = d.openJournal(); err != nil {
		return err
	}
	t.removed, err = d.snapshot.NewIter(&pebble.IterOptions{LowerBound: []byte{spaceRemoved}, UpperBound: []byte{spaceRemoved + 1}})
	if err != nil {
		return err
	}
	defer t.removed.Close()
	err = d.each(ctx, spaceTotal, func(key, stored []byte) error {
		if err := t.newSubjects(ctx, key[1:]); err != nil {
			return err
		}
		return t.subject(clicks.Subject(key[1:]), stored)
	})
	if err != nil {
		return err
	}
	return t.newSubjects(ctx, bytes.Repeat([]byte{0xff}, subjectLen+1))
}

func (d *dump) openJournal() (cursors, error) {
	it, err := d.snapshot.NewIter(&pebble.IterOptions{LowerBound: []byte{spaceJournal}, UpperBound: []byte{spaceJournal + 1}})
	if err != nil {
		return nil, err
	}
	defer it.Close()
	if !it.First() {
		return nil, it.Error()
	}
	first := readInt(it.Key()[1:])
	if !it.Last() {
		return nil, it.Error()
	}
	return d.store.openCursors(d.snapshot, first, readInt(it.Key()[1:]))
}

// newSubjects adds those that are only in the journal, up to a subject.
func (t *totalDump) newSubjects(ctx context.Context, below []byte) error {
	for {
		c := t.journal.lowest()
		if c == nil || bytes.Compare(c.entry.Subject[:], below) >= 0 {
			return nil
		}
		admission.Yield(ctx)
		if err := t.subject(c.entry.Subject, nil); err != nil {
			return err
		}
	}
}

func (t *totalDump) subject(subject clicks.Subject, stored []byte) error {
	removed, err := seekRow(t.removed, removedKey(subject))
	if err != nil {
		return err
	}
	if removed || t.purged[subject] {
		return t.journal.take(subject, func(int64, clicks.Entry) {})
	}
	sum := t.store.decodeTotal(subject, stored)
	err = t.journal.take(subject, func(number int64, e clicks.Entry) {
		if number > sum.folded {
			sum.Add(e.Count)
			t.folder.Add(e.Detail)
		}
	})
	if err := cmp.Or(err, sum.date(t.snapshot, subject)); err != nil {
		return err
	}
	sum.opened.Add(t.folder.Opened())
	if sum.Count != (clicks.Count{}) {
		err = t.add(backup.Total{Subject: subject, Count: sum.Count, Opened: sum.opened})
	}
	return cmp.Or(err, t.changedRows(subject))
}

func (t *totalDump) changedRows(subject clicks.Subject) (err error) {
	stored := func(row clicks.Row) []byte {
		value, failure := get(t.snapshot, appendRowKey(nil, row, subject[:]))
		err = cmp.Or(err, failure)
		return value
	}
	t.folder.Fold(stored, func(row clicks.Row, value []byte) {
		if err == nil {
			err = t.row(appendRowKey(nil, row, subject[:]), value)
		}
	})
	return err
}
