package clicks

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"
)

// A spool's file is a line with its format's version, and then the batches of one
// run, in order, as gob inside gzip. The checksum is gzip's.
const (
	spoolHeader  = "ringlet clicks %d\n"
	spoolVersion = 1

	spoolSuffix = ".clicks"
	// DraftSuffix ends the name of a file that is being written.
	DraftSuffix = ".tmp"
	// DamagedSuffix ends that of one which was set aside.
	DamagedSuffix = ".damaged"
	// A draft older than abandonedAfter was left by a node that was killed. It may be complete.
	abandonedAfter = time.Minute
	saveAttempts   = 4
)

// Spool is a folder for the batches that a stopping node could not store. Nodes may
// share it, and need no lock: a batch counts once even if several deliver it.
type Spool struct {
	// Dir is made when it is first needed.
	Dir string
	// StoreID begins the name of each file, so that a batch goes only to the store that it was first offered to.
	StoreID string
	// MakeRoom, if set, tries to free that many bytes on a full disk, and reports whether it did.
	MakeRoom func(size int) bool
}

// save writes a source's batches to a new file, and returns its path once it is on disk.
func (s *Spool) save(batches []*Batch) (string, error) {
	var content bytes.Buffer
	if err := encodeSpool(&content, batches); err != nil {
		return "", err
	}
	path := filepath.Join(s.Dir, fmt.Sprintf("%s-%016x%s", s.StoreID, batches[0].Source, spoolSuffix))
	for attempt := 1; ; attempt++ {
		err := WriteFile(path, content.Bytes())
		// Whatever has filled the disk may take the room first.
		if !errors.Is(err, syscall.ENOSPC) || attempt == saveAttempts || s.MakeRoom == nil || !s.MakeRoom(content.Len()) {
			return path, err
		}
	}
}

// WriteFile makes a file, and its folder, that outlast a power cut. If it fails, there is no file.
func WriteFile(path string, content []byte) error {
	dir := filepath.Dir(path)
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return err
	}
	draft, err := os.OpenFile(path+DraftSuffix, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = draft.Write(content)
	err = cmp.Or(err, draft.Sync(), draft.Close())
	if err == nil {
		err = os.Rename(draft.Name(), path)
	}
	if err != nil {
		_ = os.Remove(draft.Name()) // err matters more
		return err
	}
	SyncFolder(dir)
	SyncFolder(filepath.Dir(dir))
	return nil
}

// SyncFolder makes a folder's entries outlast a power cut, on the systems that can sync one.
func SyncFolder(path string) {
	if folder, err := os.Open(path); err == nil {
		_ = folder.Sync()
		_ = folder.Close()
	}
}

// files returns the paths of the files that wait for this store, and for others.
func (s *Spool) files() (own, others []string, err error) {
	entries, err := os.ReadDir(s.Dir)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return nil, nil, nil
	}
	for _, entry := range entries {
		path := filepath.Join(s.Dir, entry.Name())
		switch {
		case !strings.HasSuffix(path, spoolSuffix) && !isAbandonedDraft(entry):
		case strings.HasPrefix(entry.Name(), s.StoreID+"-"):
			own = append(own, path)
		default:
			others = append(others, path)
		}
	}
	return own, others, err
}

func isAbandonedDraft(entry fs.DirEntry) bool {
	info, err := entry.Info()
	return err == nil && strings.HasSuffix(entry.Name(), spoolSuffix+DraftSuffix) && time.Since(info.ModTime()) > abandonedAfter
}

func encodeSpool(w *bytes.Buffer, batches []*Batch) error {
	fmt.Fprintf(w, spoolHeader, spoolVersion)
	packer, _ := gzip.NewWriterLevel(w, gzip.BestSpeed) // fails only for an unknown level
	if err := gob.NewEncoder(packer).Encode(batches); err != nil {
		return err
	}
	return packer.Close()
}

// decodeSpool returns what a file holds. Its error is errDamaged if no version of Ringlet could read it.
func decodeSpool(content []byte) ([]*Batch, error) {
	rest := bytes.NewReader(content)
	var version int
	if _, err := fmt.Fscanf(rest, spoolHeader, &version); err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	if version > spoolVersion {
		return nil, fmt.Errorf("it was written by a newer Ringlet, in format %d, and this one reads format %d", version, spoolVersion)
	}
	batches, err := decodeBatches(rest)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", errDamaged, err)
	}
	return batches, nil
}

func decodeBatches(packed io.Reader) (batches []*Batch, err error) {
	unpacker, err := gzip.NewReader(packed)
	if err != nil {
		return nil, err
	}
	// The checksum is at the end, so everything is read before anything is decoded.
	plain, err := io.ReadAll(unpacker)
	if err != nil {
		return nil, err
	}
	err = gob.NewDecoder(bytes.NewReader(plain)).Decode(&batches)
	return batches, err
}
