package webhooks

import (
	"context"
	"math/rand/v2"
	"sync"
	"time"

	"ringlet/internal/link"
)

// item is a row of a queue. Its ID there is its position, which has the time when it is due.
type item struct {
	Delivery link.ID
	// Lane is the same for the changes of one link, which are not sent side by side.
	Lane     uint8
	GiveUpAt time.Time
	// Attempts counts those that have failed.
	Attempts int `json:",omitzero"`
	Clicks   int `json:",omitzero"`
	// Outcomes has one for each part of a message that was queued ahead of its writes. Looks counts those that left some in doubt.
	Outcomes []Outcome `json:",omitzero"`
	Looks    int       `json:",omitzero"`
}

// entry is an item on its way into a queue, or out of it.
type entry struct {
	webhook string
	item
	// wait is how long it is not yet due.
	wait time.Duration
	// message is nil if the store has it already.
	message *message
}

func (s *Service) newEntry(webhook string, m *message) entry {
	id := m.id()
	e := entry{webhook: webhook, message: m, item: item{Delivery: id, GiveUpAt: s.now().Add(retryFor), Clicks: m.clicks()}}
	e.Lane = id[len(id)-1]
	if changed := m.Parts[0].Write.Link; changed != (link.ID{}) {
		e.Lane = changed[len(changed)-1]
	}
	return e
}

func (e *entry) messageRow(until time.Time) Row {
	return Row{List: messageList(e.webhook, e.Delivery), Value: encode(e.message), Until: until}
}

// outbox has one process's queues, one for each webhook. Only that process writes them, so it knows which rows are still to come.
type outbox struct {
	service *Service
	id      link.ID
	name    string
	// ctx ends with the outbox's work, and running waits for that.
	ctx     context.Context
	cancel  context.CancelFunc
	running sync.WaitGroup

	mu sync.Mutex
	// renewed is when the last beat began that was stored in time.
	renewed time.Time
	// The outbox's clock showed set at setAt. It never goes back, and with counter makes each position above the last one sent.
	set, setAt time.Time
	counter    uint64
	queues     map[string]*queue
}

var errStopped = link.Errorf(link.ErrUnavailable, "this node cannot queue a webhook's delivery just now; try again")

// outbox returns this process's, and opens one if it has none or has lost it.
func (s *Service) outbox(ctx context.Context) (*outbox, error) {
	if o := s.own.Load(); o != nil && o.held() {
		return o, nil
	}
	if err := s.opening.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer s.opening.Release(1)
	lost := s.own.Load()
	switch {
	case s.stopped:
		return nil, errStopped
	case lost != nil && lost.held():
		return lost, nil
	case lost != nil:
		lost.end()
	}
	o := &outbox{service: s, id: link.NewID(s.cfg.Now(), rand.Uint64()), renewed: time.Now(), queues: map[string]*queue{}}
	o.name = o.id.String()
	o.set = o.id.Time()
	o.setAt = o.renewed
	o.ctx, o.cancel = context.WithCancel(context.Background())
	// It is listed first, so that no crash leaves rows that nobody can find.
	if err := s.outboxes.Put(ctx, map[string]*string{o.name: &s.cfg.Region}); err != nil {
		o.cancel()
		return nil, err
	}
	o.spawn(o.keepLease)
	s.own.Store(o)
	return o, nil
}

// spawn starts work that a stopping node waits for, unless the outbox has ended.
func (o *outbox) spawn(work func()) {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.spawnLocked(work)
}

func (o *outbox) spawnLocked(work func()) {
	if o.ctx.Err() == nil {
		o.running.Go(work)
	}
}

// end tells the outbox's work to stop.
func (o *outbox) end() {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.cancel()
}

// tick reads the outbox's clock, which follows the machine's forward, and runs on if that is set back. The caller holds the lock.
func (o *outbox) tick() time.Time {
	if now := o.service.cfg.Now().Round(0); now.Sub(o.set) > time.Since(o.setAt) {
		o.set = now
		o.setAt = time.Now()
	}
	return o.set.Add(time.Since(o.setAt))
}

func (o *outbox) until(at time.Time) time.Duration {
	o.mu.Lock()
	defer o.mu.Unlock()
	return at.Sub(o.tick())
}

// holding is some entries' places in their queues. No queue is read past them until they are released.
type holding struct {
	outbox    *outbox
	entries   []entry
	queues    []*queue
	positions []link.ID
}

// enqueue stores entries, to be sent when they are due.
func (s *Service) enqueue(ctx context.Context, entries ...entry) error {
	if len(entries) == 0 {
		return nil
	}
	held, err := s.hold(ctx, entries)
	if err == nil {
		held.release()
	}
	return err
}

// hold stores entries, which wait until the caller releases them. After an error they may be sent all the same.
func (s *Service) hold(ctx context.Context, entries []entry) (*holding, error) {
	o, err := s.outbox(ctx)
	if err != nil {
		return nil, err
	}
	held := o.reserve(entries)
	rows := held.itemRows()
	for _, e := range entries {
		switch {
		case e.message == nil:
		case e.Clicks > 0:
			rows = append(rows, e.messageRow(s.now().Add(clicksKeptFor)))
		default:
			rows = append(rows, e.messageRow(s.now().Add(KeptFor)))
		}
	}
	err = s.cfg.Store.PutWebhookRows(ctx, rows)
	if err == nil && !o.held() {
		err = errStopped // whoever takes the outbox over may have read it already
	}
	if err != nil {
		held.release()
		return nil, err
	}
	return held, nil
}

func (o *outbox) reserve(entries []entry) *holding {
	o.mu.Lock()
	defer o.mu.Unlock()
	held := &holding{outbox: o, entries: entries}
	now := o.tick()
	for _, e := range entries {
		q := o.queues[e.webhook]
		if q == nil {
			q = o.newQueue(e.webhook, now)
		}
		o.counter++
		position := link.NewID(now.Add(max(e.wait, 0)), o.counter)
		q.add(position, &e.item, now)
		held.queues = append(held.queues, q)
		held.positions = append(held.positions, position)
	}
	return held
}

func (h *holding) itemRows() []Row {
	rows := make([]Row, len(h.entries))
	for i, e := range h.entries {
		at := h.positions[i]
		rows[i] = Row{List: queueList(h.outbox.id, e.webhook), ID: at, Value: encode(e.item), Until: at.Time().Add(KeptFor)}
	}
	return rows
}

func (h *holding) release() {
	h.outbox.mu.Lock()
	defer h.outbox.mu.Unlock()
	for i, q := range h.queues {
		q.release(h.positions[i])
	}
}

// Backlog is what waits to be sent, or sent again.
type Backlog struct {
	// Deliveries leaves out those of clicks.
	Deliveries, Clicks int
}

func (b *Backlog) add(it *item, times int) {
	b.Clicks += times * it.Clicks
	if it.Clicks == 0 && it.Looks == 0 {
		b.Deliveries += times
	}
}

func (o *outbox) backlog() (total Backlog) {
	o.mu.Lock()
	defer o.mu.Unlock()
	for _, q := range o.queues {
		total.Deliveries += q.backlog.Deliveries
		total.Clicks += q.backlog.Clicks
	}
	return total
}

// waitingClicks returns how many this process has still to deliver to a webhook.
func (s *Service) waitingClicks(webhook string) int {
	o := s.own.Load()
	if o == nil {
		return 0
	}
	o.mu.Lock()
	defer o.mu.Unlock()
	if q := o.queues[webhook]; q != nil {
		return q.backlog.Clicks
	}
	return 0
}
