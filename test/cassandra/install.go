package cassandra

import (
	"bytes"
	_ "embed"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"ringlet/test/jvm"
)

// Version is the release of Apache Cassandra that runs.
const Version = "5.0.9"

//go:embed pom.xml
var pom string

func release() jvm.Release {
	return jvm.Release{Name: "Cassandra", Version: Version, POM: pom, Size: "70 MB"}
}

// CacheDir returns the folder that holds the download.
func CacheDir() string { return release().CacheDir() }

// installation is a Java and Cassandra's jars.
type installation struct {
	java      jvm.Java
	classPath string
	// agent measures objects; Cassandra does not start without it.
	agent string
}

func install() (*installation, error) {
	found, err := findJava()
	if err != nil {
		return nil, err
	}
	jars, err := release().Jars()
	if err != nil {
		return nil, err
	}
	in := &installation{java: found}
	for _, jar := range jars {
		if strings.HasPrefix(filepath.Base(jar), "jamm-") {
			in.agent = jar
		}
	}
	if in.agent == "" {
		return nil, fmt.Errorf("the download in %s is damaged: remove that folder", release().Dir())
	}
	in.classPath = strings.Join(jars, string(os.PathListSeparator))
	return in, nil
}

// archive names the class-data archive, which spares every start the parsing
// of some 8,000 classes. Java ignores one that is missing or does not fit.
func (in *installation) archive() string {
	return filepath.Join(release().Dir(), "classes-"+in.java.Version+".jsa")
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
	cmd := exec.Command(in.java.Path, "-Xshare:dump", "-XX:SharedClassListFile=classes", "-XX:SharedArchiveFile=archive",
		"-XX:+UseSerialGC", "-Xmx512m", "-cp", in.classPath)
	cmd.Dir = work
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("archive Cassandra's classes: %w\n%s", err, tail(string(out)))
	}
	return os.Rename(filepath.Join(work, "archive"), in.archive())
}
