package admission

import (
	"context"
	"math"
	"sync"
	"sync/atomic"
	"time"
)

const (
	// round is the work that is let go each time a processor has looked at the network.
	round = time.Millisecond
	// idleRounds is how often a round is made while nothing waits, for the sake of [CPU.Behind].
	idleRounds = 100 * time.Millisecond
	// Stale is the wait after which it is worth asking whether a client is still there.
	Stale = 2 * idleRounds
)

// CPU shares out processor time.
//
// Go's scheduler looks at the network only when it has nothing else to run, or every
// 10 ms, so busy goroutines would keep visitors waiting where nothing can put them
// first. Therefore work is let go in rounds of a millisecond, and the next round
// comes when a processor has taken up every request that has arrived. On an idle
// node that is at once. A cached redirect costs less than asking, so it never does.
type CPU struct {
	queue  *Queue
	poller *poller
	wake   chan struct{}
	// caughtUp is the time, since started, before which every request has been taken up.
	started  time.Time
	caughtUp atomic.Int64

	stop    context.CancelFunc
	running sync.WaitGroup
}

// NewCPU starts sharing. The result must be closed.
func NewCPU() (*CPU, error) {
	poller, err := newPoller()
	if err != nil {
		return nil, err
	}
	c := &CPU{queue: NewQueue(units(round), 0), poller: poller, wake: make(chan struct{}, 1), started: time.Now()}
	c.queue.renewable = true
	c.queue.blocked = c.askForRound
	var ctx context.Context
	ctx, c.stop = context.WithCancel(context.Background())
	c.running.Go(func() { c.run(ctx) })
	return c, nil
}

func (c *CPU) askForRound() {
	select {
	case c.wake <- struct{}{}:
	default:
	}
}

func units(cost time.Duration) int { return int(cost / time.Microsecond) }

func (c *CPU) run(ctx context.Context) {
	tick := time.Tick(idleRounds)
	var previous, late time.Duration
	for {
		select {
		case <-c.wake:
		case <-tick:
		case <-ctx.Done():
			return
		}
		began := time.Since(c.started)
		c.poller.await()
		// What became ready during a stall may be taken up after this round, so the node counts as behind a while longer.
		if ended := time.Since(c.started); ended-previous > Stale {
			late = ended
		} else if ended-late > idleRounds {
			c.caughtUp.Store(int64(began))
		}
		previous = began
		if c.queue.refill(units(round)) {
			c.askForRound()
		}
	}
}

// Close lets all work go on without turns.
func (c *CPU) Close() error {
	c.stop()
	c.running.Wait()
	c.queue.refill(math.MaxInt)
	return c.poller.close()
}

// Admit waits for the turn of new work that takes about so long. It returns [ErrOverloaded] after [Patience].
func (c *CPU) Admit(flow Flow, cost time.Duration) error {
	return c.queue.Admit(context.Background(), flow, units(cost), Patience)
}

// Acquire waits for the turn of work that cannot be refused, unless ctx ends.
func (c *CPU) Acquire(ctx context.Context, flow Flow, cost time.Duration) error {
	return c.queue.Acquire(ctx, flow, units(cost))
}

// Ahead returns about how much new work is waiting, of all flows that have this one's priority.
func (c *CPU) Ahead(flow Flow) time.Duration {
	return time.Duration(c.queue.ahead(flow.priority())) * time.Microsecond
}

// Behind reports whether a request that is read now may have arrived more than [Stale] ago.
func (c *CPU) Behind(now time.Time) bool {
	return now.Sub(c.started)-time.Duration(c.caughtUp.Load()) > Stale
}

// Waiting returns how many are waiting.
func (c *CPU) Waiting() int { return c.queue.Waiting() }
