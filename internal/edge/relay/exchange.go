package relay

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/edge/origins"
)

var errSilent = errors.New("it has been silent for too long")

// exchange is one request and its answer.
type exchange struct {
	ctx    *fasthttp.RequestCtx
	header http.Header
	visit  bool
	// silence is the longest wait for the origin.
	silence time.Duration
	// sent is set once there is a connection for the request, after which an origin may have acted on it.
	sent atomic.Bool
}

// run has an origin answer. It returns an error if the request still needs an answer.
func (x *exchange) run(origin *origins.Origin) error {
	ctx, cancel := context.WithCancelCause(context.Background())
	defer cancel(nil)
	watch := watchdog{timer: time.AfterFunc(x.silence, func() { cancel(errSilent) }), limit: x.silence}
	defer watch.pause()
	if x.visit {
		// Other requests may be long, and on a node that is well.
		stop := origin.AfterLoss(func() { cancel(errSilent) })
		defer stop()
	}

	target, err := url.Parse(origin.URL)
	if err != nil {
		return err
	}
	setPathAndQuery(target, x.ctx)
	req := &http.Request{Method: string(x.ctx.Method()), URL: target, Header: x.header.Clone()}
	body, err := x.attachBody(req, watch, ctx.Done())
	if err != nil {
		return err
	}
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { x.sent.Store(true) }}
	res, err := origin.RoundTrip(req.WithContext(httptrace.WithClientTrace(ctx, trace)))
	unreadable := body.detach(x.ctx)
	if err != nil {
		return cmp.Or(unreadable, err)
	}
	defer res.Body.Close()
	return x.answer(res, watch, func() { cancel(nil) })
}

// setPathAndQuery keeps Go from spelling them in its own way.
func setPathAndQuery(target *url.URL, ctx *fasthttp.RequestCtx) {
	path, query, hasQuery := strings.Cut(string(ctx.RequestURI()), "?")
	target.RawQuery, target.ForceQuery = query, hasQuery
	if !strings.HasPrefix(path, "/") {
		path = string(ctx.URI().PathOriginal()) // the client has sent a whole URL
	}
	if !strings.HasPrefix(path, "//") {
		target.Opaque = path
		return
	}
	// Go would take an opaque one for a host.
	unescaped, _ := url.PathUnescape(path)
	target.Path, target.RawPath = cmp.Or(unescaped, path), path
}

// watchdog ends an exchange whose origin is silent. The time that the client takes does not count.
type watchdog struct {
	timer *time.Timer
	limit time.Duration
}

func (w watchdog) pause()   { w.timer.Stop() }
func (w watchdog) restart() { w.timer.Reset(w.limit) }
