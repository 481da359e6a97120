package cassandra

import (
	"context"
	"errors"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/retry"
	"ringlet/internal/link"
)

// Backups and restores need every region. They may run for hours, so each of their statements outlasts a short fault.

// everywhereAttempts take about a quarter of a minute, and longer if they time out.
const everywhereAttempts = 8

// levelEverywhere is the level of a quorum in each region. A read at it sees all that was acknowledged: a write
// that went to a majority of all replicas, as one that went to a quorum of its own region.
func (s *Store) levelEverywhere() gocql.Consistency {
	if s.HasOtherRegions() {
		return gocql.EachQuorum
	}
	return gocql.LocalQuorum
}

// checkConnected names a region that is cut off.
func (s *Store) checkConnected() error {
	for _, r := range s.regions() {
		if !r.connected() {
			return link.Errorf(link.ErrUnavailable, "the region %s does not answer, and this needs every region; try again when it is back", r.Name)
		}
	}
	return nil
}

// retryEverywhere repeats work that needs every region, and gives it this region's session. Of a region that stays cut off, the error
// has the name. A [refusal] ends it at once.
func (s *Store) retryEverywhere(ctx context.Context, work func(*session) error) error {
	policy := retry.Policy{First: 250 * time.Millisecond, Longest: 4 * time.Second, Attempts: everywhereAttempts}
	err := policy.Do(ctx, func() error {
		if err := s.checkConnected(); err != nil {
			return err
		}
		err := work(s.session().unhurried())
		if isRefusal(err) || isRejected(err) {
			return retry.Permanent(err)
		}
		return err
	})
	if ctx.Err() != nil || isRefusal(err) || isRejected(err) {
		return err
	}
	_, fromCassandra := errors.AsType[gocql.RequestError](err)
	if fromCassandra || errors.Is(err, context.DeadlineExceeded) {
		return link.Errorf(link.ErrUnavailable, "a quorum of Cassandra's replicas must answer in every region (%s); try again later: %v",
			sortedNames(s.Stats().Connected), err)
	}
	return err
}

// isRejected reports whether Cassandra will not run a statement, as for a table that was dropped or a role without the right.
func isRejected(err error) bool {
	answer, ok := errors.AsType[gocql.RequestError](err)
	return ok && (answer.Code() == gocql.ErrCodeInvalid || answer.Code() == gocql.ErrCodeUnauthorized)
}

// unhurried returns the same session for large statements. It waits long, and does not ask a second replica meanwhile.
func (s *session) unhurried() *session {
	patient := s.admin()
	patient.hedge = false
	return patient
}

// allEverywhere is [all] at a quorum in each region, with retries.
func allEverywhere[T any](ctx context.Context, s *Store, st statement, fields func(*T) []any) (rows []T, err error) {
	err = s.retryEverywhere(ctx, func(session *session) (err error) {
		rows, err = all(ctx, session, st.at(s.levelEverywhere()), fields)
		return err
	})
	return rows, err
}

// execEverywhere runs repeatable writes as one, at a quorum in each region, with retries.
func (s *Store) execEverywhere(ctx context.Context, statements ...statement) error {
	statements[0].consistency = s.levelEverywhere()
	return s.retryEverywhere(ctx, func(session *session) error { return session.execBatch(ctx, statements) })
}

// readCatalogEverywhere fails if the keyspace has other regions than this store knows, as it may for a moment after a migration.
func (s *Store) readCatalogEverywhere(ctx context.Context) (c *catalog, err error) {
	if err := s.checkConnected(); err != nil {
		return nil, err
	}
	err = s.retryEverywhere(ctx, func(session *session) (err error) {
		c, err = readCatalog(ctx, session, s.access.Keyspace, s.levelEverywhere())
		return err
	})
	if err == nil && sortedNames(c.replicas) != sortedNames(s.Stats().Connected) {
		return nil, link.Errorf(link.ErrUnavailable, "the keyspace's regions have just changed; try again")
	}
	return c, err
}

// metaEverywhere returns a row of the meta table, or nil.
func (s *Store) metaEverywhere(ctx context.Context, name string) (value []byte, err error) {
	err = s.retryEverywhere(ctx, func(session *session) (err error) {
		value, err = readMeta(ctx, session, s.access.Keyspace, name, s.levelEverywhere())
		return err
	})
	return value, err
}
