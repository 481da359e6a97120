package jvm

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Release is one version of a server whose jars are on Maven Central.
type Release struct {
	Name, Version string
	// POM depends on the server, with @VERSION@ for its version.
	POM string
	// Size is shown to whoever waits for the download.
	Size string
}

// CacheDir returns the folder that holds the downloads of every version.
func (r Release) CacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "ringlet", strings.ToLower(r.Name))
}

// Dir returns the folder that holds the jars.
func (r Release) Dir() string { return filepath.Join(r.CacheDir(), r.Version) }

func (r Release) downloaded() bool {
	_, err := os.Stat(r.Dir())
	return err == nil
}

// Check returns an error that says what to install, unless the jars are there
// or Maven is.
func (r Release) Check() error {
	if _, err := exec.LookPath("mvn"); err != nil && !r.downloaded() {
		return errors.New("the first download needs Maven. Run `apt install maven` or `brew install maven`")
	}
	return nil
}

// Jars returns the paths of the jars, which the first call downloads.
func (r Release) Jars() ([]string, error) {
	if !r.downloaded() {
		if err := r.download(); err != nil {
			return nil, err
		}
	}
	entries, err := os.ReadDir(r.Dir())
	var jars []string
	for _, entry := range entries {
		if strings.HasSuffix(entry.Name(), ".jar") {
			jars = append(jars, filepath.Join(r.Dir(), entry.Name()))
		}
	}
	return jars, err
}

// download fills Dir in one rename, so a rival or an interruption leaves nothing half done.
func (r Release) download() error {
	if err := os.MkdirAll(r.CacheDir(), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(r.CacheDir(), "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), []byte(strings.ReplaceAll(r.POM, "@VERSION@", r.Version)), 0o644); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Downloading Apache %s %s (%s) into %s\n", r.Name, r.Version, r.Size, r.Dir())
	cmd := exec.Command("mvn", "-B", "-q", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib")
	cmd.Dir = work
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("download %s with Maven: %w\n%s", r.Name, err, out)
	}
	if err := os.Rename(filepath.Join(work, "lib"), r.Dir()); err != nil && !r.downloaded() {
		return err
	}
	return nil
}
