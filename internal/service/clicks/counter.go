package clicks

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"runtime"
	"strconv"
	"sync/atomic"
	"time"

	"ringlet/geo"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

const (
	// flushEvery leaves two of the promised five seconds for the write itself.
	flushEvery = 3 * time.Second
	// flushAtCells brings a flush forward when many different links are opened, since a batch's memory grows with them.
	flushAtCells = 50_000
	drainEvery   = 100 * time.Millisecond
	retryAfter   = 500 * time.Millisecond
	// A stopping node flushes for at most stopFor, and starts no retry after stopRetryingAfter.
	stopFor           = 20 * time.Second
	stopRetryingAfter = 5 * time.Second
)

// Config describes a counter. Spool, Places, Stream, Streams and CPU may be nil.
type Config struct {
	Store  Writer
	Spool  *Spool
	Places *geo.Database
	Stream Stream
	// Streams reports whether the stream wants a workspace's events now. Without it, it always does.
	Streams func(workspace string) bool
	CPU     *admission.CPU
	// Region and DomainName are for the stream's events.
	Region     string
	DomainName func(link.DomainID) string
	Now        func() time.Time
	Logger     *slog.Logger
}

// Counter takes visits from any goroutine, and sums and flushes them in [Counter.Run].
type Counter struct {
	cfg     Config
	source  int64
	inboxes []inbox
	wake    chan struct{}
	// nextFlush offers a channel that is closed once all visits so far are stored. Taking it brings that flush forward.
	nextFlush chan chan struct{}
	forwarded chan []Event

	// These belong to Run.
	spare            visitBuffer
	window           window
	sequence, events int64
	event            Event
	// since is when the window was last empty.
	since time.Time
	err   error

	counted, dropped, failures, damagedFiles atomic.Uint64
	// droppedLogged is how many dropped visits have been logged.
	droppedLogged atomic.Uint64
	// droppedAtLastFlush is how many had been dropped when the store last took a batch.
	droppedAtLastFlush atomic.Uint64
}

// NewCounter returns a counter that is not yet running.
func NewCounter(cfg Config) *Counter {
	return &Counter{
		cfg: cfg, source: rand.Int64(), inboxes: make([]inbox, min(runtime.GOMAXPROCS(0), 8)), wake: make(chan struct{}, 1),
		nextFlush: make(chan chan struct{}), forwarded: make(chan []Event),
		window: window{labels: newLabeller(cfg.Places), newest: map[Subject]int32{}, numbers: map[string]int32{}},
	}
}

// Stats counts what became of visits.
type Stats struct {
	// Stored visits are in the store. Dropped ones found no room, or were lost at a stop.
	Stored, Dropped uint64
	FlushFailures   uint64
	// DamagedFiles were found in the spool, and set aside.
	DamagedFiles uint64
}

// Stats returns the current figures.
func (c *Counter) Stats() Stats {
	return Stats{c.counted.Load(), c.dropped.Load(), c.failures.Load(), c.damagedFiles.Load()}
}

// Count notes a visit and never waits. The lane picks an inbox, and should be the same for all visits of a connection.
func (c *Counter) Count(v *Visit, lane uint64) {
	switch c.inboxes[lane%uint64(len(c.inboxes))].put(v, c.cfg.Now().UnixMilli()) {
	case 0:
		c.dropped.Add(1)
	case wakeAt:
		wait.Offer(c.wake)
	}
}

