package redirect_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/valyala/fasthttp"

	"ringlet/internal/link"
	"ringlet/internal/service/limits"
)

func (s *oneLink) Take(context.Context, limits.Limit) (bool, error)  { return true, s.err }
func (s *oneLink) Used(context.Context, limits.Limit) (int64, error) { return 0, s.err }

func TestACachedLinkWithALimitNeedsTheStore(t *testing.T) {
	t.Parallel()
	store := &oneLink{record: link.Record{LongURL: page, Redirect: 302, Settings: link.Settings{MaxClicks: 5}}}
	h := newHandler(t, store)
	send := func(method string) *fasthttp.Response {
		ctx := &fasthttp.RequestCtx{}
		ctx.Request.Header.SetMethod(method)
		ctx.Request.SetRequestURI("http://short.test/limited")
		h.Serve(ctx)
		return &ctx.Response
	}
	if got := send(fasthttp.MethodPost); got.StatusCode() != 303 {
		t.Fatalf("want 303:\n%s", got)
	}
	store.err = errors.New("no majority")
	for _, method := range []string{fasthttp.MethodPost, fasthttp.MethodHead} {
		got := send(method)
		if got.StatusCode() != 503 || len(got.Header.Peek("Retry-After")) == 0 || strings.Contains(got.String(), page) {
			t.Errorf("%s: want 503 with Retry-After and without the destination:\n%s", method, got)
		}
	}
}
