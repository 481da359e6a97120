package embedded

import (
	"bytes"
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
)

const (
	// A fold is delayed by foldWait for each subject that it will have to write, which keeps
	// folding to a few hundredths of a core. Reads get slower meanwhile, so the delay is bounded.
	foldWait    = 3 * time.Millisecond
	longestWait = 2 * time.Minute
	// After quietAfter without a new batch, the journal is folded at once.
	quietAfter = 5 * time.Second
	// foldChunk subjects are written at a time.
	foldChunk = 256
)

func (s *Store) runFolds(ctx context.Context) {
	var expired clicks.Quarter
	for wait.For(ctx, time.Second) {
		err := s.fold(ctx)
		// Expire after a failed fold too: it may have failed for lack of the space that this frees.
		oldestKept := s.oldestDay()
		if oldestKept != expired {
			failure := s.expire(oldestKept)
			if failure == nil {
				expired = oldestKept
			}
			err = cmp.Or(err, failure)
		}
		if err != nil && ctx.Err() == nil {
			s.cfg.Logger.Error("cannot roll clicks up", "err", err)
			wait.For(ctx, time.Minute)
		}
	}
}

// oldestDay returns the first day whose detail is within the retention, if there is one.
func (s *Store) oldestDay() clicks.Quarter {
	return clicks.QuarterOf(s.cfg.Now().Add(-s.cfg.StatsRetention)).Day()
}

// firstKept returns where the rows that are kept begin, in each key space that has a retention.
func (s *Store) firstKept(oldestDay clicks.Quarter) map[byte][]byte {
	month := access.MonthOf(s.cfg.Now().Add(-access.UsageKept))
	first := map[byte][]byte{spaceUsage: appendInt([]byte{spaceUsage}, max(month.Unix(), 0))}
	if s.cfg.StatsRetention > 0 {
		first[spaceDay] = appendRowKey(nil, clicks.Row{Day: true, Start: max(oldestDay, 0)}, nil)
		first[spaceQuarter] = appendRowKey(nil, clicks.Row{Start: max(oldestDay, 0)}, nil)
	}
	if s.cfg.AuditRetention > 0 {
		first[spaceAudit] = auditDay(s.cfg.Now().Add(-s.cfg.AuditRetention))
	}
	return first
}

// expire deletes the detail of clicks before a day, old usage and old audit events.
func (s *Store) expire(before clicks.Quarter) error {
	for _, end := range s.firstKept(before) {
		if err := s.deleteBefore(end); err != nil {
			return err
		}
	}
	return nil
}

// deleteBefore deletes the rows of a key space that precede end. It writes nothing if there are none.
func (s *Store) deleteBefore(end []byte) error {
	found := false
	err := s.each(end[:1], end, func(_, _ []byte) bool {
		found = true
		return false
	})
	if err != nil || !found {
		return err
	}
	if err := s.disk.roomToFlush(); err != nil {
		return err
	}
	return s.db.DeleteRange(end[:1], end, pebble.NoSync)
}

// due returns the last batch to fold now, or zero.
func (j *journal) due() int64 {
	j.mu.Lock()
	defer j.mu.Unlock()
	early := time.Since(j.since) < min(time.Duration(j.mostEntries)*foldWait, longestWait) && j.visited()
	if j.last.Load() == j.folded.Load() || early {
		return 0
	}
	j.mostEntries = 0
	return j.last.Load()
}

// fold adds the journal to the rows, subject by subject, and then drops it.
// Nothing is synced: Pebble's log keeps writes in order, and a total records the last batch
// that it includes, so after a crash the fold resumes without counting anything twice.
func (s *Store) fold(ctx context.Context) error {
	last := s.journal.due()
	if last == 0 {
		return nil
	}
	first := s.journal.folded.Load() + 1
	f := &folding{store: s, last: last}
	f.changed = map[byte]batch{spaceTotal: s.newBatch(), spaceDay: s.newBatch(), spaceQuarter: s.newBatch()}
	ctx = s.cfg.CPU.Background(ctx)
	var err error
	if f.cursors, err = s.openCursors(s.db, first, last); err != nil {
		return err
	}
	for f.cursors.lowest() != nil {
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err := f.chunk(ctx); err != nil {
			return err
		}
	}
	b := s.newBatch()
	defer b.b.Close()
	err = s.each(journalKey(first, nil), journalKey(last+1, nil), func(key, _ []byte) bool {
		b.delete(key)
		return true
	})
	if err != nil {
		return err
	}
	if err := s.commit(b); err != nil {
		return err
	}
	s.journal.folded.Store(last)
	return nil
}

