package edge

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/edge/origins"
	"ringlet/internal/link"
	"ringlet/internal/service/changes/tail"
	"ringlet/internal/service/edges/protocol"
)

const (
	// syncEvery leaves half a second for the way, beside the two in which a change reaches every node.
	syncEvery = 500 * time.Millisecond
	// firstSyncEvery is for an edge that waits to serve.
	firstSyncEvery = 20 * time.Millisecond
	// An origin has syncPatience to begin its answer, and syncTimeout for a large one.
	syncPatience, syncTimeout = 1500 * time.Millisecond, 20 * time.Second
)

// Run keeps the cache current until ctx ends. It fails only if the edge's key is refused before any origin has taken it.
func (s *Store) Run(ctx context.Context) error {
	var cursor tail.Cursor
	synced := false
	// The first attempts after a failure come soon, since they may reach another node.
	failures := retry.Policy{First: 20 * time.Millisecond, Longest: time.Second}.Backoff()
	for pause := time.Duration(0); wait.For(ctx, pause); {
		began := time.Now()
		next, err := s.sync(ctx, cursor)
		cursor = next
		pause = syncEvery - time.Since(began)
		refusal := s.cfg.Origins.Refusal()
		switch {
		case err == nil:
			s.syncedAt.Store(&began)
			s.serving.Store(true)
			synced = true
			failures.Reset()
		case refusal != nil && !synced:
			return fmt.Errorf("--key is refused by %w", refusal)
		case refusal != nil:
			s.cutOff(refusal)
			cursor = nil
		case !errors.Is(err, origins.ErrNone) && ctx.Err() == nil:
			s.cfg.Logger.Warn("cannot ask what has changed", "err", err)
			pause = failures.Next()
		case !synced:
			pause = firstSyncEvery
		}
	}
	return nil
}

func (s *Store) cutOff(refusal error) {
	if s.serving.Swap(false) {
		s.cfg.Logger.Error("the edge's key is refused, so it has dropped its links and answers 503", "err", refusal)
		s.dropSecrets()
		s.clear()
	}
}

// sync applies the changes after a cursor. It returns the cursor to go on from, also if it fails.
func (s *Store) sync(ctx context.Context, cursor tail.Cursor) (tail.Cursor, error) {
	arrived, rewound := s.arrivals.take(cursor)
	answer, err := s.ask(ctx, rewound)
	switch {
	case err != nil && len(arrived) < maxArrivals:
		s.arrivals.add(rewound, arrived...)
	case err == nil && answer.Lost && !maps.Equal(rewound, cursor):
		// Some of those links are from a node that is far behind. Only they need go.
		s.outdate(unknownChanges(arrived))
		answer, err = s.ask(ctx, cursor)
	default:
		cursor = rewound
	}
	if err != nil {
		return cursor, err
	}
	changes, err := protocol.ParseChanges(answer.Changes)
	if err != nil {
		return cursor, err
	}
	s.outdate(changes)
	if answer.Lost {
		s.dropUnvouched()
		cursor = nil
	}
	return cursor.Latest(answer.Cursor), s.applyDocuments(answer.Documents)
}

// ask has little patience even with the last origin, since the next call may reach another node.
func (s *Store) ask(ctx context.Context, cursor tail.Cursor) (*protocol.SyncAnswer, error) {
	request := &protocol.SyncRequest{Cursor: cursor, Have: s.digests(), Report: s.cfg.Report()}
	ctx, cancel := context.WithTimeout(ctx, syncTimeout)
	defer cancel()
	err := origins.ErrNone
	for _, origin := range s.cfg.Origins.Answering() {
		answer := new(protocol.SyncAnswer)
		if err = origin.Call(ctx, protocol.PathSync, request, answer, syncPatience); err == nil {
			return answer, nil
		}
	}
	return nil, err
}

// outdate drops the links that have changed, and has them loaded again.
func (s *Store) outdate(changes []tail.Change) {
	var dropped []link.Key
	for _, change := range changes {
		if s.Cache.Outdate(change.Key, change.Revision) {
			dropped = append(dropped, change.Key)
		}
	}
	s.reloads.add(dropped)
}

func unknownChanges(keys []link.Key) (changes []tail.Change) {
	for _, key := range keys {
		changes = append(changes, tail.Change{Key: key})
	}
	return changes
}

func (s *Store) dropUnvouched() {
	if links := s.Cache.Stats().Links; links > 0 {
		s.cfg.Logger.Warn("dropping the cache, since the origin cannot list all the changes that the edge has missed", "links", links)
	}
	s.clear()
}

func (s *Store) clear() {
	if s.Cache.Stats().Links > 0 {
		s.clears.Add(1)
	}
	s.Cache.Clear()
	s.generation.Add(1)
}
