package move

import (
	"context"
	"errors"
	"fmt"
	"time"

	"ringlet/client/wire"
	"ringlet/internal/concurrency/wait"
)

const (
	stepEvery = time.Second
	// flushTimeout bounds one attempt, so that a store that is down shows as a problem and a cancel is noticed.
	flushTimeout = 10 * time.Second
	// writesWait is how long one attempt to settle waits for the writes in flight.
	writesWait = 2 * time.Second
)

// Run does this node's part in each move, until ctx ends.
func (s *Service) Run(ctx context.Context) {
	for ctx.Err() == nil {
		pause, err := s.step(ctx)
		if ctx.Err() == nil {
			s.noteProblem(err)
		}
		select {
		case <-s.wake:
		case <-time.After(pause):
		case <-ctx.Done():
		}
	}
}

// step does what the state asks for now. It is safe to repeat after an error.
func (s *Service) step(ctx context.Context) (pause time.Duration, err error) {
	current := s.current()
	if current == nil {
		return stepEvery, s.resume(ctx)
	}
	if s.Report().Move != current.Move {
		s.cfg.Logger.Info("read-only for a move", "move", current.Move, "folder", s.folder.dir)
		s.dropSender()
		s.updateReport(func(r *wire.MoveNode) {
			*r = s.blankReport()
			r.Move = current.Move
		})
	}
	if !s.Report().Settled {
		if err := s.settle(ctx, current.Move); err != nil {
			return stepEvery, err
		}
		s.updateReport(func(r *wire.MoveNode) { r.Settled = true })
	}
	if !s.isMarked(current.Move) {
		return lookEvery, s.markIfSettled(ctx, current)
	}
	return stepEvery, s.send(ctx, current)
}

func (s *Service) noteProblem(err error) {
	var problem string
	if err = errors.Join(s.folder.failure(), err); err != nil && !errors.Is(err, errSuperseded) {
		problem = fmt.Sprintf("%.500s", err)
	}
	if problem != "" && problem != s.Report().Problem {
		s.cfg.Logger.Warn("cannot go on with this node's part in a move; trying again", "err", problem)
	}
	s.updateReport(func(r *wire.MoveNode) { r.Problem = problem })
}

// settle brings into the store all that this node has acknowledged or counted, and turns its clicks to the folder.
func (s *Service) settle(ctx context.Context, move string) error {
	if err := s.checkFolder(); err != nil {
		return err
	}
	// A node that comes after the mark must store nothing more: the backup may be made.
	if !s.isMarked(move) {
		if err := s.finishWrites(ctx); err != nil {
			return err
		}
		if err := s.loadFolder(ctx, s.loaderBefore(move), func(of string) bool { return of != move }); err != nil {
			return err
		}
		if err := s.switchClicks(ctx, move); err != nil {
			return err
		}
	}
	return s.state.Put(ctx, map[string]*row{keeperPrefix + s.cfg.Name: {Move: move, Region: s.cfg.Region, Folder: s.folder.name}})
}

// checkFolder reports a folder that cannot be written as none, which calls the move off.
func (s *Service) checkFolder() error {
	err := s.folder.check()
	s.updateReport(func(r *wire.MoveNode) {
		r.Folder = s.folder.name
		if err != nil {
			r.Folder = ""
		}
	})
	return err
}

func (s *Service) finishWrites(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, writesWait)
	defer cancel()
	for s.writes.Load() > 0 {
		if !wait.For(ctx, 10*time.Millisecond) {
			return errors.New("a write or an upload is still in progress")
		}
	}
	return nil
}

func (s *Service) switchClicks(ctx context.Context, move string) error {
	if s.cfg.Node.SpoolWaits() {
		return errors.New("clicks of an earlier run wait on its disk for the store")
	}
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	if err := s.cfg.Node.Flush(ctx); err != nil {
		return err
	}
	s.keeping.Store(&move)
	// Another batch may have set out for the store in between.
	return s.cfg.Node.FlushClicks(ctx)
}

func (s *Service) flushClicks(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, flushTimeout)
	defer cancel()
	return s.cfg.Node.FlushClicks(ctx)
}

// markIfSettled stores the mark once every node has settled. Any node may be the first.
func (s *Service) markIfSettled(ctx context.Context, current *row) error {
	if len(s.unsettled(ctx, current.Move, s.cfg.Node.Census(ctx))) > 0 {
		return nil
	}
	marks := map[string]*mark{current.Move: {At: current.At, TokenHash: hashToken(current.Token)}}
	// A node that is stopped now may still have clicks of a move that was cancelled.
	for move := range s.rowsWith(ownPrefix) {
		if move != current.Move && !s.isMarked(move) {
			marks[move] = &mark{At: current.At}
		}
	}
	return s.marks.Put(ctx, marks)
}

// loadEvery is how soon a writable node finds files that another has left in its folder.
const loadEvery = 30 * time.Second

// resume stores the clicks in the folder, while there is no move.
func (s *Service) resume(ctx context.Context) error {
	cancelled := s.Report().Move
	if cancelled == "" && time.Since(s.loadedAt) < loadEvery {
		return nil
	}
	if cancelled != "" {
		s.dropSender()
		// A batch may be on its way to the folder.
		if err := s.flushClicks(ctx); err != nil {
			return err
		}
	}
	if err := s.loadFolder(ctx, TargetFunc(s.loadUnlessReadOnly), func(string) bool { return true }); err != nil {
		return err
	}
	s.loadedAt = time.Now()
	if cancelled != "" {
		s.cfg.Logger.Info("the move is cancelled, and the clicks that were kept are stored", "move", cancelled)
		s.updateReport(func(r *wire.MoveNode) { *r = s.blankReport() })
	}
	return nil
}

// Close sends the last clicks, if the move has a target. It comes after [Service.Run] has returned and the counter has stopped.
func (s *Service) Close(ctx context.Context) error {
	defer s.dropSender()
	s.folder.closeFile()
	current := s.current()
	if current == nil {
		return nil
	}
	if err := s.sendFiles(ctx, current); err != nil || s.Report().UnsentBytes > 0 {
		advice := fmt.Errorf(`start it again, or run "ringlet move load %s --server NEW_URL"`, s.cfg.DataDir)
		return errors.Join(err, advice)
	}
	_ = s.state.Put(ctx, map[string]*row{keeperPrefix + s.cfg.Name: nil}) // else the node is listed as one that may have unsent clicks
	return nil
}
