package edge

import (
	"sync"

	"ringlet/internal/link"
	"ringlet/internal/service/changes/tail"
)

// maxArrivals are kept through syncs that fail. Beyond that, the whole cache shares their cursor.
const maxArrivals = 100_000

// arrivals has the links that came since the last sync that succeeded began. The next must begin at the earliest of their cursors.
type arrivals struct {
	mu       sync.Mutex
	keys     []link.Key
	earliest tail.Cursor
}

func (a *arrivals) add(cursor tail.Cursor, keys ...link.Key) {
	a.mu.Lock()
	defer a.mu.Unlock()
	if len(a.keys) == 0 {
		a.earliest = cursor
	}
	a.earliest = a.earliest.Earliest(cursor)
	a.keys = append(a.keys, keys...)
}

// take returns the links, and the edge's cursor moved back for them.
func (a *arrivals) take(cursor tail.Cursor) (keys []link.Key, rewound tail.Cursor) {
	a.mu.Lock()
	defer a.mu.Unlock()
	keys, a.keys = a.keys, nil
	if len(keys) == 0 {
		return nil, cursor
	}
	return keys, cursor.Earliest(a.earliest)
}
