package tags

import (
	"context"
	"errors"
	"maps"
	"slices"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

// A node stores a tag's first use before the link, so the tag is listed as soon as the link is acknowledged.
// Further uses only move the tag up the list. They wait in memory, and so add no write to a create.
const (
	// storedFor is how long a node takes a tag that it has stored to be in the list still.
	storedFor = 5 * time.Minute
	// flushEvery is how long a further use may stay unknown to other nodes.
	flushEvery = 20 * time.Second
	// lastFlushWithin bounds the flush of a node that is stopping.
	lastFlushWithin = time.Second
)

// Note records that links are about to get tags.
func (s *Service) Note(ctx context.Context, workspace string, tags []string) error {
	now := s.cfg.Now()
	var first []Use
	further := map[string]time.Time{}
	for _, tag := range slices.Compact(slices.Sorted(slices.Values(tags))) {
		last, known := s.stored.GetIfPresent(name{workspace, tag})
		if known && now.Sub(last) < storedFor {
			further[tag] = now
		} else {
			first = append(first, NewUse(tag, now))
		}
	}
	s.postpone(workspace, further)
	return s.store(ctx, workspace, first)
}

// Backfill lists the tags of one workspace's links, which a release without the list has stored. It is safe to repeat.
func (s *Service) Backfill(ctx context.Context, records []link.Record) error {
	latest := map[string]time.Time{}
	for i := range records {
		for _, tag := range records[i].Tags {
			keepLatest(latest, tag, records[i].ID.Time())
		}
	}
	if len(latest) == 0 {
		return nil
	}
	return s.cfg.Store.AddUses(ctx, records[0].Workspace, usesOf(latest))
}

func keepLatest(times map[string]time.Time, tag string, at time.Time) {
	if at.After(times[tag]) {
		times[tag] = at
	}
}

func usesOf(times map[string]time.Time) (uses []Use) {
	for tag, at := range times {
		uses = append(uses, NewUse(tag, at))
	}
	return uses
}

func (s *Service) store(ctx context.Context, workspace string, uses []Use) error {
	if len(uses) == 0 {
		return nil
	}
	if err := s.cfg.Store.AddUses(ctx, workspace, uses); err != nil {
		return err
	}
	for _, use := range uses {
		s.stored.Set(name{workspace, use.Tag}, use.ID.Time())
	}
	return nil
}

func (s *Service) postpone(workspace string, times map[string]time.Time) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for tag, at := range times {
		if s.unstored[workspace] == nil {
			s.unstored[workspace] = map[string]time.Time{}
		}
		keepLatest(s.unstored[workspace], tag, at)
	}
}

// flush stores a workspace's postponed uses. They stay postponed until then, so that a list that begins meanwhile stores them too.
func (s *Service) flush(ctx context.Context, workspace string) error {
	s.mu.Lock()
	times := maps.Clone(s.unstored[workspace])
	s.mu.Unlock()
	if err := s.store(ctx, workspace, usesOf(times)); err != nil {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.unstored[workspace], func(tag string, at time.Time) bool { return at.Equal(times[tag]) })
	if len(s.unstored[workspace]) == 0 {
		delete(s.unstored, workspace)
	}
	return nil
}

// Flush stores the postponed uses of all workspaces.
func (s *Service) Flush(ctx context.Context) error {
	s.mu.Lock()
	workspaces := slices.Collect(maps.Keys(s.unstored))
	s.mu.Unlock()
	for _, workspace := range workspaces {
		if err := s.flush(ctx, workspace); err != nil {
			return err
		}
	}
	return nil
}

func (s *Service) flushAll(ctx context.Context) {
	if err := s.Flush(ctx); err != nil && !errors.Is(err, context.Canceled) {
		s.cfg.Logger.Warn("cannot store when tags were last used, so their list may be out of order", "err", err)
	}
}

func (s *Service) runFlushes(ctx context.Context) {
	for wait.For(ctx, flushEvery) {
		s.flushAll(ctx)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), lastFlushWithin)
	defer cancel()
	s.flushAll(ctx)
}
