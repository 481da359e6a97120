// Package server sends each public request to company sign-in, the probes, the edges' calls, the web app, the API,
// Shlink's API or the redirects.
package server

import (
	"bytes"
	"net/url"

	"github.com/valyala/fasthttp"

	"ringlet/internal/server/api"
	"ringlet/internal/server/edgeapi"
	"ringlet/internal/server/login"
	"ringlet/internal/server/probe"
	"ringlet/internal/server/redirect"
	"ringlet/internal/server/shlink"
	"ringlet/internal/server/web"
)

// Mux has the handlers of the public listener.
type Mux struct {
	Login  *login.Handler
	Probes *probe.Handler
	Edges  *edgeapi.Handler
	Web    *web.Handler
	API    *api.API
	Shlink *shlink.Handler
	Visits *redirect.Handler
	// Challenge, unless nil, answers an ACME authority under [ChallengePath], on either port.
	Challenge fasthttp.RequestHandler
	// HTTPS is where the plain port sends the web app and sign-in, or nil if there is no such port.
	HTTPS *url.URL
}

// ChallengePath is followed by the token of an ACME challenge.
const ChallengePath = "/.well-known/acme-challenge/"

// Serve answers any request.
func (m *Mux) Serve(ctx *fasthttp.RequestCtx) {
	if edgeapi.Passed(ctx) && !m.Edges.Accept(ctx) {
		return
	}
	path := ctx.URI().PathOriginal()
	switch {
	case m.Challenge != nil && bytes.HasPrefix(path, []byte(ChallengePath)):
		m.Challenge(ctx)
	case probe.Owns(path):
		m.Probes.Serve(ctx)
	case edgeapi.Owns(path):
		m.Edges.Serve(ctx)
	case m.HTTPS != nil && !ctx.IsTLS() && (login.Owns(path) || web.Owns(path)):
		redirect.SendToHTTPS(ctx, m.HTTPS)
	case login.Owns(path):
		m.Login.Serve(ctx)
	case web.Owns(path):
		m.Web.Serve(ctx)
	case api.Owns(ctx.Path()):
		m.API.Serve(ctx)
	case shlink.Owns(ctx.Path()):
		m.Shlink.Serve(ctx)
	default:
		m.Visits.Serve(ctx)
	}
}
