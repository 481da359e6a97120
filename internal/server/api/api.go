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
	"net/url"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/go-json-experiment/json"
	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/access"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/bulk"
	"ringlet/internal/service/certificates"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges"
	"ringlet/internal/service/history"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/service/move"
	"ringlet/internal/service/probes"
	"ringlet/internal/service/stats"
	"ringlet/internal/service/tags"
	"ringlet/internal/service/topology"
	"ringlet/internal/service/webhooks"
	"ringlet/internal/transfer/upload"
	"ringlet/internal/visitor"
)

const (
	maxBodyBytes   = 64 << 10
	maxBatchBytes  = 10 << 20
	requestTimeout = 25 * time.Second
)

// Config holds the API's collaborators. All are required.
type Config struct {
	Links     *links.Service
	Stats     *stats.Service
	Tags      *tags.Service
	Uploads   *upload.Service
	Topology  *topology.Service
	Jobs      *jobs.Service
	Bulk      *bulk.Service
	History   *history.Service
	Edges     *edges.Service
	Webhooks  *webhooks.Service
	Move      *move.Service
	Backups   *backup.Service
	Domains   *domains.Set
	Probes    *probes.Service
	Blocklist *blocklist.List
	Guard     *access.Guard
	Sessions  *access.Sessions
	Meter     *access.Meter
	CPU       *admission.CPU
	// Certificates is nil on a server that orders none.
	Certificates *certificates.Service
	// FailedLogins may be nil.
	FailedLogins *access.Throttle
	Proxies      *visitor.Proxies
	// Ready fails while the node is stopping, but not when its store is down: cached links still redirect then.
	Ready func(ctx context.Context) error
	// RegionHealth fails when visitors would be better served by another region.
	RegionHealth func(ctx context.Context) error
	// Follow answers a visit, for the textbook spellings of a short link.
	Follow func(ctx *fasthttp.RequestCtx, code string)
	// FollowGuarded answers such a request of another method, if its link has a password or a click limit.
	FollowGuarded func(ctx *fasthttp.RequestCtx, code string) (answered bool)
	// Observe is told of each finished call of an operation.
	Observe func(operation string, status int, took time.Duration)
	// HTTPS is where the API is if the server has a plain port beside that, and otherwise nil.
	HTTPS *url.URL
	// SignInURL is where company sign-in starts, or empty.
	SignInURL string
	// These are the server's settings that the web app tells of.
	DefaultTTL, DeletedFor, CDNTTL time.Duration
	CDNPurge                       bool

	Now     func() time.Time
	Version string
	Logger  *slog.Logger
}

// API handles the paths that [Owns] reports.
type API struct {
	cfg    Config
	router *router
	huma   huma.API
	seats  *admission.Queue
	// arriving has the calls that stream a file.
	arriving *admission.Queue
	shed     atomic.Uint64
}

// New returns the API with all its routes.
func New(cfg Config) *API {
	a := &API{cfg: cfg, router: &router{}, seats: admission.NewQueue(seats, spareSeats)}
	a.arriving = admission.NewQueue(filesArriving, sparesArriving)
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
	a.describeOptionals()
	a.registerCreate()
	a.registerLinks()
	a.registerTrials()
	a.registerQR()
	a.registerStats()
	a.registerTagList()
	a.registerTagEdit()
	a.registerRecipients()
	a.registerCampaign()
	a.registerWarming()
	a.registerJobs()
	a.registerHistory()
	a.registerAudit()
	a.registerWorkspaces()
	a.registerKeys()
	a.registerWebhooks()
	a.registerSession()
	a.registerDomains()
	a.registerProbes()
	a.registerBlocklist()
	a.registerRing()
	a.registerMove()
	a.registerBackup()
	a.registerHealth()
	a.registerDocument()
	return a
}

// Owns reports whether a path is the API's rather than a short link.
func Owns(path []byte) bool {
	return bytes.HasPrefix(path, []byte("/api/")) || bytes.HasPrefix(path, []byte("/-/")) || string(path) == "/api"
}

