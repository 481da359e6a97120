package embedded

import (
	"hash/maphash"
	"sync"
	"sync/atomic"
	"time"

	"github.com/cockroachdb/pebble/v2"
)

const (
	// A load is imports of loadLinks or more at a time, each within loadPause of the last.
	loadLinks = 100
	loadPause = time.Second
	// loadLayers of uncompacted tables end a load. Each one slows reads.
	loadLayers = 64
	// filterWords make a filter of 2 MiB, which errs for 1 key in 100 once it has a million.
	filterWords = 1 << 18
)

// A loader puts compactions off during a large import.
//
// Each compaction of new tables rewrites all that lies below them, and an import would have
// that done every few seconds. Without compactions, though, the look for a code's holder
// would go through ever more layers. So a load keeps a view of the store as it was before,
// and a filter of the links written since: a code that is in neither is free.
type loader struct {
	compactor *compactor
	pause     time.Duration

	mu      sync.Mutex
	current *load
}

type load struct {
	// Unlike an iterator, before lets go of the memtables, which would take the block cache's room.
	before  *pebble.EventuallyFileOnlySnapshot
	written *filter
	ending  *time.Timer
}

// harmless reports whether compactions can wait: they speed up visitors' reads, and need room.
func (s *Store) harmless() bool {
	return !s.journal.visited() && !s.disk.lacks(ample) && s.db.Metrics().Levels[0].Sublevels < loadLayers
}

// knownFree begins or prolongs a load, and marks the rows that cannot exist, looking in
// the given order. It returns nil if there can be no load. The caller holds the rows' locks.
func (s *Store) knownFree(rows []string, order []int) ([]bool, error) {
	if len(rows) < loadLinks {
		return nil, nil
	}
	before, written, err := s.loader.join(s.harmless(), s.db)
	if before == nil {
		return nil, err
	}
	free := make([]bool, len(rows))
	for _, i := range order {
		row := []byte(rows[i])
		free[i] = !written.mayHave(row) && !before.SeekPrefixGE(row) && before.Error() == nil
	}
	return free, before.Close()
}

// join returns the view and the filter of the load, if there is one now.
func (l *loader) join(harmless bool, db *pebble.DB) (*pebble.Iterator, *filter, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !harmless {
		l.endLocked()
		return nil, nil, nil
	}
	if l.current == nil {
		if !l.compactor.hold() {
			return nil, nil, nil
		}
		l.current = &load{
			before:  db.NewEventuallyFileOnlySnapshot([]pebble.KeyRange{{Start: []byte{spaceLink}, End: []byte{spaceLink + 1}}}),
			written: &filter{seed: maphash.MakeSeed()},
			ending:  time.AfterFunc(l.pause, l.end),
		}
	}
	l.current.ending.Reset(l.pause)
	before, err := probe(l.current.before)
	return before, l.current.written, err
}

// wrote must come after the commit of links' rows, and before their locks are given
// up. Then a load either hears of a row, or began late enough to have it in its view.
func (l *loader) wrote(rows [][]byte) {
	if len(rows) == 0 {
		return
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.current != nil {
		for _, row := range rows {
			l.current.written.add(row)
		}
	}
}

func (l *loader) end() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.endLocked()
}

func (l *loader) endLocked() {
	if l.current != nil {
		l.current.ending.Stop()
		_ = l.current.before.Close() // it fails only if it is closed twice
		l.current = nil
		l.compactor.release()
	}
}

// A filter is a Bloom filter that keeps each key's bits in one word.
type filter struct {
	seed  maphash.Seed
	words [filterWords]atomic.Uint64
}

func (f *filter) place(key []byte) (word *atomic.Uint64, bits uint64) {
	h := maphash.Bytes(f.seed, key)
	return &f.words[h>>32%filterWords], 1<<(h&63) | 1<<(h>>6&63) | 1<<(h>>12&63) | 1<<(h>>18&63)
}

func (f *filter) add(key []byte) {
	word, bits := f.place(key)
	word.Or(bits)
}

func (f *filter) mayHave(key []byte) bool {
	word, bits := f.place(key)
	return word.Load()&bits == bits
}
