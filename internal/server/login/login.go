// Package login serves company sign-in: /-/login sends a browser to the provider, and /-/login/callback begins its session.
package login

import (
	"context"
	"fmt"
	"hash/maphash"
	"log/slog"
	"net/http"
	"net/url"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/outbound/oidc"
	"ringlet/internal/server/api"
	"ringlet/internal/service/access"
	"ringlet/internal/visitor"
)

// Path begins a sign-in, and CallbackPath is where the provider sends the browser back to.
const (
	Path         = "/-/login"
	CallbackPath = Path + "/callback"
)

const (
	// recentCookie ends just before the session that it came with. So whoever has it and signs in again has signed
	// out, and must be asked for an account: the provider would otherwise sign the last one in without a word.
	recentCookie = "ringlet_signed_in"
	recentLife   = access.PersonSessionLife - time.Minute

	// callbackTimeout bounds all the calls that finish one sign-in.
	callbackTimeout = 15 * time.Second
)

// Config has what a Handler needs.
type Config struct {
	// Provider is nil if company sign-in is not set up.
	Provider *oidc.Provider
	Sessions *access.Sessions
	// Base is the scheme and host that the provider sends browsers back to.
	Base    *url.URL
	CPU     *admission.CPU
	Proxies *visitor.Proxies
	Now     func() time.Time
	Logger  *slog.Logger
}

// Handler keeps nothing about a sign-in between its two requests.
type Handler struct {
	cfg   Config
	seats *admission.Queue
	seed  maphash.Seed
}

// New returns a Handler.
func New(cfg Config) *Handler {
	return &Handler{cfg: cfg, seats: admission.NewQueue(seats, 0), seed: maphash.MakeSeed()}
}

// StartPath returns where company sign-in starts, or "" if it is not set up.
func (h *Handler) StartPath() string {
	if h.cfg.Provider == nil {
		return ""
	}
	return Path
}

// Owns reports whether a path, as it was sent, is one of the two.
func Owns(path []byte) bool { return string(path) == Path || string(path) == CallbackPath }

// Serve answers a request whose path [Owns] accepts.
func (h *Handler) Serve(req *fasthttp.RequestCtx) {
	header := &req.Response.Header
	header.Set("Cache-Control", cdn.NoStore)
	header.Set("Referrer-Policy", "no-referrer") // the callback's address holds the code
	header.Set("X-Frame-Options", "DENY")
	switch {
	case h.cfg.Provider == nil:
		notSetUpPage.write(req, home)
	case !req.IsGet() && !req.IsHead():
		header.Set("Allow", "GET, HEAD")
		wrongMethodPage.write(req, home)
	case string(req.URI().PathOriginal()) == Path:
		h.begin(req)
	default:
		h.finish(req)
	}
}

func (h *Handler) begin(req *fasthttp.RequestCtx) {
	next := pageOrHome(string(req.QueryArgs().Peek("next")))
	if h.moveToBase(req, next) {
		return
	}
	release, ok := h.admit(req)
	if !ok {
		busyPage.write(req, next)
		return
	}
	defer release()

	started := newAttempt(next, h.cfg.Now())
	signedOut := len(req.Request.Header.Cookie(recentCookie)) > 0
	location, err := h.cfg.Provider.AuthURL(started.proof(), signedOut)
	if err != nil {
		h.fail(req, pageFor(err), next, err.Error())
		return
	}
	h.saveAttempt(req, started)
	sendTo(req, location)
}

func (h *Handler) finish(req *fasthttp.RequestCtx) {
	query := req.QueryArgs()
	started, found := h.takeAttempt(req, query.Peek("state"))
	if !found {
		h.fail(req, unknownAttemptPage, home, "the browser has no cookie for this state")
		return
	}
	next := pageOrHome(started.next)
	switch refusal := string(query.Peek("error")); {
	case refusal != "":
		cause := fmt.Sprintf("the provider answered %.50s: %.400s", refusal, query.Peek("error_description"))
		h.fail(req, pageForRefusal(refusal), next, cause)
	case !h.cfg.Now().Before(started.expires):
		h.fail(req, expiredPage, next, "it took longer than "+attemptLife.String())
	case len(query.Peek("code")) == 0:
		h.fail(req, expiredPage, next, "the callback has no code")
	default:
		h.redeem(req, string(query.Peek("code")), started.proof(), next)
	}
}

func (h *Handler) redeem(req *fasthttp.RequestCtx, code string, proof oidc.Proof, next string) {
	release, ok := h.admit(req)
	if !ok {
		busyPage.write(req, next)
		return
	}
	defer release()

	ctx, cancel := context.WithTimeout(admission.WithFlow(context.Background(), admission.Anonymous), callbackTimeout)
	defer cancel()
	person, err := h.cfg.Provider.Redeem(ctx, code, proof)
	if err != nil {
		h.fail(req, pageFor(err), next, err.Error())
		return
	}
	api.SetSessionCookie(req, h.cfg.Sessions.BeginPerson(ctx, person), access.PersonSessionLife, h.isSecure())
	h.setCookie(req, recentCookie, "1", recentLife)
	sendTo(req, next)
}

// fail logs each status under a message of its own, so that strangers' bad callbacks cannot crowd an outage out of the log.
func (h *Handler) fail(req *fasthttp.RequestCtx, shown page, next, cause string) {
	h.cfg.Logger.Warn(fmt.Sprintf("a company sign-in failed with status %d", shown.status), "cause", cause)
	shown.write(req, next)
}

func (h *Handler) isSecure() bool { return h.cfg.Base.Scheme == "https" }

// sendTo sets Location itself, because fasthttp's Redirect would rewrite the URL.
func sendTo(req *fasthttp.RequestCtx, location string) {
	req.Response.Header.Set("Location", location)
	req.SetStatusCode(http.StatusFound)
}
