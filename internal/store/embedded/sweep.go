package embedded

import (
	"bytes"
	"context"
	"errors"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	sweepChunk = 256
	// The sweep pauses sweepPause times as long as it has worked.
	sweepPause = 9
	// dueKeyLen is what precedes the row's own key in a due key.
	dueKeyLen = 1 + 8
)

func (s *Store) runSweeps(ctx context.Context) {
	var garbage uint64
	for wait.For(ctx, s.cfg.SweepEvery) {
		freed, err := s.sweep(ctx)
		garbage += freed
		if err == nil && freed > 0 {
			garbage, err = s.reclaim(ctx, garbage)
		}
		if err := errors.Join(err, s.sweepJobFiles(), s.scrub(ctx)); err != nil && ctx.Err() == nil {
			s.cfg.Logger.Error("cannot sweep ended links", "err", err)
		}
	}
}

// sweep removes the links and claims that are due, and returns their size.
// It reads only the due list, so it costs nothing when nothing is due.
func (s *Store) sweep(ctx context.Context) (freed uint64, err error) {
	from := []byte{spaceDue}
	end := dueKey(s.cfg.Now().Add(time.Millisecond), nil)
	for {
		began := time.Now()
		var due [][]byte
		err := s.each(from, end, func(key, _ []byte) bool {
			due = append(due, bytes.Clone(key))
			return len(due) < sweepChunk
		})
		if err != nil || len(due) == 0 {
			return freed, err
		}
		size, err := s.remove(ctx, due)
		freed += size
		if err != nil || !wait.For(ctx, sweepPause*time.Since(began)) {
			return freed, err
		}
		from = due[len(due)-1]
	}
}

// remove checks each row again under its lock, since it may have been renewed.
func (s *Store) remove(ctx context.Context, due [][]byte) (freed uint64, err error) {
	rows := make([]string, len(due))
	for i, key := range due {
		rows[i] = string(key[dueKeyLen:])
	}
	unlock, err := s.rows.Lock(ctx, rows...)
	if err != nil {
		return 0, err
	}
	defer unlock()
	b := s.newBatch()
	defer b.b.Close()
	for _, key := range due {
		row := key[dueKeyLen:]
		stored, err := s.get(row)
		if err != nil {
			return 0, err
		}
		b.delete(key)
		gone, err := s.removeRow(b, row, stored)
		if err != nil {
			return 0, err
		}
		if gone {
			b.delete(row)
			freed += uint64(len(stored))
		}
	}
	// The sweep may dip into the reserve, since it is the way out of a full
	// disk. It needs no sync: what a crash undoes is swept again.
	if err := s.disk.roomToFlush(); err != nil {
		return 0, err
	}
	return freed + uint64(b.b.Len()), s.commit(b)
}

// removeRow reports whether a row can be deleted, and if so deletes what refers to it.
func (s *Store) removeRow(b batch, row, stored []byte) (bool, error) {
	switch {
	case stored == nil:
		return false, nil
	case row[0] == spaceClaim || row[0] == spaceJob || row[0] == spaceWebhook:
		return s.liveValue(stored) == nil, nil
	case row[0] == spaceLimit:
		return true, nil
	case row[0] == spaceRemoved:
		return s.finishRemoval(b, row, stored), nil
	}
	key, _ := link.ParseKey(row[1:]) // a stored link has a code
	r, damage := link.Decode(key, stored)
	if damage != nil || !r.Purged(s.cfg.Now()) {
		return false, nil //nolint:nilerr // a record that cannot be read stays
	}
	b.dropEntries(row, &r, r.Terms())
	if err := s.dropClicked(b, r.ID, r.ClickedTerms()); err != nil {
		return false, err
	}
	s.removeTotal(b, &r)
	s.removeLimit(b, &r)
	return true, s.removeVersions(b, &r)
}

// reclaim compacts the database once a quarter of it is garbage, and returns
// the garbage left. Pebble compacts as it is written to, so an idle store would
// otherwise never give the space back.
func (s *Store) reclaim(ctx context.Context, garbage uint64) (uint64, error) {
	size, err := s.db.EstimateDiskUsage([]byte{0}, []byte{0xff})
	if err != nil || garbage < max(size/4, 256<<10) {
		return garbage, err
	}
	// Pebble can panic if a compaction is cancelled while it waits its turn, so this one runs to its end.
	return 0, s.db.Compact(context.WithoutCancel(ctx), []byte{0}, []byte{0xff}, true)
}
