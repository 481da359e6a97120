package redirect

import (
	_ "embed"
	"html"
	"net/http"
	"strings"

	"github.com/valyala/fasthttp"

	"ringlet/internal/resolve"
)

//go:embed page.html
var pageHTML string

// page is rendered once, and never holds anything from a request.
type page struct {
	status int
	body   []byte
}

type pages struct {
	home, unknown, unavailable, wrongMethod page
	gone                                    map[resolve.Outcome]page
}

func newPages() pages {
	const ask = "Ask whoever sent it to you for a new one."
	return pages{
		home:        newPage(http.StatusOK, "This is a link shortener", "Short links on this site lead to other pages. If you expected one, check that you copied all of it."),
		unknown:     newPage(http.StatusNotFound, "Link not found", "Check that you copied all of it. Capital and small letters matter."),
		unavailable: newPage(http.StatusServiceUnavailable, "Please try again", "We cannot look this link up right now. Reload the page in a few seconds."),
		wrongMethod: newPage(http.StatusMethodNotAllowed, "This link can only be opened", "Short links answer GET and HEAD requests."),
		gone: map[resolve.Outcome]page{
			resolve.Expired:  newPage(http.StatusGone, "This link has expired", ask),
			resolve.Disabled: newPage(http.StatusGone, "This link has been turned off", ask),
			resolve.Deleted:  newPage(http.StatusGone, "This link has been removed", ask),
		},
	}
}

func newPage(status int, title, text string) page {
	fill := strings.NewReplacer("{{title}}", html.EscapeString(title), "{{text}}", html.EscapeString(text))
	return page{status: status, body: []byte(fill.Replace(pageHTML))}
}

func (p page) write(ctx *fasthttp.RequestCtx) {
	ctx.SetStatusCode(p.status)
	ctx.SetContentType("text/html; charset=utf-8")
	ctx.Response.Header.Set("Cache-Control", "no-store")
	ctx.Response.Header.Set("Content-Security-Policy", "default-src 'none'; style-src 'unsafe-inline'; img-src data:")
	ctx.Response.SetBodyRaw(p.body)
}
