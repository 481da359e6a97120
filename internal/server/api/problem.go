package api

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
)

const problemType = "application/problem+json"

var statusOfKind = map[error]int{
	link.ErrInvalid:   http.StatusUnprocessableEntity,
	link.ErrTooLarge:  http.StatusRequestEntityTooLarge,
	link.ErrNotFound:  http.StatusNotFound,
	link.ErrGone:      http.StatusGone,
	link.ErrConflict:  http.StatusConflict,
	link.ErrStale:     http.StatusPreconditionFailed,
	link.ErrForbidden: http.StatusForbidden,
	link.ErrLimited:   http.StatusTooManyRequests,
	link.ErrNoSpace:   http.StatusInsufficientStorage,
}

// problem is an error with what huma needs to answer it.
type problem struct {
	wire.Problem
	headers http.Header
}

func newProblem(status int, detail string) *problem {
	detail = strings.ToValidUTF8(detail, "?")
	return &problem{Problem: wire.Problem{Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: detail}}
}

// GetStatus implements [huma.StatusError].
func (p *problem) GetStatus() int { return p.Status }

// GetHeaders implements [huma.HeadersError].
func (p *problem) GetHeaders() http.Header { return p.headers }

// ContentType implements [huma.ContentTypeFilter].
func (p *problem) ContentType(string) string { return problemType }

func writeProblem(ctx *fasthttp.RequestCtx, status int, detail string) {
	newProblem(status, detail).write(ctx)
}

func (p *problem) write(ctx *fasthttp.RequestCtx) {
	ctx.ResetBody()
	ctx.SetStatusCode(p.Status)
	ctx.SetContentType(problemType)
	ctx.Response.Header.Set("Cache-Control", cdn.NoStore)
	for name := range p.headers {
		ctx.Response.Header.Set(name, p.headers.Get(name))
	}
	_ = json.MarshalWrite(ctx, p, jsontext.AllowInvalidUTF8(true)) // writes to memory
}

// WriteError answers an error, and reports whether its cause belongs in the log.
func WriteError(ctx *fasthttp.RequestCtx, err error) (internal bool) {
	p, internal := problemOf(err)
	p.write(ctx)
	return internal
}

// problemOf returns the answer to an error, and whether the error was the
// server's own, with a cause that belongs in the log and not in the answer.
func problemOf(err error) (p *problem, internal bool) {
	if p, ok := errors.AsType[*problem](err); ok {
		return p, false
	}
	if known, ok := errors.AsType[*link.Error](err); ok {
		p = newProblem(cmp.Or(statusOfKind[known.Kind], http.StatusServiceUnavailable), known.Detail)
		p.Reason, p.Workspace = known.Reason, known.Workspace
		if p.Status == http.StatusTooManyRequests || known.RetryAfter > 0 {
			seconds := max((known.RetryAfter.Milliseconds()+999)/1000, 1)
			p.headers = http.Header{"Retry-After": {strconv.FormatInt(seconds, 10)}}
		}
		return p, p.Status >= http.StatusInternalServerError && p.Reason != wire.ReasonReadOnly
	}
	return newProblem(http.StatusServiceUnavailable,
		"the store did not answer, so a change may or may not have been made; try again, with an Idempotency-Key for a create"), true
}

// fail logs an error that is the server's own, and returns the answer to it.
func (a *API) fail(err error) error {
	p, internal := problemOf(err)
	if internal {
		a.cfg.Logger.Warn("an API call failed", "status", p.Status, "err", err)
	}
	return p
}

// explainHumaError turns huma's own refusals, of parameters and empty bodies,
// into a problem whose detail names the cause.
func explainHumaError(_ huma.Context, _ string, v any) (any, error) {
	model, ok := v.(*huma.ErrorModel)
	if !ok {
		return v, nil
	}
	var causes []string
	for _, cause := range model.Errors {
		_, name, _ := strings.Cut(cause.Location, ".")
		causes = append(causes, name+": "+cause.Message)
	}
	if len(causes) == 0 {
		causes = []string{model.Detail}
	}
	return newProblem(model.Status, strings.Join(causes, "; ")), nil
}
