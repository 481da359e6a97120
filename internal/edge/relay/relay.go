// Package relay passes the requests that an edge cannot answer to its origin.
//
// No request is sent twice, since even a GET may use up a click of a link with a limit.
package relay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/edge/origins"
	"ringlet/internal/server/api"
	"ringlet/internal/server/edgeapi"
	"ringlet/internal/server/listener"
	"ringlet/internal/server/shlink"
	"ringlet/internal/server/web"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/visitor"
)

const (
	// seats bound the requests in flight, and so their connections and memory. One flow gets half, and each of four a fifth.
	seats = 512
	// Beside the visits and the web app's files, these are the flows.
	forms admission.Flow = "/forms"
	calls admission.Flow = "/calls"

	// An origin may be silent for visitSilence on a visit, in which a password waits for its check, and for callSilence on anything else.
	visitSilence, callSilence = 10 * time.Second, 2 * time.Minute
)

var (
	errNotServing = errors.New("no origin has let this edge in")
	errClientLeft = errors.New("the client has left")
)

// Config holds a relay's collaborators. All are required.
type Config struct {
	Origins *origins.Set
	Key     string
	// Serving reports whether the edge may serve.
	Serving func() bool
	Sources visitor.Sources
	// HTTPS returns where a request's domain has that, or nil unless the request came to the plain port.
	HTTPS func(ctx *fasthttp.RequestCtx) *url.URL
	// FailVisit answers a visit that cannot be served now.
	FailVisit func(ctx *fasthttp.RequestCtx, err error)
	Logger    *slog.Logger
}

// Relay is safe for concurrent use.
type Relay struct {
	cfg   Config
	seats *admission.Queue
}

// New returns a relay.
func New(cfg Config) *Relay { return &Relay{cfg: cfg, seats: admission.NewQueue(seats, 0)} }

// Pass has the origin answer a request that is no visit.
func (r *Relay) Pass(ctx *fasthttp.RequestCtx) {
	flow := calls
	if web.Owns(ctx.URI().PathOriginal()) {
		flow = admission.Anonymous
	}
	x := &exchange{ctx: ctx, silence: callSilence}
	err := r.pass(x, flow)
	if err == nil {
		return
	}
	if unreadable, ok := errors.AsType[*bodyError](err); ok {
		status, detail := listener.Explain(unreadable.cause)
		api.Refuse(ctx, status, detail)
		return
	}
	if !errors.Is(err, errClientLeft) {
		r.cfg.Logger.Warn("cannot pass a request to an origin", "err", err)
	}
	api.Refuse(ctx, http.StatusServiceUnavailable, explain(err, x.sent.Load()))
	ctx.Response.Header.Set("Retry-After", "2")
}

// explain says no more than a stranger may know.
func explain(err error, sent bool) string {
	switch {
	case errors.Is(err, errRefused) || errors.Is(err, errNotServing):
		return "this edge has not been let in by its origin, so nothing was done; the edge's log says why"
	case errors.Is(err, admission.ErrOverloaded):
		return "this edge is overloaded, so nothing was done; try again shortly"
	case sent:
		return "this edge got no answer from its origin, so a change may or may not have been made; " +
			"try again, with an Idempotency-Key for a create"
	}
	return "this edge cannot reach its origin, so nothing was done; try again shortly"
}

// PassVisit has the origin answer a visit.
func (r *Relay) PassVisit(ctx *fasthttp.RequestCtx) {
	flow := admission.Visits
	if ctx.IsPost() {
		flow = forms
	}
	if err := r.pass(&exchange{ctx: ctx, visit: true, silence: visitSilence}, flow); err != nil {
		r.cfg.FailVisit(ctx, fmt.Errorf("pass a visit to an origin: %w", err))
	}
}

// release gives a seat back. That of a call with a key stays taken while its answer is sent, which bounds the memory of
// such answers. Any other is free at once, or strangers who read slowly could take them all.
func (r *Relay) release(ctx *fasthttp.RequestCtx, flow admission.Flow) {
	needsKey := bytes.HasPrefix(ctx.Path(), []byte("/api/v1/")) || shlink.NeedsKey(ctx)
	hadKey := needsKey && ctx.Response.StatusCode() < http.StatusMultipleChoices
	if hadKey {
		listener.AfterAnswer(ctx, func() { r.seats.Release(flow, 1) })
	} else {
		r.seats.Release(flow, 1)
	}
}

// pass returns an error if the request still needs an answer.
func (r *Relay) pass(x *exchange, flow admission.Flow) error {
	if len(x.ctx.Request.Header.Peek(protocol.HeaderName)) > 0 || edgeapi.Owns(x.ctx.URI().PathOriginal()) {
		api.Refuse(x.ctx, http.StatusMisdirectedRequest, "this is an edge, and it cannot be the origin of an edge; "+
			"give --origin an address that leads only to \"ringlet serve\", and not the name that visitors use")
		return nil
	}
	if !r.cfg.Serving() {
		return errNotServing
	}
	if err := r.seats.Admit(context.Background(), flow, 1, admission.Patience); err != nil {
		return err
	}
	defer r.release(x.ctx, flow)
	if listener.ClientLeft(x.ctx) {
		return errClientLeft
	}
	x.header = r.headerOf(x.ctx)
	err := origins.ErrNone
	for _, origin := range r.cfg.Origins.Answering() {
		if err = x.run(origin); err == nil {
			return nil
		}
		err = fmt.Errorf("the origin %s: %w", origin.URL, err)
		if x.sent.Load() {
			break
		}
	}
	return err
}
