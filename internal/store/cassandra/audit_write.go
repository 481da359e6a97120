package cassandra

import (
	"context"
	"slices"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/audit"
)

// A workspace's audit log has a head partition for each period, and a partition for each busy slot. A node writes
// the first event that it sees for a list and slot to the head, and the rest to the slot. An event in the head
// thus also tells readers to look in its slot. So an event is one write, however quiet or busy the log is.
const (
	auditSlot   = 5 * time.Minute
	auditPeriod = 2880 * auditSlot // ten days
)

// auditSlotOf and auditHeadOf return the part that names a partition. Those of heads are negative.
func auditSlotOf(id link.ID) int64 { return id.Time().UnixMicro() / auditSlot.Microseconds() }
func auditHeadOf(id link.ID) int64 { return -1 - id.Time().UnixMicro()/auditPeriod.Microseconds() }

// AppendEvent implements [audit.Store]. It needs only this region. Only the first list has the value.
func (s *Store) AppendEvent(ctx context.Context, entry audit.Entry) error {
	slot := auditSlotOf(entry.ID)
	first := slices.ContainsFunc(entry.Lists, func(list link.Term) bool {
		_, written := s.auditHeads.GetIfPresent(partition{list, slot})
		return !written
	})
	if err := s.session().execBatch(ctx, s.eventRows(entry, auditPartOf(entry.ID, first))); err != nil || !first {
		return err
	}
	for _, list := range entry.Lists {
		s.auditHeads.Set(partition{list, slot}, struct{}{})
	}
	return nil
}

// auditPartOf returns where an event goes, given whether it is the first of one of its lists in its slot.
func auditPartOf(id link.ID, first bool) int64 {
	if first {
		return auditHeadOf(id)
	}
	return auditSlotOf(id)
}

func (s *Store) eventRows(entry audit.Entry, part int64) []statement {
	var until time.Time
	if s.auditRetention > 0 {
		// An event in the head must last as long as the rest of its slot.
		until = entry.ID.Time().Add(s.auditRetention + auditSlot)
	}
	rows := make([]statement, len(entry.Lists))
	value := entry.Value
	for i, list := range entry.Lists {
		rows[i] = cql("UPDATE audit USING TTL ? SET event = ? WHERE workspace = ? AND part = ? AND list = ? AND id = ?",
			s.ttl(until), value, entry.Workspace, part, list[:], entry.ID[:])
		value = []byte{}
	}
	return rows
}
