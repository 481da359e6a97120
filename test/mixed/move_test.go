package mixed

import (
	"strings"
	"testing"

	"ringlet/test/rig"
)

func testMoveIsRefused(t *testing.T, newer node) {
	if _, err := newer.Output("move", "start"); err == nil || !strings.Contains(err.Error(), "runs an older Ringlet") {
		t.Errorf("a move beside the last release: %v", err)
	}
	newer.MustCreate(t, rig.Fields{"longUrl": rig.NewURL()})
}
