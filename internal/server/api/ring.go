package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

type ringInput struct {
	AllRegions bool `query:"allRegions" doc:"Adds the nodes of the other regions."`
}

type locateInput struct {
	LinkPath
	OrURL bool `query:"orUrl" doc:"If the code is a short URL of a domain here, locate that link."`
}

type regionInput struct {
	Region string `path:"region"`
}

func (a *API) registerRing() {
	admin := a.operations("Cluster", access.Admin)
	operator := a.operations("Cluster", access.Operator)
	handle(a, admin("getRing", "GET /api/v1/ring", "Describe the ring and its nodes", 422), a.ring)
	handle(a, operator("locateCode", "GET /api/v1/ring/locate/{code}", "Find where a code lives", 422), a.locate)
	// A drain concerns these regions and not the data, so it works during a move.
	drain := operator("drainRegion", "PUT /api/v1/ring/drained/{region}", "Steer visitors away from a region", 404, 422)
	handleEmpty(a, whileReadOnly(drain), a.drain)
	resume := operator("resumeRegion", "DELETE /api/v1/ring/drained/{region}", "End a region's drain", 404, 422)
	handleEmpty(a, whileReadOnly(resume), a.resume)
}

func (a *API) ring(ctx context.Context, caller *access.Principal, in *ringInput) (*wire.Overview, error) {
	return a.cfg.Topology.Overview(ctx, caller, in.AllRegions)
}

func (a *API) locate(ctx context.Context, caller *access.Principal, in *locateInput) (*wire.Location, error) {
	if key, isURL := a.cfg.Domains.KeyOf(in.Code); isURL && in.OrURL {
		return a.cfg.Topology.Locate(ctx, caller, a.cfg.Domains.ByID(key.Domain).Name, key.Code)
	}
	return a.cfg.Topology.Locate(ctx, caller, in.Domain, in.Code)
}

func (a *API) drain(ctx context.Context, caller *access.Principal, in *regionInput) error {
	return a.cfg.Topology.SetDrained(ctx, caller, in.Region, true)
}

func (a *API) resume(ctx context.Context, caller *access.Principal, in *regionInput) error {
	return a.cfg.Topology.SetDrained(ctx, caller, in.Region, false)
}
