// Package jobs runs bulk work on the server. A job is stored with its progress after each page of
// its work, so any node can take it over. A [Worker] does the work of each kind.
package jobs

import (
	"context"
	"crypto/rand"
	"log/slog"
	"sync"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/keylock"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/registry"
)

// Worker does one kind of job.
type Worker interface {
	// Work goes on from the run's cursor to the end, and saves each page. It is called again, on any
	// node, after a crash or an error that may pass. So a page must be safe to repeat.
	Work(ctx context.Context, run *Run) error
}

// Reverter is a [Worker] whose job, when it is cancelled, puts back what it has done.
type Reverter interface {
	Revert(ctx context.Context, run *Run) error
}

// Searcher is a [Worker] that can look through the input of its job.
type Searcher interface {
	// Mentions reports whether any cell matches.
	Mentions(ctx context.Context, run *Run, match func(cell string) bool) (bool, error)
}

// Config holds a service's collaborators. All are required but Finished.
type Config struct {
	Rows     Rows
	Files    Files
	Registry registry.Store
	Audit    *audit.Log
	CPU      *admission.CPU
	// Finished is told of each job's end, at least once.
	Finished func(context.Context, *wire.Job) error
	Region   string
	// Alone says that no other process can have the store, so that a lease found at the start is a dead run's.
	Alone  bool
	Now    func() time.Time
	Logger *slog.Logger
}

// Service is safe for concurrent use.
type Service struct {
	cfg     Config
	workers map[wire.JobKind]Worker
	// process starts the name of each lease that this process holds.
	process string
	// open has, by its ID, the workspace of each job that may be running. It spares nodes a search for those.
	open *registry.Table[string]
	// started passes this node's new jobs to [Service.Run].
	started chan *job

	// importing queues this node's writes to an import's row, which would only defeat each other in the store.
	importing keylock.Set[string]

	mu sync.Mutex
	// runs are the jobs that this node works on, by ID.
	runs map[string]*Run
}

// Open returns a service. Its jobs run once [Service.Run] does.
func Open(ctx context.Context, cfg Config) (s *Service, err error) {
	s = &Service{cfg: cfg, workers: map[wire.JobKind]Worker{}, started: make(chan *job, maxRunning), runs: map[string]*Run{}}
	s.process = rand.Text()
	s.open, err = registry.Open(ctx, cfg.Registry, "jobs", registry.Options[string]{Now: cfg.Now})
	return s, err
}

// Register names the worker of a kind. It is called before [Service.Run].
func (s *Service) Register(kind wire.JobKind, worker Worker) { s.workers[kind] = worker }

// Running returns how many jobs this node works on.
func (s *Service) Running() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.runs)
}
