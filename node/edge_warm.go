package node

import (
	"context"

	"ringlet/internal/link"
)

func (e *Edge) startWarming() {
	e.background(func(ctx context.Context) { e.store.Reload(ctx, func(*link.Record) bool { return false }) })
}
