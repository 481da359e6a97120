// Package relay passes the requests that an edge cannot answer to its origin.
package relay

import "github.com/valyala/fasthttp"

// Relay is unfinished.
type Relay struct{}

// Pass has the origin answer a request that is no visit.
func (*Relay) Pass(ctx *fasthttp.RequestCtx) { ctx.SetStatusCode(fasthttp.StatusServiceUnavailable) }

// PassVisit has the origin answer a visit.
func (r *Relay) PassVisit(ctx *fasthttp.RequestCtx) { r.Pass(ctx) }
