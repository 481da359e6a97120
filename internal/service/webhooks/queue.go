package webhooks

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// lanes is how many requests a process has in flight to one webhook.
	lanes    = 8
	pageSize = 64
	// lookEvery bounds a sleep, since a webhook may be removed, and a timer stands still while a laptop sleeps.
	lookEvery = time.Second
	// restAfterFailures follows a whole page that failed, so that a backlog does not hammer a receiver that is down.
	restAfterFailures = time.Second
)

// queue is what one outbox has for one webhook, in the order in which it is due. A retry is a new row further on.
// Rows are passed and not deleted, so Cassandra reads no tombstones. The outbox's lock guards the fields that change.
type queue struct {
	outbox  *outbox
	webhook string
	wake    chan struct{}

	// from is the first position that has not been dealt with, and last the highest that was given out.
	from, last link.ID
	// held has the positions whose rows are not final yet.
	held    map[link.ID]struct{}
	backlog Backlog

	// down says that the last attempts all failed. It belongs to [queue.run].
	down bool
}

func (o *outbox) newQueue(webhook string, now time.Time) *queue {
	q := &queue{outbox: o, webhook: webhook, wake: make(chan struct{}, 1), from: firstID(now), held: map[link.ID]struct{}{}}
	o.queues[webhook] = q
	o.spawnLocked(q.run)
	return q
}

func (q *queue) empty() bool { return q.from.Compare(q.last) > 0 }

func (q *queue) add(position link.ID, it *item, now time.Time) {
	if q.empty() {
		q.from = link.NewID(now, q.outbox.counter) // no need to read the hours in between
	}
	if position.Compare(q.last) > 0 {
		q.last = position
	}
	q.held[position] = struct{}{}
	q.backlog.add(it, 1)
}

func (q *queue) release(position link.ID) {
	delete(q.held, position)
	wait.Offer(q.wake)
}

// window is the part of a queue that can be read.
type window struct {
	Range
	// below is the first position whose row may still change, or be added.
	below link.ID
	// blocked says that this is a row which is held, and so will wake the queue.
	blocked bool
}

func (q *queue) window() (w window, empty bool) {
	o := q.outbox
	o.mu.Lock()
	defer o.mu.Unlock()
	w.Range = Range{List: queueList(o.id, q.webhook), From: q.from, To: q.last, Limit: pageSize}
	w.below = link.NewID(o.tick(), o.counter+1)
	for position := range q.held {
		if position.Compare(w.below) < 0 {
			w.below = position
			w.blocked = true
		}
	}
	return w, q.empty()
}

// pass moves on to a position, past some items.
func (q *queue) pass(to link.ID, items []item) {
	q.outbox.mu.Lock()
	defer q.outbox.mu.Unlock()
	q.from = to
	for i := range items {
		q.backlog.add(&items[i], -1)
	}
	if q.empty() {
		q.backlog = Backlog{} // a write that failed may have left no row
	}
}

// run sends what is due, until the webhook is removed or the outbox ends.
func (q *queue) run() {
	o := q.outbox
	for hook := q.hook(); hook != nil && o.ctx.Err() == nil; hook = q.hook() {
		// The work is charged to the workspace, so it takes nothing from the others' shares.
		ctx := o.service.cfg.CPU.WithTask(o.ctx, admission.Flow(hook.Workspace), time.Millisecond/2)
		var next time.Time
		err := o.service.persist(ctx, func() (err error) {
			next, err = q.sendPage(ctx)
			return err
		})
		if err == nil {
			q.sleep(next)
		}
	}
	if q.hook() == nil {
		o.mu.Lock()
		defer o.mu.Unlock()
		delete(o.queues, q.webhook)
	}
}

func (q *queue) hook() *subscription { return q.outbox.service.hooks.All()[q.webhook] }

// sleep returns at a time, or when a row is ready. The zero time never comes.
func (q *queue) sleep(until time.Time) {
	for q.hook() != nil {
		left := lookEvery
		if !until.IsZero() {
			left = min(left, q.outbox.until(until))
		}
		if left <= 0 {
			return
		}
		select {
		case <-time.After(left):
		case <-q.wake:
			return
		case <-q.outbox.ctx.Done():
			return
		}
	}
}

// sendPage deals with the first rows that are due, and returns when to look again.
func (q *queue) sendPage(ctx context.Context) (next time.Time, err error) {
	s := q.outbox.service
	w, empty := q.window()
	if empty {
		return time.Time{}, nil
	}
	rows, err := s.cfg.Store.WebhookRows(ctx, w.Range)
	if err != nil {
		return time.Time{}, err
	}
	var items []item
	passed := w.below
	for i, row := range rows {
		if row.ID.Compare(w.below) >= 0 {
			if !w.blocked {
				next = row.ID.Time()
			}
			break
		}
		if i == pageSize-1 {
			passed = row.ID.Successor()
			next = row.ID.Time()
		}
		var it item
		if err := decode(row.Value, &it); err != nil {
			s.cfg.Logger.Error("skipping a webhook's delivery that cannot be read", "webhook", q.webhook, "err", err)
			continue
		}
		items = append(items, it)
	}
	failed, delivered, err := q.sendAll(ctx, items)
	if err != nil {
		return time.Time{}, err
	}
	q.pass(passed, items)
	if failed+delivered > 0 {
		q.down = failed >= lanes && delivered == 0
	}
	if failed == pageSize {
		wait.For(ctx, restAfterFailures)
	}
	return next, nil
}

// sendAll counts the attempts that it has made. It fails only if ctx ends.
func (q *queue) sendAll(ctx context.Context, items []item) (failed, delivered int, err error) {
	byLane := make([][]item, lanes)
	for _, it := range items {
		byLane[it.Lane%lanes] = append(byLane[it.Lane%lanes], it)
	}
	byLane = slices.DeleteFunc(byLane, func(lane []item) bool { return lane == nil })
	var results [taken + 1]atomic.Int64
	err = fanout.Each(len(byLane), lanes, func(lane int) error {
		for _, it := range byLane[lane] {
			result, err := q.outbox.service.deliver(ctx, entry{webhook: q.webhook, item: it}, q.down)
			if err != nil {
				return err
			}
			results[result].Add(1)
		}
		return nil
	})
	return int(results[refused].Load()), int(results[taken].Load()), err
}

// persist repeats a call to the store until it succeeds or ctx ends. What cannot be read is not read again.
func (s *Service) persist(ctx context.Context, call func() error) error {
	return retry.Policy{First: time.Second / 4, Longest: 4 * time.Second}.Do(ctx, func() error {
		err := call()
		if errors.Is(err, link.ErrUnreadable) {
			return retry.Permanent(err)
		}
		return err
	})
}
