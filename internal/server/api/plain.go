package api

import (
	"net/http"

	"github.com/valyala/fasthttp"
)

// needsHTTPS reports whether a request came to the plain port for more than a health route. route is nil if there is none.
func (a *API) needsHTTPS(req *fasthttp.RequestCtx, route *route) bool {
	isProbe := route != nil && route.op.Metadata[probeData] != nil
	return a.cfg.HTTPS != nil && !req.IsTLS() && !isProbe
}

// refusePlain does not redirect: a client that followed would work, and go on sending its key in the clear.
// It does not look at the key either, so the answer says nothing about whether that is valid.
func (a *API) refusePlain(req *fasthttp.RequestCtx, route *route) {
	detail := "the API does not answer over plain HTTP, so nothing was done; use " + a.cfg.HTTPS.String()
	signsIn := route != nil && route.op.OperationID == signInOperation
	if _, hasKey := BearerKey(req); hasKey || signsIn {
		detail += ", and replace this key, which has crossed the network unencrypted"
	}
	writeProblem(req, http.StatusForbidden, detail)
}
