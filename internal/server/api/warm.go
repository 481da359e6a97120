package api

import (
	"context"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

type warmInput struct {
	Tag string `path:"tag"`
	TTL string `query:"ttl" example:"12h" doc:"How long the edges keep the links: 2d unless given, and at most 30d."`
}

type warmingInput struct {
	Tag string `path:"tag"`
}

func (a *API) registerWarming() {
	write := a.operations("Links", access.Write)
	anyScope := a.operations("Links", access.AnyScope)
	handle(a, write("warmTag", "PUT /api/v1/tags/{tag}/warm", "Load a tag's links into the edges", 404, 409, 422), a.warmTag)
	get := anyScope("getWarming", "GET /api/v1/tags/{tag}/warm", "See how far the edges are with a tag's links", 422)
	handle(a, get, func(ctx context.Context, caller *access.Principal, in *warmingInput) (*wire.Warming, error) {
		return a.cfg.Edges.Warming(ctx, caller, in.Tag)
	})
	cancel := write("cancelWarming", "DELETE /api/v1/tags/{tag}/warm", "Stop keeping a tag's links in the edges", 404, 422)
	handle(a, cancel, func(ctx context.Context, caller *access.Principal, in *warmingInput) (*wire.Warming, error) {
		return a.cfg.Edges.CancelWarming(ctx, caller, in.Tag)
	})
}

func (a *API) warmTag(ctx context.Context, caller *access.Principal, in *warmInput) (_ *wire.Warming, err error) {
	var ttl time.Duration
	if in.TTL != "" {
		if ttl, err = link.ParseDuration(in.TTL); err != nil {
			return nil, link.Invalidf("ttl: %v", err)
		}
	}
	return a.cfg.Edges.Warm(ctx, caller, in.Tag, ttl)
}
