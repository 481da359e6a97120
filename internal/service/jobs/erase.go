package jobs

import (
	"context"
	"errors"
	"slices"

	"ringlet/client/wire"
	"ringlet/internal/link"
)

// Erasure says what earlier jobs must no longer hold.
type Erasure struct {
	// Matches finds it in a cell of a file, or in a problem.
	Matches func(text string) bool
	// Tag, unless empty, is the only one whose jobs are searched.
	Tag string
	// Jobs have made or changed the erased links. Their input goes without a search.
	Jobs []link.ID
}

// AwaitUploads fails, in a way that passes, while an upload that began before this job is running.
func (r *Run) AwaitUploads(ctx context.Context) error {
	for j, err := range r.service.all(ctx, r.Caller.Workspace, "", r.Caller.Job) {
		if err != nil {
			return err
		}
		if j.running() && j.InputOf != "" {
			return link.Errorf(link.ErrUnavailable, "the upload %s is still running, and may have the same person in it", j.ID)
		}
	}
	return nil
}

// EraseFromJobs removes the files of the workspace's jobs that hold what is being erased.
func (r *Run) EraseFromJobs(ctx context.Context, e Erasure) error {
	for j, err := range r.service.all(ctx, r.Caller.Workspace, "", link.ID{}) {
		if err == nil && j.ID != r.id {
			err = r.service.eraseFrom(ctx, j, &e)
		}
		if errors.Is(err, link.ErrConflict) {
			return link.Errorf(link.ErrUnavailable, "the job %s holds some of what is being erased, and is still running", j.ID)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) eraseFrom(ctx context.Context, j *job, e *Erasure) error {
	touched := slices.Contains(e.Jobs, j.id)
	if !touched && e.Tag != "" && j.Tag != e.Tag {
		return nil
	}
	if j.Edit != nil && slices.ContainsFunc(j.Edit.Destinations(), e.Matches) {
		if err := s.eraseEdit(ctx, j); err != nil {
			return err
		}
	}
	if j.Removed {
		return nil
	}
	if touched && j.InputOf != "" {
		return s.removeFiles(ctx, j)
	}
	found, err := s.mentions(ctx, j, e.Matches)
	// A file that cannot be searched may hold anything.
	if found || err != nil && !MayPass(err) {
		return s.removeFiles(ctx, j)
	}
	return err
}

func (s *Service) eraseEdit(ctx context.Context, j *job) error {
	_, err := s.update(ctx, j, func(j *job) error {
		if j.running() {
			return link.ErrConflict
		}
		j.Edit = &wire.TagChange{}
		j.Spec = nil
		return nil
	})
	return err
}

func (s *Service) mentions(ctx context.Context, j *job, matches func(string) bool) (bool, error) {
	if searcher, ok := s.workers[j.Kind].(Searcher); ok {
		return searcher.Mentions(ctx, s.newRun(j), matches)
	}
	for problem, err := range s.problems(ctx, j) {
		if err != nil || matches(problem.Ref) || matches(problem.Detail) {
			return err == nil, err
		}
	}
	return false, nil
}
