// Command dist packs built binaries into release archives, and lists the
// checksums of everything in the release folder.
//
// Each argument is a binary in a folder that is named for its platform, such as linux-amd64/ringlet.
package main

import (
	"archive/tar"
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

const checksumFile = "SHA256SUMS"

func main() {
	out := flag.String("out", "release", "folder to write to")
	version := flag.String("version", "dev", "version in the archives' names")
	readme := flag.String("readme", "README.md", "file to put beside each binary")
	flag.Parse()
	if err := run(*out, *version, *readme, flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

func run(out, version, readme string, binaries []string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	for _, binary := range binaries {
		name := fmt.Sprintf("ringlet-%s-%s", version, filepath.Base(filepath.Dir(binary)))
		archive, err := pack(name, binary, readme)
		if err != nil {
			return err
		}
		if err := os.WriteFile(filepath.Join(out, name+".tar.gz"), archive, 0o644); err != nil {
			return err
		}
	}
	return writeChecksums(out)
}

// pack leaves out times and owners, so that the same files always give the same archive.
func pack(folder, binary, readme string) ([]byte, error) {
	var archive bytes.Buffer
	zipped := gzip.NewWriter(&archive)
	w := tar.NewWriter(zipped)
	add := func(path string, mode int64) error {
		data, err := os.ReadFile(path)
		if err != nil {
			return err
		}
		header := &tar.Header{Name: folder + "/" + filepath.Base(path), Mode: mode, Size: int64(len(data)), ModTime: time.Unix(946684800, 0)}
		if err := w.WriteHeader(header); err != nil {
			return err
		}
		_, err = w.Write(data)
		return err
	}
	err := errors.Join(add(binary, 0o755), add(readme, 0o644), w.Close(), zipped.Close())
	return archive.Bytes(), err
}

// writeChecksums uses the format that `sha256sum -c` reads.
func writeChecksums(dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	var list []byte
	for _, entry := range entries {
		if entry.Name() == checksumFile {
			continue
		}
		data, err := os.ReadFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return err
		}
		list = fmt.Appendf(list, "%x  %s\n", sha256.Sum256(data), entry.Name())
	}
	return os.WriteFile(filepath.Join(dir, checksumFile), list, 0o644)
}
