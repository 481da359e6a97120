package embedded

import (
	"context"
	"time"

	"ringlet/internal/service/links"
)

func claimKey(name links.ClaimName) []byte { return append([]byte{spaceClaim}, name[:]...) }

// Claim implements [links.Claims].
func (s *Store) Claim(ctx context.Context, name links.ClaimName, value []byte, life time.Duration) ([]byte, error) {
	row := claimKey(name)
	err := s.update(ctx, row, func(b batch, stored []byte) error {
		if first := s.liveValue(stored); first != nil {
			value = first
			return nil
		}
		b.setUntil(row, value, s.cfg.Now().Add(life))
		return nil
	})
	return value, err
}

// Claimed implements [links.Claims].
func (s *Store) Claimed(_ context.Context, name links.ClaimName) ([]byte, error) {
	stored, err := s.get(claimKey(name))
	return s.liveValue(stored), err
}

// setUntil writes a row that the sweep removes after a time.
func (b batch) setUntil(row, value []byte, until time.Time) {
	b.set(row, append(appendInt(nil, until.UnixMilli()), value...))
	b.set(dueKey(until, row), nil)
}

// liveValue returns a row's value, or nil if there is no row or it has expired.
func (s *Store) liveValue(stored []byte) []byte {
	if len(stored) < 8 || readInt(stored) <= s.cfg.Now().UnixMilli() {
		return nil
	}
	return stored[8:]
}
