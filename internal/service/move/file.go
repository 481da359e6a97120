package move

import (
	"bufio"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"syscall"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/service/clicks"
)

// A file holds the clicks of one source, which no store has been offered, and only grows. Each line is
// a batch: packed entries in base64. Its sequence is the offset of its end. A last line without an end was cut
// short, or is being written.
const (
	folderName = "move"
	fileSuffix = ".clicks"
	// maxLineBytes is more than a request can carry.
	maxLineBytes = 16 << 20
)

var fileName = regexp.MustCompile(`^([0-9a-f]{16})-([0-9a-f]{16})\.clicks$`)

// File is a file of kept clicks, as it was when it was listed.
type File struct {
	Path         string
	Move, Source string
	Size         int64
	Modified     time.Time
}

// Folder returns where a data folder has its files of kept clicks.
func Folder(dataDir string) string { return filepath.Join(dataDir, folderName) }

func filePath(dir, move, source string) string { return filepath.Join(dir, move+"-"+source+fileSuffix) }

// Files returns the files in a folder, oldest first. A missing folder has none.
func Files(dir string) (files []File, err error) {
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil
	}
	for _, entry := range entries {
		parts := fileName.FindStringSubmatch(entry.Name())
		if parts == nil {
			continue
		}
		// Another node may just have removed it.
		if info, err := entry.Info(); err == nil {
			path := filepath.Join(dir, entry.Name())
			files = append(files, File{Path: path, Move: parts[1], Source: parts[2], Size: info.Size(), Modified: info.ModTime()})
		}
	}
	slices.SortFunc(files, func(a, b File) int { return a.Modified.Compare(b.Modified) })
	return files, err
}

// packLine returns a line with the first of some entries, and the rest.
func packLine(entries []clicks.Entry) (line []byte, rest []clicks.Entry) {
	packed, rest := clicks.Pack(entries)
	return append(base64.StdEncoding.AppendEncode(nil, packed), '\n'), rest
}

const (
	// A request stops at whichever of these it reaches first. So it is short, and below the limits of proxies.
	requestBatches = 100
	requestBytes   = 64 << 10
)

// read returns the next request's batches, from an offset on. A damaged line gives a batch without data, so that the rest can follow.
func (f File) read(offset int64) (batches []wire.ClickBatch, err error) {
	file, err := os.Open(f.Path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	lines := bufio.NewScanner(io.NewSectionReader(file, offset, f.Size-offset))
	lines.Buffer(nil, maxLineBytes)
	lines.Split(scanWholeLines)
	unpacked := 0
	for len(batches) < requestBatches && unpacked < requestBytes && lines.Scan() {
		offset += int64(len(lines.Bytes())) + 1
		packed, size := checkLine(lines.Bytes())
		unpacked += size
		batches = append(batches, wire.ClickBatch{Sequence: offset, Data: packed})
	}
	if err := lines.Err(); err != nil {
		return nil, fmt.Errorf("read %s: %w", f.Path, err)
	}
	return batches, nil
}

func scanWholeLines(data []byte, _ bool) (advance int, line []byte, err error) {
	if end := bytes.IndexByte(data, '\n'); end >= 0 {
		return end + 1, data[:end], nil
	}
	return 0, nil, nil
}

// checkLine returns a line's packed entries and their size once unpacked, or nothing if it is damaged.
func checkLine(line []byte) (packed []byte, size int) {
	packed, err := base64.StdEncoding.AppendDecode(nil, line)
	if err != nil {
		return nil, 0
	}
	plain, err := clicks.Inflate(packed)
	if err != nil {
		return nil, 0
	}
	return packed, len(plain)
}
