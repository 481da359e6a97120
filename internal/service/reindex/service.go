// Package reindex adds the links of an earlier release to the lists that it did not keep. It finds
// out when that is due, and starts a job for each workspace.
package reindex

import (
	"context"
	"log/slog"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/jobs"
	"ringlet/internal/service/links"
	"ringlet/internal/service/registry"
)

// openTimeout bounds how long a start waits to learn whether the store is new.
const openTimeout = 3 * time.Second

// Index is the store's role.
type Index interface {
	// PostSearchTerms posts stored links under their [link.Record.AppendSearchTerms], and leaves their
	// records as they are. It is safe to repeat, and cannot hide a change made since they were read.
	PostSearchTerms(ctx context.Context, records []link.Record) error
}

// A Hook indexes a page of one workspace's links. It must be safe to repeat, also for links that need nothing.
type Hook func(ctx context.Context, records []link.Record) error

// Config holds a service's collaborators. All are required.
type Config struct {
	Links    *links.Service
	Jobs     *jobs.Service
	Registry registry.Store
	// Hooks are given each page in turn.
	Hooks      []Hook
	Workspaces func() []string
	// Outdated names the running nodes of an earlier release.
	Outdated func(context.Context) []string
	// BeginWrite fails while the server is read-only. Otherwise it stays writable until end is called.
	BeginWrite func(context.Context) (end func(), err error)
	Now        func() time.Time
	Logger     *slog.Logger
}

// A round is one pass over all links. The first follows the upgrade, and another follows whenever an earlier release has run again.
type round struct {
	Number int `json:"number"`
	// At is when the row was written.
	At time.Time `json:"at"`
	// Done is for a workspace's row of its last job.
	Done bool `json:"done,omitzero"`
}

// The table's rows. All nodes would write the same number to each, so they need not agree on who does.
const (
	// wantedRow has the round that is needed, and begunRow the last one for which the due rows are written.
	wantedRow = "wanted"
	begunRow  = "begun"
)

func dueRow(workspace string) string { return "due " + workspace }
func ranRow(workspace string) string { return "ran " + workspace }

// Service is safe for concurrent use.
type Service struct {
	cfg     Config
	table   *registry.Table[round]
	started time.Time
}

// Open registers the worker. It must come before the node takes any write, so that it can tell a new store from an old one.
func Open(ctx context.Context, cfg Config) (s *Service, err error) {
	s = &Service{cfg: cfg, started: cfg.Now()}
	cfg.Jobs.Register(wire.JobReindex, s)
	if s.table, err = registry.Open(ctx, cfg.Registry, "reindex", registry.Options[round]{}); err != nil {
		return nil, err
	}
	if s.row(begunRow).Number == 0 {
		ctx, cancel := context.WithTimeout(ctx, openTimeout)
		defer cancel()
		_ = s.begin(ctx, 1) // Run tries again, and at worst indexes links that need nothing
	}
	return s, nil
}

func (s *Service) row(name string) round {
	if r := s.table.All()[name]; r != nil {
		return *r
	}
	return round{}
}

func (s *Service) put(ctx context.Context, name string, r round) error {
	r.At = s.cfg.Now()
	return s.table.Put(ctx, map[string]*round{name: &r})
}

// serverIn returns the server itself, as a caller in a workspace.
func serverIn(workspace string) *access.Principal {
	return &access.Principal{Workspace: workspace, Scopes: access.Read | access.Write}
}
