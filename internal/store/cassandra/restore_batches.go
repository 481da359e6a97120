package cassandra

import "slices"

// A request costs Cassandra more than a small row does. So a restore, alone among the writers, puts several partitions in one batch.
// It stays below the sizes at which Cassandra, by default, logs a warning about such a batch.
const (
	maxBatchPartitions = 10
	maxBatchBytes      = 4 << 10
	// rowBytes is about what Cassandra counts for a row beside its values.
	rowBytes = 48
	// restoreWidth batches are in flight.
	restoreWidth = 32
)

// batcher packs statements into batches.
type batcher struct {
	batches [][]statement
	// shared is the batch of small partitions that is being filled.
	shared           []statement
	partitions, size int
}

// add takes the statements of one partition.
func (b *batcher) add(rows []statement) {
	size := 0
	for _, row := range rows {
		size += row.size()
	}
	if size > maxBatchBytes/2 {
		b.batches = slices.AppendSeq(b.batches, slices.Chunk(rows, batchRows))
		return
	}
	if b.partitions == maxBatchPartitions || b.size+size > maxBatchBytes {
		b.finish()
	}
	b.shared = append(b.shared, rows...)
	b.partitions++
	b.size += size
}

// finish closes the shared batch, and returns all batches.
func (b *batcher) finish() [][]statement {
	if len(b.shared) > 0 {
		*b = batcher{batches: append(b.batches, b.shared)}
	}
	return b.batches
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
