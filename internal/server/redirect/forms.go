package redirect

import (
	"bytes"
	"html"
	"io"
	"mime"
	"mime/multipart"
	"net/http"

	"github.com/valyala/fasthttp"
)

// The forms have no action, so they post to the address that the visitor opened, with its query.

const (
	passwordField = "password"
	// ownField marks a post as coming from one of these forms.
	ownField  = "ringlet-form"
	formStart = `<form method="post"><input type="hidden" name="` + ownField + `" value="1">`
)

var (
	passwordPage       = newPasswordPage(http.StatusOK, "")
	noPasswordPage     = newPasswordPage(http.StatusBadRequest, "Enter the password first.")
	wrongPasswordPage  = newPasswordPage(http.StatusForbidden, "That password is wrong. Capital and small letters matter.")
	tooManyGuessesPage = newPasswordPage(http.StatusTooManyRequests, "Too many wrong passwords were tried. Wait a minute, and try again.")
	busyPage           = newPasswordPage(http.StatusServiceUnavailable, "We cannot check passwords right now. Try again in a few seconds.")

	buttonPage = renderPage(http.StatusOK, "Open this link", "It works only a limited number of times. Opening it uses one of them.",
		formStart+`<button class="button">Open the link</button></form>`)

	formOnlyPage = newPage(http.StatusMethodNotAllowed, "This link can only be opened", "It answers GET, HEAD, OPTIONS and POST requests.")
)

func newPasswordPage(status int, problem string) page {
	field := `<input id="password" name="` + passwordField + `" type="password" autocomplete="off" required autofocus`
	if problem == "" {
		field += `>`
	} else {
		field += ` aria-describedby="problem"><p id="problem" role="alert">` + html.EscapeString(problem) + `</p>`
	}
	return renderPage(status, "This link needs a password", "Ask whoever sent it to you if you do not have it.",
		formStart+`<label for="password">Password</label>`+field+`<button class="button">Continue</button></form>`)
}

// writeForm writes a page that no other site may frame, and that does not become the referrer of the click.
// Its policy has no form-action, since browsers would hold the redirect to the destination against that too.
func (p page) writeForm(ctx *fasthttp.RequestCtx) {
	p.write(ctx)
	ctx.Response.Header.Set("Content-Security-Policy", pagePolicy+"; frame-ancestors 'none'")
	ctx.Response.Header.Set("X-Frame-Options", "DENY")
	ctx.Response.Header.Set("Referrer-Policy", "no-referrer")
}

// fromOwnForm reports whether a request was posted by one of these forms. Its link may have lost its guards since.
func fromOwnForm(ctx *fasthttp.RequestCtx) bool {
	return ctx.IsPost() && postedField(ctx, ownField) != ""
}

// MayBeVisit reports whether a request has a method that opens a link, or is from the form of one.
func MayBeVisit(ctx *fasthttp.RequestCtx) bool {
	return opens(ctx) || ctx.IsOptions() || fromOwnForm(ctx)
}

// postedField returns a field of a form, or nothing. The listener has read only a small body.
// fasthttp's FormValue would also read the query, which gets logged, and would unpack a compressed body of any size.
func postedField(ctx *fasthttp.RequestCtx, name string) string {
	kind, parameters, _ := mime.ParseMediaType(string(ctx.Request.Header.ContentType())) // any other is taken as URL-encoded
	if kind != "multipart/form-data" {
		var fields fasthttp.Args
		fields.ParseBytes(ctx.PostBody())
		return string(fields.Peek(name))
	}
	parts := multipart.NewReader(bytes.NewReader(ctx.PostBody()), parameters["boundary"])
	for {
		part, err := parts.NextPart()
		if err != nil {
			return ""
		}
		if part.FormName() == name {
			value, _ := io.ReadAll(part) // one that is cut short is a wrong one
			return string(value)
		}
	}
}
