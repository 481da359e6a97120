package cassandra

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"math/rand/v2"
	"time"

	"ringlet/internal/link"
)

// Each region has a log of the changes made there, ordered by the clock of its own
// Cassandra. A writer picks a position that is not in the past, and must have its
// entry stored within logWriteTime, or else writes it again at a later position.
// So a reader that stays logOverlap behind that clock misses nothing.
const (
	logLife      = 10 * 24 * time.Hour
	logWriteTime = time.Second
	// logOverlap adds room for the clocks of a region's Cassandra nodes to differ.
	logOverlap  = logWriteTime + 500*time.Millisecond
	logAttempts = 4
	logPage     = 500

	microsPerMinute = 60_000_000
)

// change is an entry of the log.
type change struct {
	position
	key, record []byte
	written     int64
	// copied has the bit of each region known to have the record.
	copied int32
}

type position struct {
	at    int64 // Unix microseconds
	nonce int64
}

func (s *Store) logChange(ctx context.Context, v *version, copied int32) error {
	return s.session().withUnit(ctx, func(ctx context.Context) error {
		err := s.writeChange(ctx, v, copied)
		if !v.record.DependOnVisitor() || v.record.Revision == link.FirstRevision {
			return err
		}
		// An earlier release skips that entry, and follows this one. In a region that lacks the record it copies the
		// eviction there, which hides the version before, and loses to the record by a microsecond.
		eviction := version{record: *v.record.Eviction(), written: v.written - 1}
		return cmp.Or(err, s.writeChange(ctx, &eviction, copied))
	})
}

func (s *Store) writeChange(ctx context.Context, v *version, copied int32) error {
	key, record := v.record.Key.Append(nil), v.record.Append(nil)
	for range logAttempts {
		began := time.Now()
		at := s.local.lastPing.Load().atMost()
		err := s.session().exec(ctx, cql(
			"INSERT INTO changes (region, minute, at, nonce, link, record, written, copied) VALUES (?, ?, ?, ?, ?, ?, ?, ?) USING TTL ?",
			s.local.number, at/microsPerMinute, at, rand.Int64(), key, record, v.written, copied, int(logLife.Seconds())))
		if err == nil && time.Since(began) < logWriteTime {
			return nil
		}
		if err != nil && !s.local.connected() {
			return err
		}
	}
	return errors.New("the change log is too slow to take an entry")
}

// readChanges returns a page of one minute of a region's log, after a position.
func readChanges(ctx context.Context, s *session, origin int, minute int64, after position) ([]change, error) {
	return all(ctx, s, cql(
		"SELECT at, nonce, link, record, written, copied FROM changes WHERE region = ? AND minute = ? AND (at, nonce) > (?, ?) LIMIT ?",
		origin, minute, after.at, after.nonce, logPage),
		func(c *change) []any { return []any{&c.at, &c.nonce, &c.key, &c.record, &c.written, &c.copied} })
}

func (c *change) version() (*version, error) {
	key, err := link.ParseKey(c.key)
	if err != nil {
		return nil, err
	}
	record, err := link.Decode(key, c.record)
	return &version{record: record, written: c.written}, err
}

// peerLag is how far behind this node a peer may be in any change log, and still
// have its cache trusted. The read path remembers changes for longer than
// this, so it can catch an old link from such a peer. For the same reason a node
// begins to read each log this far back.
const peerLag = 20 * time.Second

const progressEntry = 1 + 8 // a region's number, and the cursor in its log

// Progress implements [cluster.ChangeLog].
func (s *Store) Progress() []byte {
	regions := s.regions()
	progress := make([]byte, 0, len(regions)*progressEntry)
	for _, r := range regions {
		progress = binary.BigEndian.AppendUint64(append(progress, byte(r.number)), uint64(r.readUpTo.Load()))
	}
	return progress
}

// Behind implements [cluster.ChangeLog]. A region that is down holds both nodes
// at about the same place, so its outage does not stop them sharing.
func (s *Store) Behind(progress []byte) bool {
	for _, r := range s.regions() {
		for p := progress; len(p) >= progressEntry; p = p[progressEntry:] {
			if int(p[0]) == r.number && r.readUpTo.Load() < int64(binary.BigEndian.Uint64(p[1:]))-peerLag.Microseconds() {
				return true
			}
		}
	}
	return false
}
