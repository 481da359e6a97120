package jobs

import (
	"bufio"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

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
	// ShortURLs are those of the erased links. A job that names one holds its ref, or its row, whatever the job's tag.
	ShortURLs map[string]bool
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
	if j.Edit != nil && e.searches(j) && slices.ContainsFunc(j.Edit.Destinations(), e.Matches) {
		if err := s.eraseEdit(ctx, j); err != nil {
			return err
		}
	}
	if j.Removed {
		return nil
	}
	found, err := s.holds(ctx, j, e)
	// A file that cannot be searched may hold anything.
	if found || err != nil && !MayPass(err) {
		return s.removeFiles(ctx, j)
	}
	return err
}

// searches reports whether a job is searched for the erasure's text.
func (e *Erasure) searches(j *job) bool {
	return e.Tag == "" || j.Tag == e.Tag || slices.Contains(e.Jobs, j.id)
}

// holds reports whether a job's files have any of what is being erased.
func (s *Service) holds(ctx context.Context, j *job, e *Erasure) (bool, error) {
	if j.InputOf != "" && slices.Contains(e.Jobs, j.id) {
		return true, nil
	}
	written := io.MultiReader(s.reader(ctx, j, problems), s.reader(ctx, j, reports), s.reader(ctx, j, CSV))
	found, err := namesAny(written, e.ShortURLs)
	if found || err != nil || !e.searches(j) {
		return found, err
	}
	return s.mentions(ctx, j, e.Matches)
}

// namesAny reports whether CSV or JSON has any of some short URLs.
func namesAny(file io.Reader, shortURLs map[string]bool) (bool, error) {
	separates := func(r rune) bool { return strings.ContainsRune("\",;|\t\r\n", r) }
	for lines := bufio.NewReader(file); len(shortURLs) > 0; {
		line, err := lines.ReadString('\n')
		for field := range strings.FieldsFuncSeq(line, separates) {
			if shortURLs[field] {
				return true, nil
			}
		}
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return false, err
		}
	}
	return false, nil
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
