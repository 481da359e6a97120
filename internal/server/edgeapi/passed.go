package edgeapi

import (
	"bytes"
	"net"
	"net/netip"
	"net/url"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
	"ringlet/internal/server/api"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/visitor"
)

var keyHeader = []byte(protocol.HeaderKey)

// Passed reports whether a request claims to have been passed on by an edge.
func Passed(req *fasthttp.RequestCtx) bool {
	return len(req.Request.Header.PeekCanonical(keyHeader)) > 0
}

// Accept makes a passed request look as if the visitor had sent it here, or else refuses it and reports false.
// The request gets none of the rights of the edge's key.
func (h *Handler) Accept(req *fasthttp.RequestCtx) bool {
	if err := h.restore(req); err != nil {
		api.WriteError(req, err)
		req.Response.Header.Set(protocol.HeaderVerdict, protocol.Refused)
		return false
	}
	req.Response.Header.Set(protocol.HeaderVerdict, protocol.Accepted)
	return true
}

func (h *Handler) restore(req *fasthttp.RequestCtx) error {
	if h.cfg.HasPlainPort && !req.IsTLS() {
		return link.Invalidf(needsHTTPS)
	}
	head := &req.Request.Header
	caller, err := h.identify(req, string(head.Peek(protocol.HeaderKey)))
	if err != nil {
		return err
	}
	address, err := netip.ParseAddr(string(head.Peek(protocol.HeaderAddress)))
	if err != nil {
		return link.Invalidf("%s: it must be the visitor's IP address", protocol.HeaderAddress)
	}
	host := string(head.Peek(protocol.HeaderHost))
	req.URI().SetHost(host)
	head.SetHost(host)
	req.SetRemoteAddr(net.TCPAddrFromAddrPort(netip.AddrPortFrom(address, 0)))
	head.Del(fasthttp.HeaderXForwardedFor) // a proxy in between has named the edge there
	head.Del(protocol.HeaderKey)

	relayed := &visitor.Relayed{Edge: caller.Edge, Country: bytes.Clone(head.Peek(protocol.HeaderCountry))}
	if secure := head.Peek(protocol.HeaderHTTPS); len(secure) > 0 {
		relayed.HTTPS = &url.URL{Scheme: "https", Host: string(secure)}
	}
	visitor.SetRelayed(req, relayed)
	return nil
}
