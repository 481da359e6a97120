package cassandra

import (
	"cmp"
	"context"
	"errors"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"ringlet/idgen"
	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/concurrency/retry"
	"ringlet/internal/concurrency/wait"
	"ringlet/internal/link"
)

// Swap implements [links.Links]. A majority of all replicas decides. Before it
// returns, the record is in every connected region and in the change log.
func (s *Store) Swap(ctx context.Context, old, next *link.Record) error {
	if next.Supersedes(old) {
		if err := s.keepVersion(ctx, old); err != nil {
			return err
		}
	}
	if err := s.compareAndSwap(ctx, old, next); err != nil {
		return err
	}
	// The change has happened, so the others must hear of it even if the caller has left.
	ctx = context.WithoutCancel(ctx)
	var indexing errgroup.Group
	indexing.Go(func() error { return s.reindex(ctx, old, next) })
	err := s.publish(ctx, next)
	indexErr := indexing.Wait()
	if indexErr != nil {
		// The records belong to the caller, so the queue gets copies.
		if old != nil {
			old = new(*old)
		}
		s.reindexes.add(edit{old, new(*next)})
	}
	return cmp.Or(err, indexErr)
}

// reindex brings the postings and the list of purges in line with a change. It is safe to repeat.
func (s *Store) reindex(ctx context.Context, old, next *link.Record) error {
	var purges []purge
	if old != nil && old.ID != next.ID {
		purges = append(purges, purge{link.Posting{ID: old.ID, Key: old.Key}, s.now()})
	}
	purges = appendPurge(purges, next)
	return cmp.Or(s.repost(ctx, old, next), s.followClicked(ctx, old, next), s.followImported(ctx, old, next), s.schedule(ctx, purges))
}

// edit is a change that was stored, but not indexed. Its caller cannot repair
// that by trying again, since the old record, with its tags, is gone.
type edit struct{ old, next *link.Record }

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
		st.cql = update + "IF revision = ?"
		st.values = append(st.values, old.Revision)
	}
	return st
}

// compareAndSwap runs the conditional write.
func (s *Store) compareAndSwap(ctx context.Context, old, next *link.Record) error {
	st := s.swapStatement(old, next)
	var applied bool
	err := s.withMajority(ctx, func() (err error) {
		applied, err = s.session().cas(ctx, gocql.Serial, st, nil)
		return err
	})
	if applied || err != nil {
		return err
	}
	return s.resolveConflict(ctx, next)
}

var errNoMajority = link.Errorf(link.ErrUnavailable,
	"aliases, edits and deletes need a majority of Cassandra's replicas in all regions, and too few answer; try again later")

// withMajority runs a write that needs a majority of the replicas, and repeats it while one answers.
func (s *Store) withMajority(ctx context.Context, write func() error) error {
	// Each writer has a pace of its own, so that two who have collided do not collide again.
	pause := 5*time.Millisecond + rand.N(45*time.Millisecond)
	policy := retry.Policy{First: pause, Longest: 4 * pause, Attempts: casAttempts}
	return policy.Do(ctx, func() error {
		began := time.Now()
		err := write()
		if err == nil {
			return nil
		}
		_, tooFew := errors.AsType[*gocql.RequestErrUnavailable](err)
		if tooFew || !s.awaitMajority(ctx, began) {
			return retry.Permanent(errNoMajority)
		}
		if !s.local.connected() {
			return retry.Permanent(err)
		}
		return err
	})
}

// awaitMajority reports whether an attempt that failed is worth repeating: whether
// a majority has answered lately, or meanwhile if the attempt was slow.
// The death of one replica can both fail the attempt and delay a ping, so a late
// ping is waited for until its region counts as cut off.
func (s *Store) awaitMajority(ctx context.Context, began time.Time) bool {
	for !s.majorityAnswered(max(time.Since(began)-pingEvery/2, cutOffAfter/2)) {
		if !s.majorityAnswered(cutOffAfter) || !wait.For(ctx, pingEvery/10) {
			return false
		}
	}
	return true
}

// majorityAnswered reports whether the regions that have answered within a span hold most replicas.
func (s *Store) majorityAnswered(within time.Duration) bool {
	return s.isMajority(func(r *region) bool { return r.answeredWithin(within) })
}

// isMajority reports whether the regions that pass a test hold most replicas.
func (s *Store) isMajority(passes func(*region) bool) bool {
	lead := 0
	for _, r := range s.regions() {
		replicas := r.info.Load().replicas
		if passes(r) {
			lead += replicas
		} else {
			lead -= replicas
		}
	}
	return lead > 0
}

// resolveConflict looks at the record that beat a conditional write. It may be that
// write's own, from an attempt that timed out. If not, this region gets a copy,
// so that the caller's next read does not lose in the same way.
func (s *Store) resolveConflict(ctx context.Context, next *link.Record) error {
	winner, err := s.readVersion(ctx, next.Key, gocql.Consistency(gocql.Serial))
	if err != nil {
		return link.ErrConflict // the caller reads again, and knows its link by the ID
	}
	_ = s.session().exec(ctx, s.copyStatement(&winner)) // a failure only costs the caller another round
	if winner.record.Token == next.Token && winner.record.Revision == next.Revision {
		return nil
	}
	return link.ErrConflict
}

// version is a record with the time at which Cassandra wrote it. Written again
// with that time, anywhere and however late, it cannot outrank a newer one.
type version struct {
	record  link.Record
	written int64
}

func (s *Store) readVersion(ctx context.Context, key link.Key, level gocql.Consistency) (v version, err error) {
	var stored []byte
	st := cql("SELECT record, WRITETIME(record) FROM links WHERE domain = ? AND code = ?", int32(key.Domain), key.Code)
	_, err = s.session().one(ctx, st.at(level), &stored, &v.written)
	v.record, err = link.DecodeRow(key, stored, err)
	return v, err
}

const writeVersion = "UPDATE links USING TIMESTAMP ? AND TTL ? SET record = ?, revision = ? WHERE domain = ? AND code = ?"

// copyStatement writes a version as it is. One that is past its purge time
// lives for a second, and leaves the tombstone that older versions need.
func (s *Store) copyStatement(v *version) statement {
	r := &v.record
	var revision any
	if r.Revision != link.FirstRevision {
		revision = r.Revision
	}
	return cql(writeVersion, v.written, s.ttl(r.PurgeAt), r.Append(nil), revision, int32(r.Key.Domain), r.Key.Code)
}

// publish copies a record that has just been swapped in to the other regions, and logs it.
func (s *Store) publish(ctx context.Context, decided *link.Record) error {
	others := *s.others.Load()
	if len(others) == 0 && s.writeLevel == gocql.LocalQuorum {
		return s.logChange(ctx, &version{record: *decided}, everywhere)
	}
	// This reads that record or a later one, and either will do.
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
		err = s.session().exec(ctx, write.at(s.writeLevel))
	case copied.Load() == 0:
		// The change must outlive this region.
		err = s.session().exec(ctx, write.at(gocql.Quorum))
	}
	return cmp.Or(s.logChange(ctx, &v, copied.Load()|s.local.bit()), err)
}

// everywhere has the bit of every region.
const everywhere = 1<<idgen.Datacenters - 1

func (r *region) bit() int32 { return 1 << r.number }
