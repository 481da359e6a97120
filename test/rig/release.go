package rig

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// release is the commit of the last release.
const release = "5178fff"

// LastRelease returns that release's program, which the first call builds from
// the repository's history into the user's cache folder. It is for suites directly under test.
func LastRelease(t testing.TB) string {
	t.Helper()
	cache, err := os.UserCacheDir()
	Check(t, err)
	dir := filepath.Join(cache, "ringlet", "releases")
	binary := filepath.Join(dir, "ringlet-"+release)
	if _, err := os.Stat(binary); err == nil {
		return binary
	}
	const root = "../.."
	if err := runIn(root, "git", "cat-file", "-e", release+"^{commit}"); err != nil {
		Unavailable(t, "NOT TESTED: this needs a clone with its history: "+err.Error())
	}

	// The rename at the end leaves nothing half done, if there is a rival or an interruption.
	Check(t, os.MkdirAll(dir, 0o755))
	work, err := os.MkdirTemp(dir, "build-")
	Check(t, err)
	defer os.RemoveAll(work)
	Check(t, runIn(root, "git", "archive", "--output", filepath.Join(work, "source.tar"), release))
	Check(t, runIn(work, "tar", "-xf", "source.tar"))
	Check(t, runIn(work, "go", "build", "-buildvcs=false", "-ldflags=-w", "-o", "built", "./cmd/ringlet"))
	Check(t, os.Rename(filepath.Join(work, "built"), binary))
	return binary
}

func runIn(dir, program string, args ...string) error {
	cmd := exec.Command(program, args...)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0", "GOWORK=off")
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w\n%s", cmd, err, out)
	}
	return nil
}
