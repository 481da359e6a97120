package webhooks

import (
	"context"
	"maps"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

// An outbox's lease is like a job's, and has no end by any clock. Its process writes a beat every few seconds, and
// another takes over once it has seen the same beat for long enough. Before that, the first has stopped adding to it.
const (
	beatEvery     = 2 * time.Second
	stopAfter     = 8 * time.Second
	takeOverAfter = 10 * time.Second
)

// beat says how far an outbox is.
type beat struct {
	Number int64
	// Queued counts the positions that were given out.
	Queued uint64
	// From has the first position left in each queue that is not empty. Any other's rows are due from At on.
	From map[string]link.ID
	At   time.Time
	// Left says that the process has stopped.
	Left bool `json:",omitzero"`
}

// held reports whether the process may still add to the outbox. Once it may not, it never may again.
func (o *outbox) held() bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	return o.heldLocked()
}

func (o *outbox) heldLocked() bool {
	// A machine that was suspended may not know for how long, and learns only from the list that the outbox was taken over.
	listed := o.service.outboxes.All()[o.name] != nil
	return o.ctx.Err() == nil && listed && (o.service.cfg.Alone || time.Since(o.renewed) < stopAfter)
}

// keepLease beats until the lease lapses or the outbox ends.
func (o *outbox) keepLease() {
	defer o.end()
	var last beat
	for wait.For(o.ctx, beatEvery) && o.held() {
		began := time.Now()
		next := o.beat(last.Number + 1)
		// Where nobody can take over, an idle server writes nothing.
		if o.service.cfg.Alone && next.Queued == last.Queued && maps.Equal(next.From, last.From) {
			continue
		}
		last.Number = next.Number
		if o.service.storeBeat(o.ctx, o.id, &next) == nil {
			last = next
			o.renew(began)
		}
	}
}

func (o *outbox) renew(at time.Time) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.heldLocked() {
		o.renewed = at
	}
}

func (o *outbox) beat(number int64) beat {
	o.mu.Lock()
	defer o.mu.Unlock()
	b := beat{Number: number, At: o.tick(), Queued: o.counter, From: map[string]link.ID{}}
	for webhook, q := range o.queues {
		if !q.empty() {
			b.From[webhook] = q.from
		}
	}
	return b
}

func (s *Service) storeBeat(ctx context.Context, outbox link.ID, b *beat) error {
	// A lease must be renewed however busy the node is.
	ctx = admission.WithFlow(ctx, admission.Control)
	return s.cfg.Store.PutWebhookRows(ctx, []Row{{List: beatList(outbox), Value: encode(b), Until: b.At.Add(KeptFor)}})
}

// leave stops this process's outbox, and lets another take it over at once.
func (s *Service) leave() {
	_ = s.opening.Acquire(context.Background(), 1) // cannot fail without a deadline
	s.stopped = true
	s.opening.Release(1)
	o := s.own.Load()
	if o == nil {
		return
	}
	o.end()
	o.running.Wait()
	last := o.beat(0)
	last.Left = true
	ctx, cancel := context.WithTimeout(context.Background(), beatEvery)
	defer cancel()
	_ = s.storeBeat(ctx, o.id, &last) // else the lease lapses
}
