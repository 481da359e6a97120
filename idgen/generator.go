package idgen

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"
)

// DefaultLease is the default of [Config.LeaseFor].
const DefaultLease = 30 * time.Second

const (
	minLease = 10 * time.Millisecond
	// startAttempts is how many failures in a row make Start give up.
	startAttempts = 20
)

var errClosed = errors.New("the code generator is closed")

// Config is what [Start] needs. Only Codec and Leases are required.
type Config struct {
	Codec *Codec
	// Leases are the rows of this datacenter.
	Leases Leases
	// Datacenter is from 0 to 15. Generators that share a number but not their
	// Leases repeat each other's codes.
	Datacenter int
	// Alone says that no other process uses Leases, so worker 0 is taken over
	// at once even if it looks live. Set on two processes, it makes them take
	// the number from each other; their codes are still unique.
	Alone bool
	// Scatter makes it very unlikely that a restored copy of Leases repeats a
	// code: each start takes its numbers and counts at random. The generator
	// must be the only one with its Codec's key, since it uses every
	// datacenter's codes. Datacenter and Alone are then ignored.
	Scatter bool
	// Label begins the Holder of the worker's row, to tell those who read the rows who has it.
	Label string
	// Now is the wall clock, time.Now by default. It may step either way.
	Now func() time.Time
	// Logger gets lease failures and recoveries. By default they are not logged.
	Logger *slog.Logger
	// LeaseFor is how much time each renewal grants: 30 s by default, 10 ms at
	// least. A crashed node's number is out of use for that long, and a store
	// outage of two thirds of it can stop minting.
	LeaseFor time.Duration
}

func (c Config) withDefaults() (Config, error) {
	if c.Now == nil {
		c.Now = time.Now
	}
	c.Logger = cmp.Or(c.Logger, slog.New(slog.DiscardHandler))
	c.LeaseFor = cmp.Or(c.LeaseFor, DefaultLease)
	if c.Scatter {
		c.Datacenter = rand.IntN(Datacenters)
	}
	switch {
	case c.Codec == nil || c.Leases == nil:
		return c, errors.New("a code generator needs a Codec and Leases")
	case c.LeaseFor < minLease:
		return c, fmt.Errorf("a lease of %s is too short: the least is %s", c.LeaseFor, minLease)
	}
	return c, checkIndex("datacenter", int64(c.Datacenter), Datacenters)
}

// Generator issues codes. It is safe for concurrent use.
type Generator struct {
	worker  *worker
	pool    *pool
	counter *counter

	stop    context.CancelFunc
	closed  <-chan struct{}
	running sync.WaitGroup
	closing sync.Mutex
}

// Start takes a worker number and starts the goroutines that renew it and keep
// codes ready. It retries a failing store until ctx ends or 20 attempts have
// failed. ctx bounds only the start: the generator runs until [Generator.Close].
func Start(ctx context.Context, cfg Config) (*Generator, error) {
	cfg, err := cfg.withDefaults()
	if err != nil {
		return nil, err
	}
	w := newWorker(cfg)
	giveUp := func(failures int, err error) bool { return failures == startAttempts || errors.Is(err, errAllLive) }
	if err := w.renewer.retry(ctx, w.take, giveUp); err != nil {
		return nil, fmt.Errorf("lease a worker number: %w", err)
	}

	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	g := &Generator{worker: w, pool: newPool(cfg, w), counter: newCounter(cfg), stop: stop, closed: ctx.Done()}
	g.running.Go(func() { w.renewer.run(ctx, time.Tick(cfg.LeaseFor/3), w.renew) })
	g.running.Go(func() { g.pool.refill(ctx) })
	g.running.Go(func() { g.counter.renewer.run(ctx, nil, g.counter.refill) })
	return g, nil
}

// Next returns a code that has never been issued. It waits for one until ctx
// ends, unless it has no grant left and the last attempt to get one failed:
// then it returns that error, wrapped, at once.
//
// Snowflake codes come from a pool, so the time inside one is when it was
// minted and not when Next returned it.
func (g *Generator) Next(ctx context.Context, style Style) (string, error) {
	select {
	case <-g.closed:
		return "", errClosed
	default:
	}
	switch style {
	case Snowflake:
		return g.pool.next(ctx, g.closed)
	case Compact:
		return g.counter.next(ctx, g.closed)
	default:
		return "", unknownStyle(style)
	}
}

// Worker returns the worker number last taken. It changes if the lease lapses
// and another node takes the number over.
func (g *Generator) Worker() int {
	number, _, _ := g.worker.state()
	return number
}

// Close stops the generator, waits for its goroutines and frees the worker
// number, lowering its ceiling to the last time minted. After an error the
// number stays taken until its lease lapses or another Close succeeds.
func (g *Generator) Close(ctx context.Context) error {
	g.closing.Lock()
	defer g.closing.Unlock()
	g.stop()
	g.running.Wait()
	return g.worker.release(ctx)
}
