package kafka

import (
	"bytes"
	"slices"
	"sync"
)

const (
	// bufferBytes bounds the events that Kafka has not acknowledged.
	bufferBytes = 32 << 20
	chunkBytes  = 64 << 10
	// roundChunks is the most that is in flight at a time.
	roundChunks = 32
)

// Stats account for every event given to [Producer.Send]: each is in exactly one of the counts.
type Stats struct {
	// Sent events were acknowledged by Kafka. Dropped ones met a full buffer,
	// or were still in it when [Producer.Close] ran out of time.
	Sent, Dropped uint64
	Buffered      int64
}

// buffer queues events as lines in large chunks, which cost the garbage
// collector nothing however many events wait.
type buffer struct {
	mu     sync.Mutex
	chunks [][]byte
	// bytes includes the events that were taken and are not yet acknowledged.
	bytes  int
	stats  Stats
	closed bool
}

// add copies a line that ends in its only newline, or counts it as dropped.
func (b *buffer) add(line []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.closed || b.bytes+len(line) > bufferBytes {
		b.stats.Dropped++
		return
	}
	last := len(b.chunks) - 1
	if last < 0 || len(b.chunks[last])+len(line) > cap(b.chunks[last]) {
		b.chunks = append(b.chunks, make([]byte, 0, chunkBytes))
		last++
	}
	b.chunks[last] = append(b.chunks[last], line...)
	b.bytes += len(line)
	b.stats.Buffered++
}

// take hands over the oldest events, without their newlines. They count as
// buffered until they are acknowledged.
func (b *buffer) take() (events [][]byte, more bool) {
	b.mu.Lock()
	n := min(len(b.chunks), roundChunks)
	taken := slices.Clone(b.chunks[:n])
	b.chunks = slices.Delete(b.chunks, 0, n)
	more = len(b.chunks) > 0
	b.mu.Unlock()

	for _, chunk := range taken {
		for line := range bytes.Lines(chunk) {
			events = append(events, line[:len(line)-1])
		}
	}
	return events, more
}

func (b *buffer) acknowledge(event []byte) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bytes -= len(event) + 1
	b.stats.Buffered--
	b.stats.Sent++
}

func (b *buffer) drop() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.stats.Dropped++
}

// close drops what is left, and returns how much that was. Nothing may be in flight.
func (b *buffer) close() int64 {
	b.mu.Lock()
	defer b.mu.Unlock()
	left := b.stats.Buffered
	b.stats.Dropped += uint64(left)
	b.stats.Buffered = 0
	b.chunks, b.bytes = nil, 0
	b.closed = true
	return left
}

func (b *buffer) size() int {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.bytes
}

func (b *buffer) snapshot() Stats {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.stats
}
