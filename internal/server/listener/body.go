package listener

import (
	"bytes"
	"errors"
	"io"
	"net/http/httputil"
	"time"

	"github.com/valyala/fasthttp"
)

const (
	// SmallBody is read unasked, as it takes no more memory than a head may.
	SmallBody = maxHeaderBytes
	// A body gets a second beyond readTimeout for every minBodyRate bytes that it announces.
	minBodyRate = 256 << 10
	// chunkedAnnounces is the size that a chunked body counts as, for its time. That starts before its limit is known.
	chunkedAnnounces = 10 << 20
	// chunked is fasthttp's length for a body that does not announce one.
	chunked = -1
)

// ErrBodyTooLarge is for a body over the limit that [ReadBody] was given.
var ErrBodyTooLarge = errors.New("the request body is larger than the limit")

// body is how far a request's body has been read.
type body struct {
	whole bool
	// asked says that a client which expects "100 Continue" has had it.
	asked bool
	// chunks and start are for a chunked body.
	chunks io.Reader
	start  *bytes.Buffer
}

// BodySize returns the most bytes that [ReadBody] would hold with a limit.
func BodySize(ctx *fasthttp.RequestCtx, limit int) int {
	switch length := ctx.Request.Header.ContentLength(); {
	case connOf(ctx).request.body.whole:
		return len(ctx.Request.Body())
	case length == chunked:
		return limit
	default:
		return min(length, limit)
	}
}

// ReadBody makes a request's body whole. [Explain] has the answer to its error.
func ReadBody(ctx *fasthttp.RequestCtx, limit int) error {
	return connOf(ctx).readBody(&ctx.Request, limit)
}

// readBody may be called again, with a higher limit, after [ErrBodyTooLarge].
func (c *conn) readBody(req *fasthttp.Request, limit int) (err error) {
	r := &c.request
	length := req.Header.ContentLength()
	switch {
	case r.body.whole:
		return nil
	case length > limit:
		return ErrBodyTooLarge
	case length == chunked:
		err = c.readChunks(req, limit)
	case length > 0:
		c.askForBody(req, length)
		text := make([]byte, length)
		_, err = io.ReadFull(r.in, text)
		req.SetBodyRaw(text)
	}
	if err == nil {
		r.endBody()
	}
	return err
}

func (r *request) endBody() {
	r.body.whole = true
	if r.in.Buffered() == 0 {
		r.releaseReader()
	}
}

func (r *request) readTrailers() error {
	var trailers fasthttp.RequestHeader
	return trailers.ReadTrailer(r.in)
}

func (c *conn) readChunks(req *fasthttp.Request, limit int) error {
	b := &c.request.body
	if b.chunks == nil {
		b.chunks = httputil.NewChunkedReader(c.request.in)
		b.start = new(bytes.Buffer)
	}
	c.askForBody(req, chunkedAnnounces)
	if _, err := b.start.ReadFrom(io.LimitReader(b.chunks, int64(limit+1-b.start.Len()))); err != nil {
		return err
	}
	if b.start.Len() > limit {
		return ErrBodyTooLarge
	}
	req.SetBodyRaw(b.start.Bytes())
	return c.request.readTrailers()
}

// askForBody starts the time for a body of a size, and tells a client that waits for it to go on.
func (c *conn) askForBody(req *fasthttp.Request, size int) {
	c.due = time.Now().Add(readTimeout + time.Duration(size/minBodyRate)*time.Second)
	if req.MayContinue() && !c.request.body.asked {
		c.request.body.asked = true
		c.socket.beginAnswer(false)
		_, _ = io.WriteString(c.Conn, "HTTP/1.1 100 Continue\r\n\r\n") // a failure shows in the read
	}
}
