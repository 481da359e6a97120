package node

import (
	"context"
	"errors"
)

// flush stores what this node holds only in memory: clicks, keys' usage and last uses, tags' uses and audit events.
// While the store does not take the clicks, it waits until ctx ends.
func (n *Node) flush(ctx context.Context) error {
	return errors.Join(n.meter.Flush(ctx), n.guard.FlushUses(ctx), n.tags.Flush(ctx), n.audit.Flush(ctx), n.counter.Flush(ctx))
}
