// Package edges is the origin's side of its edges: it gives them links, and tells them what has changed.
package edges

import (
	"context"
	"fmt"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/blocklist"
	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/links"
	"ringlet/internal/service/resolve"
)

// Config holds the collaborators of a [Service]. All are required.
type Config struct {
	Resolver *resolve.Resolver
	// Store is read for the links that no visitor waits for.
	Store      links.Source
	Links      *links.Service
	Mends      *links.Mends
	Domains    *domains.Set
	Blocklist  *blocklist.List
	Tail       *tail.Tail
	Directory  *Directory
	WarmOrders *WarmOrders
	Audit      *audit.Log
	CPU        *admission.CPU
	Clicks     ClicksConfig
	// DeploymentID, Region and RegionID are as in [protocol.Status].
	DeploymentID     string
	Region, RegionID string
	Health           func(context.Context) error
	ReadOnly         func() bool
	// Lagging reports whether this node may lack changes that others have.
	Lagging func() bool
	// ACME is nil on a node that orders no certificates.
	ACME *ACME
}

// Service is safe for concurrent use.
type Service struct {
	cfg       Config
	documents map[string]*document
	health    health
}

// New returns a service that offers the documents which every edge holds.
func New(cfg Config) *Service {
	s := &Service{cfg: cfg, documents: map[string]*document{}}
	s.offer(protocol.DocumentSite, func() any { return cfg.Domains.Hosts() }, s.site)
	s.offer(protocol.DocumentBlocks, func() any { return cfg.Blocklist.Generation() }, func() any { return cfg.Blocklist.Hosts() })
	s.offer(protocol.DocumentMends, func() any { return cfg.Mends.Generation() }, s.mends)
	s.offer(protocol.DocumentWarm, cfg.WarmOrders.version, cfg.WarmOrders.document)
	s.offerCertificates()
	return s
}

// Caller is an edge that has shown its key.
type Caller struct {
	*access.Principal
	// Edge is the name that it gave, which has been checked.
	Edge string
}

// Status describes this node's region.
func (s *Service) Status(ctx context.Context, caller Caller, _ *struct{}) (*protocol.Status, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	status := &protocol.Status{Region: s.cfg.Region, RegionID: s.cfg.RegionID, ReadOnly: s.cfg.ReadOnly()}
	status.DeploymentID = s.cfg.DeploymentID
	status.Streams = s.cfg.Clicks.Streams()
	if s.cfg.Clicks.StreamsOnly != nil {
		status.StreamsOnly = s.cfg.Clicks.StreamsOnly()
	}
	if err := s.health.check(ctx, s.cfg.Health); err != nil {
		status.Problem = err.Error()
	}
	return status, nil
}

// Sync returns what has changed since an edge last asked. It reads only memory.
func (s *Service) Sync(_ context.Context, caller Caller, in *protocol.SyncRequest) (*protocol.SyncAnswer, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	s.cfg.Directory.hear(Sighting{Name: caller.Edge, Report: in.Report})
	if s.cfg.Lagging() {
		// The edge would take silence for no change, and an old blocklist for the new one.
		return nil, link.Errorf(link.ErrUnavailable, "this node has lost touch with its store, so it cannot say what has changed")
	}
	changes, cursor, complete := s.cfg.Tail.Since(in.Cursor)
	answer := &protocol.SyncAnswer{Cursor: cursor, Lost: !complete, Documents: map[string]protocol.Document{}}
	for _, change := range changes {
		answer.Changes = protocol.AppendChange(answer.Changes, change)
	}
	for name, offered := range s.documents {
		have, wanted := in.Have[name]
		if !wanted {
			continue
		}
		current, err := offered.current()
		if err != nil {
			return nil, fmt.Errorf("encode the document %q: %w", name, err)
		}
		if current.Digest != have {
			answer.Documents[name] = current
		}
	}
	return answer, nil
}
