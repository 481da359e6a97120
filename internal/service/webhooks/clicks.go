package webhooks

import (
	"context"
	"slices"
	"sync"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/clicks"
)

const (
	storeClicksEvery = time.Second
	// storeClicksAt bytes bring that forward.
	storeClicksAt = 1 << 20
	// Clicks wait in memory only for the store. These bound their JSON.
	maxWorkspaceBytes = 16 << 20
	maxBufferBytes    = 32 << 20
	// maxWaitingClicks bounds what a receiver that is slow or away makes one process keep in the store.
	maxWaitingClicks = 5_000_000
	// lastStore is how long a stopping node tries to store its last clicks.
	lastStore = 5 * time.Second
)

// clickBuffer has the clicks that are not yet in the store, by workspace.
type clickBuffer struct {
	full chan struct{}

	mu         sync.Mutex
	workspaces map[string]*bufferedClicks
	bytes      int
}

type bufferedClicks struct {
	parts          []part
	bytes, dropped int
}

// add reports whether there was room.
func (b *clickBuffer) add(workspace string, p part) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.workspaces == nil {
		b.workspaces = map[string]*bufferedClicks{}
	}
	w := b.workspaces[workspace]
	if w == nil {
		w = &bufferedClicks{}
		b.workspaces[workspace] = w
	}
	if w.bytes >= maxWorkspaceBytes || b.bytes >= maxBufferBytes {
		w.dropped++
		return false
	}
	w.parts = append(w.parts, p)
	w.bytes += len(p.Data)
	b.bytes += len(p.Data)
	if b.bytes >= storeClicksAt {
		wait.Offer(b.full)
	}
	return true
}

func (b *clickBuffer) take() map[string]*bufferedClicks {
	b.mu.Lock()
	defer b.mu.Unlock()
	taken := b.workspaces
	b.workspaces = nil
	b.bytes = 0
	return taken
}

// ClickSubscribers returns the workspaces that subscribe to their clicks. The caller must not change the list.
func (s *Service) ClickSubscribers() []string { return *s.clickSubscribers.Load() }

// ClicksBehind reports whether clicks that can wait elsewhere had better.
func (s *Service) ClicksBehind() bool {
	s.clicks.mu.Lock()
	defer s.clicks.mu.Unlock()
	return s.clicks.bytes >= maxWorkspaceBytes/2
}

// Send implements [clicks.Stream].
func (s *Service) Send(event *clicks.Event) {
	hooks := s.subscribed(event.Workspace, wire.EventClicksCounted)
	if len(hooks) == 0 {
		return
	}
	p := part{Name: event.ID, At: event.Time, Data: toJSON(event), Erasable: clickedLink(event.Domain, event.Code)}
	if !s.clicks.add(event.Workspace, p) {
		s.clicksDropped.Add(uint64(len(hooks)))
	}
}

// storeClicks queues the buffered clicks until ctx ends, and then the last of them.
func (s *Service) storeClicks(ctx context.Context) {
	writing, stop := context.WithCancel(context.Background())
	defer stop()
	defer context.AfterFunc(ctx, func() { time.AfterFunc(lastStore, stop) })()
	// untold counts, for each webhook, the clicks that it has lost since its last batch.
	untold := map[string]int{}
	for running := true; running; {
		select {
		case <-time.After(storeClicksEvery):
		case <-s.clicks.full:
		case <-ctx.Done():
			running = false
		}
		for workspace, buffered := range s.clicks.take() {
			for _, hook := range s.subscribed(workspace, wire.EventClicksCounted) {
				untold[hook.ID] = s.queueClicks(s.cfg.CPU.Background(writing), hook, buffered.parts, untold[hook.ID]+buffered.dropped)
			}
		}
	}
}

// queueClicks queues batches that tell of some dropped clicks too, and returns how many remain to be told of.
func (s *Service) queueClicks(ctx context.Context, hook *subscription, parts []part, dropped int) (untold int) {
	// An edge may have kept clicks from before the webhook's time.
	parts = slices.DeleteFunc(slices.Clone(parts), func(p part) bool { return p.At.Add(clockSlack).Before(hook.CreatedAt) })
	if len(parts) == 0 || s.waitingClicks(hook.ID) >= maxWaitingClicks {
		s.clicksDropped.Add(uint64(len(parts)))
		return dropped + len(parts)
	}
	var entries []entry
	all := message{Type: wire.EventClicksCounted, Timestamp: s.now(), Workspace: hook.Workspace, Parts: parts, Dropped: dropped}
	for _, m := range all.split() {
		entries = append(entries, s.newEntry(hook.ID, m))
	}
	left := len(parts)
	for some := range slices.Chunk(entries, lanes) {
		admission.Yield(ctx)
		if err := s.persist(ctx, func() error { return s.enqueue(ctx, some...) }); err != nil {
			s.clicksDropped.Add(uint64(left))
			s.cfg.Logger.Error("stopping with clicks that a webhook will not get", "webhook", hook.ID, "clicks", left, "err", err)
			break
		}
		for _, e := range some {
			left -= e.Clicks
		}
	}
	return 0
}
