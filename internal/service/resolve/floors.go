package resolve

import (
	"hash/maphash"
	"sync"
	"time"

	"ringlet/internal/link"
)

const (
	floorLife = time.Minute
	maxFloors = 1 << 18
)

// floors remembers the revisions of recent changes, also of links that are not
// cached here.
//
// This node may hear of a delete, then miss the link and ask its owner, which
// hears of the delete only after answering. Nothing would tell this node again.
// So a peer's answer below the floor is thrown away.
type floors struct {
	seed maphash.Seed

	mu sync.Mutex
	// A floor is kept for one to two times floorLife. Keys that collide share the higher one.
	recent, older map[uint64]int64
	rotated       time.Time
}

func (f *floors) rotate(now time.Time) {
	age := now.Sub(f.rotated)
	if age >= 0 && age < floorLife {
		return
	}
	f.older = f.recent
	if age >= 2*floorLife {
		f.older = nil
	}
	f.recent = map[uint64]int64{}
	f.rotated = now
}

func (f *floors) raise(key link.Key, revision int64) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rotate(time.Now())
	if len(f.recent) < maxFloors {
		hash := maphash.Comparable(f.seed, key)
		f.recent[hash] = max(f.recent[hash], revision)
	}
}

// allow reports whether a revision is no older than what this node has heard of.
// Zero stands for "no such link". After a flood of changes, nothing is allowed.
func (f *floors) allow(key link.Key, revision int64) bool {
	floor, complete := f.of(key)
	return complete && revision >= floor
}

// of returns a key's floor, and whether there has been room for all floors.
func (f *floors) of(key link.Key) (floor int64, complete bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.rotate(time.Now())
	hash := maphash.Comparable(f.seed, key)
	return max(f.recent[hash], f.older[hash]), len(f.recent) < maxFloors && len(f.older) < maxFloors
}
