package admission

import (
	"container/list"
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// Patience is how long new work may wait, so that its answer still reaches a client that waits three seconds.
	Patience = 2 * time.Second
	// maxWaiting bounds the new work in one line, and so its memory.
	maxWaiting = 8192
	// While both wait, visitors get visitorParts for each part that the others get. So a flood of visits slows the API but does not stop it.
	visitorParts = 8
)

// ErrOverloaded refuses work that has not begun.
var ErrOverloaded = errors.New("the node is overloaded")

// Queue is a weighted semaphore that is fair to flows. A flow may take more
// only if it then holds no more than is free. So one flow gets half, two get a
// third each, and a newcomer finds room at once, however slow the others' work is.
type Queue struct {
	// renewable says that nothing is held or released: [Queue.refill] brings it all back.
	renewable bool
	// blocked is called when a waiter joins, if it is set.
	blocked func()

	// spare is the part of free that only a flow which holds nothing may take.
	spare int

	mu    sync.Mutex
	free  int
	lines map[Flow]*line
	// active has the lines with waiters.
	active []*line
	// clock is the service that the line served last had had, for each priority.
	// A line that was idle starts from there, so it cannot save up.
	clock [priorities]int64
	// passedOver is what visitors were given since the others last had a turn that they waited for.
	passedOver int
}

// line is one flow's place in a queue.
type line struct {
	priority priority
	held     int
	served   int64
	// begun has the waiters whose work is under way, and fresh those that may be refused. Both have the oldest first.
	begun, fresh list.List
}

type waiter struct {
	cost int
	// overdue is when a fresh waiter has used half of its patience.
	overdue time.Time
	// answer gets nil for a grant.
	answer chan error
	// in and place are nil once it has left its line.
	in    *list.List
	place *list.Element
}

// NewQueue returns a queue with so many units, and spare ones for flows that hold none. No cost may be over half of the capacity.
func NewQueue(capacity, spare int) *Queue {
	return &Queue{free: capacity + spare, spare: spare, lines: map[Flow]*line{}}
}

// Admit takes units for new work. It returns [ErrOverloaded] if they do not come within patience, or ctx's error.
func (q *Queue) Admit(ctx context.Context, flow Flow, cost int, patience time.Duration) error {
	w := q.join(flow, cost, patience)
	if w == nil {
		return nil
	}
	timer := time.NewTimer(patience)
	defer timer.Stop()
	select {
	case err := <-w.answer:
		return err
	case <-timer.C:
		return q.leave(flow, w, ErrOverloaded)
	case <-ctx.Done():
		return q.leave(flow, w, ctx.Err())
	}
}

// Acquire takes units for work that is under way, ahead of its flow's new work. It fails only when ctx ends.
func (q *Queue) Acquire(ctx context.Context, flow Flow, cost int) error {
	w := q.join(flow, cost, 0)
	if w == nil {
		return nil
	}
	select {
	case err := <-w.answer:
		return err
	case <-ctx.Done():
		return q.leave(flow, w, ctx.Err())
	}
}

// Release gives back what Admit or Acquire took.
func (q *Queue) Release(flow Flow, cost int) {
	if flow == Control {
		return
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	q.lines[flow].held -= cost
	q.free += cost
	q.dispatch()
}

// Waiting returns how many are waiting.
func (q *Queue) Waiting() (waiters int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, l := range q.active {
		waiters += l.len()
	}
	return waiters
}

// join returns nil if the units were taken at once. A patience of zero is for work that is under way.
func (q *Queue) join(flow Flow, cost int, patience time.Duration) *waiter {
	if flow == Control {
		return nil
	}
	q.mu.Lock()
	defer q.mu.Unlock()
	l := q.lines[flow]
	if l == nil {
		l = &line{priority: flow.priority()}
		q.lines[flow] = l
	}
	if l.len() == 0 {
		l.served = max(l.served, q.clock[l.priority])
		// No waiter of another line fits, or it would have been served.
		if q.fits(l, cost) {
			q.charge(l, cost)
			return nil
		}
		q.active = append(q.active, l)
	}

	w := &waiter{cost: cost, answer: make(chan error, 1), in: &l.begun}
	if patience > 0 {
		w.in = &l.fresh
		w.overdue = time.Now().Add(patience / 2)
	}
	w.place = w.in.PushBack(w)
	if l.fresh.Len() > maxWaiting {
		q.answer(l, l.oldest(), ErrOverloaded)
	}
	q.dispatch() // it may be next in its line, and smaller than the one that was
	if q.blocked != nil {
		q.blocked()
	}
	return w
}

// leave returns why, unless the waiter has had its answer meanwhile.
func (q *Queue) leave(flow Flow, w *waiter, why error) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	if w.in != nil {
		q.answer(q.lines[flow], w, why)
		q.dispatch()
	}
	return <-w.answer
}

func (q *Queue) answer(l *line, w *waiter, err error) {
	w.in.Remove(w.place)
	w.in, w.place = nil, nil
	w.answer <- err
	if l.len() == 0 {
		q.active = slices.DeleteFunc(q.active, func(other *line) bool { return other == l })
	}
}

func (q *Queue) fits(l *line, cost int) bool {
	left := q.free - cost
	switch {
	case q.renewable:
		return q.free > 0
	case l.held == 0:
		return left >= 0
	}
	return l.held+cost <= left-q.spare
}

func (q *Queue) charge(l *line, cost int) {
	q.clock[l.priority] = max(q.clock[l.priority], l.served)
	l.served += int64(cost)
	q.free -= cost
	if !q.renewable {
		l.held += cost
	}
}

// dispatch serves waiters until none fits.
func (q *Queue) dispatch() {
	for q.free > 0 && len(q.active) > 0 {
		now := time.Now()
		l, w := q.next(first, now)
		other, otherWaiter := q.next(shared, now)
		switch {
		case l == nil && other == nil:
			return
		case other == nil:
		case l == nil || q.passedOver >= visitorParts*otherWaiter.cost:
			l, w = other, otherWaiter
			q.passedOver = 0
		default:
			q.passedOver += w.cost
		}
		q.charge(l, w.cost)
		q.answer(l, w, nil)
	}
}

// next returns the least served line of a priority whose next waiter fits, or nil.
func (q *Queue) next(p priority, now time.Time) (least *line, next *waiter) {
	for _, l := range q.active {
		if l.priority != p || least != nil && l.served >= least.served {
			continue
		}
		if w := l.next(now); q.fits(l, w.cost) {
			least, next = l, w
		}
	}
	return least, next
}

// refill sets what is free, and reports whether any waiter is left.
func (q *Queue) refill(free int) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.free = free
	q.dispatch()
	return len(q.active) > 0
}

// ahead returns about how many units the new work of a priority waits for.
func (q *Queue) ahead(p priority) (units int) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for _, l := range q.active {
		if l.priority == p && l.fresh.Len() > 0 {
			units += l.fresh.Len() * l.oldest().cost
		}
	}
	return units
}

func (l *line) len() int { return l.begun.Len() + l.fresh.Len() }

func (l *line) oldest() *waiter { return l.fresh.Front().Value.(*waiter) }

// next returns whose turn it is in a line that is not empty. Once the oldest is overdue, that is the
// newest: its client is still there, whereas in order of arrival every answer would come late.
func (l *line) next(now time.Time) *waiter {
	switch {
	case l.begun.Len() > 0:
		return l.begun.Front().Value.(*waiter)
	case now.After(l.oldest().overdue):
		return l.fresh.Back().Value.(*waiter)
	}
	return l.oldest()
}
