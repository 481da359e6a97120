package api

import (
	"context"
	"net/http"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

// probeData marks a health route in its Metadata. It never waits for a turn.
const probeData = "probe"

func (a *API) registerHealth() {
	a.probe("liveness", "/-/healthz", "Whether the process is alive", func(context.Context) error { return nil })
	a.probe("readiness", "/-/readyz", "Whether this node should be sent requests", a.cfg.Ready)
	a.probe("regionHealth", "/-/region-health", "Whether this region should be sent visitors", a.cfg.RegionHealth)
}

// probe registers a health route. The text of its check's error is shown to anyone who asks.
func (a *API) probe(id, path, summary string, check func(context.Context) error) {
	op := a.operations("Health", public)(id, "GET "+path, summary)
	op.Metadata[probeData] = true
	handle(a, op, func(ctx context.Context, _ *access.Principal, _ *none) (*wire.Healthy, error) {
		if err := check(ctx); err != nil {
			return nil, newProblem(http.StatusServiceUnavailable, err.Error())
		}
		return &wire.Healthy{Status: "ok"}, nil
	})
}
