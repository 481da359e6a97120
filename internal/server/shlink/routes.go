package shlink

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/service/access"
)

const (
	healthPath  = "/health"
	shortenPath = "/short-urls/shorten"
)

// traits are as in api.Call.
type traits uint8

const (
	writes traits = 1 << iota
	walks
)

type handler func(*call, context.Context) (any, error)

type route struct {
	// A * in path stands for a code, tag or domain, which may have slashes.
	method, path string
	// name is Shlink's for the operation.
	name   string
	needs  access.Scope
	traits traits
	handle handler
}

// routes returns all of Shlink's. The first that matches wins.
func routes() []route {
	const get, post, put, patch, remove = http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete
	noVisits := notImplemented("Ringlet keeps totals and no single visits; read visitsSummary, or the statistics of Ringlet's own API")
	noOrphans := notImplemented("Ringlet does not keep visits that reach no link")
	noReset := notImplemented("Ringlet keeps totals and no single visits, and cannot delete them")
	return []route{
		{get, healthPath, "Health", 0, 0, (*call).health},
		{get, "/mercure-info", "MercureInfo", access.AnyScope, 0, (*call).mercureInfo},

		{get, "/visits", "GetGlobalVisits", access.Read, walks, (*call).globalVisits},
		{get, "/visits/non-orphan", "GetNonOrphanVisits", access.AnyScope, 0, noVisits},
		{get, "/visits/orphan", "GetOrphanVisits", access.AnyScope, 0, noOrphans},
		{remove, "/visits/orphan", "DeleteOrphanVisits", access.AnyScope, 0, noOrphans},
		{get, "/short-urls/*/visits", "GetShortUrlVisits", access.AnyScope, 0, noVisits},
		{remove, "/short-urls/*/visits", "DeleteShortUrlVisits", access.AnyScope, 0, noReset},
		{get, "/tags/*/visits", "GetTagVisits", access.AnyScope, 0, noVisits},
		{get, "/domains/*/visits", "GetDomainVisits", access.AnyScope, 0, noVisits},

		{get, "/short-urls/*/redirect-rules", "ListShortUrlRedirectRules", access.Read, 0, (*call).listRules},
		{post, "/short-urls/*/redirect-rules", "SetShortUrlRedirectRules", access.Write, writes, (*call).setRules},
		{patch, "/short-urls/*/redirect-rules", "SetShortUrlRedirectRules", access.Write, writes, (*call).setRules},

		{get, "/short-urls", "ListShortUrls", access.Read, walks, (*call).list},
		{post, "/short-urls", "CreateShortUrl", access.Write, writes, (*call).create},
		{get, shortenPath, "ShortenUrl", access.Write, writes, (*call).shorten},
		{get, "/short-urls/*", "GetShortUrl", access.Read, 0, (*call).get},
		{patch, "/short-urls/*", "EditShortUrl", access.Write, writes, (*call).edit},
		{remove, "/short-urls/*", "DeleteShortUrl", access.Write, writes, (*call).delete},

		{get, "/tags", "ListTags", access.Read, walks, (*call).listTags},
		{get, "/tags/stats", "TagsWithStats", access.Read, walks, (*call).tagStats},
		{put, "/tags", "RenameTag", access.Write, writes | walks, (*call).renameTag},
		{remove, "/tags", "DeleteTags", access.Write, writes | walks, (*call).deleteTags},

		{get, "/domains", "ListDomains", access.AnyScope, 0, (*call).listDomains},
		{patch, "/domains/redirects", "SetDomainRedirects", access.Operator, writes, (*call).setDomainRedirects},
	}
}

func notImplemented(why string) handler {
	return func(*call, context.Context) (any, error) { return nil, plainProblem(http.StatusNotImplemented, why) }
}

func (*call) mercureInfo(context.Context) (any, error) {
	return nil, newProblem(http.StatusNotImplemented, "mercure-not-configured", "Mercure integration not configured",
		"Ringlet publishes to no Mercure hub; use its webhooks")
}

// routePath returns the path as it was sent, after its version, or nothing. Shlink answers versions 1 to 3 alike.
func routePath(req *fasthttp.RequestCtx) string {
	path := string(req.URI().PathOriginal())
	if path == "/rest"+healthPath {
		return healthPath
	}
	for _, prefix := range []string{"/rest/v3", "/rest/v2", "/rest/v1"} {
		if rest, ok := strings.CutPrefix(path, prefix); ok {
			return rest
		}
	}
	return ""
}

// find returns the route for a request and the code in its path, or else the methods that the path has.
func (h *Handler) find(method, path string) (found *route, code string, allowed []string) {
	if method == http.MethodHead && path != shortenPath {
		method = http.MethodGet
	}
	for i := range h.routes {
		r := &h.routes[i]
		code, matches := r.match(path)
		switch {
		case matches && r.method == method:
			return r, code, nil
		case matches && !slices.Contains(allowed, r.method):
			allowed = append(allowed, r.method)
		}
	}
	return nil, "", allowed
}

func (r *route) match(path string) (code string, matches bool) {
	before, after, hasCode := strings.Cut(r.path, "*")
	if !hasCode {
		return "", path == r.path
	}
	rest, starts := strings.CutPrefix(path, before)
	code, ends := strings.CutSuffix(rest, after)
	// The SDK does not escape a code, so a lone % stands for itself.
	if plain, err := url.PathUnescape(code); err == nil {
		code = plain
	}
	return code, starts && ends && code != ""
}
