package cassandra

import (
	"context"
	"slices"

	"ringlet/internal/concurrency/fanout"
)

// A request costs Cassandra more than a small row does. So a restore, alone among the writers, puts several partitions in one batch.
// Such a batch stays below the sizes at which Cassandra, by default, logs a warning.
const (
	sharedPartitions = 10
	sharedBytes      = 4 << 10
	// ownBytes bounds a batch of one partition.
	ownBytes = 64 << 10
	// rowBytes is about what Cassandra counts for a row beside its values.
	rowBytes = 48
	// restoreWidth batches are in flight.
	restoreWidth = 32
)

// batcher packs statements into batches.
type batcher struct {
	// large has the batches of each large partition. They are written in turn, since Cassandra repeats the work of those that collide.
	large [][][]statement
	// shared has the batches of small partitions. partitions and size are those of the last.
	shared           [][]statement
	partitions, size int
}

// add takes the statements of one partition.
func (b *batcher) add(rows []statement) {
	size := 0
	for _, row := range rows {
		size += row.size()
	}
	if size > sharedBytes/2 {
		b.large = append(b.large, slices.Collect(slices.Chunk(rows, max(len(rows)*ownBytes/size, 1))))
		return
	}
	if b.shared == nil || b.partitions == sharedPartitions || b.size+size > sharedBytes {
		b.shared = append(b.shared, make([]statement, 0, sharedPartitions))
		b.partitions, b.size = 0, 0
	}
	last := &b.shared[len(b.shared)-1]
	*last = append(*last, rows...)
	b.partitions++
	b.size += size
}

// write stores the batches in every region.
func (b *batcher) write(ctx context.Context, s *Store) error {
	series := slices.AppendSeq(b.large, slices.Chunk(b.shared, 1))
	return fanout.Each(len(series), restoreWidth, func(i int) error {
		for _, batch := range series[i] {
			if err := s.execEverywhere(ctx, batch...); err != nil {
				return err
			}
		}
		return nil
	})
}

func (st statement) size() int {
	size := rowBytes
	for _, value := range st.values {
		switch value := value.(type) {
		case []byte:
			size += len(value)
		case string:
			size += len(value)
		}
	}
	return size
}
