package api

import (
	"net/url"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
)

const csrfHeader = "X-Ringlet-CSRF"

var errOtherSite = link.Errorf(link.ErrForbidden, "a change by a signed-in browser must come from this site, with the header %s; "+
	"programs send Authorization: Bearer KEY", csrfHeader)

// checkSameOrigin refuses a change that another site had a browser send.
func checkSameOrigin(req *fasthttp.RequestCtx) error {
	if req.IsGet() || req.IsHead() {
		return nil
	}
	return checkOwnScript(req)
}

// checkOwnScript refuses a request unless a script of this site sent it. No link or
// form can set the header, and no script elsewhere may, since CORS is never granted.
func checkOwnScript(req *fasthttp.RequestCtx) error {
	head := &req.Request.Header
	hasHeader := len(head.Peek(csrfHeader)) > 0
	site := string(head.Peek("Sec-Fetch-Site"))
	switch {
	case site == "same-origin" && !hasHeader:
		return link.Errorf(link.ErrForbidden, "the request came from this site without the header %s; "+
			"if the web app sent it, have the proxy in front pass that header on", csrfHeader)
	case !hasHeader || site != "" && site != "same-origin":
		return errOtherSite
	case site == "" && len(head.Peek("Origin")) > 0:
		// Browsers send Sec-Fetch-Site only over HTTPS and to their own machine.
		return checkHost(originOf(req), string(req.Host()))
	}
	return nil
}

// checkHost compares where a browser is with the Host that arrived. The request
// has the header that only the app can set, so a difference is a proxy's doing.
func checkHost(origin *url.URL, host string) error {
	if origin == nil {
		return errOtherSite
	}
	usualPort := ":80"
	if origin.Scheme == "https" {
		usualPort = ":443"
	}
	// A proxy may have dropped the port, or spelt out the usual one.
	if strings.EqualFold(host, origin.Host) || strings.EqualFold(host, origin.Hostname()) || strings.EqualFold(host, origin.Host+usualPort) {
		return nil
	}
	fault := "Host"
	if passed := (&url.URL{Host: host}); strings.EqualFold(passed.Hostname(), origin.Hostname()) {
		fault = "another port in Host"
	}
	return link.Errorf(link.ErrForbidden, "the browser is at %.300s, but a proxy passed on %s %.300q, so the server cannot tell that this "+
		"came from this site; have the proxy pass Host unchanged, as nginx does with \"proxy_set_header Host $http_host;\"", origin, fault, host)
}

// checkCookieWillStay refuses a sign-in whose cookie the browser would drop without a word.
func checkCookieWillStay(req *fasthttp.RequestCtx) error {
	origin := originOf(req)
	// A browser that sends Sec-Fetch-Site from an http:// page is on its own machine, where it may keep Secure cookies.
	if !cameOverTLS(req) || origin == nil || origin.Scheme != "http" || len(req.Request.Header.Peek("Sec-Fetch-Site")) > 0 {
		return nil
	}
	return link.Errorf(link.ErrForbidden, "the browser is at %.300s, but a proxy passed the request on over HTTPS, so the sign-in's cookie "+
		"would be Secure and the browser would drop it; open the app at an https:// address", origin)
}

// originOf returns the scheme and host of the page that sent a request, or nil if the browser does not say.
func originOf(req *fasthttp.RequestCtx) *url.URL {
	parsed, err := url.Parse(string(req.Request.Header.Peek("Origin")))
	if err != nil || parsed.Host == "" {
		return nil
	}
	return &url.URL{Scheme: parsed.Scheme, Host: parsed.Host}
}
