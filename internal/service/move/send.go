package move

import (
	"context"
	"errors"
	"io/fs"
	"net/http"
	"slices"

	"ringlet/client/wire"
)

// errSuperseded ends work for a state that no longer holds.
var errSuperseded = errors.New("the move has changed")

// sender sends the folder's files to the new server, in one round.
type sender struct {
	round   string
	target  Target
	release func()
	// flushed says that the folder has the clicks that were counted before the round.
	flushed   bool
	transfers map[string]*Transfer
}

func (s *Service) dropSender() {
	if s.sender != nil {
		s.sender.release()
		s.sender = nil
		s.folder.noteSent(nil)
	}
}

// followTarget gives each round a new sender, which asks the new server afresh what it has.
func (s *Service) followTarget(current *row) error {
	wanted := s.target(current.Move)
	if wanted == nil || s.sender != nil && s.sender.round == wanted.Round {
		return nil
	}
	s.dropSender()
	client, release, err := s.cfg.Connect(wanted.URL, current.Token)
	if err != nil {
		return err
	}
	target := TargetFunc(func(ctx context.Context, batches wire.ClickBatches) (*wire.ClicksLoaded, error) {
		if now := s.target(current.Move); now == nil || now.Round != wanted.Round {
			return nil, errSuperseded
		}
		return client.LoadClicks(ctx, batches)
	})
	s.sender = &sender{round: wanted.Round, target: target, release: release, transfers: map[string]*Transfer{}}
	return nil
}

// send sends what the folder has, if the move has a target, and reports the round once the earlier clicks have arrived.
func (s *Service) send(ctx context.Context, current *row) error {
	if err := s.followTarget(current); err != nil {
		return err
	}
	sender := s.sender
	// The files are sent even if this fails, since that may make room on a full disk.
	var flushErr error
	if sender != nil && !sender.flushed {
		flushErr = s.flushClicks(ctx)
		sender.flushed = flushErr == nil && !s.cfg.Node.SpoolWaits()
	}
	if err := errors.Join(flushErr, s.sendFiles(ctx, current)); err != nil {
		return err
	}
	if sender != nil && sender.flushed {
		s.updateReport(func(r *wire.MoveNode) { r.Round = sender.round })
	}
	return nil
}

// sendFiles sends the files if there is a target, and in any case brings the report's figures up to date.
func (s *Service) sendFiles(ctx context.Context, current *row) error {
	files, err := s.knownFiles()
	if err := errors.Join(err, s.followTarget(current)); err != nil {
		return err
	}
	defer s.measure(files)
	if s.sender == nil {
		return nil
	}
	var conflict error
	for _, file := range files {
		if s.sender.transfers[file.Path] == nil {
			s.sender.transfers[file.Path] = new(Transfer)
		}
		err := s.transfer(ctx, s.sender.transfers[file.Path], file, s.sender.target)
		problem, refused := errors.AsType[*wire.Problem](err)
		switch {
		case refused && problem.Status == http.StatusConflict:
			conflict = err // it may concern only this file
		case err != nil:
			return err
		}
	}
	return conflict
}

// transfer is [Transfer.Send] for a file in this node's folder, which another node may remove.
func (s *Service) transfer(ctx context.Context, t *Transfer, file File, to Target) error {
	damaged := t.Damaged
	err := t.Send(ctx, file, to)
	if t.Damaged > damaged {
		s.cfg.Logger.Error("passing over damaged batches of kept clicks", "file", file.Path, "batches", t.Damaged-damaged)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

// knownFiles leaves out the files of other servers, which may share the folder.
func (s *Service) knownFiles() ([]File, error) {
	if s.folder.dir == "" {
		return nil, nil
	}
	files, err := Files(s.folder.dir)
	return slices.DeleteFunc(files, func(file File) bool { return !s.knows(file.Move) }), err
}

func (s *Service) measure(files []File) {
	var transfers map[string]*Transfer
	if s.sender != nil {
		transfers = s.sender.transfers
	}
	var sent []File
	s.updateReport(func(r *wire.MoveNode) {
		r.KeptBytes, r.UnsentBytes, r.SentClicks, r.DamagedBatches = 0, 0, 0, 0
		for _, t := range transfers {
			r.SentClicks += t.Clicks
			r.DamagedBatches += t.Damaged
		}
		for _, file := range files {
			unsent := file.Size
			if t := transfers[file.Path]; t != nil {
				unsent = t.Unsent(file)
			}
			r.KeptBytes += file.Size
			r.UnsentBytes += unsent
			if unsent == 0 && s.isOwn(file.Move) {
				sent = append(sent, file)
			}
		}
	})
	s.folder.noteSent(sent)
}

// loadFolder brings the files of some moves into this node's own store. It removes those of
// this store's moves. The others belong to the old server, which needs them if its move is cancelled.
func (s *Service) loadFolder(ctx context.Context, into Target, wanted func(move string) bool) error {
	s.folder.closeFile()
	files, err := s.knownFiles()
	if err != nil {
		return err
	}
	for _, file := range files {
		if !wanted(file.Move) {
			continue
		}
		var t Transfer
		if err := s.transfer(ctx, &t, file, into); err != nil {
			return err
		}
		if t.Clicks > t.Earlier {
			s.cfg.Logger.Info("stored clicks that were kept during a move", "clicks", t.Clicks-t.Earlier, "file", file.Path)
		}
		if s.isOwn(file.Move) {
			s.folder.remove(file)
		}
	}
	return nil
}
