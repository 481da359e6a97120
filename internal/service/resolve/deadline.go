package resolve

import (
	"context"
	"sync/atomic"
	"time"
)

const (
	// loadTimeout bounds a visitor's wait for peers and the store together.
	loadTimeout = 2500 * time.Millisecond
	// shareFor is how long one deadline is handed out, and so the most that a load's time is cut short.
	shareFor = 10 * time.Millisecond
)

// deadlines gives loads their contexts. Those that begin at about the same time share one, which saves a timer for each.
type deadlines struct {
	parent context.Context
	latest atomic.Pointer[deadline]
}

type deadline struct {
	ctx  context.Context
	made time.Time
}

// next returns the context for a load that begins now.
func (d *deadlines) next() context.Context {
	latest := d.latest.Load()
	if latest != nil && time.Since(latest.made) < shareFor {
		return latest.ctx
	}
	ctx, cancel := context.WithTimeout(d.parent, loadTimeout)
	_ = cancel // no load knows that it is the last, so the timeout releases the context
	d.latest.Store(&deadline{ctx: ctx, made: time.Now()})
	return ctx
}
