package certificates

import (
	"testing"
	"time"
)

// Let's Encrypt allows five failed checks, gives one back every 12 minutes, and pauses a name after 1,152 in a row.
func TestPausesLeaveACheckForTheOperator(t *testing.T) {
	const checksPerOrder = 2
	left, failures := 5.0, 0
	for elapsed := time.Duration(0); elapsed < 365*day; {
		left -= checksPerOrder
		failures++
		if left < 1 {
			t.Fatalf("%.1f checks are left after failure %d", left, failures)
		}
		pause := Refused.pause(failures)
		left = min(5, left+pause.Minutes()/12)
		elapsed += pause
	}
	if failures*checksPerOrder >= 1152 {
		t.Errorf("%d orders fail in a year", failures)
	}
}
