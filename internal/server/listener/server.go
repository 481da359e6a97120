// Package listener runs the public HTTP server: its connections, limits,
// timeouts and TLS. fasthttp parses requests and writes answers. The loop around
// that is this package's, so that an idle connection holds no large buffer, and
// a handler can admit a request before its body is read.
package listener

import (
	"context"
	"crypto/tls"
	"log/slog"
	"net"
	"sync"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
)

const (
	// readTimeout is for a handshake, for a request's head, and for its body.
	readTimeout  = 5 * time.Second
	writeTimeout = 30 * time.Second
	// idleTimeout outlasts the usual load balancer's, so the balancer closes first.
	idleTimeout = 11 * time.Minute
)

// Config describes the server. Only TLS and PlainPort may be nil.
type Config struct {
	// Handler finds a small body read, and calls [ReadBody] for a larger one.
	Handler fasthttp.RequestHandler
	// Refuse writes the answer to a request that could not be read, of which ctx may hold nothing.
	Refuse func(ctx *fasthttp.RequestCtx, status int, detail string)
	CPU    *admission.CPU
	// Visits returns how many visitors have been answered.
	Visits func() uint64
	// MaxConnections is lowered to three quarters of the limit on open files. Zero means that.
	MaxConnections int
	TLS            *tls.Config
	// PlainPort is a second port, which has no TLS and shares all else. Handler tells them apart by IsTLS.
	PlainPort net.Listener
	Logger    *slog.Logger
}

// Server serves a port, and perhaps a plain one beside it.
type Server struct {
	cfg   Config
	port  net.Listener
	conns *connSet
	// running has an accept loop for each port and a goroutine for each connection.
	running             sync.WaitGroup
	accepted, abandoned atomic.Uint64
	// streams ends when streamed answers must.
	streams    context.Context
	endStreams context.CancelFunc
}

// Listen binds a TCP port, without what Go would do to each connection and Ringlet has no use for.
func Listen(address string) (net.Listener, error) {
	cfg := net.ListenConfig{KeepAlive: -1}
	cfg.SetMultipathTCP(false)
	return cfg.Listen(context.Background(), "tcp", address)
}

// New returns a server for a TCP port, which is not yet serving.
func New(port net.Listener, cfg Config) *Server {
	// The rest of the descriptors are for the store and the peers.
	limit := fileLimit() / 4 * 3
	if cfg.MaxConnections > 0 {
		limit = min(limit, cfg.MaxConnections)
	}
	deferAccept(port)
	if cfg.PlainPort != nil {
		deferAccept(cfg.PlainPort)
	}
	s := &Server{cfg: cfg, port: port, conns: newConnSet(limit)}
	s.streams, s.endStreams = context.WithCancel(context.Background())
	return s
}

// Start serves until [Server.Shutdown].
func (s *Server) Start() {
	s.running.Go(func() { s.acceptAll(s.port, s.cfg.TLS) })
	if s.cfg.PlainPort != nil {
		s.running.Go(func() { s.acceptAll(s.cfg.PlainPort, nil) })
	}
}

// Drain ends each connection with its next answer. A client is then not about to use one that [Server.Shutdown] closes.
func (s *Server) Drain() { s.conns.draining.Store(true) }

// Shutdown stops accepting, and waits for the requests in flight. An accepted connection has its time
// to send its first, since a client does not try again when that fails. The kernel resets those that it still holds.
func (s *Server) Shutdown(ctx context.Context) error {
	_ = s.port.Close() // it may be closed already
	if s.cfg.PlainPort != nil {
		_ = s.cfg.PlainPort.Close()
	}
	s.conns.stop()
	defer time.AfterFunc(streamGrace, s.endStreams).Stop()
	ended := make(chan struct{})
	go func() {
		s.running.Wait()
		close(ended)
	}()
	select {
	case <-ended:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Stats describes the connections.
type Stats struct {
	Open, Limit int
	// Evicted counts the idle connections that were closed to make room.
	Evicted uint64
	// Abandoned counts the connections and requests that were dropped because their clients had left.
	Abandoned uint64
}

// Stats returns the current figures.
func (s *Server) Stats() Stats {
	return Stats{Open: s.conns.open(), Limit: s.conns.limit, Evicted: s.conns.evicted.Load(), Abandoned: s.abandoned.Load()}
}
