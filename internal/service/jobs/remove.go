package jobs

import (
	"context"
	"errors"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// RemoveFiles removes a job's input, result and problems, and those of the other jobs that have the same input.
// The job can still be undone. Removing them again succeeds.
func (s *Service) RemoveFiles(ctx context.Context, caller *access.Principal, id string) error {
	j, err := s.findToChange(ctx, caller, id)
	if err != nil {
		return err
	}
	if err := j.checkFiles(caller); err != nil && !errors.Is(err, link.ErrGone) {
		return err
	}
	if err := s.removeFiles(ctx, j); err != nil {
		return err
	}
	return s.cfg.Audit.Record(ctx, j.event(caller, wire.JobFilesRemoved))
}

func (s *Service) removeFiles(ctx context.Context, j *job) error {
	sharing := []*job{j}
	for other, err := range s.all(ctx, j.Workspace, "", link.ID{}) {
		if err != nil {
			return err
		}
		if j.InputOf == "" || other.ID < j.InputOf {
			break
		}
		if other.InputOf == j.InputOf && other.ID != j.ID {
			sharing = append(sharing, other)
		}
	}
	if i := slices.IndexFunc(sharing, (*job).running); i >= 0 {
		return link.Errorf(link.ErrConflict, "the job %s still uses the file; cancel it, or wait for its end", sharing[i].ID)
	}
	// j comes last, so that whoever finds it unmarked does all this again.
	for _, other := range slices.Backward(sharing) {
		if err := s.removeOwnFiles(ctx, other); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) removeOwnFiles(ctx context.Context, j *job) error {
	for _, name := range []FileName{CSV, Workbook, problems, reports, Input} {
		if name == Input && j.InputOf == "" {
			continue
		}
		if err := s.cfg.Files.RemoveFile(ctx, j.file(name)); err != nil {
			return err
		}
	}
	_, err := s.update(ctx, j, func(j *job) error {
		j.Removed = true
		j.Spec = nil
		j.Error = j.plainError()
		return nil
	})
	return err
}

// plainError returns the job's error without anything that it may quote from the input.
func (j *job) plainError() string {
	if j.InputOf == "" || j.Error == "" || j.Error == j.failures() {
		return j.Error
	}
	return "the file could not be used"
}
