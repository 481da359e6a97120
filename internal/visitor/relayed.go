package visitor

import (
	"net/url"

	"github.com/valyala/fasthttp"
)

// Relayed is what an edge has said of a request that it passed on, beside its Host and address.
type Relayed struct {
	Edge string
	// Country is as from [Visitor.ClaimedCountry].
	Country []byte
	// HTTPS is where the edge has HTTPS if the request came to its plain port, and otherwise nil.
	HTTPS *url.URL
}

type relayedKey struct{}

// SetRelayed is for a request whose edge has shown its key.
func SetRelayed(request *fasthttp.RequestCtx, r *Relayed) { request.SetUserValue(relayedKey{}, r) }

// NeedsHTTPS returns where to send a request that came to a plain port, this server's or an edge's, and otherwise nil.
// own is where this server has HTTPS, or nil if it has no plain port.
func NeedsHTTPS(request *fasthttp.RequestCtx, own *url.URL) *url.URL {
	if relayed := RelayedOf(request); relayed != nil {
		return relayed.HTTPS
	}
	if request.IsTLS() {
		return nil
	}
	return own
}

// RelayedOf returns nil unless an edge has passed the request on.
func RelayedOf(request *fasthttp.RequestCtx) *Relayed {
	r, _ := request.UserValue(relayedKey{}).(*Relayed)
	return r
}
