package cli

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// backedUp returns a user whose server had one link and has stopped, and the path and content of its backup.
func backedUp(t *testing.T) (u *user, path string, content []byte) {
	t.Helper()
	u = newUser(t)
	old := u.serve()
	u.ok("link", "create", "https://example.com/kept", "--alias", "kept")
	path = filepath.Join(t.TempDir(), "ringlet.backup")
	u.ok("backup", "--out", path)
	old.stop()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return u, path, content
}

func TestRestoreFillsOnlyAnEmptyFolder(t *testing.T) {
	t.Parallel()
	u, path, _ := backedUp(t)
	dir := filepath.Join(t.TempDir(), "new")

	contains(t, u.ok("restore", path, "--data-dir", dir, "--dry-run"), "The backup is whole", "1 link")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a dry run made the folder")
	}
	contains(t, u.fails(ExitFailure, "restore", path), "not empty")
	contains(t, u.fails(ExitUsage, "restore", path, "--cassandra", "127.0.0.1:1"), "--region")
	contains(t, u.ok("restore", path, "--data-dir", dir), "Restored 1 link", dir)
	contains(t, u.fails(ExitFailure, "restore", path, "--data-dir", dir), "not empty")

	leadsTo(t, u.serve("--data-dir", dir).url+"/kept", "https://example.com/kept")
	contains(t, u.ok("link", "list"), "kept")
	contains(t, u.fails(ExitFailure, "restore", path, "--data-dir", dir), "in use")
}

func TestRestoreNamesWhatIsWrongWithAFileAndTouchesNothing(t *testing.T) {
	t.Parallel()
	u, path, whole := backedUp(t)
	dir := filepath.Join(t.TempDir(), "new")
	for want, content := range map[string]string{
		"is cut short":    string(whole[:len(whole)-1]),
		"is damaged":      string(whole[:len(whole)-1]) + string([]byte{^whole[len(whole)-1]}),
		"upgrade Ringlet": strings.Replace(string(whole), "backup 1", "backup 2", 1),
		"ringlet import":  "code,longUrl\n",
	} {
		if err := os.WriteFile(path, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		contains(t, u.fails(ExitFailure, "restore", path, "--data-dir", dir), path, want)
		contains(t, u.fails(ExitFailure, "restore", path, "--dry-run"), path, want)
	}
	contains(t, u.fails(ExitFailure, "restore", filepath.Dir(path), "--data-dir", dir), "is a folder")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a refused file made the folder")
	}
}
