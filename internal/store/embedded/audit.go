package embedded

import (
	"bytes"
	"context"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/audit"
)

const secondsPerDay = 24 * 60 * 60

// auditDay begins the keys of a day's events, so that old days can be deleted as one range.
func auditDay(at time.Time) []byte {
	return appendInt([]byte{spaceAudit}, max(at.Unix(), 0)/secondsPerDay)
}

// eventKey sorts the newest event of a list and day first.
func eventKey(day []byte, list link.Term, id link.ID) []byte {
	id = inverted(id)
	return append(append(bytes.Clone(day), list[:]...), id[:]...)
}

// AppendEvent implements [audit.Store].
func (s *Store) AppendEvent(_ context.Context, entry audit.Entry) error {
	return s.write(spaceAudit, func(b batch) error {
		b.putEvent(entry)
		return nil
	})
}

// putEvent gives only the first list the value.
func (b batch) putEvent(entry audit.Entry) {
	day := auditDay(entry.ID.Time())
	b.set(eventKey(day, entry.Lists[0], entry.ID), entry.Value)
	for _, list := range entry.Lists[1:] {
		b.set(eventKey(day, list, entry.ID), nil)
	}
}

// Events implements [audit.Store].
func (s *Store) Events(ctx context.Context, r audit.Range) (entries []audit.Entry, err error) {
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: auditDay(r.From.Time())})
	if err != nil {
		return nil, err
	}
	later := auditDay(r.Below.Time().Add(24 * time.Hour))
	for len(entries) < r.Limit && it.SeekLT(later) {
		admission.Yield(ctx)
		day := bytes.Clone(it.Key()[:len(later)])
		oldest := eventKey(day, r.List, r.From)
		it.SeekGE(append(eventKey(day, r.List, r.Below), 0))
		for ; it.Valid() && bytes.Compare(it.Key(), oldest) <= 0 && len(entries) < r.Limit; it.Next() {
			id := link.ID(it.Key()[len(day)+len(r.List):])
			entries = append(entries, audit.Entry{ID: inverted(id), Value: bytes.Clone(it.Value())})
		}
		later = day
	}
	err = it.Close()
	for i := range entries {
		if e := &entries[i]; len(e.Value) == 0 && err == nil {
			admission.Yield(ctx)
			e.Value, err = s.get(eventKey(auditDay(e.ID.Time()), audit.Whole(r.Workspace), e.ID))
		}
	}
	return entries, err
}
