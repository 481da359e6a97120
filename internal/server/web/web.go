// Package web serves the web app: plain ES modules and CSS, embedded in the
// binary. The app keeps no state here; it talks to the JSON API.
package web

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/outbound/cdn"
)

const (
	root       = "/-/"
	assetsRoot = root + "assets/"

	// policy allows only the app's own files. With Trusted Types on and no
	// policy allowed, the browser refuses every attempt to parse a string as HTML.
	policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
		"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"
)

// Handler serves one version of the app.
type Handler struct {
	shell file
	// assets is keyed by URL path, which holds a digest of the whole app.
	assets map[string]file
}

// Owns reports whether a path, as it was sent, is the app's. The health routes
// beside it are not.
func Owns(path []byte) bool {
	rest, found := bytes.CutPrefix(path, []byte(root))
	if !found {
		return string(path) == "/-"
	}
	return !slices.Contains([]string{"healthz", "readyz", "region-health"}, string(rest))
}

// Serve answers a request whose path [Owns] accepts.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx) {
	header := &ctx.Response.Header
	header.Set("Content-Security-Policy", policy)
	header.Set("X-Content-Type-Options", "nosniff")
	header.Set("Referrer-Policy", "same-origin")

	path := string(ctx.URI().PathOriginal())
	asset, isAsset := h.assets[path]
	switch {
	case !ctx.IsGet() && !ctx.IsHead():
		header.Set("Allow", "GET, HEAD")
		refuse(ctx, http.StatusMethodNotAllowed, "The web app's pages answer GET and HEAD. The API is under /api/v1.")
	case isAsset:
		asset.serve(ctx, http.StatusOK, "public, max-age=31536000, immutable")
	case strings.HasPrefix(path, assetsRoot):
		// Another version's file must not be answered with ours: the browser would keep it.
		refuse(ctx, http.StatusNotFound, "This version of the web app has no such file. Reload the page.")
	case path == "/-":
		header.Set("Location", root)
		header.Set("Cache-Control", cdn.NoStore)
		ctx.SetStatusCode(http.StatusFound)
	case isPage(path):
		h.shell.serve(ctx, http.StatusOK, "private, no-cache")
	default:
		// The app words the message. The status is for a probe with a mistyped health route.
		h.shell.serve(ctx, http.StatusNotFound, cdn.NoStore)
	}
}

// isPage knows the first segments of the routes in app/js/shell/routes.js, and the page that ends a sign-in in a second tab.
func isPage(path string) bool {
	section, _, _ := strings.Cut(strings.TrimPrefix(path, root), "/")
	return slices.Contains([]string{
		"", "links", "campaigns", "jobs", "account", "signed-in",
		"members", "keys", "webhooks", "audit", "erase", "workspaces", "domains", "blocklist", "cluster",
	}, section)
}

func refuse(ctx *fasthttp.RequestCtx, status int, message string) {
	ctx.SetStatusCode(status)
	ctx.SetContentType("text/plain; charset=utf-8")
	ctx.Response.Header.Set("Cache-Control", cdn.NoStore)
	ctx.SetBodyString(message + "\n")
}
