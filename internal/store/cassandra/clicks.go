package cassandra

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/clicks"
)

// A subject has a partition for each region, which only that region writes. A flush adds
// one delta to it, with no read, so a link that is opened once costs one write. When deltas
// pile up they are folded into rows. The head's mark is the time up to which that is done.
//
// A delta's position is the region's time. It must be stored within [Waits.DeltaWrite], or
// else is written again at a later position. The mark stays [Waits.seal] behind that time,
// so no delta appears behind it. Copies of a delta have the same source and sequence
// number, and count once.
const (
	// Level 0 has the head and the deltas.
	levelDay     = 1
	levelQuarter = 2
	// levelSource has the last batch folded of each source that the head has no more room for.
	levelSource = 3

	// foldAt is how many deltas are worth a fold. A writer looks at one subject
	// in that many, at random, so it needs no memory of them.
	foldAt = 32
	// A flush has one write in flight for each entriesPerWrite entries, within bounds. So a
	// small flush leaves the store to redirects, and one that has fallen behind catches up.
	entriesPerWrite      = 256
	minWrites, maxWrites = 16, maxInFlight / 2
)

// AddClicks implements [clicks.Writer].
func (s *Store) AddClicks(ctx context.Context, batch *clicks.Batch) error {
	// This comes first, since a batch whose entries are all stored is not offered again.
	if err := s.listOpened(ctx, batch); err != nil {
		return err
	}
	width := min(max(len(batch.Entries)/entriesPerWrite, minWrites), maxWrites)
	err := fanout.Each(len(batch.Entries), width, func(i int) error {
		e := &batch.Entries[i]
		if e.Stored {
			return nil
		}
		err := s.session().withUnit(ctx, func(ctx context.Context) error { return s.addDelta(ctx, batch, e) })
		if err != nil {
			return err
		}
		e.Stored = true
		if rand.N(foldAt) == 0 {
			s.folds.add(e.Subject)
		}
		return nil
	})
	if err != nil || !batch.Late {
		return err
	}
	// The clicks may have come after their link's totals were removed.
	return s.checkTotalsSoon(ctx, batch.Entries)
}

func (s *Store) addDelta(ctx context.Context, batch *clicks.Batch, e *clicks.Entry) error {
	const where = " WHERE subject = ? AND region = ? AND level = 0 AND at = ? AND source = ?"
	began := time.Now()
	at := s.deltaTime()
	var detailTTL int
	if s.retention > 0 {
		detailTTL = s.ttl(s.now().Add(s.retention + 24*time.Hour))
	}
	err := s.session().execBatch(ctx, []statement{
		cql("UPDATE clicks SET sequence = ?, people = ?, bots = ?"+where,
			batch.Sequence, e.Count.People, e.Count.Bots, e.Subject[:], s.local.number, at, batch.Source),
		cql("UPDATE clicks USING TTL ? SET detail = ?"+where, detailTTL, e.Detail, e.Subject[:], s.local.number, at, batch.Source),
	})
	if err == nil && time.Since(began) > s.waits.DeltaWrite {
		return errors.New("the store is too slow to take clicks")
	}
	return err
}

// deltaTime returns the region's time, made to rise with every call.
func (s *Store) deltaTime() int64 {
	for {
		last := s.lastDelta.Load()
		at := max(last+1, s.local.lastPing.Load().atMost())
		if s.lastDelta.CompareAndSwap(last, at) {
			return at
		}
	}
}

// ClickPosition returns a time that is at or after that of every delta which this node has written.
func (s *Store) ClickPosition() int64 { return s.lastDelta.Load() }

// AwaitClickPosition returns once this node's deltas come after a position. Nodes differ in their reading of the region's clock,
// and if a fold took a source's batch before the one that precedes it, that one would pass for a repeat.
func (s *Store) AwaitClickPosition(ctx context.Context, position int64) error {
	for {
		now := s.deltaTime()
		// No node is as far ahead as the seal, unless the clock was set back.
		if position < now || position-now > s.waits.seal().Microseconds() {
			return nil
		}
		if !wait.For(ctx, time.Duration(position-now)*time.Microsecond) {
			return ctx.Err()
		}
	}
}

