package limits

import (
	"context"
	"time"

	"ringlet/internal/concurrency/admission"
)

// A node writes a link's count once at a time. The visitors who come meanwhile form a group,
// and the first of them makes the next write for all.

const (
	// takeTimeout bounds a group's wait for its turn and its write. It is long because a write that
	// is cut short wastes clicks. A store that is down says so sooner.
	takeTimeout = 10 * time.Second
	// maxGroup and maxWaiting bound the visitors who wait for one write, and for all.
	maxGroup   = 4096
	maxWaiting = 4 * maxGroup
)

// group is the visitors who share a write.
type group struct {
	size int64
	// done is closed once taken and err are set. The first taken visitors get through.
	done  chan struct{}
	taken int64
	err   error
}

// Take uses up one click, and reports whether one was left. After an error the visitor
// must not get through, though the click may be used. It waits for its answer even if ctx ends.
func (s *Service) Take(ctx context.Context, l Limit) (taken bool, err error) {
	taken, err = s.take(ctx, l)
	switch {
	case err != nil:
		s.failed.Add(1)
	case taken:
		s.taken.Add(1)
	default:
		s.refused.Add(1)
	}
	return taken, err
}

func (s *Service) take(ctx context.Context, l Limit) (bool, error) {
	if s.known(l) >= l.Max {
		return false, nil
	}
	g, place := s.join(l)
	if g == nil {
		return false, admission.ErrOverloaded
	}
	if place == 0 {
		g.taken, g.err = s.write(ctx, l, g)
		s.dismiss(g)
	}
	<-g.done
	return place < g.taken, g.err
}

// join adds a visitor to a link's next group. It returns nil if too many wait.
func (s *Service) join(l Limit) (g *group, place int64) {
	s.mu.Lock()
	defer s.mu.Unlock()
	g = s.gathering[l]
	if s.waiting == maxWaiting || g != nil && g.size == maxGroup {
		return nil, 0
	}
	if g == nil {
		g = &group{done: make(chan struct{})}
		s.gathering[l] = g
	}
	s.waiting++
	g.size++
	return g, g.size - 1
}

// write waits for the link's write in progress, and then takes clicks for all who have joined a group by then.
func (s *Service) write(ctx context.Context, l Limit, g *group) (taken int64, err error) {
	ctx, cancel := forVisitors(ctx, takeTimeout)
	defer cancel()
	unlock, err := s.writing.Lock(ctx, l.ID)
	s.mu.Lock()
	delete(s.gathering, l)
	s.mu.Unlock()
	if err != nil {
		return 0, err
	}
	defer unlock()
	if s.known(l) >= l.Max {
		return 0, nil
	}
	s.writes.Add(1)
	grant, err := s.store.TakeClicks(ctx, Request{Limit: l, Clicks: g.size, Source: s.source})
	if err != nil {
		return 0, err
	}
	s.remember(l, grant.Used)
	return grant.Taken, nil
}

// dismiss lets a group's visitors have their answers.
func (s *Service) dismiss(g *group) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.waiting -= int(g.size)
	close(g.done)
}
