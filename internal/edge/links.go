package edge

import (
	"context"
	"errors"
	"time"

	"ringlet/internal/concurrency/admission"
	"ringlet/internal/link"
	"ringlet/internal/server/redirect"
	"ringlet/internal/service/edges/protocol"
	"ringlet/internal/service/resolve"
)

const (
	// lookupPatience leaves a visitor time for a second origin.
	lookupPatience = 1200 * time.Millisecond
	// maxLookups bounds those in flight, and so their connections.
	maxLookups = 512
)

// Get implements [resolve.Links], in one round trip.
func (s *Store) Get(ctx context.Context, key link.Key) (link.Record, error) {
	if err := s.lookups.Admit(ctx, admission.Visits, 1, admission.Patience); err != nil {
		return link.Record{}, err
	}
	defer s.lookups.Release(admission.Visits, 1)
	var answer protocol.LinksAnswer
	request := &protocol.LinksRequest{Keys: [][]byte{key.Append(nil)}, Visit: true}
	if err := s.cfg.Origins.Call(ctx, protocol.PathLinks, request, &answer, lookupPatience); err != nil {
		return link.Record{}, err
	}
	if len(answer.Links) == 0 {
		if answer.SiteDigest != *s.documents[protocol.DocumentSite].digest.Load() {
			return link.Record{}, redirect.ErrAskOrigin // the visitor may have come to a domain that was just added
		}
		return link.Record{}, &resolve.Absent{Alias: answer.Alias}
	}
	// The load is still in flight, so a change that the next sync brings voids it.
	s.arrivals.add(answer.Cursor, key)
	record, err := link.Decode(key, answer.Links[0].Record)
	if errors.Is(err, link.ErrUnreadable) {
		err = redirect.ErrAskOrigin // it is a later release, with settings that this one does not know
	}
	return record, err
}

// Put caches links that no visitor waits for. ahead says of each whether it belongs to a campaign that is sent ahead.
func (s *Store) Put(answer *protocol.LinksAnswer, ahead func(*link.Record) bool) {
	var cached, outdated []link.Key
	for _, sent := range answer.Links {
		key, badKey := link.ParseKey(sent.Key)
		record, badRecord := link.Decode(key, sent.Record)
		switch {
		case badKey != nil || badRecord != nil:
		case s.Cache.Put(&record, ahead(&record)):
			cached = append(cached, key)
		default:
			outdated = append(outdated, key)
		}
	}
	// No load is in flight that a change could void, so this comes once the links are in the cache.
	s.arrivals.add(answer.Cursor, cached...)
	s.reloads.addLater(outdated)
}
