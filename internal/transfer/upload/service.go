// Package upload gives each row of a recipient file its link, as a job on the server.
package upload

import (
	"context"
	"errors"
	"io"
	"time"

	"ringlet/client/wire"
	"ringlet/idgen"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
)

const (
	// MaxBytes is the size of the largest file.
	MaxBytes = 256 << 20
	// maxRows bounds the memory of a job, and maxResultBytes its CSV: a workbook may repeat one long text in every row.
	maxRows        = 2_000_000
	maxResultBytes = 1 << 30

	// filesAtOnce bounds the memory of a node's uploads together. One workspace gets two of them at most.
	filesAtOnce = 4
	// waitForTurn is how long a job waits before it says so.
	waitForTurn = 5 * time.Second
)

var errBusy = link.Errorf(link.ErrUnavailable, "the server is working on other files")

// Config holds a service's collaborators and settings. All are required but DefaultTTL.
type Config struct {
	Jobs    *jobs.Service
	Links   *links.Service
	Domains *domains.Set
	Meter   *access.Meter
	// Style and DefaultTTL are the server's, for the report.
	Style      idgen.Style
	DefaultTTL time.Duration
	Now        func() time.Time
}

// Service starts uploads, and is their [jobs.Worker]. It is safe for concurrent use.
type Service struct {
	cfg   Config
	turns *admission.Queue
}

// New returns a service.
func New(cfg Config) *Service {
	return &Service{cfg: cfg, turns: admission.NewQueue(filesAtOnce, 0)}
}

// Start stores a file, and starts its job. If file is nil, fileOf names the earlier job whose file is used again.
func (s *Service) Start(ctx context.Context, caller *access.Principal, params Params, file io.Reader, fileOf string) (*wire.Job, error) {
	if err := caller.Require(access.Write); err != nil {
		return nil, err
	}
	opts, err := params.Options(s.cfg.Now())
	if err != nil {
		return nil, err
	}
	req := jobs.Request{Kind: wire.JobUpload, Tag: opts.Tags[0], DryRun: params.DryRun, Spec: params, Input: file, InputOf: fileOf}
	if !params.DryRun {
		req.Lock = lockOf(req.Tag)
		req.Queue = true
	}
	return s.cfg.Jobs.Start(ctx, caller, req)
}

// Work implements [jobs.Worker].
func (s *Service) Work(ctx context.Context, run *jobs.Run) error {
	a := &attempt{Service: s, run: run}
	if err := errors.Join(run.Spec(&a.params), run.Cursor(&a.saved)); err != nil {
		return link.Invalidf("the job cannot be read: %v", err)
	}
	a.mustRepeat = a.saved.Begun && !a.saved.Paused && !run.DryRun
	flow := admission.FlowOf(ctx)
	err := s.turns.Admit(ctx, flow, 1, waitForTurn)
	if err != nil && a.mustRepeat && run.Cancelled() {
		err = s.turns.Acquire(ctx, flow, 1) // a cancelled job gets no further attempt
	}
	if err != nil {
		return errBusy
	}
	defer s.turns.Release(flow, 1)
	return explain(ctx, a.work(ctx))
}

// A serverError is one that is not the file's fault.
type serverError struct{ error }

func (e serverError) Unwrap() error { return e.error }

// ours marks an error, unless it is nil, as a [serverError].
func ours(err error) error {
	if err == nil {
		return nil
	}
	return serverError{err}
}

// explain makes a fault of the file fail the job. Package jobs knows what to do with the others.
func explain(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil || errors.As(err, new(serverError)) {
		return err
	}
	return link.Invalidf("%v", err)
}
