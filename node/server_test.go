package node_test

import (
	"context"
	"net/http"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/node"
)

const (
	adminKey = "the-admin-key-of-these-tests"
	baseURL  = "https://short.test"
	day      = 24 * time.Hour
	// patience only ends a test that has already failed.
	patience = time.Minute
)

// server is a running node, with its clock and a client that never follows a redirect.
type server struct {
	t         *testing.T
	node      listening
	clock     *clock
	transport *http.Transport
	// beginStop starts a graceful stop, and stop also waits for its end.
	beginStop, stop func()
}

// listening is a node or an edge.
type listening interface {
	URL() string
	InternalURL() string
	HTTPURL() string
	Run(context.Context) error
}

// newConfig is the one place that chooses the store. Each call gives an empty one.
func newConfig(t *testing.T) node.Config {
	cfg := node.DefaultConfig()
	cfg.Listen, cfg.InternalListen = "127.0.0.1:0", "127.0.0.1:0"
	cfg.BaseURL, cfg.AdminKey, cfg.CacheSize = baseURL, adminKey, 4<<20
	cfg.DataDir = t.TempDir()
	return cfg
}

// start runs a node until the test ends.
func start(t *testing.T, changes ...func(*node.Config)) *server {
	t.Helper()
	cfg, clock := newConfig(t), newClock()
	cfg.Now = clock.now
	for _, change := range changes {
		change(&cfg)
	}
	n, err := node.New(t.Context(), cfg)
	if err != nil {
		t.Fatalf("start a node: %v", err)
	}
	return run(t, n, clock)
}

func run(t *testing.T, n listening, clock *clock) *server {
	ctx, cancel := context.WithCancel(context.Background())
	ended := make(chan error, 1)
	go func() { ended <- n.Run(ctx) }()

	s := &server{t: t, node: n, clock: clock, transport: &http.Transport{}, beginStop: cancel}
	s.stop = sync.OnceFunc(func() {
		s.transport.CloseIdleConnections()
		cancel()
		if err := <-ended; err != nil {
			t.Errorf("stop the node: %v", err)
		}
	})
	t.Cleanup(s.stop)
	return s
}

// on returns the same server, reporting to a subtest.
func (s *server) on(t *testing.T) *server {
	sub := *s
	sub.t = t
	return &sub
}

// clock starts on a fixed date, so that the times written in tests stay in the
// future. It runs, since Snowflake codes need new milliseconds.
type clock struct {
	offset atomic.Int64
	held   atomic.Pointer[time.Time]
}

func newClock() *clock {
	c := &clock{}
	c.advance(time.Until(time.Date(2027, time.March, 1, 0, 0, 0, 0, time.UTC)))
	return c
}

func (c *clock) now() time.Time {
	if held := c.held.Load(); held != nil {
		return *held
	}
	return time.Now().Add(time.Duration(c.offset.Load())).UTC()
}

func (c *clock) advance(d time.Duration) { c.offset.Add(int64(d)) }

// holdAt stops the clock for good, to look at one exact instant.
func (c *clock) holdAt(t time.Time) { c.held.Store(&t) }

func eventually(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("gave up waiting until %s", what)
		}
	}
}
