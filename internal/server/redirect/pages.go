package redirect

import (
	_ "embed"
	"html"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
)

//go:embed page.html
var pageHTML string

// page is an answer in HTML. It never holds text from a request.
type page struct {
	status int
	body   []byte
}

const pagePolicy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"

const askForAnother = "Ask whoever sent it to you for a new one."

var (
	unknownPage    = notFoundPage("Check that you copied all of it. Capital and small letters matter.")
	notStartedPage = newPage(http.StatusNotFound, "This link has not started yet", "Keep it, and open it again later.")
	limitedPage    = newPage(http.StatusTooManyRequests, "Please try again",
		"Too many links that do not exist were opened from your network. Check this one, and reload the page in a few seconds.")
	unavailablePage = newPage(http.StatusServiceUnavailable, "Please try again",
		"We cannot look this link up right now. Reload the page in a few seconds.")
	wrongMethodPage   = newPage(http.StatusMethodNotAllowed, "This link can only be opened", "It answers GET and HEAD requests.")
	domainRemovedPage = newPage(http.StatusGone, "Links on this domain no longer work", askForAnother)
	gonePages         = map[link.Outcome]page{
		link.Expired:  newPage(http.StatusGone, "This link has expired", askForAnother),
		link.UsedUp:   newPage(http.StatusGone, "This link has been used up", "It has been opened as often as it may be. "+askForAnother),
		link.Disabled: newPage(http.StatusGone, "This link has been turned off", askForAnother),
		link.Deleted:  newPage(http.StatusGone, "This link has been removed", askForAnother),
		link.Blocked:  newPage(http.StatusGone, "This link has been blocked", "The site that it leads to is not allowed here."),
	}
)

func notFoundPage(text string) page { return newPage(http.StatusNotFound, "Link not found", text) }

// continueQuery, after the address of a preview, asks to go where it shows.
const continueQuery = "continue"

// previewPage leads on through its own address, and not the link's: a browser or a CDN may
// have kept the link's redirect, which would go uncounted, and perhaps to an earlier destination.
func previewPage(location string) page {
	return renderPage(http.StatusOK, "Where this link leads", "Check the address before you go on.",
		`<p class="destination" tabindex="0">`+html.EscapeString(location)+`</p>`+
			`<a class="button" href="?`+continueQuery+`" rel="nofollow noreferrer">Continue</a>`)
}

func newPage(status int, title, text string) page { return renderPage(status, title, text, "") }

func renderPage(status int, title, text, markup string) page {
	fill := strings.NewReplacer("{{title}}", html.EscapeString(title), "{{text}}", html.EscapeString(text), "{{extra}}", markup)
	return page{status: status, body: []byte(fill.Replace(pageHTML))}
}

func (p page) write(ctx *fasthttp.RequestCtx) {
	ctx.SetStatusCode(p.status)
	ctx.SetContentType("text/html; charset=utf-8")
	ctx.Response.Header.Set("Cache-Control", cdn.NoStore)
	ctx.Response.Header.Set("Content-Security-Policy", pagePolicy)
	ctx.Response.SetBodyRaw(p.body)
}
