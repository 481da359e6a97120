package api

import (
	"net/http"
	"net/url"

	"github.com/valyala/fasthttp"

	"ringlet/internal/visitor"
)

// needsHTTPS reports whether a request came to the plain port for more than a health route. route is nil if there is none.
func (a *API) needsHTTPS(req *fasthttp.RequestCtx, route *route) bool {
	isProbe := route != nil && route.op.Metadata[probeData] != nil
	return visitor.NeedsHTTPS(req, a.cfg.HTTPS) != nil && !isProbe
}

// RefusePlain does not redirect: a client that followed would work, and go on sending its key in the clear.
// It does not look at the key either, so the answer says nothing about whether that is valid.
func RefusePlain(req *fasthttp.RequestCtx, https *url.URL) {
	detail := "the API does not answer over plain HTTP, so nothing was done; use " + https.String()
	signsIn := req.IsPost() && string(req.URI().PathOriginal()) == sessionPath
	if HasKey(req) || signsIn {
		detail += ", and replace this key, which has crossed the network unencrypted"
	}
	writeProblem(req, http.StatusForbidden, detail)
}
