package edges

import (
	"context"
	"sync"
	"time"
)

// healthLife is how long one check of the region answers all edges.
const healthLife = 500 * time.Millisecond

// health remembers the last check, so that the store is asked as often for a hundred edges as for one.
type health struct {
	mu      sync.Mutex
	checked time.Time
	err     error
}

func (h *health) check(ctx context.Context, region func(context.Context) error) error {
	h.mu.Lock()
	defer h.mu.Unlock()
	if time.Since(h.checked) > healthLife {
		h.err = region(ctx)
		h.checked = time.Now()
	}
	return h.err
}
