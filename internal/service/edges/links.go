package edges

import (
	"context"
	"slices"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/resolve"
)

const (
	// parallelReads is how many links of one call are read at a time.
	parallelReads = 8
	// readTurn is about what one of them costs the processor.
	readTurn = 20 * time.Microsecond
	// BulkFlow gives the reads that no visitor waits for, of all edges together, the share of one workspace.
	BulkFlow admission.Flow = "/edges"
)

func (s *Service) inTurns(ctx context.Context) context.Context {
	return s.cfg.CPU.WithTask(ctx, BulkFlow, readTurn)
}

// Links returns the links under some keys.
func (s *Service) Links(ctx context.Context, caller Caller, in *protocol.LinksRequest) (*protocol.LinksAnswer, error) {
	if err := caller.Require(access.Edge); err != nil {
		return nil, err
	}
	if len(in.Keys) > protocol.MaxLinks || in.Visit && len(in.Keys) != 1 {
		return nil, link.Invalidf("keys: give one for a visit, and else at most %d", protocol.MaxLinks)
	}
	keys := make([]link.Key, len(in.Keys))
	for i, stored := range in.Keys {
		keys[i], _ = link.ParseKey(stored) // one that is too short has no code
		if !link.PossibleCode(keys[i].Code) {
			return nil, link.Invalidf("keys[%d]: no link can have it", i)
		}
	}
	if in.Visit {
		return s.visited(keys[0])
	}
	return s.read(s.inTurns(ctx), keys), nil
}

// visited finds a link as for a visitor of this node. For an unknown code it also answers what the edge would ask next.
func (s *Service) visited(key link.Key) (*protocol.LinksAnswer, error) {
	answer := &protocol.LinksAnswer{Cursor: s.cfg.Tail.Cursor()}
	entry, err := s.cfg.Resolver.Resolve(key)
	if err != nil {
		return nil, err
	}
	if entry != nil {
		answer.Links = []protocol.Link{s.show(entry)}
		return answer, nil
	}
	site, err := s.documents[protocol.DocumentSite].current()
	if err != nil {
		return nil, err
	}
	answer.SiteDigest = site.Digest
	answer.Alias, err = s.cfg.Resolver.Alias(key)
	return answer, err
}

// read leaves out a link that it cannot read, which the edge then asks for when it is opened.
func (s *Service) read(ctx context.Context, keys []link.Key) *protocol.LinksAnswer {
	answer := &protocol.LinksAnswer{Cursor: s.cfg.Tail.Cursor(), Links: make([]protocol.Link, len(keys))}
	_ = fanout.Each(len(keys), parallelReads, func(i int) error {
		admission.Yield(ctx)
		if entry, err := s.peekOrGet(ctx, keys[i]); err == nil {
			answer.Links[i] = s.show(entry)
		}
		return nil
	})
	answer.Links = slices.DeleteFunc(answer.Links, func(l protocol.Link) bool { return l.Key == nil })
	return answer
}

// peekOrGet leaves this node's cache as it is.
func (s *Service) peekOrGet(ctx context.Context, key link.Key) (*resolve.Entry, error) {
	if entry := s.cfg.Resolver.Peek(key); entry != nil {
		return entry, nil
	}
	record, err := s.cfg.Store.Get(ctx, key)
	if err != nil {
		return nil, err
	}
	return resolve.Uncached(&record), nil
}

// show returns a link as it is stored. An edge leaves the visits of one that a mend covers to its origin,
// so a link that the mends in force do not change is marked as having had them.
func (s *Service) show(entry *resolve.Entry) protocol.Link {
	mark := entry.MendMark
	if latest := s.cfg.Mends.Latest(&entry.Label); latest > mark {
		if _, changed := s.cfg.Links.MendedTarget(entry.Record(), mark); !changed {
			mark = latest
		}
	}
	record := link.ForEdge(&entry.Target, &entry.Label, mark)
	return protocol.Link{Key: record.Key.Append(nil), Record: record.Append(nil)}
}
