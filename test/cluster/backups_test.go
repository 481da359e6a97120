package cluster

import (
	"fmt"
	"strings"
	"testing"

	"ringlet/test/rig"
)

func TestOneNodeTakesEachScheduledBackupAndAllReportIt(t *testing.T) {
	t.Parallel()
	r := newRegionAlone(t)
	nodes := []*node{
		r.describe("a", "--backup-dir", t.TempDir()), r.describe("b", "--backup-dir", t.TempDir()), r.describe("without"),
	}
	rig.Check(t, rig.Each(len(nodes), len(nodes), func(i int) error { return nodes[i].Start() }))
	rig.Eventually(t, func() error {
		for _, n := range nodes {
			if n.Count(t, "ringlet_backup_last_size_bytes") == 0 {
				return fmt.Errorf("%s reports no backup", n.name)
			}
		}
		return nil
	})
	var logs string
	for _, n := range nodes {
		rig.Check(t, n.Stop())
		logs += n.Logs()
	}
	if got := strings.Count(logs, "took a scheduled backup"); got != 1 {
		t.Errorf("%d backups were taken:\n%s", got, logs)
	}
}
