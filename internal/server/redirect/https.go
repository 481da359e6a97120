package redirect

import (
	"bytes"
	"net/http"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
	"ringlet/internal/visitor"
)

// SendToHTTPS leads a request to the same path and query at an origin. The client does not repeat its body there.
func SendToHTTPS(ctx *fasthttp.RequestCtx, origin *url.URL) {
	location := origin.String() + "/" + strings.TrimPrefix(string(ctx.URI().PathOriginal()), "/")
	if query := ctx.URI().QueryString(); len(query) > 0 {
		location += "?" + string(query)
	}
	status := http.StatusSeeOther
	if opens(ctx) {
		status = http.StatusFound
	}
	writeRedirect(&ctx.Response.Header, link.Key{}, &link.Decision{Status: status, Location: location})
}

// onPlainPort reports whether a request came over plain HTTP to a server that has HTTPS too.
func (h *Handler) onPlainPort(ctx *fasthttp.RequestCtx) bool {
	return visitor.NeedsHTTPS(ctx, h.cfg.HTTPS) != nil
}

// secureOrigin returns where a request's domain has HTTPS. The name is the stored one, since anybody can choose a Host.
func (h *Handler) secureOrigin(ctx *fasthttp.RequestCtx) *url.URL {
	if relayed := visitor.RelayedOf(ctx); relayed != nil {
		return relayed.HTTPS
	}
	domain := h.cfg.Domains.ForHost(ctx.Host())
	if domain.ID == link.DefaultDomain {
		return h.cfg.HTTPS
	}
	origin := &url.URL{Scheme: "https", Host: domain.Name}
	// A visitor who came to the standard port goes on to the standard port, as in the domain's short URLs.
	if port := h.cfg.HTTPS.Port(); port != "" && bytes.ContainsRune(ctx.Host(), ':') {
		origin.Host += ":" + port
	}
	return origin
}
