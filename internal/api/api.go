// Package api serves the JSON API and the health routes, and describes them in
// OpenAPI from the same definitions.
package api

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"runtime/debug"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"ringlet/idgen"
	"ringlet/internal/access"
	"ringlet/internal/cluster"
	"ringlet/internal/shorten"
)

const (
	maxBodyBytes   = 64 << 10
	maxBatchBytes  = 10 << 20
	requestTimeout = 25 * time.Second
)

// Config holds the API's collaborators. All are required.
type Config struct {
	Links   *shorten.Service
	Guard   *access.Guard
	Health  Health
	Cluster *cluster.Cluster
	// Minted returns what a code holds, and the region that may have minted it.
	Minted func(code string) (id idgen.ID, region string, ok bool)
	// SetDrained makes a region fail its health check, or pass it again.
	SetDrained func(ctx context.Context, region string, drained bool) error
	// Follow answers a visit, for the textbook spellings of a short link.
	Follow func(ctx *fasthttp.RequestCtx, code string)
	// Observe is told of each finished call of an operation.
	Observe func(operation string, status int, took time.Duration)
	// BaseURL has no trailing slash, and Domain is its host.
	BaseURL, Domain string
	Version         string
	Logger          *slog.Logger
}

// API handles the paths that [Owns] reports.
type API struct {
	cfg    Config
	router *router
	huma   huma.API
}

// New returns the API with all its routes.
func New(cfg Config) *API {
	a := &API{cfg: cfg, router: &router{}}
	format := huma.Format{
		Marshal:   func(w io.Writer, v any) error { return json.MarshalWrite(w, v) },
		Unmarshal: func(data []byte, v any) error { return v.(json.Unmarshaler).UnmarshalJSON(data) },
	}
	a.huma = huma.NewAPI(huma.Config{
		OpenAPI:       newDocument(cfg.Version),
		Formats:       map[string]huma.Format{"application/json": format, "json": format},
		DefaultFormat: "application/json",
		Transformers:  []huma.Transformer{explainHumaError},
	}, a.router)
	a.registerCreate()
	a.registerLinks()
	a.registerRing()
	a.registerRegions()
	a.registerHealth()
	a.registerDocument()
	return a
}

// Owns reports whether a path is the API's rather than a short link.
func Owns(path []byte) bool {
	return bytes.HasPrefix(path, []byte("/api/")) || bytes.HasPrefix(path, []byte("/-/")) || string(path) == "/api"
}

// Serve answers one request.
func (a *API) Serve(ctx *fasthttp.RequestCtx) {
	path := string(ctx.URI().PathOriginal())
	if code, ok := textbookCode(path); ok && (ctx.IsGet() || ctx.IsHead()) {
		a.cfg.Follow(ctx, code)
		return
	}
	route, allowed := a.router.find(string(ctx.Method()), path)
	caller, known := a.authenticate(&ctx.Request.Header)
	switch {
	case !known && (route != nil && needsKey(route.op) || route == nil && strings.HasPrefix(path, "/api")):
		a.refuseKey(ctx)
	case route != nil:
		a.call(ctx, route, path, caller)
	case len(allowed) > 0:
		ctx.Response.Header.Set("Allow", strings.Join(allowed, ", "))
		writeProblem(ctx, http.StatusMethodNotAllowed, "this route answers "+strings.Join(allowed, ", "))
	default:
		writeProblem(ctx, http.StatusNotFound, "there is no such route; "+documentPath+" lists them")
	}
}

type callerKey struct{}

func workspace(ctx context.Context) string { return ctx.Value(callerKey{}).(access.Caller).Workspace }

func (a *API) call(req *fasthttp.RequestCtx, route *route, path string, caller access.Caller) {
	began := time.Now()
	// Not derived from req, which is cancelled when a graceful stop begins.
	ctx, cancel := context.WithTimeout(context.WithValue(context.Background(), callerKey{}, caller), requestTimeout)
	defer func() {
		cancel()
		if cause := recover(); cause != nil {
			a.cfg.Logger.Error("a handler panicked", "operation", route.op.OperationID, "err", fmt.Sprint(cause), "stack", string(debug.Stack()))
			writeProblem(req, http.StatusInternalServerError, "the server hit a bug, which its log describes")
		}
		if req.Response.StatusCode() == http.StatusServiceUnavailable {
			req.Response.Header.Set("Retry-After", "2")
		}
		a.cfg.Observe(route.op.OperationID, req.Response.StatusCode(), time.Since(began))
	}()
	req.Response.Header.Set("Cache-Control", "no-store")
	route.handle(&exchange{req: req, ctx: ctx, route: route, path: path})
}

func (a *API) authenticate(head *fasthttp.RequestHeader) (access.Caller, bool) {
	scheme, key, _ := strings.Cut(string(head.Peek("Authorization")), " ")
	if !strings.EqualFold(scheme, "Bearer") {
		return access.Caller{}, false
	}
	return a.cfg.Guard.Authenticate(strings.TrimSpace(key))
}

func (a *API) refuseKey(ctx *fasthttp.RequestCtx) {
	ctx.Response.Header.Set("WWW-Authenticate", "Bearer")
	writeProblem(ctx, http.StatusUnauthorized, "the API key is missing or wrong; send it in the header Authorization: Bearer KEY")
}

// BodyLimit returns the most that a request's body may hold. Only a caller
// with a key may make the server take in a whole batch.
func (a *API) BodyLimit(head *fasthttp.RequestHeader) int {
	if isBatch(head) {
		if _, known := a.authenticate(head); known {
			return maxBatchBytes
		}
	}
	return maxBodyBytes
}

// Refuse answers a request that could not be read.
func (a *API) Refuse(ctx *fasthttp.RequestCtx, status int, detail string) {
	if status == http.StatusRequestEntityTooLarge {
		if head := &ctx.Request.Header; isBatch(head) && a.BodyLimit(head) < maxBatchBytes {
			a.refuseKey(ctx)
			return
		}
		// Both limits are named, because the head is lost when chunks overflow.
		detail += fmt.Sprintf(" of %d KiB, or %d MiB for a batch sent with a valid key", maxBodyBytes>>10, maxBatchBytes>>20)
	}
	writeProblem(ctx, status, detail)
}

func isBatch(head *fasthttp.RequestHeader) bool {
	path, _, _ := bytes.Cut(head.RequestURI(), []byte("?"))
	return bytes.HasSuffix(path, []byte(batchPath))
}

// textbookCode returns the code in /api/v1/{code} or /api/urls/{code}, unless
// it is one of the API's own names, now or to come.
func textbookCode(path string) (string, bool) {
	if code, ok := strings.CutPrefix(path, "/api/urls/"); ok {
		return unescape(code), code != "shorten"
	}
	code, ok := strings.CutPrefix(path, "/api/v1/")
	switch first, _, _ := strings.Cut(code, "/"); first {
	case "", "links", "data", "tags", "keys", "imports", "domains", "blocklist", "usage", "ring":
		return "", false
	}
	return unescape(code), ok
}
