package single

import (
	"os"
	"path/filepath"
	"testing"

	"ringlet/test/rig"
)

func TestARestoredFolderRepeatsNoCode(t *testing.T) {
	t.Parallel()
	node := binaries.Serve(t, "--code-style", "compact")
	kept := create(t, node, rig.Fields{"longUrl": "https://example.com/kept"})
	rig.Check(t, node.Stop())
	backup := filepath.Join(node.Home, "backup")
	rig.Check(t, os.CopyFS(backup, os.DirFS(node.DataDir)))
	rig.Check(t, node.Start())
	lost := create(t, node, rig.Fields{"longUrl": "https://example.com/lost"})
	rig.Check(t, node.Stop())

	if node.Command("migrate", "--data-dir", node.Home, "--after-restore", "1h").Run() == nil {
		t.Fatal("a folder that holds no store was accepted")
	}
	node.DataDir = backup
	if out, err := node.Command("migrate", "--data-dir", backup, "--after-restore", "1h").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	rig.Check(t, node.Start())
	rig.Check(t, node.Redirects(kept.Code, kept.LongURL))
	if next := create(t, node, rig.Fields{"longUrl": "https://example.com/next"}); next.Code == lost.Code {
		t.Fatalf("%s was issued again", next.Code)
	}
}
