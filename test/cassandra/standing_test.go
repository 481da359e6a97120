package cassandra

import (
	"os"
	"os/exec"
	"strconv"
	"testing"

	"ringlet/test/rig"
)

func TestDownSparesAProcessThatInheritedTheID(t *testing.T) {
	stranger, err := rig.Launch(exec.Command("sleep", "60"))
	rig.Check(t, err)
	defer stranger.Kill()

	standing := &Standing{cluster: &Cluster{dir: t.TempDir()}}
	n, err := standing.cluster.describeNode("us")
	rig.Check(t, err)
	rig.Check(t, os.Mkdir(n.dir, 0o700))
	rig.Check(t, os.WriteFile(n.file(pidFile), []byte(strconv.Itoa(stranger.PID())), 0o600))

	if pid := standing.Nodes()[0].PID; pid != 0 {
		t.Errorf("process %d is taken for a node", pid)
	}
	rig.Check(t, standing.Down())
	if stranger.Exited() {
		t.Error("the other process was killed")
	}
}
