package cassandra

import (
	"context"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
)

const (
	maxTasks   = 1 << 14
	tasksEvery = 250 * time.Millisecond
	// The worker pauses taskPause times as long as it has worked.
	taskPause = 2
)

// taskQueue is a set of background tasks. They may run late, or be dropped if there
// are too many, since a later write or read asks for them again.
type taskQueue[T comparable] struct {
	mu      sync.Mutex
	waiting map[T]bool
}

func (c *taskQueue[T]) add(tasks ...T) {
	if len(tasks) == 0 {
		return
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.waiting == nil {
		c.waiting = map[T]bool{}
	}
	for _, task := range tasks[:min(len(tasks), maxTasks-len(c.waiting))] {
		c.waiting[task] = true
	}
}

func (c *taskQueue[T]) take() map[T]bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	tasks := c.waiting
	c.waiting = nil
	return tasks
}

// run works through the tasks until ctx ends. Those that fail or are not reached stay in the queue.
func (c *taskQueue[T]) run(ctx context.Context, logger *slog.Logger, purpose string, do func(context.Context, T) error) {
	pause := tasksEvery
	for wait.For(ctx, pause) {
		tasks := c.take()
		began := time.Now()
		for task := range tasks {
			err := do(ctx, task)
			if ctx.Err() != nil {
				c.add(slices.Collect(maps.Keys(tasks))...)
				return
			}
			delete(tasks, task)
			if err != nil {
				c.add(task)
				logger.Warn("cannot "+purpose+"; trying again", "err", err)
			}
		}
		pause = min(max(tasksEvery, taskPause*time.Since(began)), 30*time.Second)
	}
}
