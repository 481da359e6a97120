package embedded

import (
	"bytes"
	"context"
	"math"

	"ringlet/internal/link"
)

// scrubSingly is how many erased links are compacted one by one. For more, compacting all links costs less.
const scrubSingly = 32

func erasedKey(id link.ID) []byte { return append([]byte{spaceErased}, id[:]...) }

// scrub takes the content of erased links off the disk. Pebble would keep it until it happened to compact those files.
func (s *Store) scrub(ctx context.Context) error {
	done := s.newBatch()
	defer done.b.Close()
	var spans [][2][]byte
	err := s.each([]byte{spaceErased}, []byte{spaceErased + 1}, func(key, row []byte) bool {
		done.delete(key)
		if id := link.ID(key[1:]); done.b.Count() <= scrubSingly {
			row = bytes.Clone(row)
			spans = append(spans, [2][]byte{row, append(row, 0)}, [2][]byte{versionKey(id, math.MaxInt64), versionKey(id, 0)})
		}
		return true
	})
	// A compaction would keep what a backup's snapshot can see. One that is taken from here on cannot see these links.
	if err != nil || len(spans) == 0 || s.dumps.Load() > 0 {
		return err
	}
	if done.b.Count() > scrubSingly {
		spans = [][2][]byte{{{spaceLink}, {spaceLink + 1}}, {{spaceVersion}, {spaceVersion + 1}}}
	}
	if err := s.disk.roomToFlush(); err != nil {
		return err
	}
	for _, span := range spans {
		if err := ctx.Err(); err != nil {
			return err
		}
		// As in reclaim, a compaction that has begun runs to its end.
		if err := s.db.Compact(context.WithoutCancel(ctx), span[0], span[1], false); err != nil {
			return err
		}
	}
	return s.commit(done)
}
