package webhooks

import (
	"context"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
)

// No store writes a link and a queue as one. So a change is queued first, in doubt, and its outcome is added after the write.
// If that never comes, the link's history decides. Thus no crash loses a change, or tells one that did not happen.

// Outcome says whether a write has happened.
type Outcome uint8

// The outcomes. Their numbers are stored.
const (
	Unknown Outcome = iota
	Happened
	// Void is for a write that has not happened and never will, or that is told by another delivery.
	Void
)

// Write names a change in a link's history.
type Write struct {
	Key    link.Key
	Link   link.ID
	Number int64
	Change link.ID
}

// Change is a write that is about to be made.
type Change struct {
	// Next is the record that is to be stored.
	Next     *link.Record
	ShortURL string
	// Data is what receivers get.
	Data any
}

// Notice is what one workspace is told of some writes.
type Notice struct {
	Workspace string
	Event     wire.WebhookEvent
	// Batch has new links told together. Otherwise there is one change.
	Batch   bool
	Changes []Change
}

func (n *Notice) messages() []*message {
	first := n.Changes[0].Next.LastChange()
	m := message{Type: n.Event, Timestamp: first.ID.Time()}
	if n.Batch {
		m.Type = wire.EventLinksCreated
		if first.Job != (link.ID{}) {
			m.Job = first.Job.String()
		}
	}
	for _, c := range n.Changes {
		last := c.Next.LastChange()
		// A new link keeps its ID if it has to take another code.
		p := part{
			Name: last.Name() + " " + c.Next.Key.Code, At: last.ID.Time(), Data: toJSON(c.Data), Subject: c.ShortURL,
			Write: Write{Key: c.Next.Key, Link: c.Next.ID, Number: last.Number, Change: last.ID},
		}
		if !c.Next.Erased {
			p.Erasable = c.Next.ID.String()
		}
		m.Parts = append(m.Parts, p)
	}
	return m.split()
}

// waitsForOutcome reports whether a write must not be acknowledged before its outcome is stored. That is so if the link may
// soon give its code to another, which takes its history away. Nobody waits to take a generated code.
func (n *Notice) waitsForOutcome() bool {
	return n.Event != wire.EventLinkCreated || n.Changes[0].Next.Revision != link.FirstRevision
}

// Around queues the notices, and then calls write, which returns an outcome for each change of a notice.
// If it fails, write was not called.
func (s *Service) Around(ctx context.Context, notices []Notice, write func() []Outcome) error {
	var entries []entry
	// firsts has, for each entry, the index of its first change.
	var firsts []int
	for _, notice := range notices {
		first := 0
		for _, m := range notice.messages() {
			admission.Yield(ctx)
			for _, hook := range s.subscribed(notice.Workspace, notice.Event) {
				e := s.newEntry(hook.ID, m)
				e.Outcomes = make([]Outcome, len(m.Parts))
				entries = append(entries, e)
				firsts = append(firsts, first)
			}
			first += len(m.Parts)
		}
	}
	if len(entries) == 0 {
		write() // the webhooks have just been removed
		return nil
	}
	held, err := s.hold(ctx, entries)
	if err != nil {
		return err
	}
	defer func() { held.settle(ctx, notices[0].waitsForOutcome()) }()
	outcomes := write()
	for i := range entries {
		copy(entries[i].Outcomes, outcomes[firsts[i]:])
	}
	return nil
}

// settle stores the entries' outcomes, and releases them. Unless the caller waits, or if that fails, it goes on in the background.
func (h *holding) settle(ctx context.Context, waits bool) {
	o := h.outbox
	store := func(ctx context.Context) error { return o.service.cfg.Store.PutWebhookRows(ctx, h.itemRows()) }
	if waits && store(context.WithoutCancel(ctx)) == nil {
		h.release()
		return
	}
	later := admission.WithFlow(o.ctx, admission.FlowOf(ctx))
	// If the outbox ends first, history decides.
	o.spawn(func() {
		defer h.release()
		_ = o.service.persist(later, func() error { return store(context.WithoutCancel(later)) })
	})
}

// confirm decides what it can of an item's outcomes. It reports whether the whole message is to be sent now.
// Otherwise it has queued the part that has happened as a message of its own, and what is still in doubt for another look.
func (s *Service) confirm(ctx context.Context, e *entry) (whole bool, err error) {
	outcomes := slices.Clone(e.Outcomes)
	happened := *e.message
	happened.Parts = nil
	// Links that cannot be read now, as those of a region that is cut off, stay in doubt. They must not hold up the queue.
	var failure error
	for i, p := range e.message.Parts {
		if outcomes[i] == Unknown && failure == nil {
			admission.Yield(ctx)
			outcomes[i], failure = s.cfg.Confirm(ctx, p.Write)
		}
		if outcomes[i] == Happened {
			happened.Parts = append(happened.Parts, p)
			outcomes[i] = Void
		}
	}
	if len(happened.Parts) == len(e.message.Parts) {
		return true, nil
	}
	var next []entry
	if len(happened.Parts) > 0 {
		next = append(next, s.newEntry(e.webhook, &happened))
	}
	// A write that timed out may be applied much later, as when the next one finds it half done.
	if slices.Contains(outcomes, Unknown) && (failure != nil || s.cfg.Now().Before(e.GiveUpAt)) {
		again := entry{webhook: e.webhook, item: e.item, wait: pause(e.Looks)}
		again.Outcomes = outcomes
		again.Looks++
		next = append(next, again)
	}
	return false, s.enqueue(ctx, next...)
}

// JobFinished queues the news of a job's end. It is safe to repeat.
func (s *Service) JobFinished(ctx context.Context, job *wire.Job) error {
	var entries []entry
	for _, hook := range s.subscribed(job.Workspace, wire.EventJobFinished) {
		told := part{Name: job.ID, At: *job.EndedAt, Data: toJSON(job), Subject: job.ID}
		entries = append(entries, s.newEntry(hook.ID, &message{Type: wire.EventJobFinished, Timestamp: told.At, Parts: []part{told}}))
	}
	return s.enqueue(ctx, entries...)
}
