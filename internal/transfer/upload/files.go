package upload

import (
	"context"
	"errors"
	"io"
	"io/fs"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
	"ringlet/internal/transfer/scratch"
	"ringlet/internal/transfer/table"
)

// withInput copies a job's file out of the store, since it is read several times. The copy has no name, so no crash leaves it behind.
func withInput(ctx context.Context, run *jobs.Run, use func(*table.Source) error) error {
	copied, err := scratch.New("")
	if err == nil {
		defer copied.Close()
		_, err = io.Copy(copied, yielding{ctx, run.Open(ctx, jobs.Input)})
	}
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		return ours(link.Invalidf("the server cannot write a temporary file (%v); its operator must give it a TMPDIR with room", pathErr.Err))
	}
	if err != nil {
		return ours(err)
	}
	src, err := table.FromReader(ctx, copied.File)
	if err != nil {
		return ours(err)
	}
	defer src.Close()
	return use(src)
}

// yielding reads one of a job's files in the workspace's turns, and marks the store's errors.
type yielding struct {
	ctx  context.Context
	from io.Reader
}

func (y yielding) Read(p []byte) (int, error) {
	admission.Yield(y.ctx)
	n, err := y.from.Read(p)
	if errors.Is(err, io.EOF) {
		return n, io.EOF
	}
	return n, ours(err)
}

// storing writes one of a job's files, and marks the store's errors.
type storing struct{ to io.Writer }

func (s storing) Write(p []byte) (int, error) {
	n, err := s.to.Write(p)
	return n, ours(err)
}

// Mentions implements [jobs.Searcher]. It fails for good if a part of the file cannot be searched.
func (s *Service) Mentions(ctx context.Context, run *jobs.Run, match func(cell string) bool) (found bool, err error) {
	var params Params
	if err := run.Spec(&params); err != nil {
		return false, link.Invalidf("the job cannot be read: %v", err)
	}
	opts, err := params.Options(s.cfg.Now())
	if err != nil {
		return false, err
	}
	err = withInput(ctx, run, func(src *table.Source) (err error) {
		found, err = table.Mentions(ctx, src, opts.ForTable(), match)
		return err
	})
	return found, explain(ctx, err)
}
