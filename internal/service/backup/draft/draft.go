// Package draft writes a file that only its owner can read, and that has no name until it is whole and on the disk.
package draft

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"strings"
)

const suffix = ".tmp"

// File is a draft. Where the system allows it, not even a killed process leaves one behind. Elsewhere it has a hidden name.
type File struct {
	*os.File
	dir string
	// hidden is the draft's path, from when it has one.
	hidden string
	named  bool
}

// New makes a draft in a folder. The label is for [Is].
func New(dir, label string) (*File, error) { return create(dir, label, openUnnamed) }

func create(dir, label string, unnamed func(dir string) (*os.File, error)) (f *File, err error) {
	f = &File{dir: dir, hidden: filepath.Join(dir, "."+label+rand.Text()+suffix)}
	if f.File, err = unnamed(dir); err == nil {
		return f, nil
	}
	f.named = true
	f.File, err = os.OpenFile(f.hidden, os.O_RDWR|os.O_CREATE|os.O_EXCL, 0o600)
	return f, err
}

// Is reports whether a name is that of a draft with a label.
func Is(name, label string) bool {
	return strings.HasPrefix(name, "."+label) && strings.HasSuffix(name, suffix)
}

// Commit gives the draft a name in its folder, in place of any file that has it.
func (f *File) Commit(name string) error {
	if err := f.Sync(); err != nil {
		return err
	}
	if !f.named {
		if err := link(f.File, f.hidden); err != nil {
			return err
		}
		f.named = true
	}
	if err := f.Close(); err != nil {
		return err
	}
	if err := os.Rename(f.hidden, filepath.Join(f.dir, name)); err != nil {
		return err
	}
	if dir, err := os.Open(f.dir); err == nil {
		_ = dir.Sync() // some systems cannot sync a folder
		_ = dir.Close()
	}
	return nil
}

// Discard drops the draft, unless it has been committed.
func (f *File) Discard() {
	// Both fail after a commit.
	_ = f.Close()
	_ = os.Remove(f.hidden)
}
