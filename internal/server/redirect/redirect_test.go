package redirect_test

import (
	"context"
	"errors"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/valyala/fasthttp"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/server/redirect"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/domains/domainstest"
	linkservice "ringlet/internal/service/links"
	"ringlet/internal/service/resolve"
	"ringlet/internal/store/embedded"
	"ringlet/internal/visitor"
)

const page = "https://example.com/page"

// oneLink is a store that holds the same record under every key, or is down.
type oneLink struct {
	record link.Record
	err    error
}

func (s *oneLink) Get(context.Context, link.Key) (link.Record, error) { return s.record, s.err }

func newHandler(t *testing.T, links *oneLink) *redirect.Handler {
	store, err := embedded.Open(embedded.Config{Dir: t.TempDir()})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = store.Close() })
	served, blocks := domainstest.Open(t, store)
	_, blockErr := blocks.Add(t.Context(), domainstest.Operator(), wire.NewBlocks{Hosts: []string{"bad.example"}})
	_, domainErr := served.Add(t.Context(), domainstest.Operator(), "go.test", wire.DomainEdit{})
	proxies, proxyErr := visitor.NewProxies([]string{"0.0.0.0/8"}, slog.New(slog.DiscardHandler))
	mends, mendsErr := linkservice.OpenMends(t.Context(), store, time.Now)
	cpu, cpuErr := admission.NewCPU()
	if err := errors.Join(mendsErr, blockErr, domainErr, proxyErr, cpuErr); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = cpu.Close() })
	return redirect.New(redirect.Config{
		Resolver: resolve.New(resolve.Config{Links: links, Blocklist: blocks, CacheBytes: 1 << 20, Now: time.Now}),
		Domains:  served, Clicks: clicks.NewCounter(clicks.Config{Now: time.Now}), Env: link.Env{Now: time.Now},
		Sources: visitor.Sources{Proxies: proxies, CountryHeaders: []string{"CF-IPCountry"}},
		Logger:  slog.New(slog.DiscardHandler), CPU: cpu, Limits: links, Mends: linkservice.New(linkservice.Config{Mends: mends}),
	})
}

// visit reuses ctx, as the server does for the requests of one connection.
func visit(h *redirect.Handler, ctx *fasthttp.RequestCtx, path string) *fasthttp.Response {
	ctx.Request.Reset()
	ctx.Response.Reset()
	ctx.Request.Header.SetHost("short.test")
	ctx.Request.Header.Set("X-Forwarded-For", "203.0.113.7")
	ctx.Request.SetRequestURI(path)
	h.Serve(ctx)
	return &ctx.Response
}

// This test is not parallel, because AllocsPerRun counts the whole process.
func TestCachedRedirectAllocatesNothing(t *testing.T) {
	for name, record := range map[string]link.Record{
		"302":                {LongURL: page, Redirect: 302},
		"302 for a CDN":      {LongURL: page, Redirect: 302, Settings: link.Settings{CDNTTL: time.Minute}},
		"301 with an expiry": {LongURL: page, Redirect: 301, ExpiresAt: time.Now().Add(time.Hour)},
	} {
		t.Run(name, func(t *testing.T) {
			h, ctx := newHandler(t, &oneLink{record: record}), &fasthttp.RequestCtx{}
			visit(h, ctx, "/abcDEF123")
			// The average is rounded down, which leaves out the cache's upkeep in the background.
			if allocs := testing.AllocsPerRun(1000, func() { visit(h, ctx, "/abcDEF123") }); allocs != 0 {
				t.Errorf("%v allocations for each redirect", allocs)
			}
			if got := &ctx.Response; got.StatusCode() != record.Redirect || string(got.Header.Peek("Location")) != page {
				t.Errorf("not the link's redirect:\n%s", got)
			}
		})
	}
}

func TestStoreOutage(t *testing.T) {
	t.Parallel()
	store := &oneLink{record: link.Record{LongURL: page, Redirect: 302}}
	h, ctx := newHandler(t, store), &fasthttp.RequestCtx{}
	visit(h, ctx, "/warm")
	store.err = errors.New("a private cause")

	if got := visit(h, ctx, "/warm"); got.StatusCode() != 302 {
		t.Errorf("a cached link must still redirect:\n%s", got)
	}
	if got := visit(h, ctx, "/warm)."); got.StatusCode() != 302 {
		t.Errorf("and so must one with punctuation glued on:\n%s", got)
	}
	got := visit(h, ctx, "/cold")
	if got.StatusCode() != 503 || len(got.Header.Peek("Retry-After")) == 0 || strings.Contains(got.String(), "private cause") {
		t.Errorf("want 503 with Retry-After and without the cause:\n%s", got)
	}
	store.err = nil
	if got := visit(h, ctx, "/cold"); got.StatusCode() != 302 {
		t.Errorf("the failure was remembered:\n%s", got)
	}
}
