package embedded

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/cockroachdb/pebble/v2"

	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
)

func jobKey(list, name string) []byte { return []byte(string(spaceJob) + list + "\x00" + name) }

// JobRow implements [jobs.Rows].
func (s *Store) JobRow(_ context.Context, list, name string) ([]byte, error) {
	stored, err := s.get(jobKey(list, name))
	return s.liveValue(stored), err
}

// JobRows implements [jobs.Rows].
func (s *Store) JobRows(_ context.Context, list, below string, limit int) (rows []jobs.Row, err error) {
	first := jobKey(list, "")
	it, err := s.db.NewIter(&pebble.IterOptions{LowerBound: first, UpperBound: jobKey(list, below)})
	if err != nil {
		return nil, err
	}
	for ok := it.Last(); ok && len(rows) < limit; ok = it.Prev() {
		if value := s.liveValue(it.Value()); value != nil {
			rows = append(rows, jobs.Row{List: list, Name: string(it.Key()[len(first):]), Value: bytes.Clone(value)})
		}
	}
	return rows, errors.Join(it.Error(), it.Close())
}

// SwapJobRow implements [jobs.Rows].
func (s *Store) SwapJobRow(ctx context.Context, old []byte, next jobs.Row, until time.Time) error {
	row := jobKey(next.List, next.Name)
	return s.update(ctx, row, func(b batch, stored []byte) error {
		if !bytes.Equal(s.liveValue(stored), old) {
			return link.ErrConflict
		}
		b.setUntil(row, next.Value, until)
		return nil
	})
}
