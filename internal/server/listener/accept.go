package listener

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"time"

	"ringlet/internal/concurrency/admission"
)

const (
	// retryAccept is the pause while there is no room for a connection.
	retryAccept = 10 * time.Millisecond

	// These are about what a new connection costs: with a cached redirect, with an API call, and with a handshake.
	visitorCost, callerCost, handshakeCost = 30 * time.Microsecond, 100 * time.Microsecond, 500 * time.Microsecond
	// acceptTurn is asked for at a time. The loop has one place in the queue, so it gets one turn in a round.
	acceptTurn = 800 * time.Microsecond
	// mostCost leaves a busy node a few hundred new connections a second, which may be another workspace's.
	mostCost = 2 * time.Millisecond
	// visitorsFor is how long after a visit new connections are taken for visitors'.
	visitorsFor = 2 * time.Second
)

// acceptAll runs until the port is closed. It accepts no faster than the node can
// serve, so that an excess stays in the kernel, where refusing it costs nothing.
func (s *Server) acceptAll(port net.Listener, secure *tls.Config) {
	backlog := newBacklog(port)
	pace := pacer{cfg: &s.cfg, handshakes: secure != nil}
	// The kernel's queue is in order of arrival, so one that has not waited long vouches for those behind it.
	var arrivedAfter time.Time
	for {
		accepted, err := port.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil { // out of descriptors, say
			s.cfg.Logger.Warn("cannot accept connections for now", "err", err)
			s.conns.evict()
			time.Sleep(retryAccept)
			continue
		}
		socket := accepted.(*net.TCPConn)
		now := time.Now()
		client := clientState{silent: now.Sub(arrivedAfter)}
		if client.silent >= admission.Stale/2 || backlog.overflowed(now) {
			client = inspect(socket)
			arrivedAfter = now.Add(-client.silent)
		}
		if client.left(client.silent) || client.closed && backlog.overflowed(now) {
			s.abandoned.Add(1)
			_ = socket.Close()
			continue
		}
		backlog.accepted(client.silent, now)
		pace.wait()
		c := newConn(s, socket, secure)
		c.doubtful = backlog.overflowed(now)
		s.conns.add(c)
		s.running.Go(c.serve)
	}
}

// pacer has new connections take turns on the processor.
type pacer struct {
	cfg        *Config
	handshakes bool
	// paid is how many more the last turn covers.
	paid      int
	visits    uint64
	visitedAt time.Time
}

// wait returns when another connection may be served. Nobody knows whose it is.
// While there are visitors it goes first, as it may be theirs. Otherwise it shares with the calls that it would add to.
func (p *pacer) wait() {
	if p.paid > 0 {
		p.paid--
		return
	}
	if visits := p.cfg.Visits(); visits != p.visits {
		p.visits = visits
		p.visitedAt = time.Now()
	}
	flow, cost := admission.Anonymous, callerCost
	if time.Since(p.visitedAt) < visitorsFor {
		flow, cost = admission.Connections, visitorCost
	}
	if p.handshakes {
		cost = handshakeCost
	}
	// While requests wait, another connection would only lengthen their line, so it is charged for them too.
	cost = min(cost+p.cfg.CPU.Ahead(flow), mostCost)
	p.paid = int(acceptTurn / cost)
	_ = p.cfg.CPU.Acquire(context.Background(), flow, cost*time.Duration(1+p.paid)) // only a context can fail it
}
