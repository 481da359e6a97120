// Package redirect answers visitors: a redirect, or a page that says why not.
package redirect

import (
	"cmp"
	"log/slog"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
	"ringlet/internal/resolve"
)

// forgiven is what mail and chat programs tend to glue to the end of a link.
const forgiven = "/.,)!"

// Resolver looks codes up. It must not keep key.Code.
type Resolver interface {
	Resolve(key link.Key) (resolve.Answer, error)
}

// Handler serves short links. A cached redirect allocates nothing.
type Handler struct {
	resolver Resolver
	logger   *slog.Logger
	pages    pages
	cdnTTL   time.Duration

	redirects, unknown, gone, unavailable atomic.Uint64
	// lastLogged is when a failed lookup was last logged, in Unix seconds.
	lastLogged atomic.Int64
}

// New returns a handler. cdnTTL is for links that have none of their own; zero keeps them out of CDNs.
func New(resolver Resolver, cdnTTL time.Duration, logger *slog.Logger) *Handler {
	return &Handler{resolver: resolver, cdnTTL: cdnTTL, logger: logger, pages: newPages()}
}

// Stats counts visits by their answer.
type Stats struct {
	Redirects, Unknown, Gone, Unavailable uint64
}

// Stats returns the current figures.
func (h *Handler) Stats() Stats {
	return Stats{h.redirects.Load(), h.unknown.Load(), h.gone.Load(), h.unavailable.Load()}
}

// Serve answers a request for /{code}.
func (h *Handler) Serve(ctx *fasthttp.RequestCtx) {
	path := ctx.Path()
	code := strings.TrimPrefix(unsafe.String(unsafe.SliceData(path), len(path)), "/")
	switch {
	case !ctx.IsGet() && !ctx.IsHead():
		ctx.Response.Header.Set("Allow", "GET, HEAD")
		h.pages.wrongMethod.write(ctx)
	case code == "":
		h.pages.home.write(ctx)
	case code == "robots.txt":
		// Crawlers and previews must be free to follow links.
		ctx.Success("text/plain; charset=utf-8", []byte("User-agent: *\nDisallow: /api/\nDisallow: /-/\n"))
	default:
		h.Follow(ctx, code)
	}
}

// Follow answers a visit to a code.
func (h *Handler) Follow(ctx *fasthttp.RequestCtx, code string) {
	answer, err := h.lookUp(code)
	if err == nil && answer.Outcome == resolve.Unknown {
		if trimmed := strings.TrimRight(code, forgiven); trimmed != code {
			code = trimmed
			answer, err = h.lookUp(code)
		}
	}
	switch {
	case err != nil:
		h.unavailable.Add(1)
		h.logFailure(err)
		ctx.Response.Header.Set("Retry-After", "2")
		h.pages.unavailable.write(ctx)
	case answer.Outcome == resolve.Redirect:
		h.redirects.Add(1)
		writeRedirect(&ctx.Response.Header, link.Key{Code: code}, &answer, cmp.Or(answer.CDNTTL, h.cdnTTL))
	case answer.Outcome == resolve.Unknown:
		h.unknown.Add(1)
		h.pages.unknown.write(ctx)
	default:
		h.gone.Add(1)
		h.pages.gone[answer.Outcome].write(ctx)
	}
}

func (h *Handler) lookUp(code string) (resolve.Answer, error) {
	if !link.PossibleCode(code) || link.Reserved(code) {
		return resolve.Answer{Outcome: resolve.Unknown}, nil
	}
	return h.resolver.Resolve(link.Key{Domain: link.DefaultDomain, Code: code})
}

// logFailure logs at most once a second, since an outage fails every cold link.
func (h *Handler) logFailure(err error) {
	now := time.Now().Unix()
	if h.lastLogged.Swap(now) != now {
		h.logger.Warn("answering 503 to visitors", "err", err)
	}
}
