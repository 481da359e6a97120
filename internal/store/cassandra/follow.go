package cassandra

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/changes/tail"
)

const (
	pollEvery = 400 * time.Millisecond
	saveEvery = 10 * time.Second
	// remindEvery is well within the time for which the read path remembers a change.
	remindEvery = 10 * time.Second
	// catchUpWidth minutes are read at once: ten days take 225 round trips.
	catchUpWidth = 64
)

// follower reads one region's log, in that region: a replica elsewhere could
// receive an entry after any overlap had passed.
type follower struct {
	store   *Store
	origin  *region
	changed func(*link.Record)
	// told has the entries that changed was called with.
	told *tail.Log

	// cursor is the position up to which entries have been read.
	cursor int64
	// rereadAt is when rereadLocally last read the local replica, and zero while polls succeed.
	rereadAt time.Time
	// delivered has the position of each entry that rereadLocally has passed on in this outage.
	delivered sync.Map
	// replayFrom, unless zero, is where to start again because an entry after it could not be
	// copied to this region. Meanwhile the cache is still told of later entries.
	replayFrom atomic.Int64

	mu sync.Mutex
	// seen has the entries beyond the cursor that need nothing more.
	seen map[position]bool
}

func (s *Store) startFollowers(changed func(*link.Record)) {
	for _, r := range s.regions() {
		if !r.followed {
			r.followed = true
			f := &follower{store: s, origin: r, changed: changed, seen: map[position]bool{}}
			if r == s.local {
				r.readUpTo.Store(f.horizon())
				f.cursor = f.horizon() - peerLag.Microseconds()
				f.openTail()
			}
			s.running.Go(func() { f.run(asControl(r.ctx)) })
			s.running.Go(func() { s.watchEntries(asControl(r.ctx), r) })
		}
	}
}

// openTail names the log after its region, and when that was added, which tells it from those of any other keyspace.
func (f *follower) openTail() {
	f.told = f.store.tail.Open(fmt.Sprintf("%d.%x", f.origin.number, f.origin.Since), f.cursor)
}

// Tail returns the ends of the regions' logs, which [Store.Follow] keeps current.
func (s *Store) Tail() *tail.Tail { return &s.tail }

// horizon is the position before which no entry can still appear.
func (f *follower) horizon() int64 {
	return f.origin.lastPing.Load().atLeast() - logOverlap.Microseconds()
}

func (f *follower) run(ctx context.Context) {
	if f.cursor == 0 {
		// This fails only when ctx ends, which ends the loop below too.
		_ = retry.Policy{First: pollEvery}.Do(ctx, func() error { return f.resume(ctx) })
		f.openTail()
	}
	defer f.told.Close()
	saved := time.Now()
	for wait.For(ctx, pollEvery) {
		if f.origin.session() == nil {
			continue
		}
		if f.replayFrom.Load() != 0 && f.store.local.connected() {
			f.cursor = f.replayFrom.Swap(0)
			clear(f.seen)
		}
		if err := f.poll(ctx); err != nil {
			f.store.logger.Debug("cannot read a change log", "region", f.origin.Name, "err", err)
			f.rereadLocally(ctx)
		} else {
			f.rereadAt = time.Time{}
		}
		f.origin.catchingUp.Store(false)
		if time.Since(saved) >= saveEvery && f.origin != f.store.local && f.replayFrom.Load() == 0 {
			saved = time.Now()
			// The cursor is also the write's timestamp, so the node that is furthest wins. A
			// failure only means that more is replayed after a restart.
			_ = f.store.session().exec(ctx, cql("UPDATE cursors USING TIMESTAMP ? SET at = ? WHERE reader = ? AND origin = ?",
				f.cursor, f.cursor, f.store.local.number, f.origin.number))
		}
	}
}

// rereadLocally handles the last entries before a log became unreachable. Some nodes have read
// them and some have not, and the latter may pass old links to their peers throughout the
// outage. So it moves the cursor back, to read them again when the outage ends, and meanwhile
// reads them from this region's replica, which most likely has them. It repeats that,
// because the read path soon forgets a change to a link that it has not cached.
func (f *follower) rereadLocally(ctx context.Context) {
	if f.rereadAt.IsZero() {
		f.cursor -= peerLag.Microseconds()
		f.delivered.Clear()
	}
	if time.Since(f.rereadAt) < remindEvery {
		return
	}
	f.rereadAt = time.Now()
	clear(f.seen)
	for minute := range int64(2) {
		// A failure is tried again soon.
		_ = f.readMinute(ctx, f.store.session(), f.cursor/microsPerMinute+minute, func(c *change) {
			_, reminder := f.delivered.LoadOrStore(c.position, true)
			f.apply(ctx, c, reminder)
		})
	}
}

