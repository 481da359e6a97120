package api

import (
	"context"

	"ringlet/client/wire"
	"ringlet/internal/service/access"
)

func (a *API) registerMove() {
	operator := a.operations("Moves", access.Operator)
	handle(a, operator("getMove", "GET /api/v1/move", "Say how far a move to another server is"), a.getMove)
	handle(a, whileReadOnly(operator("startMove", "PUT /api/v1/move", "Make the server read-only, for a move", 409)), a.startMove)
	handle(a, whileReadOnly(operator("cancelMove", "DELETE /api/v1/move", "Cancel a move, and take writes again")), a.cancelMove)
	target := operator("setMoveTarget", "PUT /api/v1/move/target", "Have a move's clicks sent to the new server", 400, 409, 422)
	handle(a, whileReadOnly(target), a.setMoveTarget)

	load := operator("loadClicks", "POST /api/v1/clicks", "Load clicks that the old server of a move has kept", 400, 409, 413, 422, 507)
	load.Metadata[moveTokenData] = true
	load.Metadata[unmeteredData] = true
	// The service refuses it during a move, and has better words for the old server itself.
	handle(a, whileReadOnly(withLargeBody(load)), a.loadClicks)
}

// moveTokenData marks, in its Metadata, an operation that takes a move's token in place of a key.
const moveTokenData = "move token"

func (a *API) getMove(ctx context.Context, caller *access.Principal, _ *none) (*wire.MoveStatus, error) {
	return a.cfg.Move.Status(ctx, caller)
}

func (a *API) startMove(ctx context.Context, caller *access.Principal, _ *none) (*wire.MoveStatus, error) {
	return a.cfg.Move.Start(ctx, caller)
}

func (a *API) cancelMove(ctx context.Context, caller *access.Principal, _ *none) (*wire.MoveStatus, error) {
	return a.cfg.Move.Cancel(ctx, caller)
}

func (a *API) setMoveTarget(ctx context.Context, caller *access.Principal, in *Input[wire.MoveTarget]) (*wire.MoveStatus, error) {
	return a.cfg.Move.SetTarget(ctx, caller, in.Body.value.URL)
}

func (a *API) loadClicks(ctx context.Context, caller *access.Principal, in *Input[wire.ClickBatches]) (*wire.ClicksLoaded, error) {
	return a.cfg.Move.Load(ctx, caller, in.Body.value)
}
