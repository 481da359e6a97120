package cassandra

import "time"

// reading is a look at the region's own clock. The change log and TTLs go by
// it, so this machine's clock may be wrong by any amount.
type reading struct {
	micros         int64
	asked, arrived time.Time
}

// atLeast and atMost bound the region's time now, in Unix microseconds.
func (r *reading) atLeast() int64 { return r.micros + time.Since(r.arrived).Microseconds() }
func (r *reading) atMost() int64  { return r.micros + 1000 + time.Since(r.asked).Microseconds() }

// now is the time by the clock of this region's Cassandra.
func (s *Store) now() time.Time { return time.UnixMicro(s.local.heard.Load().atLeast()) }

// lastTTLDate is shortly before Cassandra's default storage format runs out.
const lastTTLDate = 2_145_916_800 // 2038-01-01

// ttl returns the seconds until a purge time, at least one. It is zero, for
// ever, if there is none or Cassandra cannot count that far: the record's own
// times decide what is served, and the TTL only frees the space.
func (s *Store) ttl(purgeAt time.Time) int {
	if purgeAt.IsZero() || purgeAt.Unix() >= lastTTLDate {
		return 0
	}
	// Cassandra counts from the start of the current second.
	return int(max(purgeAt.Unix()-s.now().Unix()+2, 1))
}
