package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"fmt"
	"os"
	"testing"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestArchiveAndChecksum(t *testing.T) {
	t.Chdir(t.TempDir())
	check(t, os.Mkdir("linux-arm64", 0o700))
	check(t, os.WriteFile("linux-arm64/ringlet", []byte("program"), 0o600))
	check(t, os.WriteFile("README.md", []byte("words"), 0o600))
	for range 2 { // The second run finds the first one's list.
		check(t, run("out", "v1", "README.md", []string{"linux-arm64/ringlet"}))
	}

	archive, err := os.ReadFile("out/ringlet-v1-linux-arm64.tar.gz")
	check(t, err)
	list, err := os.ReadFile("out/" + checksumFile)
	check(t, err)
	if want := fmt.Sprintf("%x  ringlet-v1-linux-arm64.tar.gz\n", sha256.Sum256(archive)); string(list) != want {
		t.Errorf("checksums %q, want %q", list, want)
	}
	unzipped, err := gzip.NewReader(bytes.NewReader(archive))
	check(t, err)
	first, err := tar.NewReader(unzipped).Next()
	check(t, err)
	if first.Name != "ringlet-v1-linux-arm64/ringlet" || first.Mode != 0o755 || first.Size != int64(len("program")) {
		t.Errorf("first entry: %+v", first)
	}
}
