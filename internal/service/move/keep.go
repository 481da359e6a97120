package move

import (
	"context"
	"fmt"

	"github.com/cespare/xxhash/v2"

	"ringlet/internal/service/clicks"
)

// AddClicks implements [clicks.Writer] for this node's counter. During a move it keeps batches in the folder.
func (s *Service) AddClicks(ctx context.Context, batch *clicks.Batch) error {
	if !s.keeps(s.current(), batch) {
		if err := s.catchUp(ctx); err != nil {
			return err
		}
	}
	current := s.current()
	if !s.keeps(current, batch) {
		return s.store(ctx, batch)
	}
	if batch.Spooled() || batch == s.offered.Load() {
		// What the store took without saying so is in the backup.
		if err := s.cfg.Store.MarkStored(ctx, batch); err != nil {
			return err
		}
		s.offered.CompareAndSwap(batch, nil)
	}
	if !batch.Spooled() {
		return s.folder.keep(ctx, current.Move, batch)
	}
	return s.keepOnce(current.Move, batch)
}

// KeepOffered keeps for the new server what this region lacks of a batch that it was offered before the move.
// It refuses until the move has its mark, since the store may still be taking a part of it.
func (s *Service) KeepOffered(ctx context.Context, batch *clicks.Batch) error {
	current := s.current()
	if current == nil || !s.isMarked(current.Move) {
		return errReadOnly
	}
	if err := s.cfg.Store.MarkStored(ctx, batch); err != nil {
		return err
	}
	return s.keepOnce(current.Move, batch)
}

// keepOnce derives the source from the batch, so that it counts once if it comes again.
func (s *Service) keepOnce(move string, batch *clicks.Batch) error {
	source := xxhash.Sum64(fmt.Appendf(nil, "spooled %d %d", batch.Source, batch.Sequence))
	return s.folder.save(move, fmt.Sprintf("%016x", source), batch.Entries)
}

// keeps reports whether a batch goes to the folder. Until the mark, a batch that the store may have a part of goes there again.
func (s *Service) keeps(current *row, batch *clicks.Batch) bool {
	if current == nil {
		return false
	}
	if s.isMarked(current.Move) {
		return true
	}
	keeping := s.keeping.Load()
	return keeping != nil && *keeping == current.Move && !batch.Spooled() && batch != s.offered.Load()
}

func (s *Service) store(ctx context.Context, batch *clicks.Batch) error {
	if !batch.Spooled() {
		s.offered.Store(batch)
	}
	err := s.cfg.Store.AddClicks(ctx, batch)
	if err == nil {
		s.offered.CompareAndSwap(batch, nil)
	}
	return err
}
