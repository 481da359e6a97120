package client

import (
	"context"
	"net/http"

	"ringlet/client/wire"
)

const movePath = "/api/v1/move"

// Move says how far the server is with handing over to another.
func (c *Client) Move(ctx context.Context) (*wire.MoveStatus, error) {
	return fetch[wire.MoveStatus](ctx, c, request{method: http.MethodGet, path: movePath})
}

// StartMove makes the server read-only. Make the backup only once the state is [wire.MoveReadOnly].
func (c *Client) StartMove(ctx context.Context) (*wire.MoveStatus, error) {
	return fetch[wire.MoveStatus](ctx, c, request{method: http.MethodPut, path: movePath})
}

// CancelMove lets the server take writes again, and has its nodes store the clicks that they kept.
func (c *Client) CancelMove(ctx context.Context) (*wire.MoveStatus, error) {
	return fetch[wire.MoveStatus](ctx, c, request{method: http.MethodDelete, path: movePath})
}

// SetMoveTarget has the nodes send the clicks that they keep, now and later, to the new server.
// Those counted so far have arrived once the move waits for nothing.
func (c *Client) SetMoveTarget(ctx context.Context, target wire.MoveTarget) (*wire.MoveStatus, error) {
	return fetch[wire.MoveStatus](ctx, c, request{method: http.MethodPut, path: movePath + "/target", body: target})
}

// LoadClicks gives the new server of a move some of the clicks that the old one has kept.
func (c *Client) LoadClicks(ctx context.Context, batches wire.ClickBatches) (*wire.ClicksLoaded, error) {
	return fetch[wire.ClicksLoaded](ctx, c, request{method: http.MethodPost, path: "/api/v1/clicks", body: batches, repeatable: true})
}
