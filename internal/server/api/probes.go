package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

type probeInput struct {
	Name string `path:"name"`
}

// registerProbes uses GET because nothing is stored, so a read-only server answers too.
func (a *API) registerProbes() {
	operator := a.operations("Domains", access.Operator)
	handle(a, operator("getDomainProbe", "GET /api/v1/domains/{name}/probe", "Get a URL with which to check a domain", 404), a.issueProbe)
}

func (a *API) issueProbe(_ context.Context, caller *access.Principal, in *probeInput) (*wire.Probe, error) {
	return a.cfg.Probes.Issue(caller, in.Name)
}
