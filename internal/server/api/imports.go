package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

type endImportInput struct {
	JobPath
	Input[wire.ImportEnd]
}

func (a *API) registerImports() {
	write := a.operations("Jobs", access.Write)
	handle(a, write("startImport", "POST /api/v1/imports/jobs", "Begin an import that can be undone", 400, 409, 422), a.startImport)
	handle(a, write("endImport", "POST /api/v1/imports/jobs/{id}/end", "End an import", 400, 404, 409, 422), a.endImport)
	read := a.operations("Links", access.Read)
	verify := read("verifyShortUrls", "POST /api/v1/imports/verify", "Find where short URLs lead, and count no click", 400, 413, 422)
	handle(a, withLargeBody(whileReadOnly(verify)), a.verify)
}

func (a *API) startImport(ctx context.Context, caller *access.Principal, in *Input[wire.NewImportJob]) (*wire.Job, error) {
	return a.cfg.Jobs.StartImport(ctx, caller, in.Body.value)
}

func (a *API) endImport(ctx context.Context, caller *access.Principal, in *endImportInput) (*wire.Job, error) {
	return a.cfg.Jobs.EndImport(ctx, caller, in.ID, in.Body.value)
}

func (a *API) verify(ctx context.Context, caller *access.Principal, in *Input[wire.Verification]) (*wire.Arrivals, error) {
	results, err := a.cfg.Probes.Visit(ctx, caller, in.Body.value.ShortURLs)
	return &wire.Arrivals{Results: results}, err
}
