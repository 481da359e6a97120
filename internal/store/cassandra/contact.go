package cassandra

import "time"

const (
	// outOfTouchAfter is well below the time after which other nodes take a silent one for stopped.
	outOfTouchAfter = 10 * time.Second
	// laggingAfter is the time in which a change reaches every connected node.
	laggingAfter = 2 * time.Second
)

// OutOfTouch reports whether this node has long failed to follow its region's registries, as when it was frozen or cut off.
func (s *Store) OutOfTouch() bool { return s.unpolledFor(outOfTouchAfter) }

// Lagging reports whether this node may lack a change that the others of its region have.
func (s *Store) Lagging() bool { return s.unpolledFor(laggingAfter) }

func (s *Store) unpolledFor(span time.Duration) bool {
	polled := s.local.polled.Load()
	return polled == nil || time.Since(*polled) > span
}
