package node

import (
	"github.com/valyala/fasthttp"

	"ringlet/internal/edge/relay"
)

func (e *Edge) openRelay() {
	e.relay = relay.New(relay.Config{
		Origins: e.origins, Key: e.cfg.Key, Serving: e.store.Serving, Sources: e.front.sources(), Logger: e.cfg.Logger,
		FailVisit: func(ctx *fasthttp.RequestCtx, err error) { e.visits.Fail(ctx, err) }, // that handler is made later, with the relay
	})
}
