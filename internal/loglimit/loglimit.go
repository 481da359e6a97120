// Package loglimit bounds the rate at which a warning or an error is repeated in a log.
package loglimit

import (
	"context"
	"hash/maphash"
	"log/slog"
	"slices"
	"sync"
	"time"
)

const (
	// A message may be logged burst times at once, and then once in each interval.
	burst    = 5
	interval = 5 * time.Second
	// maxMessages is how many messages have a limit of their own at one time. Any others share one.
	maxMessages = 256
)

type handler struct {
	slog.Handler
	limiter *limiter
	keep    []string
	// keepAll is set once the logger itself has an attribute that is named in keep.
	keepAll bool
}

// New returns a handler that limits each distinct message of level Warn and above. The next line that
// is logged says in "suppressed" how many were left out. A line with an attribute named in keep is never left out.
func New(next slog.Handler, keep ...string) slog.Handler {
	return handler{Handler: next, keep: keep, limiter: &limiter{seed: maphash.MakeSeed(), buckets: map[uint64]*bucket{}}}
}

func (h handler) Handle(ctx context.Context, record slog.Record) error {
	if record.Level < slog.LevelWarn || h.mustKeep(record) {
		return h.Handler.Handle(ctx, record)
	}
	suppressed, ok := h.limiter.allow(record.Message)
	if !ok {
		return nil
	}
	if suppressed > 0 {
		record = record.Clone()
		record.AddAttrs(slog.Int("suppressed", suppressed))
	}
	return h.Handler.Handle(ctx, record)
}

func (h handler) WithAttrs(attrs []slog.Attr) slog.Handler {
	h.Handler = h.Handler.WithAttrs(attrs)
	h.keepAll = h.keepAll || slices.ContainsFunc(attrs, h.keeps)
	return h
}

func (h handler) WithGroup(name string) slog.Handler {
	h.Handler = h.Handler.WithGroup(name)
	return h
}

func (h handler) keeps(attr slog.Attr) bool { return slices.Contains(h.keep, attr.Key) }

func (h handler) mustKeep(record slog.Record) bool {
	for attr := range record.Attrs {
		if h.keeps(attr) {
			return true
		}
	}
	return h.keepAll
}

// limiter has a token bucket for each message, by its hash.
type limiter struct {
	seed maphash.Seed

	mu       sync.Mutex
	buckets  map[uint64]*bucket
	overflow bucket
}

type bucket struct {
	// full is when the bucket has its whole burst again.
	full       time.Time
	suppressed int
}

// allow reports whether a message may be logged now, and if so how many were left out before it.
func (l *limiter) allow(message string) (suppressed int, ok bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	now := time.Now()
	b := l.bucket(maphash.String(l.seed, message), now)
	owed := max(b.full.Sub(now), 0)
	if owed > (burst-1)*interval {
		b.suppressed++
		return 0, false
	}
	suppressed = b.suppressed
	*b = bucket{full: now.Add(owed + interval)}
	return suppressed, true
}

func (l *limiter) bucket(key uint64, now time.Time) *bucket {
	if b := l.buckets[key]; b != nil {
		return b
	}
	if len(l.buckets) == maxMessages && !l.evictIdle(now) {
		return &l.overflow
	}
	l.buckets[key] = &bucket{}
	return l.buckets[key]
}

// evictIdle forgets one message whose bucket is full, and reports whether there was one.
func (l *limiter) evictIdle(now time.Time) bool {
	for key, b := range l.buckets {
		if !b.full.After(now) {
			l.overflow.suppressed += b.suppressed
			delete(l.buckets, key)
			return true
		}
	}
	return false
}
