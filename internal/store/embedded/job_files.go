package embedded

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/cockroachdb/pebble/v2/vfs"

	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
)

// The files of jobs are plain files beside the database, one for each part. So a backup can
// leave them out, and removing one takes it off the disk at once.
const jobFilesDir = "job-files"

func (s *Store) jobDir(job link.ID) string {
	return filepath.Join(s.cfg.Dir, jobFilesDir, job.String())
}

func (s *Store) fileDir(file jobs.File) string {
	return filepath.Join(s.jobDir(file.Job), string(file.Name))
}

func partName(number int) string { return fmt.Sprintf("%09d", number) }

// PutPart implements [jobs.Files].
func (s *Store) PutPart(_ context.Context, file jobs.File, part jobs.Part) error {
	if err := s.disk.roomFor(spaceLink, len(part.Data)); err != nil {
		return err
	}
	dir := s.fileDir(file)
	if err := s.makeDir(dir); err != nil {
		return err
	}
	path := filepath.Join(dir, partName(part.Number))
	unfinished := path + ".new"
	f, err := s.cfg.fs.Create(unfinished, vfs.WriteCategoryUnspecified)
	if err != nil {
		return err
	}
	_, err = f.Write(slices.Clone(part.Data)) // a vfs.File may change what it is given
	if err := errors.Join(err, f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := s.cfg.fs.Rename(unfinished, path); err != nil {
		return err
	}
	return s.syncDir(dir)
}

// NextPart implements [jobs.Files].
func (s *Store) NextPart(_ context.Context, file jobs.File, from int) (jobs.Part, error) {
	dir := s.fileDir(file)
	part, err := s.readPart(dir, from)
	if !errors.Is(err, fs.ErrNotExist) {
		return part, err
	}
	names, err := s.cfg.fs.List(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return jobs.Part{}, err
	}
	slices.Sort(names)
	for _, name := range names {
		if number, err := strconv.Atoi(name); err == nil && number > from {
			return s.readPart(dir, number)
		}
	}
	return jobs.Part{}, link.ErrNotFound
}

func (s *Store) readPart(dir string, number int) (jobs.Part, error) {
	f, err := s.cfg.fs.Open(filepath.Join(dir, partName(number)))
	if err != nil {
		return jobs.Part{}, err
	}
	defer f.Close()
	data, err := io.ReadAll(f)
	return jobs.Part{Number: number, Data: data}, err
}

// RemoveFile implements [jobs.Files].
func (s *Store) RemoveFile(_ context.Context, file jobs.File) error {
	if err := s.cfg.fs.RemoveAll(s.fileDir(file)); err != nil {
		return err
	}
	if err := s.syncDir(s.jobDir(file.Job)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// sweepJobFiles removes the files whose time is up.
func (s *Store) sweepJobFiles() error {
	names, err := s.cfg.fs.List(filepath.Join(s.cfg.Dir, jobFilesDir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, name := range names {
		if job, ok := link.ParseID(name); ok && !s.cfg.Now().Before(jobs.File{Job: job}.Until()) {
			err = errors.Join(err, s.cfg.fs.RemoveAll(s.jobDir(job)))
		}
	}
	return err
}
