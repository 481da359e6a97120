// Package edgeapi answers the calls of an origin's edges. They are no part of the API, whose keys they do not take.
package edgeapi

import (
	"bytes"
	"context"
	"fmt"
	"log/slog"
	"net/http"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/api"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
	"ringlet/internal/service/edges"
	"ringlet/internal/service/edges/protocol"
)

const (
	// firstTurn is about what a call costs the processor.
	firstTurn   = 30 * time.Microsecond
	callTimeout = 25 * time.Second

	needsHTTPS = "edges are not served over plain HTTP; give --origin this server's https:// address"
)

// Config holds a handler's collaborators. All are required.
type Config struct {
	Edges *edges.Service
	// Authenticate returns whom a key stands for, or the answer to a wrong one.
	Authenticate func(req *fasthttp.RequestCtx, secret string) (*access.Principal, error)
	CPU          *admission.CPU
	// HasPlainPort says that a request without TLS came to a server which has it.
	HasPlainPort bool
	Logger       *slog.Logger
}

// Handler handles the paths that [Owns] reports.
type Handler struct {
	cfg    Config
	routes map[string]route
}

type route struct {
	flow admission.Flow
	call func(ctx context.Context, caller edges.Caller, body []byte) (answer any, err error)
}

// New returns a handler with all its routes.
func New(cfg Config) *Handler {
	return &Handler{cfg: cfg, routes: map[string]route{
		// An overloaded node must not look lost, or keep its edges from hearing of a change.
		protocol.PathStatus:     newRoute(admission.Control, cfg.Edges.Status),
		protocol.PathSync:       newRoute(admission.Control, cfg.Edges.Sync),
		protocol.PathLeave:      newRoute(admission.Control, cfg.Edges.Leave),
		protocol.PathLinks:      newRoute(admission.Visits, cfg.Edges.Links),
		protocol.PathWarm:       newRoute(edges.BulkFlow, cfg.Edges.WarmPage),
		protocol.PathClicks:     newRoute(edges.ClicksFlow, cfg.Edges.Clicks),
		protocol.PathEvents:     newRoute(edges.ClicksFlow, cfg.Edges.Events),
		protocol.PathChallenges: newRoute(admission.Visits, cfg.Edges.Challenges),
	}}
}

func newRoute[I, O any](flow admission.Flow, call func(context.Context, edges.Caller, *I) (*O, error)) route {
	return route{flow: flow, call: func(ctx context.Context, caller edges.Caller, body []byte) (any, error) {
		in := new(I)
		if err := json.Unmarshal(body, in); err != nil {
			return nil, link.Invalidf("the body is not what an edge sends: %v", err)
		}
		return call(ctx, caller, in)
	}}
}

// Owns reports whether a path, as it was sent, is that of an edge's call, of any version.
func Owns(path []byte) bool { return bytes.HasPrefix(path, []byte("/-/edge/")) }

// Serve answers one call.
func (h *Handler) Serve(req *fasthttp.RequestCtx) {
	if h.cfg.HasPlainPort && !req.IsTLS() {
		api.Refuse(req, http.StatusBadRequest, needsHTTPS)
		return
	}
	secret, _ := api.BearerKey(req)
	caller, err := h.identify(req, secret)
	if err != nil {
		api.WriteError(req, err)
		return
	}
	route, found := h.routes[string(req.URI().PathOriginal())]
	if !found || !req.IsPost() {
		api.Refuse(req, http.StatusNotFound, "this origin has no such call for edges; give it and its edges the same release")
		return
	}
	if h.cfg.CPU.Admit(route.flow, firstTurn) != nil {
		api.Refuse(req, http.StatusServiceUnavailable, "this node is overloaded; try again shortly")
		return
	}
	if err := listener.ReadBody(req, protocol.MaxRequestBytes); err != nil {
		status, detail := listener.Explain(err)
		api.Refuse(req, status, detail)
		return
	}
	if err := h.call(req, route, caller); err != nil && api.WriteError(req, err) {
		h.cfg.Logger.Warn("an edge's call failed", "edge", caller.Edge, "err", err)
		if string(req.Path()) == protocol.PathSync {
			req.SetConnectionClose() // a load balancer may give the edge's next connection to a node that is well
		}
	}
}

// identify returns the edge that a request with a key comes from.
func (h *Handler) identify(req *fasthttp.RequestCtx, secret string) (edges.Caller, error) {
	who, err := h.cfg.Authenticate(req, secret)
	if err != nil {
		return edges.Caller{}, err
	}
	if err := who.Require(access.Edge); err != nil {
		return edges.Caller{}, err
	}
	name := string(req.Request.Header.Peek(protocol.HeaderName))
	if err := protocol.CheckName(name); err != nil {
		return edges.Caller{}, link.Invalidf("%s: %v", protocol.HeaderName, err)
	}
	return edges.Caller{Principal: who, Edge: name}, nil
}

func (h *Handler) call(req *fasthttp.RequestCtx, route route, caller edges.Caller) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("its handler panicked: %v", cause)
		}
	}()
	ctx, cancel := context.WithTimeout(h.cfg.CPU.WithTask(context.Background(), route.flow, firstTurn), callTimeout)
	defer cancel()
	answer, err := route.call(ctx, caller, req.PostBody())
	if err != nil {
		return err
	}
	req.SetContentType("application/json")
	req.Response.Header.Set("Cache-Control", cdn.NoStore)
	return json.MarshalWrite(req, answer)
}
