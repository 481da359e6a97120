package backupcmd

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/backup/draft"
)

const standardOutput = "-"

// output is where a backup goes: a draft that becomes a file, or else standard output, a pipe or a device.
type output struct {
	to   io.Writer
	path string
	// draft is nil for what cannot be replaced, and is written at once.
	draft *draft.File
	// name is the draft's name to be. It is empty if path is a folder.
	name  string
	close func()
	begun bool
}

// openOutput finds out whether a path can be written, before the server is put to work.
func openOutput(env console.Env, path string) (*output, error) {
	existing, _ := os.Stat(path)
	o := &output{path: path, close: func() {}}
	var err error
	switch {
	case path == standardOutput || isFile(env.Stdout, existing):
		o.path = standardOutput
		o.to = env.Stdout
		makePrivate(env.Stdout)
	case existing == nil || existing.Mode().IsRegular():
		if target, err := filepath.EvalSymlinks(path); err == nil {
			path = target
		}
		o.name = filepath.Base(path)
		err = o.openDraft(filepath.Dir(path))
	case existing.IsDir():
		err = o.openDraft(path)
	default:
		err = o.openDevice()
	}
	if err != nil {
		return nil, o.cannotWrite(err)
	}
	if env.IsTerminal(o.to) {
		o.close()
		return nil, flags.Usagef("a backup is not for a terminal; give --out FILE, or pipe it to a program")
	}
	return o, nil
}

func (o *output) openDraft(dir string) (err error) {
	o.draft, err = draft.New(dir, "ringlet-")
	o.to = o.draft
	o.close = o.draft.Discard
	return err
}

func (o *output) openDevice() error {
	device, err := os.OpenFile(o.path, os.O_WRONLY, 0)
	o.to = device
	o.close = func() { _ = device.Close() }
	return err
}

// isFile reports whether w writes to a file, as standard output does to /dev/stdout.
func isFile(w io.Writer, file fs.FileInfo) bool {
	return file != nil && os.SameFile(statOf(w), file)
}

// makePrivate keeps others from reading a file that the shell has made for standard output.
func makePrivate(w io.Writer) {
	if info := statOf(w); info != nil && info.Mode().IsRegular() {
		_ = w.(*os.File).Chmod(0o600) // it may be someone else's
	}
}

// statOf returns nil unless w is an open file.
func statOf(w io.Writer) (info fs.FileInfo) {
	if file, ok := w.(*os.File); ok {
		info, _ = file.Stat()
	}
	return info
}

func (o *output) Write(b []byte) (int, error) {
	o.begun = true
	n, err := o.to.Write(b)
	if err != nil {
		return n, o.cannotWrite(err)
	}
	return n, nil
}

// commit gives a whole backup its name, and returns its path.
func (o *output) commit(taken time.Time) (string, error) {
	if o.draft == nil {
		return o.path, nil
	}
	name, path := o.name, o.path
	if name == "" {
		name = backup.FileName("", taken)
		path = filepath.Join(path, name)
	}
	if err := o.draft.Commit(name); err != nil {
		return "", o.cannotWrite(err)
	}
	return path, nil
}

func (o *output) cannotWrite(err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err // without the draft's name
	}
	return fmt.Errorf("cannot write %s: %w", describe(o.path), err)
}

// explain adds to a failure what has become of the output.
func (o *output) explain(err error) error {
	switch {
	case !o.begun:
		return err
	case o.draft == nil:
		return fmt.Errorf("%w; what was written to %s is not a whole backup", err, describe(o.path))
	}
	return fmt.Errorf("%w; no file was written or changed", err)
}

func describe(path string) string {
	if path == standardOutput {
		return "standard output"
	}
	return path
}
