package edge

import (
	"bytes"
	"net"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/server"
	"ringlet/internal/server/api"
	"ringlet/internal/server/edgeapi"
	"ringlet/internal/server/probe"
	"ringlet/internal/server/redirect"
	"ringlet/internal/server/web"
	"ringlet/internal/service/domains"
)

// PlainPort knows where to send what needs HTTPS. It is nil for an edge with one port.
type PlainPort struct {
	Store *Store
	// HTTPSPort is the number of the other one.
	HTTPSPort string
}

func (p *PlainPort) received(ctx *fasthttp.RequestCtx) bool { return p != nil && !ctx.IsTLS() }

// HTTPS returns where the domain of a request has HTTPS, or nil unless that came to the plain port. It needs [Store.Serving] to have held.
func (p *PlainPort) HTTPS(ctx *fasthttp.RequestCtx) *url.URL {
	if !p.received(ctx) {
		return nil
	}
	return p.secure(ctx, p.Store.ForHost(ctx.Host()))
}

// secure uses the stored name, since anybody can choose a Host. A visitor who came to the standard port stays with the name's own.
func (p *PlainPort) secure(ctx *fasthttp.RequestCtx, domain *domains.Domain) *url.URL {
	at := &url.URL{Scheme: "https", Host: domain.Name}
	if asked := (&url.URL{Host: string(ctx.Host())}); asked.Port() != "" {
		at.Host = strings.TrimSuffix(net.JoinHostPort(at.Hostname(), p.HTTPSPort), ":443")
	}
	return at
}

// serve answers a request that is no visit, or has pass do so.
func (p *PlainPort) serve(ctx *fasthttp.RequestCtx, pass fasthttp.RequestHandler) {
	path := ctx.URI().PathOriginal()
	switch {
	case !p.Store.Serving() || bytes.HasPrefix(path, []byte(server.ChallengePath)) || probe.Owns(path) || edgeapi.Owns(path):
		pass(ctx)
	case web.Owns(path):
		redirect.SendToHTTPS(ctx, p.secure(ctx, p.Store.hosts.Load().Default))
	case !api.HasKey(ctx) && redirect.MayBeVisit(ctx):
		pass(ctx) // only the origin knows a link's spellings under /api/ from its routes, which it refuses
	default:
		api.RefusePlain(ctx, p.secure(ctx, p.Store.hosts.Load().Default))
	}
}
