// Package redirect answers visitors: a redirect, or a page that says why not.
package redirect

import (
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/valyala/fasthttp"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/outbound/cdn"
	"ringlet/internal/server/listener"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/passwords"
	"ringlet/internal/service/resolve"
	"ringlet/internal/visitor"
)

// Mends knows the edits of whole tags that hold before their links are rewritten.
type Mends interface {
	// MayMend reports whether a mend covers a link. It allocates nothing.
	MayMend(label *link.Label, mark int64) bool
	MendedTarget(r link.Record, mark int64) (target link.Target, changed bool)
}

// Domains finds the domain of a request. See [domains.Hosts.ForHost].
type Domains interface {
	ForHost(host []byte) *domains.Domain
}

// Origin answers the visits that an edge cannot.
type Origin interface {
	// Mending reports whether a mend covers a link. It allocates nothing.
	Mending(label *link.Label, mark int64) bool
	// PassVisit has the origin answer a request.
	PassVisit(ctx *fasthttp.RequestCtx)
}

// ErrAskOrigin is from an edge's store, for a link that only the origin can judge.
var ErrAskOrigin = errors.New("only the origin can answer")

// Config holds a handler's collaborators and settings.
type Config struct {
	Resolver *resolve.Resolver
	Domains  Domains
	Clicks   *clicks.Counter
	// A node has these three. An edge has an Origin in their place.
	Mends     Mends
	Limits    Limits
	Passwords *passwords.Checker
	Origin    Origin
	// CPU admits the visits that the cache cannot answer.
	CPU     *admission.CPU
	Sources visitor.Sources
	Env     link.Env
	// HTTPS is the default domain's origin over TLS if the server has a plain port beside that, and otherwise nil.
	HTTPS *url.URL
	// UnknownPerMinute is how many unknown codes one address may ask for at full speed. Zero is no limit.
	UnknownPerMinute int
	Logger           *slog.Logger
}

// Handler serves short links. A cached redirect allocates nothing.
type Handler struct {
	cfg    Config
	finder finder

	redirects, unknown, gone, limited, unavailable, shed atomic.Uint64
}

// New returns a handler.
func New(cfg Config) *Handler {
	return &Handler{cfg: cfg, finder: newFinder(&cfg)}
}

// Stats counts visits by their answer.
type Stats struct {
	Redirects, Unknown, Gone, Limited, Unavailable uint64
	// Shed are the Unavailable ones that were turned away in an overload.
	Shed uint64
}

// Stats returns the current figures.
func (h *Handler) Stats() Stats {
	return Stats{h.redirects.Load(), h.unknown.Load(), h.gone.Load(), h.limited.Load(), h.unavailable.Load(), h.shed.Load()}
}

// Serve answers a request for /{code}.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx) {
	code := codeOf(ctx)
	domain := h.cfg.Domains.ForHost(ctx.Host())
	switch {
	case code == "robots.txt" && opens(ctx):
		// Crawlers and previews must be free to follow links.
		ctx.Response.Header.Set("Cache-Control", cdn.NoStore)
		ctx.Success("text/plain; charset=utf-8", []byte("User-agent: *\nDisallow: /api/\nDisallow: /-/\n"))
	case h.namesAppFile(domain, code):
		h.serveAppFile(ctx, domain, code)
	case code != "" || domain.Removed:
		h.Follow(ctx, code)
	case opens(ctx):
		h.serveRoot(ctx, domain)
	default:
		h.refuseMethod(ctx)
	}
}

// serveRoot does not show a brand's visitors the sign-in page unless the domain asks for that.
func (h *Handler) serveRoot(ctx *fasthttp.RequestCtx, domain *domains.Domain) {
	switch {
	case domain.RootURL != "":
		writePlainRedirect(ctx, domain.RootURL)
	case domain.ID == link.DefaultDomain:
		writePlainRedirect(ctx, domains.AppPath)
	default:
		h.writeUnknown(ctx, domain)
	}
}

// opens reports whether a request has a method that every link answers.
func opens(ctx *fasthttp.RequestCtx) bool { return ctx.IsGet() || ctx.IsHead() }

// codeOf returns the path without its slash. The string points into the request.
func codeOf(ctx *fasthttp.RequestCtx) string {
	path := ctx.Path()
	return strings.TrimPrefix(unsafe.String(unsafe.SliceData(path), len(path)), "/")
}

// Follow answers a visit to a code.
func (h *Handler) Follow(ctx *fasthttp.RequestCtx, code string) {
	domain := h.cfg.Domains.ForHost(ctx.Host())
	if domain.Removed {
		h.gone.Add(1)
		domainRemovedPage.write(ctx)
		return
	}
	v := visitor.New(ctx, &h.cfg.Sources)
	found, err := h.finder.find(ctx, link.Key{Domain: domain.ID, Code: code}, &v)
	switch {
	case h.cfg.Origin != nil && h.needsOrigin(found.entry, err):
		h.cfg.Origin.PassVisit(ctx)
	case err != nil:
		h.Fail(ctx, err)
	case found.entry == nil:
		h.unknown.Add(1)
		h.writeUnknown(ctx, domain)
	default:
		h.answer(ctx, &found, &v)
	}
}

