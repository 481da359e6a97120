package outbox

import (
	"bytes"
	"context"
	"encoding/json"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/edge/origins"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/edges/protocol"
)

const (
	saveEventsEvery = time.Second
	// A file has about eventFileBytes of JSON, and maxUnsavedFiles of them may wait for the disk.
	eventFileBytes  = 256 << 10
	maxUnsavedFiles = 128
)

// eventBuffer has lines of JSON, in the parts that become files.
type eventBuffer struct {
	mu    sync.Mutex
	parts []*bytes.Buffer
}

// add reports whether there was room.
func (b *eventBuffer) add(event *clicks.Event) bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	if len(b.parts) == 0 || b.parts[len(b.parts)-1].Len() >= eventFileBytes {
		if len(b.parts) == maxUnsavedFiles {
			return false
		}
		b.parts = append(b.parts, new(bytes.Buffer))
	}
	encoder := json.NewEncoder(b.parts[len(b.parts)-1])
	encoder.SetEscapeHTML(false)
	return encoder.Encode(event) == nil
}

func (b *eventBuffer) take() []*bytes.Buffer {
	b.mu.Lock()
	defer b.mu.Unlock()
	parts := b.parts
	b.parts = nil
	return parts
}

// Streams reports whether an origin wants a workspace's events, or did when it last answered.
func (o *Outbox) Streams(workspace string) bool {
	return slices.ContainsFunc(o.cfg.Origins.All(), func(origin *origins.Origin) bool {
		state := origin.State()
		return state.Streams && (len(state.StreamsOnly) == 0 || slices.Contains(state.StreamsOnly, workspace))
	})
}

// Send implements [clicks.Stream].
func (o *Outbox) Send(event *clicks.Event) {
	if !o.unsaved.add(event) {
		o.eventsDropped.Add(1)
	}
}

// SaveEvents puts the events on disk until ctx ends, and then the last of them.
func (o *Outbox) SaveEvents(ctx context.Context) {
	for running := true; running; {
		running = wait.For(ctx, saveEventsEvery)
		for _, part := range o.unsaved.take() {
			events := bytes.Count(part.Bytes(), []byte("\n"))
			if err := o.save(kindEvents, int64(events), clicks.PackEvents(part.Bytes())); err != nil {
				o.eventsDropped.Add(uint64(events))
				o.cfg.Logger.Warn("dropping click events that cannot be kept on disk", "err", err)
			}
			o.wake()
		}
	}
}

// dropOldestEvents removes a file of events, and reports whether there was one.
func (o *Outbox) dropOldestEvents() bool {
	o.mu.Lock()
	oldest := slices.Clone(o.events[:min(len(o.events), 1)])
	o.mu.Unlock()
	if len(oldest) > 0 {
		o.cfg.Logger.Warn("dropping the oldest click events, to make room for counts")
	}
	o.eventsDropped.Add(o.remove(oldest...))
	return len(oldest) > 0
}

// eventTakers returns the origins that may be sent events now, the best first. The caller holds the lock.
func (o *Outbox) eventTakers() []*origins.Origin {
	return slices.DeleteFunc(slices.Clone(o.cfg.Origins.Answering()), func(origin *origins.Origin) bool {
		return !origin.State().Streams || o.regionOf(origin.State()) == nil
	})
}

// deliverEvents makes one call, and reports whether there was anything to send. Any region will do, since events may come twice.
func (o *Outbox) deliverEvents(ctx context.Context) (found bool, err error) {
	o.mu.Lock()
	takers := o.eventTakers()
	files := slices.Clone(o.events[:min(len(o.events), callFiles)])
	o.mu.Unlock()
	if len(takers) == 0 || len(files) == 0 {
		return false, nil
	}
	files, packs, err := o.load(files)
	if err != nil {
		return true, err
	}
	for _, origin := range takers {
		if err = call(ctx, origin, protocol.PathEvents, &protocol.EventsRequest{Packs: packs}, &struct{}{}); err == nil {
			o.eventsSent.Add(o.remove(files...))
			break
		}
	}
	return true, err
}
