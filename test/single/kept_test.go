package single

import (
	"testing"

	"ringlet/test/rig"
)

func TestKillLosesNothingAcknowledged(t *testing.T) {
	t.Parallel()
	node := binaries.Serve(t)
	writers := newCrowd(64)
	for range 6 {
		for _, err := range writers.writeUntil(t, node, node.Kill) {
			if rig.Status(err) != 0 {
				t.Fatalf("a write was refused: %v", err)
			}
		}
		rig.Check(t, node.Start())
		writers.audit(t, node)
	}
}

// Under load, one writer's flush also saves the writes of others. Here each
// write is the last thing that the process does.
func TestKillRightAfterEachKindOfWrite(t *testing.T) {
	t.Parallel()
	node := binaries.Serve(t)
	alone := newCrowd(1)
	for _, write := range alone[0].kinds() {
		rig.Check(t, write(node.Client))
		node.Kill()
		rig.Check(t, node.Start())
		alone.audit(t, node)
	}
}
