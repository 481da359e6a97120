package cassandra

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/wait"
)

const (
	// maxDelayed is over a minute of a job's edits.
	maxDelayed   = 1 << 17
	delayedWidth = 16
)

// delayedQueue is a set of background tasks that must not run too soon. Each waits between one and two periods.
type delayedQueue[T comparable] struct {
	mu sync.Mutex
	// fresh were added in this period, and due in the one before.
	fresh, due map[T]bool
}

func (q *delayedQueue[T]) add(tasks ...T) {
	q.mu.Lock()
	defer q.mu.Unlock()
	if q.fresh == nil {
		q.fresh = map[T]bool{}
	}
	for _, task := range tasks[:min(len(tasks), maxDelayed-len(q.fresh))] {
		q.fresh[task] = true
	}
}

// turn begins a period, and returns the tasks that have waited a whole one.
func (q *delayedQueue[T]) turn() []T {
	q.mu.Lock()
	defer q.mu.Unlock()
	due := q.due
	q.due = q.fresh
	q.fresh = nil
	return slices.Collect(maps.Keys(due))
}

// run does the tasks until ctx ends. Those that fail wait again.
func (q *delayedQueue[T]) run(ctx context.Context, logger *slog.Logger, purpose string, period time.Duration, do task[T]) {
	pause := period
	for wait.For(ctx, pause) {
		began := time.Now()
		tasks := q.turn()
		done := make([]bool, len(tasks))
		err := fanout.Each(len(tasks), delayedWidth, func(i int) error {
			err := do(ctx, tasks[i])
			done[i] = err == nil
			return err
		})
		for i := range tasks {
			if !done[i] {
				q.add(tasks[i])
			}
		}
		if err != nil && ctx.Err() == nil {
			logger.Warn("cannot "+purpose+"; trying again", "err", err)
		}
		pause = max(period-time.Since(began), 0)
	}
}

type task[T any] func(context.Context, T) error