// Run counts until ctx ends, and then flushes what is left. What the store does
// not take goes to the spool, and [Counter.Err] says if that failed too.
func (c *Counter) Run(ctx context.Context) {
	// Flushes outlive ctx. Their retries end first, and the write in flight later.
	writing, stopWriting := context.WithCancel(admission.WithFlow(context.Background(), admission.Clicks))
	defer stopWriting()
	retrying, stopRetrying := context.WithCancel(writing)
	defer stopRetrying()

	// idle has the result of the last flush while none is in flight. Meanwhile the window grows.
	idle := make(chan sealedBatch, 1)
	idle <- sealedBatch{}
	tick := time.Tick(drainEvery)
	sealedAt := time.Now()
	flushed, awaited := make(chan struct{}), false
	for ctx.Err() == nil {
		select {
		case c.nextFlush <- flushed:
			awaited = true
		case events := <-c.forwarded:
			for i := range events {
				c.cfg.Stream.Send(&events[i])
			}
		case <-c.wake:
		case <-tick:
		case <-ctx.Done():
		}
		c.drain()
		cells := len(c.window.cells)
		due := time.Since(sealedAt) >= flushEvery || cells >= flushAtCells
		if len(idle) == 0 || !awaited && (cells == 0 || !due) {
			continue
		}
		done := flushed
		flushed, awaited = make(chan struct{}), false
		if cells == 0 {
			close(done)
			continue
		}
		<-idle
		next := c.seal()
		sealedAt = time.Now()
		go func() {
			result := c.flush(writing, retrying, next)
			if result.err == nil {
				close(done)
			}
			idle <- result
		}()
	}

	defer time.AfterFunc(stopFor, stopWriting).Stop()
	defer time.AfterFunc(stopRetryingAfter, stopRetrying).Stop()
	last := <-idle
	c.drain()
	if last.err == nil && len(c.window.cells) > 0 {
		last = c.flush(writing, retrying, c.seal())
	}
	if last.err == nil {
		return
	}
	// The later clicks are not offered: a store that had their batch would take the failed one for a repeat.
	left := []*Batch{last.batch}
	if len(c.window.cells) > 0 {
		left = append(left, c.seal().batch)
	}
	if dropped := c.dropped.Load() - c.droppedAtLastFlush.Load(); dropped > 0 {
		c.err = fmt.Errorf("%d clicks were lost, because too many were waiting for the store", dropped)
	}
	c.err = errors.Join(c.err, c.spool(left, last.err))
}

// Flush returns once every visit that was counted before the call is stored. It needs [Counter.Run] to be running.
func (c *Counter) Flush(ctx context.Context) error {
	select {
	case flushed := <-c.nextFlush:
		select {
		case <-flushed:
			return nil
		case <-ctx.Done():
		}
	case <-ctx.Done():
	}
	return fmt.Errorf("store the latest clicks: %w", ctx.Err())
}

// Err says how many clicks were lost at the end of [Counter.Run], and is nil if none was.
func (c *Counter) Err() error { return c.err }

func (c *Counter) seal() sealedBatch {
	c.sequence++
	entries := c.window.seal(c.cfg.CPU.Background(context.Background()))
	return sealedBatch{batch: &Batch{Source: c.source, Sequence: c.sequence, Entries: entries}, since: c.since}
}

// drain moves the visits from the inboxes to the window.
func (c *Counter) drain() {
	if len(c.window.cells) == 0 {
		c.since = time.Now()
	}
	for i := range c.inboxes {
		c.spare = c.inboxes[i].take(c.spare)
		text := c.spare.text
		var workspace string
		var streams bool
		for i := range c.spare.visits {
			v := &c.spare.visits[i]
			t := c.window.labels.traits(v, text[:v.agentSize], text[v.agentSize:][:v.hostSize])
			text = text[v.agentSize+v.hostSize:]
			if !c.window.add(v, t) {
				c.dropped.Add(1)
			}
			// Most visits are of the same workspace as the last.
			if i == 0 || v.link.Workspace != workspace {
				workspace = v.link.Workspace
				streams = c.cfg.Stream != nil && (c.cfg.Streams == nil || c.cfg.Streams(workspace))
			}
			if streams {
				c.stream(v, t)
			}
		}
	}
}

func (c *Counter) stream(v *visit, t traits) {
	c.events++
	value := c.window.labels.value
	c.event = Event{
		ID: strconv.FormatInt(c.source, 16) + "-" + strconv.FormatInt(c.events, 10), Time: time.UnixMilli(v.millis).UTC(),
		Workspace: v.link.Workspace, Domain: c.cfg.DomainName(v.link.Key.Domain), Code: v.link.Key.Code,
		Ref: v.link.Ref, Tags: v.link.Tags, Region: cmp.Or(v.edge, c.cfg.Region), Bot: t.bot,
		Country: value(t.country), Device: value(t.device), Browser: value(t.browser), Referrer: value(t.referrer),
		System: value(t.system), Destination: v.destination,
	}
	if t.bot && t.botAgent {
		// What a bot imitates is of use only to a link's rules.
		c.event.Device, c.event.System = other, other
	}
	c.cfg.Stream.Send(&c.event)
}
