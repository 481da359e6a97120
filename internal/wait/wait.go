// Package wait paces background loops.
package wait

import (
	"context"
	"time"
)

// For waits until d has passed or ctx has ended, and reports whether ctx is still live.
func For(ctx context.Context, d time.Duration) bool {
	select {
	case <-ctx.Done():
		return false
	case <-time.After(d):
		return true
	}
}
