package listener

import (
	"bytes"
	"errors"
	"io"
	"time"

	"github.com/valyala/fasthttp"
)

// minStreamRate is the bytes for which a streamed body earns a second. It is 32 kbit/s.
const minStreamRate = 4 << 10

// StreamBody returns a request's body, to be read as it arrives and before the handler returns.
// A body that announces more than the limit is refused at once. [Explain] has the answer to its error, and to the reader's.
func StreamBody(ctx *fasthttp.RequestCtx, limit int64) (io.Reader, error) {
	c := connOf(ctx)
	b := &c.request.body
	length := int64(ctx.Request.Header.ContentLength())
	s := &bodyStream{conn: c, req: &ctx.Request, left: limit, patience: longestSilence}
	switch {
	case length > limit:
		return nil, ErrBodyTooLarge
	case b.whole:
		return bytes.NewReader(ctx.Request.Body()), nil
	case length == chunked: // its start was read to find out whether it is small
		s.from = io.MultiReader(b.start, b.chunks)
	default:
		s.from = io.LimitReader(c.request.in, length)
	}
	return s, nil
}

// InterruptBody fails the read of a streamed body that another goroutine is waiting in, if any.
func InterruptBody(ctx *fasthttp.RequestCtx) {
	_ = connOf(ctx).socket.SetReadDeadline(time.Now()) // fails only if it is closed
}

// bodyStream is a body that may be slow, but must not stall.
type bodyStream struct {
	conn *conn
	req  *fasthttp.Request
	from io.Reader
	// left is what the limit still allows.
	left int64
	// patience is how much longer the sender may be waited for. The time that the handler takes is not the sender's.
	patience time.Duration
}

func (s *bodyStream) Read(p []byte) (int, error) {
	c := s.conn
	if c.request.body.whole {
		return 0, io.EOF
	}
	c.askForBody(s.req, 0)
	began := time.Now()
	c.due = began.Add(s.patience)
	n, err := s.from.Read(p[:min(len(p), 4*minStreamRate)])
	s.patience += time.Duration(n)*time.Second/minStreamRate - time.Since(began)
	s.left -= int64(n)
	switch {
	case s.left < 0:
		return 0, ErrBodyTooLarge
	case errors.Is(err, io.EOF):
		return n, s.end()
	}
	return n, err
}

// end reads what follows the body, and returns [io.EOF] if the connection can go on.
func (s *bodyStream) end() error {
	r := &s.conn.request
	if s.req.Header.ContentLength() == chunked {
		if err := r.readTrailers(); err != nil {
			return err
		}
	}
	r.endBody()
	return io.EOF
}
