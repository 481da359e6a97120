package relay

import (
	"bytes"
	"errors"
	"io"
	"math"
	"net/http"
	"sync"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/server/listener"
)

// bodyError is the client's failure to send its body.
type bodyError struct{ cause error }

func (e *bodyError) Error() string { return "read the request's body: " + e.cause.Error() }

// attachBody gives a request the client's body. It does so even if that is empty, since Go repeats a GET that has none.
func (x *exchange) attachBody(req *http.Request, watch watchdog, ended <-chan struct{}) (_ *body, err error) {
	b := &body{watch: watch, ended: ended}
	req.Body = io.NopCloser(b)
	// A node reads no large body of a visit either.
	if x.visit || listener.BodySize(x.ctx, math.MaxInt) <= listener.SmallBody {
		b.from = bytes.NewReader(x.ctx.PostBody())
		req.ContentLength = int64(len(x.ctx.PostBody()))
		return b, nil
	}
	// The origin judges the call and its size first.
	req.Header.Set("Expect", "100-continue")
	req.ProtoMajor, req.ProtoMinor = 1, 1 // or Go sends the body without waiting
	req.ContentLength = int64(x.ctx.Request.Header.ContentLength())
	b.from, err = listener.StreamBody(x.ctx, math.MaxInt64)
	return b, err
}

// body is read by a goroutine of the transport, which may go on after an early answer.
type body struct {
	watch watchdog
	ended <-chan struct{}

	mu sync.Mutex
	// from is nil once it is detached.
	from    io.Reader
	failure error
}

func (b *body) Read(p []byte) (int, error) {
	b.mu.Lock()
	if b.from == nil {
		b.mu.Unlock()
		<-b.ended // an error would close the connection while the answer is still read from it
		return 0, io.ErrClosedPipe
	}
	defer b.mu.Unlock()
	b.watch.pause()
	defer b.watch.restart()
	n, err := b.from.Read(p)
	if err != nil && !errors.Is(err, io.EOF) {
		b.failure = &bodyError{err}
	}
	return n, err
}

// detach gives the client's connection back to the handler. It returns the client's failure, if any.
//
// A proxy in front of the origin asks for the body by itself, so a read may be waiting for a client that the origin has refused.
func (b *body) detach(ctx *fasthttp.RequestCtx) error {
	interrupted := false
	for ; !b.mu.TryLock(); time.Sleep(time.Millisecond) {
		listener.InterruptBody(ctx)
		interrupted = true
	}
	defer b.mu.Unlock()
	if interrupted {
		b.failure = nil
	}
	b.from = nil
	return b.failure
}
