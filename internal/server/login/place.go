package login

import (
	"fmt"
	"net/http"
	"net/netip"
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"
)

// movedParam marks a request that was sent to the base URL. If its Host still differs, a proxy rewrites that.
const movedParam = "moved"

// moveToBase answers a browser that is not at the base URL, and reports whether it did.
// A cookie that was set on another host, or a Secure one over plain HTTP, would not reach the callback.
func (h *Handler) moveToBase(req *fasthttp.RequestCtx, next string) bool {
	base, from := h.cfg.Base, appOriginOf(req)
	atBase := strings.EqualFold(string(req.Host()), base.Host) && (from == nil || strings.EqualFold(from.String(), base.String()))
	switch {
	case atBase || req.QueryArgs().Has(movedParam):
		return false
	case from != nil && isLoopback(base) && !isLoopback(from):
		text := fmt.Sprintf("The browser is at %.300s, but the provider would send it back to %s, which only the server's own machine can open. "+
			"Whoever runs Ringlet must set --base-url to its public address.", from, base)
		shown := page{http.StatusBadRequest, wrongAddressTitle, text}
		h.fail(req, shown, next, text)
	default:
		sendTo(req, base.String()+startURL(next)+"&"+movedParam+"=1")
	}
	return true
}

// appOriginOf returns the origin of the app's page that a request came from, or nil. Unlike Host, no proxy rewrites it.
func appOriginOf(req *fasthttp.RequestCtx) *url.URL {
	referrer, err := url.Parse(string(req.Request.Header.Referer()))
	if err != nil || referrer.Host == "" || !strings.HasPrefix(referrer.Path, home) {
		return nil
	}
	return &url.URL{Scheme: referrer.Scheme, Host: referrer.Host}
}

func isLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || strings.HasSuffix("."+strings.ToLower(u.Hostname()), ".localhost")
}