const (
	// These bound what one fold reads and writes.
	maxFoldDeltas   = 1024
	maxFoldQuarters = 512
	// maxSources is how many nodes' runs a head remembers. Earlier ones get a row each.
	maxSources = 256
)

// fold adds a subject's sealed deltas to its rows. The rows and the head change in one
// conditional write, so any node may try at any time.
func (s *Store) fold(ctx context.Context, subject clicks.Subject) error {
	p := clickPartition{s.session(), subject[:], s.local.number}
	old, _, err := p.head(ctx)
	if err != nil {
		return err
	}
	next := clickHead{Count: old.Count, mark: s.now().Add(-s.waits.seal()).UnixMicro(), sources: old.sources, opened: old.opened}
	if next.mark-old.mark < s.waits.foldGap().Microseconds() {
		return nil
	}
	deltas, cutAt, err := p.unfolded(ctx, &old, maxFoldDeltas)
	if err != nil {
		return err
	}
	more := cutAt != 0 && cutAt < next.mark
	if more {
		next.mark = cutAt
	}
	deltas = slices.DeleteFunc(deltas, func(d delta) bool { return d.at >= next.mark })
	if len(deltas) < foldAt/4 && !more {
		return nil // too few to be worth a conditional write
	}
	// A serial read finishes any fold that was decided but not yet written to a quorum.
	serial := cql(selectDeltas+" LIMIT 1", p.subject, p.region).at(gocql.Consistency(gocql.LocalSerial))
	if _, err := p.session.one(ctx, serial, new(delta).fields()...); err != nil {
		return err
	}
	deltas, err = p.withoutOldRepeats(ctx, &old, deltas)
	if err != nil {
		return err
	}
	undated, err := p.undated(ctx, &old)
	if err != nil {
		return err
	}
	next.opened.Add(undated)
	var folder clicks.Folder
	var displaced []sourceMark
	for i := range deltas {
		if folder.Quarters() >= maxFoldQuarters && deltas[i].at > deltas[i-1].at {
			next.mark = deltas[i].at
			more = true
			break
		}
		displaced = append(displaced, next.include(&deltas[i])...)
		folder.Add(deltas[i].detail)
	}
	stored, err := p.readNamedRows(ctx, folder.Rows())
	if err != nil {
		return err
	}
	statements := append(p.moveHead(&old, &next), p.rememberSources(displaced)...)
	damaged := folder.Fold(func(row clicks.Row) []byte { return stored[row] }, func(row clicks.Row, value []byte) {
		const update = "UPDATE clicks USING TTL ? SET detail = ? WHERE subject = ? AND region = ? AND level = ? AND at = ? AND source = 0"
		statements = append(statements, cql(update, s.rowTTL(row), bytes.Clone(value), p.subject, p.region, levelOf(row.Day), int64(row.Start)))
	})
	s.damage.Note(s.logger, subject, damaged)
	if more {
		defer s.folds.add(subject)
	}
	return p.session.casBatch(ctx, gocql.LocalSerial, statements) // if another fold came first, there is nothing to do
}

func (s *Store) rowTTL(row clicks.Row) int {
	if s.retention == 0 {
		return 0
	}
	return s.ttl(row.Expiry(s.retention))
}

// include adds a delta to the head, and returns the sources that had to make room for its own.
func (h *clickHead) include(d *delta) (displaced []sourceMark) {
	h.Add(d.Count)
	h.opened.Add(d.opened())
	mark := d.sourceMark
	if i := slices.IndexFunc(h.sources, func(m sourceMark) bool { return m.source == d.source }); i >= 0 {
		mark.sequence = max(mark.sequence, h.sources[i].sequence)
		h.sources = slices.Delete(h.sources, i, i+1)
	}
	excess := max(len(h.sources)+1-maxSources, 0)
	displaced = h.sources[:excess]
	h.sources = append(h.sources[excess:], mark)
	return displaced
}

