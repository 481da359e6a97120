package shlink

import (
	"errors"
	"fmt"
	"maps"
	"net/http"
	"strings"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"ringlet/internal/server/api"
)

// problem is an error as Shlink writes it. The type and title are Shlink's, and the detail is Ringlet's own.
type problem struct {
	status              int
	kind, title, detail string
	// more has the members that its type adds.
	more       object
	retryAfter string
}

func (p *problem) Error() string { return p.detail }

func newProblem(status int, kind, title, detail string) *problem {
	return &problem{kind: "https://shlink.io/api/error/" + kind, title: title, status: status, detail: detail, more: object{}}
}

// plainProblem is for an error that Shlink has no type for.
func plainProblem(status int, detail string) *problem {
	return &problem{kind: "about:blank", title: http.StatusText(status), status: status, detail: detail, more: object{}}
}

// with adds a member, unless its value is the empty string.
func (p *problem) with(name string, value any) *problem {
	if value != "" {
		p.more[name] = value
	}
	return p
}

func invalidData(detail string, elements ...string) *problem {
	return newProblem(http.StatusBadRequest, "invalid-data", "Invalid data", detail).with("invalidElements", elements)
}

func invalidf(field, format string, args ...any) *problem {
	return invalidData(field+": "+fmt.Sprintf(format, args...), field)
}

func (p *problem) write(req *fasthttp.RequestCtx) {
	req.ResetBody()
	req.SetStatusCode(p.status)
	req.SetContentType("application/problem+json")
	if p.retryAfter != "" {
		req.Response.Header.Set("Retry-After", p.retryAfter)
	}
	body := object{"type": p.kind, "title": p.title, "status": p.status, "detail": p.detail}
	maps.Copy(body, p.more)
	_ = json.MarshalWrite(req, body, json.Deterministic(true), jsontext.AllowInvalidUTF8(true)) // writes to memory
}

// explain returns Shlink's answer to any error of a call.
func (c *call) explain(err error, r *route, hasKey bool) *problem {
	if p, ok := errors.AsType[*problem](err); ok {
		return p
	}
	own, retryAfter := c.API.Explain(err)
	switch status := own.Status; {
	case status == http.StatusUnauthorized && hasKey:
		return newProblem(status, "invalid-api-key", "Invalid API key", own.Detail)
	case status == http.StatusUnauthorized:
		p := newProblem(status, "missing-authentication", "Invalid authorization", own.Detail)
		if r.path == shortenPath {
			return p.with("param", api.KeyParameter)
		}
		return p.with("expectedHeaders", []string{api.KeyHeader})
	case status == http.StatusForbidden && r.path == "/tags" && r.traits&writes != 0:
		return newProblem(status, "forbidden-tag-operation", "Forbidden tag operation", own.Detail)
	case (status == http.StatusNotFound || status == http.StatusGone) && c.code != "":
		return c.noSuchShortURL(own.Detail)
	case status == http.StatusUnprocessableEntity:
		return invalidField(own.Detail)
	case status == http.StatusInternalServerError:
		return newProblem(status, "internal-server-error", own.Title, own.Detail)
	}
	p := plainProblem(own.Status, own.Detail).with("reason", own.Reason)
	p.retryAfter = retryAfter
	return p
}

func (c *call) noSuchShortURL(detail string) *problem {
	p := newProblem(http.StatusNotFound, "short-url-not-found", "Short URL not found", detail)
	return p.with("shortCode", c.code).with("domain", string(c.req.QueryArgs().Peek("domain")))
}

// invalidField puts Shlink's name for a field into a service's refusal, which starts with Ringlet's.
func invalidField(detail string) *problem {
	theirs := map[string]string{
		"longUrl": "longUrl", "title": "title", "tags": "tags", "domain": "domain", "alias": "customSlug", "startsAt": "validSince",
		"expiresAt": "validUntil", "maxClicks": "maxVisits", "rootUrl": "baseUrlRedirect", "notFoundUrl": "invalidShortUrlRedirect",
	}
	field, why, _ := strings.Cut(detail, ": ")
	switch {
	case theirs[field] != "":
		return invalidf(theirs[field], "%s", why)
	case strings.HasPrefix(field, "rules"):
		return invalidData(detail, "redirectRules")
	}
	return invalidData(detail)
}
