package embedded

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/clicks"
)

// A batch of clicks is appended to the journal in a few rows, whatever number of
// links it has. Reads add the journal to the roll-ups, so folding it into them
// can wait until many batches share the cost of each link's rows.

const (
	chunkBytes = 4 << 10
	subjectLen = len(clicks.Subject{})
)

var errDamagedClicks = errors.New("stored clicks are damaged")

// journal holds the batches numbered above folded, up to last.
type journal struct {
	folded, last atomic.Int64
	// latest is when the last batch came, or nil.
	latest atomic.Pointer[time.Time]

	mu sync.Mutex
	// sequences has the last batch of each source. A source does not outlive the process.
	sequences map[int64]int64
	// These describe the batches that no fold has taken on: when the first came, and the most entries in one.
	since  time.Time
	widest int
}

func journalKey(number int64, first []byte) []byte {
	return append(binary.BigEndian.AppendUint64(append(make([]byte, 0, 10+subjectLen), spaceJournal), uint64(number)), first...)
}

func (s *Store) openJournal() error {
	j := &s.journal
	j.sequences = map[int64]int64{}
	stored, err := s.get(metaKey(metaJournal))
	if err != nil || len(stored) != 8 {
		return err
	}
	j.last.Store(int64(binary.BigEndian.Uint64(stored)))
	j.folded.Store(j.last.Load())
	return s.each([]byte{spaceJournal}, []byte{spaceJournal + 1}, func(key, _ []byte) bool {
		j.folded.Store(int64(binary.BigEndian.Uint64(key[1:])) - 1)
		return false
	})
}

// AddClicks implements [clicks.Writer].
func (s *Store) AddClicks(_ context.Context, clicked *clicks.Batch) error {
	j := &s.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if j.sequences[clicked.Source] >= clicked.Sequence {
		return nil
	}
	number := j.last.Load() + 1
	err := s.write(spaceJournal, func(b batch) error {
		var chunk []byte
		for i := range clicked.Entries {
			if chunk = appendEntry(chunk, &clicked.Entries[i]); len(chunk) >= chunkBytes || i == len(clicked.Entries)-1 {
				b.set(journalKey(number, chunk[:subjectLen]), chunk)
				chunk = chunk[:0]
			}
		}
		b.set(metaKey(metaJournal), binary.BigEndian.AppendUint64(nil, uint64(number)))
		return nil
	})
	if err != nil {
		return err
	}
	if j.widest == 0 {
		j.since = time.Now()
	}
	j.sequences[clicked.Source], j.widest = clicked.Sequence, max(j.widest, len(clicked.Entries))
	j.latest.Store(new(time.Now()))
	j.last.Store(number)
	return nil
}

// visited reports whether more batches are to be expected.
func (j *journal) visited() bool {
	latest := j.latest.Load()
	return latest != nil && time.Since(*latest) < quietAfter
}

// Unfolded returns how many batches of clicks wait in the journal.
func (s *Store) Unfolded() int64 {
	folded := s.journal.folded.Load()
	return s.journal.last.Load() - folded
}

// appendEntry writes the subject, then people, bots and the detail's length as uvarints, and the detail.
func appendEntry(chunk []byte, e *clicks.Entry) []byte {
	return append(appendNumbers(append(chunk, e.Subject[:]...), e.Count.People, e.Count.Bots, int64(len(e.Detail))), e.Detail...)
}

// cutEntry reverses appendEntry. The detail refers to chunk.
func cutEntry(chunk []byte) (e clicks.Entry, rest []byte, err error) {
	var size int64
	rest = cutNumbers(chunk[copy(e.Subject[:], chunk):], &e.Count.People, &e.Count.Bots, &size)
	if size <= 0 || size > int64(len(rest)) {
		return e, nil, errDamagedClicks
	}
	e.Detail = rest[:size]
	return e, rest[size:], nil
}

// findEntry looks for a subject in a chunk.
func findEntry(chunk []byte, subject clicks.Subject) (e clicks.Entry, found bool, err error) {
	for len(chunk) > 0 && bytes.Compare(e.Subject[:], subject[:]) < 0 {
		e, chunk, err = cutEntry(chunk)
	}
	return e, err == nil && e.Subject == subject, err
}

func appendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

// cutNumbers reverses appendNumbers, and leaves at zero those that b lacks.
func cutNumbers(b []byte, into ...*int64) []byte {
	for _, n := range into {
		value, size := binary.Uvarint(b)
		if size <= 0 {
			return nil
		}
		*n, b = int64(value), b[size:]
	}
	return b
}
