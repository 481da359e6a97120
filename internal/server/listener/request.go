package listener

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"sync"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/valyala/fasthttp"
)

const (
	maxHeaderBytes = 16 << 10
	// keptBodyBytes is the largest buffer of an answer that is used again.
	keptBodyBytes = 32 << 10
)

// A request borrows these only while it needs them, so that all connections share a few, which stay in the processor's cache.
var (
	contexts = sync.Pool{New: func() any { return new(fasthttp.RequestCtx) }}
	readers  = sync.Pool{New: func() any { return bufio.NewReaderSize(nil, maxHeaderBytes) }}
	writers  = sync.Pool{New: func() any { return bufio.NewWriter(nil) }}
)

// request is the state of the request that a connection is on.
type request struct {
	// in is nil while it would hold nothing.
	in   *bufio.Reader
	body body
	// queued says that it was sent without waiting for the answer before it.
	queued bool
	// answered is from [AfterAnswer].
	answered func()
	// streamed says that [Stream] has begun the answer, and streamEnded that it has sent all of it.
	streamed, streamEnded bool
	// longestPause is from [AllowPauses].
	longestPause time.Duration
}

// AfterAnswer has a function called when a request's answer has been sent, or has failed.
func AfterAnswer(ctx *fasthttp.RequestCtx, do func()) { connOf(ctx).request.answered = do }

func (r *request) releaseReader() {
	if r.in != nil {
		r.in.Reset(nil)
		readers.Put(r.in)
		r.in = nil
	}
}

// answer reads a request and answers it, and reports whether the connection stays open.
func (c *conn) answer() bool {
	ctx := contexts.Get().(*fasthttp.RequestCtx)
	ctx.Init2(c.served(), nil, false)
	ctx.Response.Header.SetNoDefaultContentType(true)
	defer func() {
		c.request.body = body{}
		ctx.Response.ReleaseBody(keptBodyBytes)
		ctx.Response.Reset()
		ctx.Request.Reset()
		contexts.Put(ctx)
	}()

	err := c.readHead(&ctx.Request)
	if err == nil {
		err = c.readBody(&ctx.Request, SmallBody)
	}
	switch {
	case errors.Is(err, io.EOF): // it was only empty lines
		return false
	case err != nil && !errors.Is(err, ErrBodyTooLarge):
		status, detail := Explain(err)
		c.server.cfg.Refuse(ctx, status, detail)
	case c.clientLeft(c.received):
		return false
	default:
		c.server.cfg.Handler(ctx)
	}

	c.doubtful = false
	whole := c.request.body.whole
	closes := c.request.streamed || ctx.Request.ConnectionClose() || ctx.Response.ConnectionClose()
	keepAlive := whole && !closes && c.server.conns.keepsAlive()
	err = c.write(ctx, keepAlive)
	if answered := c.request.answered; answered != nil {
		c.request.answered = nil
		answered()
	}
	if err != nil {
		return false
	}
	if !whole || !keepAlive && c.request.in != nil {
		c.linger()
	}
	return keepAlive
}

func (c *conn) readHead(req *fasthttp.Request) error {
	if c.request.in == nil {
		c.request.in = readers.Get().(*bufio.Reader)
		c.request.in.Reset(c)
	}
	c.due = time.Time{}
	if err := req.Header.Read(c.request.in); err != nil {
		return err
	}
	uri := req.URI()
	if bytes.IndexByte(req.Header.Host(), '@') >= 0 || len(uri.Username()) > 0 {
		return fasthttp.ErrorInvalidURI
	}
	// URI hides its error, but then has no path.
	if len(uri.PathOriginal()) == 0 {
		return uri.Parse(req.Header.Host(), req.Header.RequestURI())
	}
	return nil
}

func (c *conn) write(ctx *fasthttp.RequestCtx, keepAlive bool) error {
	if c.request.streamed {
		return c.endStream()
	}
	res := &ctx.Response
	res.SkipBody = ctx.IsHead()
	if !keepAlive {
		res.SetConnectionClose()
	} else if !ctx.Request.Header.IsHTTP11() {
		res.Header.Set("Connection", "keep-alive")
	}
	out := writers.Get().(*bufio.Writer)
	defer writers.Put(out)
	out.Reset(c.Conn)
	c.socket.beginAnswer(!keepAlive)
	if err := res.Write(out); err != nil {
		return err
	}
	return out.Flush()
}

// Explain returns the answer to a request that could not be read. It quotes nothing of the request, which may hold a key.
func Explain(err error) (status int, detail string) {
	_, headTooLarge := errors.AsType[*fasthttp.ErrSmallBuffer](err)
	netErr, isNetErr := errors.AsType[net.Error](err)
	switch {
	case headTooLarge:
		return http.StatusRequestHeaderFieldsTooLarge, "the request headers are larger than the limit of " + humanize.IBytes(maxHeaderBytes)
	case errors.Is(err, ErrBodyTooLarge):
		return http.StatusRequestEntityTooLarge, err.Error()
	case errors.Is(err, fasthttp.ErrTimeout) || isNetErr && netErr.Timeout():
		return http.StatusRequestTimeout, fmt.Sprintf("the request timed out: it arrived too slowly; send it within %s", readTimeout)
	}
	return http.StatusBadRequest, "the request is not valid HTTP: " + quotation.ReplaceAllString(err.Error(), "")
}

// quotation is the end of fasthttp's errors, from where they show the request.
var quotation = regexp.MustCompile(`(?s)(: buffer size=|( in|:)? ").*`)
