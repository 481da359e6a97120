package move

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"ringlet/test/rig"
)

// The clicks have a disk of their own here, which has no reserve.
func TestClicksWaitInMemoryWhileTheDiskIsFull(t *testing.T) {
	t.Parallel()
	binaries.WithTmpfs(t, 64<<10, func(disk string) {
		n := binaries.Serve(t)
		rig.Check(t, os.Symlink(disk, filepath.Join(n.DataDir, "move")))
		f := newFront(t, newCampaign(t, n, 10))
		run(t, n, "move", "start")
		filler := filepath.Join(disk, "filler")
		if err := os.WriteFile(filler, make([]byte, 1<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
			t.Fatal(err)
		}
		f.sendTo(10, n)
		rig.Eventually(t, func() error {
			if status := run(t, n, "move", "status"); !strings.Contains(status, "no space left") {
				return errors.New(status)
			}
			return nil
		})
		f.sendTo(0)
		run(t, n, "move", "cancel")
		rig.Eventually(t, func() error { return f.matches(n) })
	})
}
