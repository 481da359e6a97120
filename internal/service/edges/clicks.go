package edges

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/cespare/xxhash/v2"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/move"
)

// ClicksFlow gives the clicks of all edges together the share of one workspace, so that a backlog does not slow redirects.
const ClicksFlow admission.Flow = "/edges/clicks"

const (
	// These bound one call.
	maxPacks      = 1000
	maxEventBytes = 8 << 20
	// eventsAtOnce are streamed between two turns.
	eventsAtOnce = 256
)

// ClickOrder is a store's role if its nodes place batches by their own clocks. The embedded store needs none.
type ClickOrder interface {
	// ClickPosition is at or after every batch that this node has stored.
	ClickPosition() int64
	// AwaitClickPosition returns once this node would store a batch after a position, which another may have given.
	AwaitClickPosition(ctx context.Context, position int64) error
}

// ClicksConfig says where the clicks of edges go.
type ClicksConfig struct {
	Store clicks.Writer
	// Order may be nil.
	Order ClickOrder
	Move  *move.Service
	// Streams reports whether anything takes what Stream is given.
	Streams func() bool
	// StreamsOnly, unless it is nil, returns the only workspaces whose events are taken.
	StreamsOnly func() []string
	Stream      func(context.Context, []clicks.Event) error
	// StreamBehind reports whether events had better wait on their edge.
	StreamBehind func() bool
}

// Clicks stores a batch, which counts once however often this region is given it.
func (s *Service) Clicks(ctx context.Context, caller Caller, in *protocol.ClicksRequest) (*protocol.ClicksAnswer, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	if in.RegionID != s.cfg.RegionID {
		return nil, link.Errorf(link.ErrConflict, "these clicks are for another region than %q; give each region its own URL", s.cfg.Region)
	}
	if in.Sequence < 1 || len(in.Packs) > maxPacks {
		return nil, link.Invalidf("give a sequence from 1, and at most %d packs", maxPacks)
	}
	entries, err := clicks.Combine(ctx, in.Packs)
	if err != nil {
		return nil, link.Invalidf("packs: %v", err)
	}
	if len(entries) == 0 {
		return nil, link.Invalidf("packs: there are no clicks")
	}
	// The hash keeps an edge from naming a node's source. A late batch has its links read, which finds their tags.
	source := int64(xxhash.Sum64(fmt.Appendf(nil, "edge %d", in.Source)))
	batch := &clicks.Batch{Source: source, Sequence: in.Sequence, Late: true, Entries: entries}

	end, err := s.cfg.Clicks.Move.BeginWrite(ctx)
	if errors.Is(err, link.ErrUnavailable) && in.Repeat {
		// The new server could not tell which part this one has.
		return &protocol.ClicksAnswer{Position: in.After}, s.cfg.Clicks.Move.KeepOffered(ctx, batch)
	}
	if err != nil {
		return nil, err
	}
	defer end()
	position, err := s.storeAfter(ctx, batch, in.After)
	return &protocol.ClicksAnswer{Position: position}, err
}

func (s *Service) storeAfter(ctx context.Context, batch *clicks.Batch, after int64) (position int64, err error) {
	store, order := s.cfg.Clicks.Store, s.cfg.Clicks.Order
	if order == nil {
		return 0, store.AddClicks(ctx, batch)
	}
	if err := order.AwaitClickPosition(ctx, after); err != nil {
		return 0, err
	}
	err = store.AddClicks(ctx, batch)
	return order.ClickPosition(), err
}

// Events streams an edge's clicks as this node does its own.
func (s *Service) Events(ctx context.Context, caller Caller, in *protocol.EventsRequest) (*struct{}, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	switch {
	case !s.cfg.Clicks.Streams():
		return nil, link.Errorf(link.ErrConflict, "this node streams no clicks; give all nodes of a region the same --clicks-kafka")
	case s.cfg.Clicks.StreamBehind():
		return nil, link.Errorf(link.ErrLimited, "this node's stream of clicks is behind; try again shortly")
	}
	events, err := unpackEvents(ctx, in.Packs)
	if err != nil {
		return nil, link.Invalidf("packs: %v", err)
	}
	for i := range events {
		events[i].Region = caller.Edge
	}
	for some := range slices.Chunk(events, eventsAtOnce) {
		admission.Yield(ctx)
		if err := s.cfg.Clicks.Stream(ctx, some); err != nil {
			return nil, err
		}
	}
	return &struct{}{}, nil
}

func unpackEvents(ctx context.Context, packs [][]byte) (all []clicks.Event, err error) {
	total := 0
	for i, packed := range packs {
		admission.Yield(ctx)
		events, size, err := clicks.UnpackEvents(packed)
		if err != nil {
			return nil, fmt.Errorf("number %d cannot be read: %w", i+1, err)
		}
		total += size
		if i == maxPacks || total > maxEventBytes {
			return nil, fmt.Errorf("they are more than %d, or above %d MiB", maxPacks, maxEventBytes>>20)
		}
		all = append(all, events...)
	}
	return all, nil
}
