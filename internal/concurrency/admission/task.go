package admission

import (
	"context"
	"sync"
	"time"
)

const (
	// longestTurn is how long a task runs before it waits again.
	longestTurn = round / 2
	// backgroundWait leaves background work a quarter of a processor however busy the node is, or clicks would be lost and writes stall.
	backgroundWait = 3 * longestTurn
)

// Task is work that may take long, and so takes turns. Each turn is charged to
// its flow, which makes a list pay for all that it reads.
type Task struct {
	flow Flow
	// cpu is nil if the task takes no turns.
	cpu *CPU

	mu       sync.Mutex
	turn     time.Duration
	turnEnds time.Time
}

// WithTask returns the context of work whose first turn, of the given length, begins now.
func (c *CPU) WithTask(ctx context.Context, flow Flow, turn time.Duration) context.Context {
	return context.WithValue(ctx, flowKey{}, &Task{flow: flow, cpu: c, turn: turn, turnEnds: time.Now().Add(turn)})
}

// Background returns the context for one piece of the node's upkeep. With a nil CPU, that takes no turns.
func (c *CPU) Background(ctx context.Context) context.Context {
	return c.WithTask(ctx, Background, longestTurn)
}

// Yield waits for another turn if the work of ctx has used its own up. Long loops
// call it, holding no lock that others need. It does nothing once ctx has ended.
func Yield(ctx context.Context) {
	t := taskOf(ctx)
	if t == nil || t.cpu == nil {
		return
	}
	// The task's other goroutines wait here meanwhile.
	t.mu.Lock()
	defer t.mu.Unlock()
	if time.Until(t.turnEnds) > 0 {
		return
	}
	if t.flow == Background {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, backgroundWait)
		defer cancel()
	}
	// Turns grow, so that a call which overruns by a little is not charged as a long one.
	t.turn = min(2*t.turn, longestTurn)
	_ = t.cpu.Acquire(ctx, t.flow, t.turn)
	t.turnEnds = time.Now().Add(t.turn)
}
