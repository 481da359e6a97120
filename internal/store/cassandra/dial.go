package cassandra

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/wait"
)

// dial opens a session. With a region it reaches that datacenter's nodes and no
// others, so LOCAL_QUORUM and LOCAL_SERIAL can never come to mean another region.
// Without one it has no keyspace, and uses the given hosts alone. It makes no
// connection after ctx has ended.
func dial(ctx context.Context, access *Access, hosts []string, region string, logger *slog.Logger) (*session, error) {
	cluster := gocql.NewCluster(hosts...)
	cluster.ProtoVersion = 4
	cluster.Consistency = gocql.LocalQuorum
	cluster.ConnectTimeout = queryTimeout
	cluster.Dialer = dialer{ctx}
	cluster.Timeout = 0               // conn and each statement's context do this
	cluster.WriteCoalesceWaitTime = 0 // conn does this
	cluster.NumConns = 1              // more would split the batches that conn sends
	cluster.MaxWaitSchemaAgreement = adminTimeout
	cluster.ReconnectInterval = time.Second
	cluster.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	cluster.DefaultTimestamp = false // no write takes its order from this machine's clock
	cluster.Logger = slog.NewLogLogger(logger.Handler(), slog.LevelDebug)
	if access.Username != "" {
		cluster.Authenticator = gocql.PasswordAuthenticator{Username: access.Username, Password: access.Password}
	}
	secure, err := access.tlsConfig()
	if err != nil {
		return nil, err
	}
	if secure != nil {
		cluster.SslOpts = &gocql.SslOptions{Config: secure, EnableHostVerification: true}
	}
	s := &session{traffic: newTraffic(), timeout: adminTimeout}
	if region == "" {
		cluster.DisableInitialHostLookup = true
		cluster.Events.DisableTopologyEvents = true
		cluster.Events.DisableNodeStatusEvents = true
	} else {
		s.timeout = queryTimeout
		cluster.Keyspace = access.Keyspace
		cluster.HostFilter = gocql.DataCentreHostFilter(region)
		cluster.PoolConfig.HostSelectionPolicy = newRouting(access.Keyspace, region)
	}
	s.driver, err = cluster.CreateSession()
	return s, err
}

// dialer stops the driver working through dead hosts once its session is no longer wanted.
type dialer struct{ wanted context.Context }

func (d dialer) DialContext(_ context.Context, network, address string) (net.Conn, error) {
	raw, err := (&net.Dialer{Timeout: queryTimeout}).DialContext(d.wanted, network, address)
	if err != nil {
		return nil, err
	}
	return newConn(raw), nil
}

const (
	// maxUnsent is far beyond what a host that reads ever leaves waiting.
	maxUnsent = 64 << 20
	// keptBuffer is the largest send buffer that a connection holds on to.
	keptBuffer = 256 << 10
)

// conn sends the frames of all goroutines that are ready to run in one system
// call. The driver's own batching waits for a timer instead, which Go rounds up
// to a millisecond when the process is idle, and costs two more goroutine
// switches a statement.
//
// It also replaces the driver's timeouts, which cost each statement a
// timer: the driver sends a heartbeat every few seconds, so a connection that
// is silent for adminTimeout is dead.
type conn struct {
	net.Conn

	mu     sync.Mutex
	unsent []byte
	closed bool
	// ready has a token while unsent is waiting. It is closed with the connection.
	ready   chan struct{}
	sending sync.WaitGroup
}

func newConn(raw net.Conn) *conn {
	c := &conn{Conn: raw, ready: make(chan struct{}, 1)}
	c.sending.Go(c.send)
	return c
}

// Write queues a frame. If it cannot be sent, the connection's reader fails.
func (c *conn) Write(frame []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed || len(c.unsent) > maxUnsent {
		return 0, net.ErrClosed
	}
	if len(c.unsent) == 0 {
		wait.Offer(c.ready)
	}
	c.unsent = append(c.unsent, frame...)
	return len(frame), nil
}

func (c *conn) send() {
	var frames []byte
	for range c.ready {
		runtime.Gosched() // writers that are ready to run join this call
		c.mu.Lock()
		frames, c.unsent = c.unsent, frames[:0]
		c.mu.Unlock()
		_ = c.Conn.SetWriteDeadline(time.Now().Add(queryTimeout)) // a failure shows in the write
		if _, err := c.Conn.Write(frames); err != nil {
			_ = c.Conn.Close()
		}
		if cap(frames) > keptBuffer {
			frames = nil
		}
	}
}

// Read waits in two halves, since the first may have passed while this process was frozen.
func (c *conn) Read(b []byte) (n int, err error) {
	for range 2 {
		_ = c.Conn.SetReadDeadline(time.Now().Add(adminTimeout / 2)) // a failure shows in the read
		n, err = c.Conn.Read(b)
		if !errors.Is(err, os.ErrDeadlineExceeded) {
			break
		}
	}
	return n, err
}

func (*conn) SetReadDeadline(time.Time) error  { return nil }
func (*conn) SetWriteDeadline(time.Time) error { return nil }

func (c *conn) Close() error {
	c.mu.Lock()
	if !c.closed {
		c.closed = true
		close(c.ready)
	}
	c.mu.Unlock()
	defer c.sending.Wait()
	return c.Conn.Close()
}

// routing sends each statement to a replica in one datacenter.
//
// gocql's token-aware policy panics, on a goroutine of its own and with its lock held, when
// it sees one datacenter and a keyspace names one other. That happens when a region is
// removed, or an unrelated keyspace is made. So routing hides other keyspaces from
// that policy. After a panic it stops using it, and picks any node of the datacenter.
type routing struct {
	gocql.HostSelectionPolicy // datacenter-aware; always kept up to date
	keyspace                  string

	byToken gocql.HostSelectionPolicy
	mu      sync.Mutex
	broken  atomic.Bool
}

func newRouting(keyspace, region string) *routing {
	byRegion := gocql.DCAwareRoundRobinPolicy(region)
	byToken := gocql.TokenAwareHostPolicy(byRegion, gocql.ShuffleReplicas())
	return &routing{HostSelectionPolicy: byRegion, keyspace: keyspace, byToken: byToken}
}

func (r *routing) guarded(update func()) {
	r.mu.Lock()
	defer r.mu.Unlock()
	defer func() {
		if recover() != nil {
			r.broken.Store(true)
		}
	}()
	if !r.broken.Load() {
		update()
	}
}

func (r *routing) Init(s *gocql.Session)      { r.byToken.Init(s) }
func (r *routing) SetPartitioner(name string) { r.guarded(func() { r.byToken.SetPartitioner(name) }) }

func (r *routing) KeyspaceChanged(event gocql.KeyspaceUpdateEvent) {
	if event.Keyspace == r.keyspace {
		r.guarded(func() { r.byToken.KeyspaceChanged(event) })
	}
}

func (r *routing) AddHost(host *gocql.HostInfo) {
	r.HostSelectionPolicy.AddHost(host)
	r.guarded(func() { r.byToken.AddHost(host) })
}

func (r *routing) RemoveHost(host *gocql.HostInfo) {
	r.HostSelectionPolicy.RemoveHost(host)
	r.guarded(func() { r.byToken.RemoveHost(host) })
}

func (r *routing) Pick(query gocql.ExecutableQuery) gocql.NextHost {
	if r.broken.Load() {
		return r.HostSelectionPolicy.Pick(query)
	}
	return r.byToken.Pick(query)
}
