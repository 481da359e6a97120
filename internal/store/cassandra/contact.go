package cassandra

import "time"

// outOfTouchAfter is well below the time after which other nodes take a silent one for stopped.
const outOfTouchAfter = 10 * time.Second

// OutOfTouch reports whether this node has long failed to follow its region's registries, as when it was frozen or cut off.
func (s *Store) OutOfTouch() bool {
	polled := s.local.polled.Load()
	return polled == nil || time.Since(*polled) > outOfTouchAfter
}
