package listener

import (
	"bufio"
	"context"
	"io"
	"net/http/httputil"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// streamPiece is the most that a client must take of a streamed answer within each writeTimeout.
	streamPiece = 32 << 10
	// streamGrace is how long a stopping server lets a streamed answer go on.
	streamGrace = 20 * time.Second
	// untilClose is fasthttp's length for a body that ends with its connection.
	untilClose = -2
)

// AllowPauses gives the client of a streamed answer another time than the usual half minute in which to take each piece of it.
func AllowPauses(req *fasthttp.RequestCtx, longest time.Duration) {
	connOf(req).request.longestPause = longest
}

// Stream sends what write writes as a request's answer, for as long as the client keeps reading, and then ends the
// connection. The head goes out with the first byte, so if write fails before that the handler can still answer.
// If it fails later, the connection is cut in a way that no client takes for the end of the body.
func Stream(ctx context.Context, req *fasthttp.RequestCtx, write func(context.Context, io.Writer) error) error {
	if req.IsHead() {
		req.Response.Header.SetContentLength(chunked)
		return nil
	}
	c := connOf(req)
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	defer context.AfterFunc(c.server.streams, func() {
		cancel()
		_ = c.socket.TCPConn.Close() // this ends a write that waits for the client
	})()
	s := &stream{ctx: ctx, conn: c, req: req, out: bufio.NewWriter(c.Conn)}
	err := write(ctx, s)
	if err == nil {
		err = s.finish()
	}
	if s.out.Flush() != nil {
		return nil // the client has left, which is no failure of the server's
	}
	return err
}

type stream struct {
	ctx  context.Context
	conn *conn
	req  *fasthttp.RequestCtx
	out  *bufio.Writer
	// chunks is nil for HTTP/1.0, which has none.
	chunks io.WriteCloser
}

// begin sends the head, unless that is done.
func (s *stream) begin() error {
	if s.conn.request.streamed {
		return nil
	}
	s.conn.request.streamed = true
	head := &s.req.Response.Header
	head.SetConnectionClose()
	if s.req.Request.Header.IsHTTP11() {
		head.SetContentLength(chunked)
		s.chunks = httputil.NewChunkedWriter(s.out)
		return head.Write(s.out)
	}
	// Only a reset tells such a client that the body is not whole, so every close is one until the body has ended.
	if err := s.conn.socket.SetLinger(0); err != nil {
		return err
	}
	head.SetContentLength(untilClose)
	return head.Write(s.out)
}

func (s *stream) Write(b []byte) (written int, err error) {
	if err := s.begin(); err != nil {
		return 0, err
	}
	var body io.Writer = s.out
	if s.chunks != nil {
		body = s.chunks
	}
	for written < len(b) {
		if err := s.ctx.Err(); err != nil {
			return written, err
		}
		s.beginPiece()
		n, err := body.Write(b[written:min(written+streamPiece, len(b))])
		written += n
		if err != nil {
			return written, err
		}
	}
	return written, s.out.Flush()
}

// beginPiece starts the client's time again.
func (s *stream) beginPiece() {
	s.conn.socket.beginAnswer(false)
	if pause := s.conn.request.longestPause; pause > 0 {
		s.conn.socket.due = time.Now().Add(pause)
	}
}

func (s *stream) finish() error {
	s.beginPiece()
	if err := s.begin(); err != nil {
		return err
	}
	if s.chunks != nil {
		// A bufio.Writer keeps its error for Flush.
		_ = s.chunks.Close()
		_, _ = s.out.WriteString("\r\n")
	}
	if err := s.out.Flush(); err != nil {
		return err
	}
	s.conn.request.streamEnded = true
	return s.conn.socket.SetLinger(-1)
}

// endStream is [conn.write] for an answer that [Stream] has sent.
func (c *conn) endStream() error {
	if c.request.streamEnded {
		return nil
	}
	// Closing the socket first keeps TLS from announcing an orderly end.
	_ = c.socket.Close()
	return io.ErrUnexpectedEOF
}
