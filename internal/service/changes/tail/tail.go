// Package tail keeps the keys of the links that changed last, for caches that ask what they have missed.
//
// A change has a position in a log. All nodes of a store give it the same, so a cache may ask any of them.
package tail

import (
	"maps"
	"math"
	"slices"
	"sync"

	"ringlet/internal/link"
)

// Length is how many changes of each log are kept at least.
const Length = 50_000

// Change names a link's new revision. That is zero after a write whose outcome is unknown.
type Change struct {
	Key      link.Key
	Revision int64
}

// Cursor has, for each log by its name, the position up to which a cache knows of every change.
type Cursor map[string]int64

// Earliest returns what can be said of a cache that holds links from two. A log that only one of them knows is left out.
func (c Cursor) Earliest(other Cursor) Cursor {
	earliest := Cursor{}
	for name, position := range c {
		if theirs, known := other[name]; known {
			earliest[name] = min(position, theirs)
		}
	}
	return earliest
}

// Latest returns the cursor of a cache at c that has been given the changes up to other.
func (c Cursor) Latest(other Cursor) Cursor {
	latest := Cursor{}
	maps.Copy(latest, c)
	for name, position := range other {
		latest[name] = max(latest[name], position)
	}
	return latest
}

// Tail has the ends of a store's logs. The zero Tail has none. It is safe for concurrent use.
type Tail struct {
	mu   sync.Mutex
	logs map[string]*Log
}

// Log is the end of one log. It has every change after the position from and up to upTo, and perhaps some beyond.
type Log struct {
	tail       *Tail
	name       string
	from, upTo int64
	entries    []entry
}

type entry struct {
	Change
	position int64
	// highest is the highest position so far, since changes are not added in order.
	highest int64
}

// Open adds a log, of which this node will be told every change after a position.
func (t *Tail) Open(name string, position int64) *Log {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.logs == nil {
		t.logs = map[string]*Log{}
	}
	t.logs[name] = &Log{tail: t, name: name, from: position, upTo: position}
	return t.logs[name]
}

// Close removes a log that the store no longer has.
func (l *Log) Close() {
	l.tail.mu.Lock()
	defer l.tail.mu.Unlock()
	delete(l.tail.logs, l.name)
}

// Add notes a change, of which this node's own cache must have been told. One up to [Log.Advance] is a repeat.
func (l *Log) Add(position int64, change Change) {
	l.tail.mu.Lock()
	defer l.tail.mu.Unlock()
	if position > l.upTo {
		l.add(position, change)
	}
}

// Advance says that every change up to a position has been added.
func (l *Log) Advance(position int64) {
	l.tail.mu.Lock()
	defer l.tail.mu.Unlock()
	l.upTo = max(l.upTo, position)
}

// Append is [Log.Add] and [Log.Advance] for a log that only this node writes.
func (l *Log) Append(change Change) {
	l.tail.mu.Lock()
	defer l.tail.mu.Unlock()
	l.upTo++
	l.add(l.upTo, change)
}

func (l *Log) add(position int64, change Change) {
	highest := int64(math.MinInt64)
	if len(l.entries) > 0 {
		highest = l.entries[len(l.entries)-1].highest
	}
	l.entries = append(l.entries, entry{Change: change, position: position, highest: max(highest, position)})
	if excess := len(l.entries) - Length; excess > Length/4 {
		l.from = max(l.from, l.entries[excess-1].highest)
		l.entries = slices.Delete(l.entries, 0, excess)
	}
}

// Cursor returns this node's own. A link that it reads afterwards has every change up to there.
func (t *Tail) Cursor() Cursor {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.cursor()
}

func (t *Tail) cursor() Cursor {
	cursor := make(Cursor, len(t.logs))
	for name, l := range t.logs {
		cursor[name] = l.upTo
	}
	return cursor
}

// Since returns the changes after a cursor, and this node's own. If it no longer has them all, it returns none, and complete is false.
func (t *Tail) Since(after Cursor) (changes []Change, own Cursor, complete bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for name, l := range t.logs {
		position, known := after[name]
		if !known || position < l.from {
			return nil, t.cursor(), false
		}
		for i := len(l.entries) - 1; i >= 0 && l.entries[i].highest > position; i-- {
			if l.entries[i].position > position {
				changes = append(changes, l.entries[i].Change)
			}
		}
	}
	return changes, t.cursor(), true
}
