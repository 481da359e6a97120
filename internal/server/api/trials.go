package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
	"ringlet/internal/service/links"
)

func (a *API) registerTrials() {
	read := a.operations("Links", access.Read)
	try := read("tryLink", "POST /api/v1/trials", "Find where a visitor would go, and count no click", 400, 404, 410, 413, 422)
	handle(a, whileReadOnly(try), a.try)
}

func (a *API) try(ctx context.Context, caller *access.Principal, in *Input[wire.Trial]) (*wire.TrialResult, error) {
	trial := &in.Body.value
	edit, err := newEdit(&trial.Edit)
	if err != nil {
		return nil, err
	}
	result, err := a.cfg.Links.Try(ctx, caller, links.Name{Domain: trial.Domain, Code: trial.Code}, edit, trial.As)
	return &result, err
}
