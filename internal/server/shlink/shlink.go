// Package shlink serves Shlink's REST API under /rest, over the same services as Ringlet's own.
package shlink

import (
	"bytes"
	"cmp"
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/valyala/fasthttp"

	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/api"
	"ringlet/internal/service/access"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/links"
	"ringlet/internal/service/stats"
	"ringlet/internal/service/tags"
)

// Config holds a handler's collaborators. All are required.
type Config struct {
	// API checks, admits and counts each call.
	API     *api.API
	Links   *links.Service
	Stats   *stats.Service
	Tags    *tags.Service
	Domains *domains.Set
	// Health fails while the store does.
	Health func(ctx context.Context) error
	Now    func() time.Time
}

// Handler answers the paths that [Owns] reports.
type Handler struct {
	cfg    Config
	routes []route
}

// New returns a handler.
func New(cfg Config) *Handler { return &Handler{cfg: cfg, routes: routes()} }

// Owns reports whether a path is this API's.
func Owns(path []byte) bool {
	return bytes.HasPrefix(path, []byte("/rest/")) || string(path) == "/rest"
}

// NeedsKey reports whether a request is for this API, and succeeds only with a key.
func NeedsKey(req *fasthttp.RequestCtx) bool {
	return Owns(req.Path()) && !req.IsOptions() && routePath(req) != healthPath
}

// AllowAnyOrigin lets a script of any site read the answer. That is safe because no cookie counts here.
func AllowAnyOrigin(req *fasthttp.RequestCtx) {
	req.Response.Header.Set("Access-Control-Allow-Origin", "*")
	req.Response.Header.Set("Access-Control-Expose-Headers", "Retry-After")
}

// call is one admitted request.
type call struct {
	*Config
	req *fasthttp.RequestCtx
	// caller is nil on the health route.
	caller *access.Principal
	// code is the short code in the path, if there is one.
	code  string
	query *fields
}

// Serve answers one request.
func (h *Handler) Serve(req *fasthttp.RequestCtx) {
	AllowAnyOrigin(req)
	req.Response.Header.Set("Cache-Control", cdn.NoStore)
	path := routePath(req)
	isProbe := path == healthPath && !req.IsOptions() && !api.HasKey(req)
	if !isProbe && h.cfg.API.RefusedAsPlain(req) {
		return
	}
	found, code, allowed := h.find(string(req.Method()), path)
	switch {
	case found != nil:
		h.run(req, found, code)
	case req.IsOptions():
		answerPreflight(req)
	case len(allowed) > 0:
		req.Response.Header.Set("Allow", strings.Join(allowed, ", "))
		plainProblem(http.StatusMethodNotAllowed, "this route answers "+strings.Join(allowed, ", ")).write(req)
	default:
		newProblem(http.StatusNotFound, "not-found", "Not Found", "Shlink's API has no such route").write(req)
	}
}

func answerPreflight(req *fasthttp.RequestCtx) {
	head := &req.Response.Header
	head.SetStatusCode(http.StatusNoContent)
	head.Set("Access-Control-Allow-Methods", "GET,POST,PUT,PATCH,DELETE")
	head.SetBytesV("Access-Control-Allow-Headers", req.Request.Header.Peek("Access-Control-Request-Headers"))
	head.Set("Access-Control-Max-Age", "3600")
}

func (h *Handler) run(req *fasthttp.RequestCtx, r *route, code string) {
	c := &call{Config: &h.cfg, req: req, code: code}
	run := api.Call{
		Operation: "shlink" + r.name, Needs: r.needs, Writes: r.traits&writes != 0, Walks: r.traits&walks != 0,
		Key: string(req.Request.Header.Peek(api.KeyHeader)), KeyPlace: "the header " + api.KeyHeader,
	}
	if r.path == shortenPath {
		run.Key = cmp.Or(string(req.QueryArgs().Peek(api.KeyParameter)), run.Key)
		run.KeyPlace = "the parameter " + api.KeyParameter
		req.QueryArgs().Del(api.KeyParameter)
	}
	run.Refuse = func(err error) { c.explain(err, r, run.Key != "").write(req) }
	run.Handle = func(ctx context.Context, caller *access.Principal, body io.Writer) error {
		c.caller = caller
		c.query = formFields(req.QueryArgs())
		answer, err := r.handle(c, ctx)
		if err != nil {
			return err
		}
		return writeAnswer(req, body, answer)
	}
	h.cfg.API.Run(req, run)
}

// object is a JSON object in an answer.
type object = map[string]any

// writeAnswer sends nil as 204, a string as text, and anything else as JSON.
func writeAnswer(req *fasthttp.RequestCtx, body io.Writer, answer any) error {
	switch answer := answer.(type) {
	case nil:
		req.SetStatusCode(http.StatusNoContent)
		return nil
	case string:
		req.SuccessString("text/plain", answer)
		return nil
	case health:
		req.SetContentType("application/health+json")
	default:
		req.SetContentType("application/json")
	}
	return json.MarshalWrite(body, answer, json.Deterministic(true), jsontext.AllowInvalidUTF8(true))
}

// shlinkVersion is the release of Shlink whose API is served. Clients choose their features by it.
const shlinkVersion = "5.0.0"

type health struct {
	Status  string `json:"status"`
	Version string `json:"version"`
	Links   object `json:"links"`
	Server  string `json:"server"`
}

func (c *call) health(ctx context.Context) (any, error) {
	about := object{"about": "https://shlink.io", "project": "https://github.com/shlinkio/shlink"}
	answer := health{Status: "pass", Version: shlinkVersion, Links: about, Server: "Ringlet"}
	if c.Health(ctx) != nil {
		answer.Status = "fail"
		c.req.SetStatusCode(http.StatusServiceUnavailable)
	}
	return answer, nil
}
