package resolve

import (
	"context"
	"testing"
	"testing/synctest"
	"time"
)

func TestEachLoadHasNearlyItsWholeTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		d := deadlines{parent: t.Context()}
		made := map[context.Context]bool{}
		const spans, loadsInEach = 300, 4
		for range spans * loadsInEach {
			ctx := d.next()
			made[ctx] = true
			end, _ := ctx.Deadline()
			if left := time.Until(end); left > loadTimeout || left < loadTimeout-shareFor {
				t.Fatalf("a load has %v", left)
			}
			time.Sleep(shareFor / loadsInEach)
		}
		if len(made) != spans {
			t.Errorf("%d contexts, want %d", len(made), spans)
		}
	})
}