// resume starts where this region left off, since all its nodes may have been down.
func (f *follower) resume(ctx context.Context) error {
	var saved int64
	local := f.store.local
	st := cql("SELECT at FROM cursors WHERE reader = ? AND origin = ?", local.number, f.origin.number)
	if _, err := local.session().one(ctx, st, &saved); err != nil {
		return err
	}
	f.cursor = max(saved-peerLag.Microseconds(), max(f.origin.Since, local.Since)-microsPerMinute)
	f.origin.readUpTo.Store(f.cursor + peerLag.Microseconds())
	return nil
}

func (f *follower) poll(ctx context.Context) error {
	horizon := f.horizon()
	last := f.origin.lastPing.Load().atMost() / microsPerMinute
	if oldest := horizon - logLife.Microseconds(); f.cursor < oldest {
		f.store.logger.Warn("changes older than the change log were missed: repair this region", "origin", f.origin.Name)
		f.cursor = oldest + microsPerMinute
	}
	if last-f.cursor/microsPerMinute > 1 {
		// Catching up has hundreds of statements in flight, so it takes turns.
		ctx = admission.WithFlow(ctx, admission.Background)
	}
	applyNew := func(c *change) {
		if f.isNew(c.position, horizon) {
			f.apply(ctx, c, false)
		}
	}
	for first := min(f.cursor/microsPerMinute, last); first <= last; first += catchUpWidth {
		minutes := min(catchUpWidth, last-first+1)
		err := fanout.Each(int(minutes), catchUpWidth, func(i int) error {
			return f.readMinute(ctx, f.origin.session(), first+int64(i), applyNew)
		})
		if err != nil {
			return err
		}
		f.cursor = min(horizon, (first+minutes)*microsPerMinute-1)
		f.origin.readUpTo.Store(f.cursor)
		// Until an entry has been copied here, this node may read the record before it.
		if f.replayFrom.Load() == 0 {
			f.told.Advance(f.cursor)
		}
	}
	maps.DeleteFunc(f.seen, func(p position, _ bool) bool { return p.at < f.cursor-logOverlap.Microseconds() })
	return nil
}

// readMinute visits a minute's entries beyond the cursor, several at a time.
func (f *follower) readMinute(ctx context.Context, from *session, minute int64, visit func(*change)) error {
	after := position{at: f.cursor, nonce: -1}
	for {
		page, err := readChanges(ctx, from, f.origin.number, minute, after)
		if err != nil {
			return err
		}
		_ = fanout.Each(len(page), 8, func(i int) error {
			visit(&page[i])
			return nil
		})
		if len(page) < logPage {
			return nil
		}
		after = page[len(page)-1].position
	}
}

// isNew reports whether an entry has not been applied yet. It remembers only those that the next poll will read again.
func (f *follower) isNew(p position, horizon int64) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	seen := f.seen[p]
	if p.at >= horizon {
		f.seen[p] = true
	}
	return !seen
}

// apply copies an entry's record to this region if that lacks it, and then tells the cache.
// In this order, the cache cannot load the old record after it has been told.
func (f *follower) apply(ctx context.Context, c *change, reminder bool) {
	s := f.store
	v, err := c.version()
	if err != nil {
		s.logger.Error("skipping an entry of the change log", "region", f.origin.Name, "err", err)
		return
	}
	if v.record.IsEviction() {
		return
	}
	if c.copied&s.local.bit() == 0 && f.replayFrom.Load() == 0 {
		if s.session().exec(ctx, s.copyStatement(v)) == nil {
			s.replays.Add(1)
			if c.at < f.horizon()-microsPerMinute && f.origin.connected() {
				f.origin.catchingUp.Store(true)
			}
		} else {
			f.replayFrom.Store(f.cursor)
		}
	}
	if reminder {
		v.record.Edited = false
	}
	f.changed(&v.record)
	if !reminder {
		f.told.Add(c.at, tail.Change{Key: v.record.Key, Revision: v.record.Revision})
	}
}
