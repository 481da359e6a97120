package cassandra

import (
	"context"
	"errors"
	"math/rand/v2"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/link"
	"ringlet/internal/service/limits"
)

// contendFor is how long a node keeps trying to take clicks while other nodes come first.
const contendFor = 8 * time.Second

var (
	errLimitNoMajority = link.Errorf(link.ErrUnavailable,
		"a link with a click limit needs a majority of Cassandra's replicas in all regions, and too few answer; try again later")
	errLimitContended = link.Errorf(link.ErrUnavailable, "too many nodes are taking the link's clicks at once; try again")
)

// TakeClicks implements [limits.Store]. A majority of all replicas decides, but a link that this region knows to be used up needs none.
func (s *Store) TakeClicks(ctx context.Context, r limits.Request) (limits.Grant, error) {
	t := &taking{store: s, request: r, token: rand.Uint64()}
	// Each writer has a pace of its own, so that two who have collided do not collide again.
	pause := time.Millisecond + rand.N(4*time.Millisecond)
	policy := retry.Policy{First: pause, Longest: 10 * pause, Limit: contendFor}
	err := policy.Do(ctx, func() error {
		err := t.attempt(ctx)
		switch {
		case errors.Is(err, errLimitContended) || contended(err):
			return err
		case errors.Is(err, errNoMajority):
			return retry.Permanent(errLimitNoMajority)
		}
		return retry.Permanent(err)
	})
	return t.grant, err
}

// taking is one request for clicks, through all its attempts. They share a token, and each is conditional on
// a row without it. So at most one is applied, and the row says so even if that attempt's answer was lost.
type taking struct {
	store   *Store
	request limits.Request
	token   uint64
	// row is the latest that has been seen.
	row   limitRow
	grant limits.Grant
}

// attempt reads the row, and writes it if clicks are left. Without an error, the grant is final.
func (t *taking) attempt(ctx context.Context) error {
	s := t.store
	level, err := s.levelBeforeTaking()
	if err != nil {
		return err
	}
	row, err := s.readLimit(ctx, t.request.ID, level)
	if err != nil || t.decidedBy(row) {
		return err
	}
	if !s.majorityAnswered(cutOffAfter) {
		return errNoMajority
	}
	next := t.row.with(t.grant.Used, limitWrite{Source: t.request.Source, Token: t.token, Taken: t.grant.Taken})
	// The commit goes to a majority too, so that the count outlives this region, and a read at QUORUM sees it.
	st := cql("UPDATE limits SET link = ?, value = ? WHERE id = ? IF value = ?",
		t.request.Key.Append(nil), next.encode(), t.request.ID[:], t.row.encode()).at(gocql.Quorum)
	var applied bool
	var current []byte
	err = s.withMajority(ctx, func() (err error) {
		applied, err = s.session().cas(ctx, gocql.Serial, st, &current)
		return err
	})
	if applied || err != nil {
		return err
	}
	row, err = decodeLimitRow(current)
	if err != nil || t.decidedBy(row) {
		return err
	}
	return errLimitContended
}

// decidedBy works out the grant from a row, and reports whether that needs no write:
// because an earlier attempt was applied, or no click is left.
func (t *taking) decidedBy(row limitRow) bool {
	if row.used > t.row.used {
		t.row = row
	}
	if own, found := t.row.find(t.token); found {
		t.grant = limits.Grant{Taken: own.Taken, Used: t.row.used}
		return true
	}
	t.grant = t.request.Grant(t.row.used)
	return t.grant.Taken == 0
}

// levelBeforeTaking is the level of the read that precedes a write. The empty replicas of a region that is not yet filled
// could make up a majority, and start the count again. A read in every region first gives them the row.
func (s *Store) levelBeforeTaking() (gocql.Consistency, error) {
	if s.majority() != gocql.EachQuorum {
		return gocql.LocalQuorum, nil
	}
	return allRegions{s}.level("clicks")
}

// ClicksUsed implements [limits.Store]. It needs a majority of all replicas.
func (s *Store) ClicksUsed(ctx context.Context, id link.ID) (int64, error) {
	if !s.majorityAnswered(cutOffAfter) {
		return 0, errLimitNoMajority
	}
	row, err := s.readLimit(ctx, id, s.majority())
	return row.used, explainMajority(err, "a link with a click limit")
}

// LocalClicksUsed implements [limits.Store].
func (s *Store) LocalClicksUsed(ctx context.Context, id link.ID) (int64, error) {
	row, err := s.readLimit(ctx, id, gocql.LocalQuorum)
	return row.used, err
}

func (s *Store) readLimit(ctx context.Context, id link.ID, level gocql.Consistency) (limitRow, error) {
	var stored []byte
	if _, err := s.session().one(ctx, cql("SELECT value FROM limits WHERE id = ?", id[:]).at(level), &stored); err != nil {
		return limitRow{}, err
	}
	return decodeLimitRow(stored)
}

// hasLimit reports whether a link has a count that must go with it.
func (s *Store) hasLimit(ctx context.Context, id link.ID) (bool, error) {
	return s.session().one(ctx, cql("SELECT link FROM limits WHERE id = ?", id[:]), nil)
}

func (s *Store) removeLimit(ctx context.Context, id link.ID) error {
	return s.session().exec(ctx, cql("DELETE FROM limits WHERE id = ?", id[:]).at(gocql.EachQuorum))
}
