package cassandra

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"time"

	"ringlet/internal/concurrency/wait"
)

// clockReading is one reading of the clock of a region's Cassandra. The change log and
// TTLs go by that clock, so this machine's own may be wrong by any amount.
type clockReading struct {
	micros         int64
	asked, arrived time.Time
	host           string // set by readClock only
}

// atLeast and atMost bound the region's time now, in Unix microseconds.
func (r *clockReading) atLeast() int64 { return r.micros + time.Since(r.arrived).Microseconds() }
func (r *clockReading) atMost() int64  { return r.micros + 1000 + time.Since(r.asked).Microseconds() }

// now is the time by the clock of this region's Cassandra.
func (s *Store) now() time.Time { return time.UnixMicro(s.local.lastPing.Load().atLeast()) }

// lastTTLDate is shortly before Cassandra's default storage format runs out.
const lastTTLDate = 2_145_916_800 // 2038-01-01

// ttlSlack seconds are added to a TTL, since Cassandra counts from the start of the current second.
const ttlSlack = 2

// ttl returns the seconds until a purge time, at least one. It returns zero, which means for
// ever, if there is no such time or Cassandra cannot count that far. That is safe: the
// record's own times decide what is served, and the TTL only frees the space.
func (s *Store) ttl(purgeAt time.Time) int {
	if purgeAt.IsZero() || purgeAt.Unix() >= lastTTLDate {
		return 0
	}
	return int(max(purgeAt.Unix()-s.now().Unix()+ttlSlack, 1))
}

// until reverses ttl, for the seconds that a cell has left.
func (s *Store) until(ttl int) time.Time {
	if ttl == 0 {
		return time.Time{}
	}
	return time.Unix(s.now().Unix()+int64(ttl)-ttlSlack, 0).UTC()
}

const (
	clockEvery = time.Second
	// warnEvery is the least time between two warnings of a wrong clock.
	warnEvery = time.Minute
	// clockReadings are compared with each other, which is a minute's worth.
	clockReadings = 60
	// A skew above maxSkew is logged. Clicks are lost once it passes [Waits.seal] less [Waits.DeltaWrite].
	maxSkew = time.Second
	// An offset above maxOffset is logged too, since it shows a region whose clocks are all equally wrong.
	maxOffset = 5 * time.Second
)

// clockWatch compares recent readings of the clocks of a region's Cassandra nodes. It
// goes by elapsed time alone, so this machine's own clock may be wrong by any amount.
type clockWatch struct {
	mu     sync.Mutex
	recent []clockReading
}

func (w *clockWatch) add(r clockReading) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.recent = append(w.recent[max(len(w.recent)+1-clockReadings, 0):], r)
}

// skew returns the least by which two readings disagree, and their hosts. The hosts are the same
// if one clock has jumped. A slow answer widens a reading's bounds, and so never shows as skew.
func (w *clockWatch) skew() (skew time.Duration, ahead, behind string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if len(w.recent) == 0 {
		return 0, "", ""
	}
	fastest := slices.MaxFunc(w.recent, func(a, b clockReading) int { return cmp.Compare(a.atLeast(), b.atLeast()) })
	slowest := slices.MinFunc(w.recent, func(a, b clockReading) int { return cmp.Compare(a.atMost(), b.atMost()) })
	return time.Duration(max(fastest.atLeast()-slowest.atMost(), 0)) * time.Microsecond, fastest.host, slowest.host
}

// ClockSkew returns how far the clocks of this region's Cassandra nodes have differed, or one has jumped, in the last minute.
func (s *Store) ClockSkew() time.Duration {
	skew, _, _ := s.clocks.skew()
	return skew
}

// ClockOffset returns the least by which Cassandra's clock is ahead of this machine's, or if negative behind.
func (s *Store) ClockOffset() time.Duration {
	lastPing := s.local.lastPing.Load()
	ahead := time.Until(time.UnixMicro(lastPing.atLeast()))
	behind := time.Until(time.UnixMicro(lastPing.atMost()))
	return max(ahead, 0) + min(behind, 0)
}

func (s *Store) watchClocks(ctx context.Context) {
	var warned time.Time
	for wait.For(ctx, clockEvery) {
		// A Cassandra that does not answer is reported by the region's own watch.
		if r, err := s.readClock(ctx); err == nil {
			s.clocks.add(r)
		}
		if time.Since(warned) > warnEvery && s.warnOfClocks() {
			warned = time.Now()
		}
	}
}

// warnOfClocks logs a skew or an offset that is too large, and reports whether it did.
func (s *Store) warnOfClocks() bool {
	skew, ahead, behind := s.clocks.skew()
	offset := s.ClockOffset()
	switch {
	case skew > maxSkew:
		s.logger.Warn("the clocks of Cassandra's nodes differ, or one has jumped; from 10 s that loses clicks: check NTP",
			"by", skew.Round(time.Millisecond).String(), "ahead", ahead, "behind", behind)
	case offset.Abs() > maxOffset:
		s.logger.Warn("Cassandra's clock differs from this machine's: check NTP on both", "by", offset.Round(time.Millisecond).String())
	default:
		return false
	}
	return true
}

const selectNow = "SELECT toUnixTimestamp(now()) FROM system.local"

// readClock names no partition, so the driver sends it to the region's nodes in turn.
func (s *Store) readClock(ctx context.Context) (clockReading, error) {
	session := s.session()
	ctx, cancel := session.withDeadline(ctx)
	defer cancel()
	r := clockReading{asked: time.Now()}
	rows := session.query(ctx, system(selectNow)).Iter()
	var millis int64
	rows.Scan(&millis)
	r.micros = millis * 1000
	r.arrived = time.Now()
	if err := rows.Close(); err != nil {
		return r, err
	}
	r.host = rows.Host().ConnectAddress().String()
	return r, nil
}