// folding merges the batches, which are each in order of subject.
type folding struct {
	store   *Store
	last    int64
	cursors cursors
	folder  clicks.Folder
	// rows has an iterator for each key space, so that each only moves forward.
	rows map[byte]*pebble.Iterator
	// changed has a chunk's new rows by key space, since the memtable takes keys faster in order.
	changed    map[byte]batch
	key, value []byte
	// read holds the rows of one subject.
	read []byte
}

func (f *folding) chunk(ctx context.Context) (err error) {
	f.rows = map[byte]*pebble.Iterator{}
	for _, space := range []byte{spaceTotal, spaceRemoved, spaceDay, spaceQuarter} {
		if err == nil {
			f.rows[space], err = f.store.db.NewIter(&pebble.IterOptions{LowerBound: []byte{space}, UpperBound: []byte{space + 1}})
		}
	}
	for range foldChunk {
		c := f.cursors.lowest()
		if c == nil || err != nil {
			break
		}
		admission.Yield(ctx)
		err = f.subject(c.entry.Subject)
	}
	for _, it := range f.rows {
		if it != nil {
			err = cmp.Or(err, it.Close()) // reports a failed read, too
		}
	}
	if err != nil {
		return err
	}
	return f.commit()
}

func (f *folding) set(key, value []byte) { f.changed[key[0]].set(key, value) }

// commit writes the changed rows, all or none.
func (f *folding) commit() error {
	b := f.store.newBatch()
	defer b.b.Close()
	for _, rows := range f.changed {
		if err := b.b.Apply(rows.b, nil); err != nil {
			return err
		}
		rows.b.Reset()
	}
	if err := f.store.disk.roomFor(spaceTotal, b.b.Len()); err != nil {
		return err
	}
	return f.store.commit(b)
}

func (f *folding) subject(subject clicks.Subject) (err error) {
	// Never nil, so that an empty row differs from none.
	f.read = slices.Grow(f.read[:0], 1)
	get := func(key []byte) []byte {
		it, start := f.rows[key[0]], len(f.read)
		if !it.SeekGE(key) || !bytes.Equal(it.Key(), key) {
			err = cmp.Or(err, it.Error())
			return nil
		}
		f.read = append(f.read, it.Value()...)
		return f.read[start:]
	}
	key := func(row clicks.Row) []byte {
		f.key = appendRowKey(f.key[:0], row, subject[:])
		return f.key
	}
	keyIn := func(space byte) []byte {
		f.key = appendSubjectKey(f.key[:0], space, subject)
		return f.key
	}
	stored := get(keyIn(spaceTotal))
	removed := stored == nil && get(keyIn(spaceRemoved)) != nil
	t := f.store.decodeTotal(subject, stored)
	failure := f.cursors.take(subject, func(number int64, e clicks.Entry) {
		if number > t.folded && !removed {
			t.Add(e.Count)
			f.folder.Add(e.Detail)
		}
	})
	err = cmp.Or(err, failure)
	if removed {
		return err
	}
	err = cmp.Or(err, t.date(f.store.db, subject))
	t.opened.Add(f.folder.Opened())
	// Most links are opened on one day only, so their rows need not be looked for.
	lastDay := t.last
	totalDamaged := stored != nil && lastDay == 0
	storedRow := func(row clicks.Row) []byte {
		if int64(row.Start.Day()) > lastDay && !totalDamaged {
			return nil
		}
		return get(key(row))
	}
	damaged := f.folder.Fold(storedRow, func(row clicks.Row, value []byte) {
		t.cover(row.Start.Day())
		f.set(key(row), value)
	})
	f.store.noteDamage(subject, damaged)
	t.folded = f.last
	f.value = t.append(f.value[:0])
	f.set(keyIn(spaceTotal), f.value)
	return err
}
