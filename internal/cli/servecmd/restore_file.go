package servecmd

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"ringlet/internal/cli/console"
	"ringlet/internal/cli/flags"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/backup"
)

// backupFile is a backup on disk, or on its way through a pipe.
type backupFile struct {
	env  console.Env
	name string
	file *os.File
	size int64
	// stream is nil for a file that can be read more than once.
	stream *io.PipeReader
}

func openBackup(ctx context.Context, env console.Env, path string) (*backupFile, error) {
	if path == "-" && env.Keyboard != nil {
		return nil, flags.Usagef("standard input is a terminal: name the backup's file, or pipe it in")
	}
	b := &backupFile{env: env, name: "standard input", file: os.Stdin}
	if path != "-" {
		file, err := os.Open(path)
		if err != nil {
			return nil, err
		}
		b.name = path
		b.file = file
	}
	info, err := b.file.Stat()
	if err == nil && info.IsDir() {
		listBackups(env, b.file)
		err = fmt.Errorf("%s is a folder; name a backup in it", b.name)
	}
	if err != nil {
		b.close()
		return nil, err
	}
	b.size = info.Size()
	if !info.Mode().IsRegular() {
		b.stream = wait.Interruptible(ctx, b.file)
	}
	return b, nil
}

// listBackups shows the backups in a folder, since the container image has no ls.
func listBackups(env console.Env, folder *os.File) {
	files, _ := folder.Readdir(-1) // the refusal matters more
	slices.SortFunc(files, func(a, b os.FileInfo) int { return strings.Compare(a.Name(), b.Name()) })
	for _, file := range files {
		if filepath.Ext(file.Name()) == filepath.Ext(backup.NameLayout) {
			env.Tell("%s  %s", filepath.Join(folder.Name(), file.Name()), console.FormatSize(file.Size()))
		}
	}
}

func (b *backupFile) isStream() bool { return b.stream != nil }

func (b *backupFile) close() {
	if b.file != os.Stdin {
		_ = b.file.Close() // it was only read
	}
}

// pass has use read the backup from its start, and shows the progress.
func (b *backupFile) pass(doing string, use func(r *backup.Reader, show func(backup.Progress)) error) (*backup.Reader, error) {
	var in io.Reader = io.NewSectionReader(b.file, 0, b.size)
	if b.isStream() {
		in = b.stream
	}
	r, err := backup.NewReader(in)
	if err != nil {
		return nil, b.explain(err)
	}
	progress := console.NewProgress(b.env)
	defer progress.Clear()
	err = use(r, func(read backup.Progress) {
		far := console.FormatSize(read.Bytes)
		if !b.isStream() {
			far = console.Percent(float64(read.Bytes) / float64(b.size))
		}
		progress.Update("%s: %s, %s", doing, far, console.Count(read.Links, "link"))
	})
	return r, b.explain(err)
}

func (b *backupFile) explain(err error) error {
	switch {
	case errors.Is(err, backup.ErrNotBackup):
		return fmt.Errorf(`%s %w: unpack it if it is an archive, or use "ringlet import" if it is an export`, b.name, err)
	case errors.Is(err, backup.ErrCut), errors.Is(err, backup.ErrDamaged):
		return fmt.Errorf("%s %w; nothing of it will be served, so copy it again or use another backup", b.name, err)
	case errors.Is(err, backup.ErrNewer):
		return fmt.Errorf("%s %w", b.name, err)
	}
	return err
}
