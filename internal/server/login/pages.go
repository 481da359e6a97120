package login

import (
	"errors"
	"html"
	"net/http"

	"github.com/valyala/fasthttp"

	"ringlet/internal/outbound/oidc"
	"ringlet/internal/server/redirect"
)

// page tells a person why they are not signed in. What the provider said is in the log, and never here.
type page struct {
	status      int
	title, text string
}

const (
	askOperator       = "If it happens again, tell whoever runs Ringlet: the server's log has the reason."
	wrongAddressTitle = "Company sign-in is set up for another address"
)

var (
	notSetUpPage    = page{http.StatusNotFound, "Company sign-in is not set up", "This server takes only API keys."}
	wrongMethodPage = page{http.StatusMethodNotAllowed, "This page can only be opened", "It answers GET and HEAD requests."}
	busyPage        = page{http.StatusServiceUnavailable, "Sign-in is busy", "Too many people are signing in. Try again in a few seconds."}
	unavailablePage = page{http.StatusServiceUnavailable, "Company sign-in is not answering",
		"Try again in a minute. Short links and API keys still work."}
	unknownAttemptPage = page{http.StatusBadRequest, "This sign-in is no longer valid",
		"It took too long, was used already, or began in another browser. Signing in also needs cookies."}
	expiredPage = page{http.StatusBadRequest, "This sign-in is no longer valid", "It took too long, or was used already."}
	refusedPage = page{http.StatusForbidden, "You were not signed in",
		"The sign-in was cancelled, or your company does not let this account use Ringlet."}
	untrustedPage     = page{http.StatusForbidden, "This sign-in could not be confirmed", askOperator}
	misconfiguredPage = page{http.StatusBadGateway, "Company sign-in is not working", askOperator}
)

// pageFor words an error of the provider.
func pageFor(err error) page {
	switch {
	case errors.Is(err, oidc.ErrUnavailable):
		return unavailablePage
	case errors.Is(err, oidc.ErrCodeRefused):
		return expiredPage
	case errors.Is(err, oidc.ErrUntrusted):
		return untrustedPage
	}
	return misconfiguredPage
}

// pageForRefusal words the error with which the provider sent the browser back.
func pageForRefusal(code string) page {
	switch code {
	case "server_error", "temporarily_unavailable":
		return unavailablePage
	case "invalid_request", "invalid_scope", "unauthorized_client", "unsupported_response_type":
		return misconfiguredPage
	}
	return refusedPage
}

// write offers the ways to get to the page next after all.
func (p page) write(req *fasthttp.RequestCtx, next string) {
	ways := `<p style="margin-top: 1rem"><a style="color: var(--accent)" href="` + html.EscapeString(next) + `">Sign in with a key</a></p>`
	if p != notSetUpPage && p.title != wrongAddressTitle {
		ways = `<a class="button" style="margin-top: 1.5rem" href="` + html.EscapeString(startURL(next)) + `">Try again</a>` + ways
	}
	if p.status == http.StatusServiceUnavailable {
		req.Response.Header.Set("Retry-After", "5")
	}
	redirect.WritePage(req, p.status, p.title, p.text, ways)
}
