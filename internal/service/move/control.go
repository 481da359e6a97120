package move

import (
	"context"
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
	"ringlet/internal/service/access"
)

const (
	// startWait is how long [Service.Start] waits for the nodes.
	startWait = 10 * time.Second
	lookEvery = 250 * time.Millisecond
	// checkTimeout bounds the first call to the new server.
	checkTimeout = 15 * time.Second
)

// Start makes the server read-only, unless it is, and waits a while for all nodes to settle. They go on with that if it returns sooner.
func (s *Service) Start(ctx context.Context, caller *access.Principal) (*wire.MoveStatus, error) {
	if err := s.prepare(ctx, caller); err != nil {
		return nil, err
	}
	if !s.ReadOnly() {
		if err := s.begin(ctx, caller); err != nil {
			return nil, err
		}
	}
	for began := time.Now(); time.Since(began) < startWait && wait.For(ctx, lookEvery); {
		current := s.current()
		if current == nil || s.isMarked(current.Move) {
			break
		}
		// A job or a node may have started at the same moment.
		found, err := s.obstacles(ctx, s.cfg.Node.Census(ctx))
		if err == nil && len(found) > 0 && !s.isMarked(current.Move) {
			return nil, errors.Join(s.end(ctx, caller, current), refuseStart(found))
		}
	}
	return s.status(ctx), nil
}

// prepare checks the caller, and learns what another node has just been told.
func (s *Service) prepare(ctx context.Context, caller *access.Principal) error {
	if err := caller.Require(access.Operator); err != nil {
		return err
	}
	return s.refresh(ctx)
}

func (s *Service) begin(ctx context.Context, caller *access.Principal) error {
	regions := s.cfg.Node.Census(ctx)
	found, err := s.obstacles(ctx, regions)
	if err != nil {
		return err
	}
	if found = append(found, silentRegions(regions)...); len(found) > 0 {
		return refuseStart(found)
	}
	// The nodes settle only once the event is stored, so that the backup has it.
	end, err := s.BeginWrite(ctx)
	if errors.Is(err, errReadOnly) {
		return nil // another caller came first
	}
	if err != nil {
		return err
	}
	defer end()
	id := newID()
	current := &row{Move: id, At: s.cfg.Now().UTC().Truncate(time.Second), By: caller.Actor(), Token: newToken(id)}
	if err := s.state.Put(ctx, map[string]*row{currentRow: current, ownPrefix + id: {Move: id}}); err != nil {
		return err
	}
	return s.cfg.Audit.Record(ctx, caller.ServerEvent(wire.MoveStarted, id))
}

func refuseStart(obstacles []string) error {
	return link.Errorf(link.ErrConflict, "the move cannot start, so the server still takes writes: %s", strings.Join(obstacles, "; "))
}

// Cancel ends the move, if there is one. Each node then stores the clicks that it has kept.
func (s *Service) Cancel(ctx context.Context, caller *access.Principal) (*wire.MoveStatus, error) {
	if err := s.prepare(ctx, caller); err != nil {
		return nil, err
	}
	if current := s.current(); current != nil {
		if err := s.end(ctx, caller, current); err != nil {
			return nil, err
		}
		s.cfg.Store.AwaitWatchers(ctx)
	}
	return s.status(ctx), nil
}

func (s *Service) end(ctx context.Context, caller *access.Principal, current *row) error {
	removed := map[string]*row{currentRow: nil, targetRow: nil}
	for name := range s.rowsWith(keeperPrefix) {
		removed[keeperPrefix+name] = nil
	}
	if err := s.state.Put(ctx, removed); err != nil {
		return err
	}
	return s.cfg.Audit.Record(ctx, caller.ServerEvent(wire.MoveCancelled, current.Move))
}

// SetTarget checks that a server can take the move's clicks, and has all nodes send it those that they have, and later ones.
func (s *Service) SetTarget(ctx context.Context, caller *access.Principal, url string) (*wire.MoveStatus, error) {
	if err := s.prepare(ctx, caller); err != nil {
		return nil, err
	}
	current := s.current()
	switch {
	case current == nil:
		return nil, link.Errorf(link.ErrConflict, "this server is not moving, so it keeps no clicks for another; ask the old server")
	case !s.isMarked(current.Move):
		return nil, link.Errorf(link.ErrConflict, "the move is still starting; wait for that, and then make and restore the backup")
	}
	if err := s.checkTarget(ctx, current, url); err != nil {
		return nil, err
	}
	if err := s.state.Put(ctx, map[string]*row{targetRow: {Move: current.Move, URL: url, Round: rand.Text()}}); err != nil {
		return nil, err
	}
	s.cfg.Store.AwaitWatchers(ctx) // the caller's next request may go to another node
	event := caller.ServerEvent(wire.MoveTargetSet, current.Move)
	event.Detail = "to " + url
	if err := s.cfg.Audit.Record(ctx, event); err != nil {
		return nil, err
	}
	return s.status(ctx), nil
}

func (s *Service) checkTarget(ctx context.Context, current *row, url string) error {
	target, release, err := s.cfg.Connect(url, current.Token)
	if err != nil {
		return link.Invalidf("url: %v", err)
	}
	defer release()
	ctx, cancel := context.WithTimeout(ctx, checkTimeout)
	defer cancel()
	if _, err := target.LoadClicks(ctx, wire.ClickBatches{Move: current.Move, Source: newID()}); err != nil {
		return link.Errorf(link.ErrConflict, "the clicks cannot go to %s: %.500s", url, err.Error())
	}
	return nil
}
