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
	id     uint64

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
	// doubtful says that the connection came in or after a flood, so its first request may have been sent again and again for long.
	doubtful bool
	// seen is when the kernel last said that the client is there.
	seen    time.Time
	request request
}

// secureConn lets fasthttp know of TLS.
type secureConn struct{ *conn }

func (c secureConn) ConnectionState() tls.ConnectionState {
	return c.Conn.(*tls.Conn).ConnectionState()
}
func (c secureConn) Handshake() error { return c.Conn.(*tls.Conn).Handshake() }

func newConn(s *Server, tcp *net.TCPConn, secure *tls.Config) *conn {
	socket := newSocket(tcp)
	c := &conn{Conn: socket, socket: socket, server: s, id: s.accepted.Add(1)}
	if secure != nil {
		c.Conn = tls.Server(socket, secure)
	}
	return c
}

func (c *conn) isTLS() bool {
	_, ok := c.Conn.(*tls.Conn)
	return ok
}

// served returns what fasthttp is shown, and connOf reverses it. It is nil for a request that came from no listener.
func (c *conn) served() net.Conn {
	if c.isTLS() {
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

// ConnID returns a number that the requests of one connection share. fasthttp's own is new for each request here.
func ConnID(ctx *fasthttp.RequestCtx) uint64 {
	if c := connOf(ctx); c != nil {
		return c.id
	}
	return 0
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
		n, err := c.Conn.Read(first[:])
		if n == 0 && !c.used && c.isTLS() {
			c.explainHandshake(err)
		}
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
	for c.request.queued = false; c.answer(); c.request.queued = true {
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
