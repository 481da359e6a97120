package cassandra

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"

	"ringlet/idgen"
	"ringlet/internal/fanout"
	"ringlet/internal/link"
	"ringlet/internal/wait"
)

// version is a record with the time at which Cassandra wrote it. Written again
// with that time, anywhere and however late, it cannot outrank a newer one.
type version struct {
	record  link.Record
	written int64
}

// Swap implements [shorten.Links]. A majority of all replicas decides. Before it
// returns, the record is in every connected region and in the change log.
func (s *Store) Swap(ctx context.Context, old, next *link.Record) error {
	if err := s.decide(ctx, old, next); err != nil {
		return err
	}
	// The change has happened, so the others must hear of it even if the caller has left.
	ctx = context.WithoutCancel(ctx)
	var posting sync.WaitGroup
	var postErr error
	posting.Go(func() { postErr = s.repost(ctx, old, next) })
	err := s.publish(ctx, next)
	posting.Wait()
	return cmp.Or(err, postErr)
}

func (s *Store) swapStatement(old, next *link.Record) statement {
	const update = "UPDATE links USING TTL ? SET record = ?, revision = ? WHERE domain = ? AND code = ? "
	st := cql(update+"IF record = null", s.ttl(next.PurgeAt), next.Append(nil), next.Revision, int32(next.Key.Domain), next.Key.Code)
	switch {
	case old == nil:
	case old.Revision == link.FirstRevision:
		// A generated link has no revision cell, so this holds as well in
		// regions that it has not reached yet.
		st.cql = update + "IF revision = null"
	default:
		st.cql, st.values = update+"IF revision = ?", append(st.values, old.Revision)
	}
	return st
}

// decide runs the conditional write, and settles a timeout by the record's token.
func (s *Store) decide(ctx context.Context, old, next *link.Record) error {
	st := s.swapStatement(old, next)
	for attempt := 1; ; attempt++ {
		began := time.Now()
		applied, err := s.local.session().cas(ctx, gocql.Serial, st, nil)
		if applied {
			return nil
		}
		if err == nil {
			return s.settleLoss(ctx, next)
		}
		_, tooFew := errors.AsType[*gocql.RequestErrUnavailable](err)
		// A slow attempt is worth repeating only if a majority answered pings meanwhile.
		if tooFew || !s.majorityHeard(max(time.Since(began)-pingEvery/2, silence/2)) {
			return link.Errorf(link.ErrUnavailable, "aliases, edits and deletes need a majority of Cassandra's replicas in all regions, and too few answer; try again later")
		}
		if attempt == casAttempts || !s.local.connected() || !wait.For(ctx, rand.N(time.Duration(attempt)*50*time.Millisecond)) {
			return err
		}
	}
}

// settleLoss looks at the record that beat a conditional write. It may be that
// write's own, from an attempt that timed out. If not, this region gets a copy,
// so that the caller's next read does not lose in the same way.
func (s *Store) settleLoss(ctx context.Context, next *link.Record) error {
	winner, err := s.readVersion(ctx, next.Key, gocql.Consistency(gocql.Serial))
	if err != nil {
		return link.ErrConflict // the caller reads again, and knows its link by the ID
	}
	_ = s.local.session().exec(ctx, s.copyStatement(&winner)) // failing, it costs the caller another round
	if winner.record.Token == next.Token && winner.record.Revision == next.Revision {
		return nil
	}
	return link.ErrConflict
}

func (s *Store) readVersion(ctx context.Context, key link.Key, level gocql.Consistency) (v version, err error) {
	var stored []byte
	st := cql("SELECT record, WRITETIME(record) FROM links WHERE domain = ? AND code = ?", int32(key.Domain), key.Code)
	if _, err := s.local.session().one(ctx, st.at(level), &stored, &v.written); err != nil {
		return v, err
	}
	if stored == nil {
		return v, link.ErrNotFound
	}
	v.record, err = link.Decode(key, stored)
	return v, err
}

// copyStatement writes a version as it is. One that is past its purge time
// lives for a second, and leaves the tombstone that older versions need.
func (s *Store) copyStatement(v *version) statement {
	r := &v.record
	var revision any
	if r.Revision != link.FirstRevision {
		revision = r.Revision
	}
	return cql("UPDATE links USING TIMESTAMP ? AND TTL ? SET record = ?, revision = ? WHERE domain = ? AND code = ?",
		v.written, s.ttl(r.PurgeAt), r.Append(nil), revision, int32(r.Key.Domain), r.Key.Code)
}

// publish copies a decided record into the other regions, and logs it.
func (s *Store) publish(ctx context.Context, decided *link.Record) error {
	others := *s.others.Load()
	if len(others) == 0 && s.writeLevel == gocql.LocalQuorum {
		return s.logChange(ctx, &version{record: *decided}, everywhere)
	}
	// This is the decided record or a later one, and either will do.
	v, err := s.readVersion(ctx, decided.Key, gocql.LocalQuorum)
	if errors.Is(err, link.ErrNotFound) && decided.Purged(s.now()) {
		v, err = version{*decided, s.now().UnixMicro()}, nil
	}
	if err != nil {
		return err
	}
	write := s.copyStatement(&v)
	var copied atomic.Int32
	_ = fanout.Each(len(others), idgen.Datacenters, func(i int) error {
		if r := others[i]; r.connected() && r.session().exec(ctx, write) == nil {
			copied.Or(r.bit())
		}
		return nil // a region that was missed replays the log
	})
	switch {
	case s.writeLevel != gocql.LocalQuorum:
		err = s.local.session().exec(ctx, write.at(s.writeLevel))
	case copied.Load() == 0:
		// The change must outlive this region.
		err = s.local.session().exec(ctx, write.at(gocql.Quorum))
	}
	return cmp.Or(s.logChange(ctx, &v, copied.Load()|s.local.bit()), err)
}

// everywhere has the bit of every region.
const everywhere = 1<<idgen.Datacenters - 1

func (r *region) bit() int32 { return 1 << r.number }
