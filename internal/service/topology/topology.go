// Package topology shows admins the ring and where a code lives on it, and lets operators drain a region.
package topology

import (
	"cmp"
	"context"
	"errors"
	"time"

	"ringlet/client/wire"
	"ringlet/idgen"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/domains"
	"ringlet/internal/service/edges"
)

// Ring is the cluster's role.
type Ring interface {
	Overview(ctx context.Context, allRegions bool) wire.Overview
	// Locate fills in a key's partition, owner and heir, and where it is cached.
	Locate(key link.Key) wire.Location
}

// Store is the store's role.
type Store interface {
	// Minted returns what a code holds, and the region that may have minted it. An empty region is this node's.
	Minted(code string) (id idgen.ID, region string, ok bool)
	Get(ctx context.Context, key link.Key) (link.Record, error)
}

// Drainer is a [Store] that has regions.
type Drainer interface {
	SetDrained(ctx context.Context, region string, drained bool) error
}

// Service is safe for concurrent use.
type Service struct {
	Ring    Ring
	Edges   *edges.Directory
	Store   Store
	Domains *domains.Set
	Audit   *audit.Log
	Region  string
	Now     func() time.Time
}

// Overview describes this region's nodes, or those of all regions, and all edges.
func (s *Service) Overview(ctx context.Context, caller *access.Principal, allRegions bool) (*wire.Overview, error) {
	if err := caller.Require(access.Admin); err != nil {
		return nil, err
	}
	overview := s.Ring.Overview(ctx, allRegions)
	overview.Edges = s.edges(ctx)
	return &overview, nil
}

// Locate finds a code's place on the ring. No link need have the code.
func (s *Service) Locate(ctx context.Context, caller *access.Principal, domainName, code string) (*wire.Location, error) {
	if err := caller.Require(access.Operator); err != nil {
		return nil, err
	}
	if !link.PossibleCode(code) {
		return nil, link.Invalidf("code: no link can have the code %.100q", code)
	}
	domain, err := s.Domains.Named(domainName)
	if err != nil {
		return nil, err
	}
	key := link.Key{Domain: domain.ID, Code: code}
	found := s.Ring.Locate(key)
	found.Code = code
	found.Exists = s.exists(ctx, key)
	found.Style = "alias"
	if id, region, ok := s.Store.Minted(code); ok {
		found.HomeRegion = cmp.Or(region, s.Region)
		found.Style = string(id.Style)
		if id.Style == idgen.Snowflake {
			found.Worker, found.MintedAt = &id.Worker, &id.Time
		}
	}
	return &found, nil
}

// exists returns nil if the store does not answer, since the ring is looked at most when it does not.
func (s *Service) exists(ctx context.Context, key link.Key) *bool {
	record, err := s.Store.Get(ctx, key)
	if err != nil && !errors.Is(err, link.ErrNotFound) {
		return nil
	}
	return new(err == nil && !record.Purged(s.Now()))
}

// SetDrained makes a region fail its health check, or pass it again.
func (s *Service) SetDrained(ctx context.Context, caller *access.Principal, region string, drained bool) error {
	if err := caller.Require(access.Operator); err != nil {
		return err
	}
	store, ok := s.Store.(Drainer)
	if !ok {
		return link.Invalidf("the embedded store is one node, with no other region to steer visitors to")
	}
	if err := store.SetDrained(ctx, region, drained); err != nil {
		return err
	}
	if drained {
		return s.Audit.Record(ctx, caller.ServerEvent(wire.RegionDrained, region))
	}
	return s.Audit.Record(ctx, caller.ServerEvent(wire.RegionResumed, region))
}
