package node

import (
	"net"
	"strconv"

	"github.com/valyala/fasthttp"

	"ringlet/internal/edge"
	"ringlet/internal/edge/relay"
)

func (e *Edge) openRelay() {
	if e.plainPort != nil {
		e.plain = &edge.PlainPort{Store: e.store, HTTPSPort: strconv.Itoa(e.publicPort.Addr().(*net.TCPAddr).Port)}
	}
	e.relay = relay.New(relay.Config{
		Origins: e.origins, Key: e.cfg.Key, Serving: e.store.Serving, Sources: e.front.sources(), HTTPS: e.plain.HTTPS, Logger: e.cfg.Logger,
		FailVisit: func(ctx *fasthttp.RequestCtx, err error) { e.visits.Fail(ctx, err) }, // that handler is made later, with the relay
	})
}
