package redirect

import (
	"net/http"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/service/domains"
)

// The paths at which Apple and Google look for the apps that may open a domain's links. No link has a code under .well-known.
const (
	applePath    = ".well-known/apple-app-site-association"
	oldApplePath = "apple-app-site-association"
	androidPath  = ".well-known/assetlinks.json"
)

var noAppFilePage = newPage(http.StatusNotFound, "Not found", "This domain has no such file for apps.")

// namesAppFile reports whether a path is that of one of a domain's app files, set or not.
func (h *Handler) namesAppFile(domain *domains.Domain, path string) bool {
	switch path {
	case applePath, androidPath:
		return !domain.Removed
	case oldApplePath:
		// A link keeps this code. If the store cannot say whether there is one, the visit fails as any other does.
		entry, err := h.cfg.Resolver.Resolve(link.Key{Domain: domain.ID, Code: path})
		return !domain.Removed && err == nil && (entry == nil || entry.Record().Deleted)
	}
	return false
}

// serveAppFile never redirects, which Apple and Google would not follow. Nothing purges its answer, so no cache may keep it.
func (h *Handler) serveAppFile(ctx *fasthttp.RequestCtx, domain *domains.Domain, path string) {
	file := domain.AppleAppSiteAssociation
	if path == androidPath {
		file = domain.AssetLinks
	}
	switch {
	case file == "":
		noAppFilePage.write(ctx)
	case !opens(ctx):
		h.refuseMethod(ctx)
	default:
		ctx.SetContentType("application/json")
		ctx.Response.Header.Set("Cache-Control", cdn.NoStore)
		ctx.Response.Header.Set("X-Content-Type-Options", "nosniff")
		ctx.Response.SetBodyRaw(bytesOf(file))
	}
}
