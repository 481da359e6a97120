package embedded

import (
	"context"

	"ringlet/internal/link"
	"ringlet/internal/service/limits"
)

func limitKey(id link.ID) []byte { return append([]byte{spaceLimit}, id[:]...) }

// decodeClicksUsed refuses a damaged count, which taken for zero would open its link again.
func decodeClicksUsed(stored []byte) (int64, error) {
	switch {
	case stored == nil:
		return 0, nil
	case len(stored) < 8:
		return 0, link.ErrUnreadable
	}
	return readInt(stored), nil
}

// TakeClicks implements [limits.Store].
func (s *Store) TakeClicks(ctx context.Context, r limits.Request) (grant limits.Grant, err error) {
	row := limitKey(r.ID)
	err = s.update(ctx, row, func(b batch, stored []byte) error {
		used, err := decodeClicksUsed(stored)
		grant = r.Grant(used)
		if grant.Taken > 0 {
			b.set(row, appendInt(nil, grant.Used))
		}
		return err
	})
	return grant, err
}

// ClicksUsed implements [limits.Store].
func (s *Store) ClicksUsed(_ context.Context, id link.ID) (int64, error) {
	stored, err := s.get(limitKey(id))
	if err != nil {
		return 0, err
	}
	return decodeClicksUsed(stored)
}

// LocalClicksUsed implements [limits.Store].
func (s *Store) LocalClicksUsed(ctx context.Context, id link.ID) (int64, error) {
	return s.ClicksUsed(ctx, id)
}

// removeLimit has the sweep delete the count of a link that is gone. That waits
// for the visits that are under way, which must not find the count at zero.
func (s *Store) removeLimit(b batch, r *link.Record) {
	if mayHaveLimit(r) {
		b.set(dueKey(s.cfg.Now().Add(removedFor), limitKey(r.ID)), nil)
	}
}

// mayHaveLimit reports whether a link has a click limit, or can have had one.
func mayHaveLimit(r *link.Record) bool { return r.MaxClicks != 0 || r.Edited }