// Serve answers one request.
func (a *API) Serve(req *fasthttp.RequestCtx) {
	path := string(req.URI().PathOriginal())
	if code, ok := a.router.textbookCode(path); ok && a.follow(req, code) {
		return
	}
	path = a.router.namedPath(req)
	route, allowed := a.router.find(string(req.Method()), path)
	if a.needsHTTPS(req, route) {
		RefusePlain(req, visitor.NeedsHTTPS(req, a.cfg.HTTPS))
		return
	}
	if route != nil {
		refuse := func(err error) { WriteError(req, err) }
		a.call(req, route.op, refuse, func() error { return a.serveRoute(req, route, path) })
		return
	}
	var err error
	if strings.HasPrefix(path, "/api") {
		_, err = a.identify(req)
	}
	switch {
	case err != nil:
		WriteError(req, err)
	case len(allowed) > 0:
		req.Response.Header.Set("Allow", strings.Join(allowed, ", "))
		writeProblem(req, http.StatusMethodNotAllowed, "this route answers "+strings.Join(allowed, ", "))
	default:
		writeProblem(req, http.StatusNotFound, "there is no such route; "+documentPath+" lists them")
	}
}

// follow answers a visit by a textbook spelling, and reports whether the request was one.
func (a *API) follow(req *fasthttp.RequestCtx, code string) bool {
	if req.IsGet() || req.IsHead() {
		a.cfg.Follow(req, code)
		return true
	}
	return (req.IsPost() || req.IsOptions()) && a.cfg.FollowGuarded(req, code)
}

// call has refuse answer the error or panic of serve, and counts the call.
func (a *API) call(req *fasthttp.RequestCtx, op *huma.Operation, refuse func(error), serve func() error) {
	began := time.Now()
	defer func() {
		if cause := recover(); cause != nil {
			a.cfg.Logger.Error("a handler panicked",
				"operation", op.OperationID, "err", fmt.Sprint(cause), "stack", string(debug.Stack()))
			refuse(newProblem(http.StatusInternalServerError, "the server hit a bug, which its log describes"))
		}
		if req.Response.StatusCode() == http.StatusServiceUnavailable && req.Response.Header.Peek("Retry-After") == nil {
			req.Response.Header.Set("Retry-After", "2")
		}
		a.cfg.Observe(op.OperationID, req.Response.StatusCode(), time.Since(began))
	}()
	if err := serve(); err != nil {
		refuse(err)
	}
}

// serveRoute returns an error if the call is refused before its handler.
func (a *API) serveRoute(req *fasthttp.RequestCtx, route *route, path string) error {
	caller, err := a.authorize(req, route.op)
	if err != nil {
		return err
	}
	return a.run(req, route.op, caller, func(ctx context.Context) error {
		ctx = context.WithValue(ctx, callContextKey{}, callContext{req: req, caller: caller})
		route.handle(&exchange{req: req, ctx: ctx, route: route, path: path})
		return nil
	})
}

// run calls handle once a call is admitted, has its body, and is within its key's rate. caller is nil on a public route.
func (a *API) run(req *fasthttp.RequestCtx, op *huma.Operation, caller *access.Principal, handle func(context.Context) error) error {
	flow := flowOf(caller, op)
	admit, timeout := a.admit, requestTimeout
	streams := sendsFile(req, op)
	if streams {
		admit, timeout = a.admitFile, fileTimeout
	}
	release, err := admit(req, op, flow)
	if err != nil {
		return err
	}
	if caller == nil {
		defer release() // or strangers who read slowly could keep people from signing in
	} else {
		listener.AfterAnswer(req, release)
	}
	if !streams {
		if err := listener.ReadBody(req, bodyLimit(op)); err != nil {
			return bodyProblem(err)
		}
	}

	ctx, cancel := context.WithTimeout(a.cfg.CPU.WithTask(context.Background(), flow, firstTurn), timeout)
	defer cancel()
	endWrite, err := a.beginWrite(ctx, req, op)
	if err != nil {
		return err
	}
	defer endWrite()
	if caller != nil && op.Metadata[unmeteredData] == nil {
		if err := a.cfg.Meter.Admit(ctx, caller); err != nil {
			return err
		}
	}
	req.Response.Header.Set("Cache-Control", cdn.NoStore)
	req.Response.Header.Set("X-Content-Type-Options", "nosniff")
	return handle(ctx)
}

func bodyProblem(err error) *problem {
	status, detail := listener.Explain(err)
	if status == http.StatusRequestEntityTooLarge {
		detail += fmt.Sprintf(" of %d KiB, or %d MiB for a batch, or %d KiB to sign in",
			maxBodyBytes>>10, maxBatchBytes>>20, listener.SmallBody>>10)
	}
	return newProblem(status, detail)
}

// Refuse answers a request that could not be read.
func Refuse(ctx *fasthttp.RequestCtx, status int, detail string) { writeProblem(ctx, status, detail) }
