package relay

import (
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/server/probe"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/visitor"
)

// headerOf returns the headers that the origin is to get.
func (r *Relay) headerOf(ctx *fasthttp.RequestCtx) http.Header {
	header := http.Header{}
	for name, value := range ctx.Request.Header.AllInOrder() {
		header.Add(string(name), string(value))
	}
	dropHopHeaders(header)
	header.Del(fasthttp.HeaderXForwardedFor)
	if header.Get("User-Agent") == "" {
		header.Set("User-Agent", "") // or Go sends its own
	}

	v := visitor.New(ctx, &r.cfg.Sources)
	header.Set(protocol.HeaderKey, r.cfg.Key)
	header.Set(protocol.HeaderHost, string(ctx.Host()))
	header.Set(protocol.HeaderAddress, v.Address().String())
	if country := v.ClaimedCountry(); len(country) > 0 {
		header.Set(protocol.HeaderCountry, string(country))
	}
	if secure := r.cfg.HTTPS(ctx); secure != nil {
		header.Set(protocol.HeaderHTTPS, secure.Host)
		header.Del("Authorization")
		header.Del("Cookie")
	}
	if probe.Owns(ctx.URI().PathOriginal()) {
		header.Set(protocol.HeaderArrival, probe.DescribeArrival(ctx, r.cfg.Sources.Proxies))
	}
	return header
}

// dropHopHeaders removes what is about one connection, and what only an edge and its origin say to each other.
func dropHopHeaders(header http.Header) {
	for _, list := range header.Values("Connection") {
		for name := range strings.SplitSeq(list, ",") {
			header.Del(strings.TrimSpace(name))
		}
	}
	for name := range header {
		if isHopHeader(name) {
			delete(header, name)
		}
	}
}

func isHopHeader(name string) bool {
	switch name {
	case "Connection", "Keep-Alive", "Proxy-Connection", "Proxy-Authenticate", "Proxy-Authorization", "Te", "Trailer", "Transfer-Encoding",
		"Upgrade", "Expect", "Host", "Content-Length", "Alt-Svc":
		return true
	}
	return strings.HasPrefix(name, protocol.HeaderPrefix)
}