// moveHead replaces the head, on condition that it has not changed, and deletes the deltas behind its new mark.
func (p clickPartition) moveHead(old, next *clickHead) []statement {
	const where = " WHERE subject = ? AND region = ? AND level = 0"
	var oldMark any // null if there is no head
	if old.mark != 0 {
		oldMark = old.mark
	}
	return []statement{
		cql("UPDATE clicks SET sequence = ?, people = ?, bots = ?, detail = ?"+where+" AND at = 0 AND source = 0 IF sequence = ?",
			next.mark, next.People, next.Bots, next.encode(), p.subject, p.region, oldMark),
		cql("DELETE FROM clicks"+where+" AND at > 0 AND at < ?", p.subject, p.region, next.mark),
	}
}

// sourceMark names a batch of clicks: its source, and its number within that source.
type sourceMark struct{ source, sequence int64 }

// encode returns a head's detail: 16 bytes for each source, and then 8 for when it was opened. Earlier releases skip and drop those.
func (h *clickHead) encode() (stored []byte) {
	for _, m := range h.sources {
		stored = binary.BigEndian.AppendUint64(stored, uint64(m.source))
		stored = binary.BigEndian.AppendUint64(stored, uint64(m.sequence))
	}
	stored = binary.BigEndian.AppendUint32(stored, uint32(h.opened.First))
	return binary.BigEndian.AppendUint32(stored, uint32(h.opened.Last))
}

func (h *clickHead) decode(stored []byte) {
	for ; len(stored) >= 16; stored = stored[16:] {
		h.sources = append(h.sources, sourceMark{int64(binary.BigEndian.Uint64(stored)), int64(binary.BigEndian.Uint64(stored[8:]))})
	}
	if len(stored) == 8 {
		h.opened.First = clicks.Quarter(binary.BigEndian.Uint32(stored))
		h.opened.Last = clicks.Quarter(binary.BigEndian.Uint32(stored[4:]))
	}
}

// rememberSources gives a permanent row to each source that leaves the head, since
// a batch that was kept on disk may come again after any number of other runs.
func (p clickPartition) rememberSources(marks []sourceMark) (statements []statement) {
	const update = "UPDATE clicks SET sequence = ? WHERE subject = ? AND region = ? AND level = ? AND at = 0 AND source = ?"
	for _, m := range marks {
		statements = append(statements, cql(update, m.sequence, p.subject, p.region, int8(levelSource), m.source))
	}
	return statements
}

// withoutOldRepeats drops the copies of deltas that were folded too long ago for the head to know.
func (p clickPartition) withoutOldRepeats(ctx context.Context, h *clickHead, deltas []delta) ([]delta, error) {
	if len(h.sources) < maxSources {
		return deltas, nil
	}
	var notInHead []int64
	for i := range deltas {
		source := deltas[i].source
		inHead := slices.ContainsFunc(h.sources, func(m sourceMark) bool { return m.source == source })
		if !inHead && !slices.Contains(notInHead, source) {
			notInHead = append(notInHead, source)
		}
	}
	if len(notInHead) == 0 {
		return deltas, nil
	}
	st := cql("SELECT source, sequence FROM clicks WHERE subject = ? AND region = ? AND level = ? AND at = 0 AND source IN ?",
		p.subject, p.region, int8(levelSource), notInHead)
	marks, err := all(ctx, p.session, st, func(m *sourceMark) []any { return []any{&m.source, &m.sequence} })
	return slices.DeleteFunc(deltas, func(d delta) bool {
		return slices.ContainsFunc(marks, func(m sourceMark) bool { return m.source == d.source && d.sequence <= m.sequence })
	}), err
}
