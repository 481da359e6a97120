package jobs

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"iter"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

// Result is what an ended job has to show: a file, or else its problems.
type Result struct {
	Job *wire.Job
	// Name is [CSV] or [Workbook], and empty for a job that makes no file.
	Name FileName
	Size int64
	// Open and Problems take a context of their own, since a download may outlast the request's.
	Open     func(context.Context) io.Reader
	Problems func(context.Context) iter.Seq2[wire.JobProblem, error]
}

// Result returns the file of an ended job: a workbook if it has made one, unless csv is set.
func (s *Service) Result(ctx context.Context, caller *access.Principal, id string, csv bool) (*Result, error) {
	j, err := s.findWithFiles(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	if err := j.checkResult(); err != nil {
		return nil, err
	}
	result := s.newResult(caller, j)
	switch {
	case j.InputOf == "":
		return result, s.checkProblems(ctx, j)
	case j.Sizes[Workbook] > 0 && !csv:
		result.Name = Workbook
	default:
		result.Name = CSV
	}
	result.Size = j.Sizes[result.Name]
	result.Open = func(ctx context.Context) io.Reader { return s.reader(ctx, j, result.Name) }
	// A file that is missing is an error now, and not a download that breaks off.
	return result, s.reader(ctx, j, result.Name).fill()
}

// Problems returns a job's problems so far.
func (s *Service) Problems(ctx context.Context, caller *access.Principal, id string) (*Result, error) {
	j, err := s.findWithFiles(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return s.newResult(caller, j), s.checkProblems(ctx, j)
}

// checkProblems fails if a job has had problems, and their file is missing.
func (s *Service) checkProblems(ctx context.Context, j *job) error {
	if j.Sizes[problems] == 0 {
		return nil
	}
	return s.reader(ctx, j, problems).fill()
}

func (s *Service) newResult(caller *access.Principal, j *job) *Result {
	list := func(ctx context.Context) iter.Seq2[wire.JobProblem, error] { return s.problems(ctx, j) }
	return &Result{Job: s.show(caller, j), Problems: list}
}

// findWithFiles returns a job whose files the caller may read.
func (s *Service) findWithFiles(ctx context.Context, caller *access.Principal, id string) (*job, error) {
	j, err := s.find(ctx, caller, id)
	if err != nil {
		return nil, err
	}
	return j, j.checkFiles(caller)
}

func (j *job) checkFiles(caller *access.Principal) error {
	switch {
	case j.InputOf != "" && !j.startedBy(caller) && !caller.Has(access.Admin):
		return link.Errorf(link.ErrForbidden, "the file may hold personal data, so only its uploader and the workspace's admins can have it")
	case j.Removed:
		return errFilesGone
	}
	return nil
}

func (j *job) checkResult() error {
	switch {
	case j.running():
		return link.Errorf(link.ErrConflict, "the job is still running; its result is there once it has ended")
	case j.InputOf != "" && j.Sizes[CSV] == 0:
		return link.Errorf(link.ErrConflict, "the job has made no file: it was a check, or ended before its first row")
	}
	return nil
}

func encodeProblems(list []wire.JobProblem) []byte {
	var lines bytes.Buffer
	encoder := json.NewEncoder(&lines)
	for i := range list {
		_ = encoder.Encode(&list[i]) // plain data, written to memory
	}
	return lines.Bytes()
}

func (s *Service) problems(ctx context.Context, j *job) iter.Seq2[wire.JobProblem, error] {
	return func(yield func(wire.JobProblem, error) bool) {
		decoder := json.NewDecoder(s.reader(ctx, j, problems))
		for {
			var problem wire.JobProblem
			err := decoder.Decode(&problem)
			if errors.Is(err, io.EOF) || !yield(problem, err) || err != nil {
				return
			}
		}
	}
}
