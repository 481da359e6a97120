package edge

import (
	"bytes"
	"errors"
	"net/http"

	"github.com/valyala/fasthttp"

	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server"
	"ringlet/internal/server/api"
	"ringlet/internal/server/redirect"
	"ringlet/internal/server/shlink"
)

// ErrNotServing is why an edge fails while [Store.Serving] is false. A stranger may know it.
var ErrNotServing = errors.New("this edge has not been let in by an origin")

// Mux has the handlers of an edge's public listener.
type Mux struct {
	Store  *Store
	Visits *redirect.Handler
	// Pass has the origin answer a request that is no visit.
	Pass  fasthttp.RequestHandler
	Plain *PlainPort
	// Ready and Health are the checks behind /-/readyz and /-/region-health.
	Ready, Health func() error
}

// Serve answers any request.
func (m *Mux) Serve(ctx *fasthttp.RequestCtx) {
	path := ctx.Path()
	switch {
	case api.Owns(path) || string(path) == "/-" || bytes.HasPrefix(path, []byte(server.ChallengePath)):
		m.serveOther(ctx)
	case shlink.Owns(path):
		m.pass(ctx)
		shlink.AllowAnyOrigin(ctx) // also for the edge's own refusals
	case m.Store.Serving():
		m.Visits.Serve(ctx)
	default:
		m.Visits.Fail(ctx, ErrNotServing)
	}
}

func (m *Mux) serveOther(ctx *fasthttp.RequestCtx) {
	switch string(ctx.Path()) {
	case "/-/healthz":
		answerProbe(ctx, nil)
	case "/-/readyz":
		answerProbe(ctx, m.Ready())
	case "/-/region-health":
		answerProbe(ctx, m.Health())
	default:
		m.pass(ctx)
	}
}

func (m *Mux) pass(ctx *fasthttp.RequestCtx) {
	if m.Plain.received(ctx) {
		m.Plain.serve(ctx, m.Pass)
		return
	}
	m.Pass(ctx)
}

func answerProbe(ctx *fasthttp.RequestCtx, failure error) {
	if failure != nil {
		api.Refuse(ctx, http.StatusServiceUnavailable, failure.Error())
		ctx.Response.Header.Set("Retry-After", "2")
		return
	}
	ctx.Response.Header.Set("Cache-Control", cdn.NoStore)
	ctx.SuccessString("application/json", `{"status":"ok"}`)
}
