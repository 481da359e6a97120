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
	// The source follows from the batch, so that it counts once if it comes from the spool again.
	source := xxhash.Sum64(fmt.Appendf(nil, "spooled %d %d", batch.Source, batch.Sequence))
	return s.folder.save(current.Move, fmt.Sprintf("%016x", source), batch.Entries)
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
