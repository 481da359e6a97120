package listener

import (
	"container/list"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
)

const (
	// firstBytes holds a browser's request. It is all the buffer that an idle connection has.
	firstBytes = 1 << 10
	// longestSilence ends a large body that has stalled.
	longestSilence = 10 * time.Second
	// A refused client may go on sending for lingerTime and lingerBytes, with no pause as long as lingerSilence.
	lingerTime, lingerSilence = 20 * time.Second, 2 * time.Second
	lingerBytes               = 64 << 20
)

// conn is a client's connection. One goroutine serves it from start to end.
type conn struct {
	// Conn is the socket, or TLS on top of it.
	net.Conn
	socket *socket
	server *Server

	// The [connSet] writes these. since is when the connection last became idle or busy.
	place *list.Element
	since time.Time
	used  bool

	// pending is what has been received of a request but not yet read.
	pending []byte
	// due is when what is being read must have arrived, or zero if nothing has had to wait for it.
	due time.Time
	// idleFrom is when the idle timeout began, or zero if the socket has another deadline.
	idleFrom time.Time
	// received is when the last of the request was taken from the socket.
	received time.Time
	request  request
}

// secureConn lets fasthttp know of TLS.
type secureConn struct{ *conn }

func (c secureConn) ConnectionState() tls.ConnectionState {
	return c.Conn.(*tls.Conn).ConnectionState()
}
func (c secureConn) Handshake() error { return c.Conn.(*tls.Conn).Handshake() }

func newConn(s *Server, tcp *net.TCPConn) *conn {
	socket := newSocket(tcp)
	c := &conn{Conn: socket, socket: socket, server: s}
	if s.cfg.TLS != nil {
		c.Conn = tls.Server(socket, s.cfg.TLS)
	}
	return c
}

// served returns what fasthttp is shown, and connOf reverses it. It is nil for a request that came from no listener.
func (c *conn) served() net.Conn {
	if c.server.cfg.TLS != nil {
		return secureConn{c}
	}
	return c
}

func connOf(ctx *fasthttp.RequestCtx) *conn {
	if secure, ok := ctx.Conn().(secureConn); ok {
		return secure.conn
	}
	c, _ := ctx.Conn().(*conn)
	return c
}

var firstBuffers = sync.Pool{New: func() any { return new([firstBytes]byte) }}

func (c *conn) serve() {
	conns := c.server.conns
	defer conns.remove(c)
	defer c.Close()
	first := firstBuffers.Get().(*[firstBytes]byte)
	defer firstBuffers.Put(first)
	defer c.request.releaseReader()

	for {
		n, _ := c.Conn.Read(first[:])
		if n == 0 || !conns.setBusy(c) {
			return
		}
		c.pending = first[:n]
		c.received = c.since
		if !c.answerAll() {
			return
		}
		// Moving a deadline costs more than a minute's error in this one does.
		if c.since.Sub(c.idleFrom) > time.Minute {
			c.idleFrom = c.since
			_ = c.socket.SetReadDeadline(c.idleFrom.Add(idleTimeout))
		}
		if !conns.setIdle(c) {
			return
		}
	}
}

// answerAll answers the requests that have begun to arrive, and reports whether the connection stays open.
func (c *conn) answerAll() bool {
	for c.answer() {
		if len(c.pending) == 0 && c.request.in == nil {
			return true
		}
	}
	return false
}

// Read is for the rest of a request, and keeps its timeouts.
func (c *conn) Read(b []byte) (int, error) {
	if len(c.pending) > 0 {
		n := copy(b, c.pending)
		c.pending = c.pending[n:]
		return n, nil
	}
	now := time.Now()
	if c.due.IsZero() {
		c.due = now.Add(readTimeout)
	}
	c.idleFrom = time.Time{}
	_ = c.socket.SetReadDeadline(now.Add(min(c.due.Sub(now), longestSilence)))
	n, err := c.Conn.Read(b)
	c.received = time.Now()
	if errors.Is(err, io.EOF) {
		err = io.ErrUnexpectedEOF
	}
	return n, err
}

// linger discards what a refused client is still sending. Closing with unread
// data resets the connection, and the client would never see the refusal.
func (c *conn) linger() {
	if secure, ok := c.Conn.(*tls.Conn); ok {
		_ = secure.CloseWrite() // a failure shows in the next call
	}
	if c.socket.CloseWrite() != nil {
		return
	}
	end := time.Now().Add(lingerTime)
	discarded := make([]byte, 4<<10)
	for left := lingerBytes; left > 0 && time.Now().Before(end); {
		_ = c.socket.SetReadDeadline(time.Now().Add(lingerSilence))
		n, err := c.socket.Read(discarded)
		if err != nil {
			return
		}
		left -= n
	}
}

// ClientLeft reports whether the client of a request has given up. A handler
// asks after a wait, and then does no more for it. It costs nothing on a node that keeps up.
func ClientLeft(ctx *fasthttp.RequestCtx) bool {
	c := connOf(ctx)
	return c != nil && c.clientLeft(time.Now())
}

func (c *conn) clientLeft(now time.Time) bool {
	waited := now.Sub(c.received)
	if waited < admission.Stale && !c.server.cfg.CPU.Behind(now) {
		return false
	}
	client := inspect(c.socket.TCPConn)
	left := client.left(max(waited, client.silent))
	if left {
		c.server.abandoned.Add(1)
	}
	return left
}

// clientState is what the kernel knows of the other end of a connection.
type clientState struct {
	// closed says that it will send no more, and reset that it will read no more either.
	closed, reset bool
	// silent is the time since it last sent data, or else connected.
	silent time.Duration
}

// left judges a client that has waited so long. One that has closed at once may
// only have finished sending, as `nc` does, and be waiting for its answer.
func (s clientState) left(waited time.Duration) bool {
	return s.reset || s.closed && waited >= admission.Stale
}
