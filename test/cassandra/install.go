package cassandra

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

// Version is the release of Apache Cassandra that runs.
const Version = "5.0.9"

//go:embed pom.xml
var pom string

// CacheDir returns the folder that holds the download.
func CacheDir() string {
	dir, err := os.UserCacheDir()
	if err != nil {
		dir = os.TempDir()
	}
	return filepath.Join(dir, "ringlet", "cassandra")
}

func libDir() string { return filepath.Join(CacheDir(), Version) }

func downloaded() bool {
	_, err := os.Stat(libDir())
	return err == nil
}

// installation is a Java and Cassandra's jars.
type installation struct {
	java      java
	classPath string
	// agent measures objects; Cassandra does not start without it.
	agent string
}

func install() (*installation, error) {
	found, err := findJava()
	if err != nil {
		return nil, err
	}
	if !downloaded() {
		if err := download(); err != nil {
			return nil, err
		}
	}
	entries, err := os.ReadDir(libDir())
	if err != nil {
		return nil, err
	}
	in := &installation{java: found}
	var jars []string
	for _, entry := range entries {
		path := filepath.Join(libDir(), entry.Name())
		if strings.HasSuffix(path, ".jar") {
			jars = append(jars, path)
		}
		if strings.HasPrefix(entry.Name(), "jamm-") {
			in.agent = path
		}
	}
	if in.agent == "" {
		return nil, fmt.Errorf("the download in %s is damaged: remove that folder", libDir())
	}
	in.classPath = strings.Join(jars, string(os.PathListSeparator))
	return in, nil
}

// download fills libDir in one rename, so a rival or an interruption leaves nothing half done.
func download() error {
	maven, err := findMaven()
	if err != nil {
		return err
	}
	if err := os.MkdirAll(CacheDir(), 0o755); err != nil {
		return err
	}
	work, err := os.MkdirTemp(CacheDir(), "download-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	if err := os.WriteFile(filepath.Join(work, "pom.xml"), []byte(strings.ReplaceAll(pom, "@VERSION@", Version)), 0o644); err != nil {
		return err
	}
	fmt.Fprintf(os.Stderr, "Downloading Apache Cassandra %s (70 MB) into %s\n", Version, libDir())
	cmd := exec.Command(maven, "-B", "-q", "dependency:copy-dependencies", "-DincludeScope=runtime", "-DoutputDirectory=lib")
	cmd.Dir = work
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("download Cassandra with Maven: %w\n%s", err, out)
	}
	if err := os.Rename(filepath.Join(work, "lib"), libDir()); err != nil && !downloaded() {
		return err
	}
	return nil
}

// archive names the class-data archive, which spares every start the parsing
// of some 8,000 classes. Java ignores one that is missing or does not fit.
func (in *installation) archive() string {
	return filepath.Join(libDir(), "classes-"+in.java.version+".jsa")
}

func (in *installation) archived() bool {
	_, err := os.Stat(in.archive())
	return err == nil
}

// makeArchive builds the archive from the list of classes that a running node keeps.
func (in *installation) makeArchive(classList string) error {
	list, err := os.ReadFile(classList)
	if err != nil {
		return err
	}
	work, err := os.MkdirTemp(CacheDir(), "archive-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(work)
	wholeLines := list[:bytes.LastIndexByte(list, '\n')+1]
	if err := os.WriteFile(filepath.Join(work, "classes"), wholeLines, 0o644); err != nil {
		return err
	}
	cmd := exec.Command(in.java.path, "-Xshare:dump", "-XX:SharedClassListFile=classes", "-XX:SharedArchiveFile=archive",
		"-XX:+UseSerialGC", "-Xmx512m", "-cp", in.classPath)
	cmd.Dir = work
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("archive Cassandra's classes: %w\n%s", err, tail(string(out)))
	}
	return os.Rename(filepath.Join(work, "archive"), in.archive())
}
