package embedded

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"ringlet/internal/concurrency/wait"
	"ringlet/internal/service/clicks"
)

// A batch of clicks is appended to the journal in a few rows, however many links it has.
// Reads add the journal to the roll-ups. So folding can wait until many batches have
// gathered, and then writes each link's rows once for all of them.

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
	damage clicks.Damage

	mu sync.Mutex
	// These describe the batches that no fold has started on: when the first came, and the most entries in one.
	since       time.Time
	mostEntries int
}

func journalKey(number int64, first []byte) []byte {
	key := append(make([]byte, 0, 10+subjectLen), spaceJournal)
	return append(appendInt(key, number), first...)
}

// sourceKey names a row that is kept for good, since a batch may come again from the spool of any later run.
func sourceKey(source int64) []byte { return appendInt([]byte{spaceSource}, source) }

func (s *Store) openJournal() error {
	j := &s.journal
	stored, err := s.get(metaKey(metaJournal))
	if err != nil || len(stored) != 8 {
		return err
	}
	j.last.Store(readInt(stored))
	j.folded.Store(j.last.Load())
	return s.each([]byte{spaceJournal}, []byte{spaceJournal + 1}, func(key, _ []byte) bool {
		j.folded.Store(readInt(key[1:]) - 1)
		return false
	})
}

// AddClicks implements [clicks.Writer].
func (s *Store) AddClicks(ctx context.Context, clicked *clicks.Batch) error {
	j := &s.journal
	j.mu.Lock()
	defer j.mu.Unlock()
	if has, err := s.hasBatch(clicked); has || err != nil {
		return err
	}
	entries := clicked.Entries
	if clicked.Late {
		entries = s.withoutRemovedLinks(ctx, entries)
	}
	opened := s.unlisted(entries)
	number := j.last.Load() + 1
	err := s.write(spaceJournal, func(b batch) error {
		var chunk []byte
		for i := range entries {
			chunk = appendEntry(chunk, &entries[i])
			if len(chunk) >= chunkBytes || i == len(entries)-1 {
				b.set(journalKey(number, chunk[:subjectLen]), chunk)
				chunk = chunk[:0]
			}
		}
		b.queueOpened(number, opened)
		b.set(sourceKey(clicked.Source), appendNumbers(nil, clicked.Sequence))
		b.set(metaKey(metaJournal), appendInt(nil, number))
		return nil
	})
	if err != nil {
		return err
	}
	if j.mostEntries == 0 {
		j.since = time.Now()
	}
	j.mostEntries = max(j.mostEntries, len(entries))
	j.latest.Store(new(time.Now()))
	j.last.Store(number)
	for _, p := range opened {
		s.listed.Add(p.ID)
	}
	wait.Offer(s.queued)
	return nil
}

func (s *Store) hasBatch(clicked *clicks.Batch) (bool, error) {
	stored, err := s.get(sourceKey(clicked.Source))
	var sequence int64
	cutNumbers(stored, &sequence)
	return sequence >= clicked.Sequence, err
}

// MarkStored implements [clicks.Recogniser].
func (s *Store) MarkStored(_ context.Context, clicked *clicks.Batch) error {
	if has, err := s.hasBatch(clicked); !has || err != nil {
		return err
	}
	for i := range clicked.Entries {
		clicked.Entries[i].Stored = true
	}
	return nil
}

// visited reports whether a batch came recently, so that more can be expected.
func (j *journal) visited() bool {
	latest := j.latest.Load()
	return latest != nil && time.Since(*latest) < quietAfter
}

// Unfolded returns how many batches of clicks wait in the journal.
func (s *Store) Unfolded() int64 {
	folded := s.journal.folded.Load()
	return s.journal.last.Load() - folded
}

// DamagedClickRows implements [clicks.Reader].
func (s *Store) DamagedClickRows() uint64 { return s.journal.damage.Rows() }

func (s *Store) noteDamage(subject clicks.Subject, rows int) {
	s.journal.damage.Note(s.cfg.Logger, subject, rows)
}

// appendEntry writes the subject, then people, bots and the detail's length as uvarints, and the detail.
func appendEntry(chunk []byte, e *clicks.Entry) []byte {
	chunk = append(chunk, e.Subject[:]...)
	chunk = appendNumbers(chunk, e.Count.People, e.Count.Bots, int64(len(e.Detail)))
	return append(chunk, e.Detail...)
}

// cutEntry reverses appendEntry. The detail refers to chunk.
func cutEntry(chunk []byte) (e clicks.Entry, rest []byte, err error) {
	var size int64
	n := copy(e.Subject[:], chunk)
	rest = cutNumbers(chunk[n:], &e.Count.People, &e.Count.Bots, &size)
	if size <= 0 || size > int64(len(rest)) {
		return e, nil, errDamagedClicks
	}
	e.Detail = rest[:size]
	return e, rest[size:], nil
}

// findEntry looks for a subject in a chunk, up to any damage.
func findEntry(chunk []byte, subject clicks.Subject) (e clicks.Entry, found bool) {
	var err error
	for len(chunk) > 0 && bytes.Compare(e.Subject[:], subject[:]) < 0 {
		e, chunk, err = cutEntry(chunk)
	}
	return e, err == nil && e.Subject == subject
}

func appendNumbers(b []byte, numbers ...int64) []byte {
	for _, n := range numbers {
		b = binary.AppendUvarint(b, uint64(n))
	}
	return b
}

// cutNumbers reverses appendNumbers, and returns the rest. If b is too short, it returns nil.
func cutNumbers(b []byte, into ...*int64) []byte {
	for _, n := range into {
		value, size := binary.Uvarint(b)
		if size <= 0 {
			return nil
		}
		*n = int64(value)
		b = b[size:]
	}
	return b
}