// needsOrigin reports whether the outcome of a lookup leaves a visit to an edge's origin.
func (h *Handler) needsOrigin(entry *resolve.Entry, err error) bool {
	if entry == nil || err != nil {
		return errors.Is(err, ErrAskOrigin)
	}
	return entry.Target.Guarded() || h.cfg.Origin.Mending(&entry.Label, entry.MendMark)
}

// answer writes the decision about a link that exists.
func (h *Handler) answer(ctx *fasthttp.RequestCtx, found *match, v *visitor.Visitor) {
	v.Spelling = visitor.Spelling{OtherCase: found.otherCase, Preview: found.preview}
	if found.glued {
		v.GluedQuery = queryIn(ctx.URI().PathOriginal())
	}
	decision := h.decide(found.entry, v, 0)
	hasForm := found.entry.Target.Guarded()
	if hasForm && !h.passGuards(ctx, found, v, &decision) {
		return
	}
	if decision.CDNTTL > 0 && v.Relayed() != nil {
		decision.CDNTTL = 0 // a CDN between the edge and this node sees one Host for all domains
	}
	// After these two, a client repeats its method and body at the destination.
	keepsMethod := decision.Status == http.StatusTemporaryRedirect || decision.Status == http.StatusPermanentRedirect
	switch {
	case decision.Outcome == link.NotStarted:
		h.unknown.Add(1)
		retryAfter(ctx, decision.StartsIn)
		notStartedPage.write(ctx)
	case decision.Outcome != link.Redirect:
		h.gone.Add(1)
		gonePages[decision.Outcome].write(ctx)
	case !opens(ctx) && (hasForm && ctx.IsPost() || fromOwnForm(ctx)):
		h.answerForm(ctx, found.entry, v, &decision)
	case !opens(ctx) && (found.preview || !keepsMethod):
		h.refuseMethod(ctx)
	case found.preview && string(v.Query()) == continueQuery:
		writePlainRedirect(ctx, decision.Location)
		h.countClick(ctx, found.entry, v, decision.Destination)
	case found.preview:
		previewPage(decision.Location).write(ctx)
	default:
		writeRedirect(&ctx.Response.Header, found.key, &decision)
		h.countClick(ctx, found.entry, v, decision.Destination)
	}
}

// decide calls [link.Decide] with the blocklist's cached verdict on the entry, or else with the mends that it lacks.
func (h *Handler) decide(entry *resolve.Entry, v *visitor.Visitor, clicksUsed int64) link.Decision {
	env := h.cfg.Env
	env.ClicksUsed = clicksUsed
	if h.cfg.Mends == nil || !h.cfg.Mends.MayMend(&entry.Label, entry.MendMark) {
		env.Blocks = func(location string) bool { return h.cfg.Resolver.Blocks(entry, location) }
		return link.Decide(&entry.Target, v, &env)
	}
	target, changed := h.cfg.Mends.MendedTarget(entry.Record(), entry.MendMark)
	decision := link.Decide(&target, v, &env)
	if changed {
		// Nobody may keep this. If the mend is cancelled, the link is not written, and so not purged.
		decision.BrowserTTL, decision.CDNTTL = 0, 0
	}
	return decision
}

func (h *Handler) countClick(ctx *fasthttp.RequestCtx, entry *resolve.Entry, v *visitor.Visitor, destination string) {
	h.redirects.Add(1)
	visit := clicks.Visit{
		Link: &entry.Label, Destination: destination, Settings: entry.Target.Settings,
		Agent: v.Agent(), Referrer: v.Referrer(), Client: v.Address(), Country: v.ClaimedCountry(),
		Automatic: v.Automatic(), Person: v.Passed.Form, Edge: v.Edge(),
	}
	h.cfg.Clicks.Count(&visit, listener.ConnID(ctx))
}

func (h *Handler) writeUnknown(ctx *fasthttp.RequestCtx, domain *domains.Domain) {
	switch {
	case domain.NotFoundURL != "" && opens(ctx):
		writePlainRedirect(ctx, domain.NotFoundURL)
	case domain.NotFoundMessage != "":
		notFoundPage(domain.NotFoundMessage).write(ctx)
	default:
		unknownPage.write(ctx)
	}
}

func (h *Handler) refuseMethod(ctx *fasthttp.RequestCtx) {
	ctx.Response.Header.Set("Allow", "GET, HEAD")
	wrongMethodPage.write(ctx)
}

// Fail answers a visit that cannot be served now.
func (h *Handler) Fail(ctx *fasthttp.RequestCtx, err error) {
	retryAfter(ctx, 2*time.Second)
	if errors.Is(err, errFlood) {
		h.limited.Add(1)
		limitedPage.write(ctx)
		return
	}
	unavailablePage.write(ctx)
	if errors.Is(err, errClientLeft) {
		return
	}
	h.unavailable.Add(1)
	h.cfg.Logger.Warn("answering 503 to visitors", "err", err)
	if errors.Is(err, admission.ErrOverloaded) {
		h.shed.Add(1)
	}
}
