package cassandra

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/gocql/gocql"
)

const (
	// queryTimeout lets a request fail within three seconds of a frozen store.
	queryTimeout = 2 * time.Second
	// adminTimeout is for the statements of a start or a migration.
	adminTimeout = 30 * time.Second
	// hedgeAfter is how long a replica may be silent before another is asked too.
	hedgeAfter = 400 * time.Millisecond
)

// session runs statements, each in its turn and within a timeout.
type session struct {
	driver  *gocql.Session
	traffic *traffic
	timeout time.Duration
	// hedge is set where there are other replicas to ask.
	hedge bool
	// answering, if set, ends when the region has gone silent. Statements then
	// fail at once, so requests that queue for a lock do not each wait in turn.
	answering atomic.Pointer[context.Context]
	shared    atomic.Pointer[sharedDeadline]
}

// sharedDeadline is one context for all the statements begun within shareWithin, which
// saves each a context and a timer of its own.
type sharedDeadline struct {
	ctx      context.Context
	parent   *context.Context
	deadline time.Time
}

const shareWithin = 20 * time.Millisecond

// withDeadline returns the context for one statement. It ends within the session's
// timeout, and no later than ctx's deadline.
func (s *session) withDeadline(ctx context.Context) (context.Context, func()) {
	answering := s.answering.Load()
	end := time.Now().Add(s.timeout)
	own, hasDeadline := ctx.Deadline()
	if answering == nil || ctx.Err() != nil || hasDeadline && own.Before(end) {
		return context.WithDeadline(ctx, end)
	}
	w := s.shared.Load()
	if w == nil || w.parent != answering || end.Sub(w.deadline) > shareWithin {
		shared, cancel := context.WithDeadline(*answering, end)
		_ = cancel // others may be using it until its deadline
		w = &sharedDeadline{shared, answering, end}
		s.shared.Store(w)
	}
	return w.ctx, func() {}
}

func (s *session) close() { s.driver.Close() }

// admin returns the same session with the timeout of a start or a migration.
func (s *session) admin() *session { return s.with(adminTimeout) }

// with returns the same session with another timeout, trying even a silent region.
func (s *session) with(timeout time.Duration) *session {
	return &session{driver: s.driver, traffic: s.traffic, timeout: timeout, hedge: s.hedge}
}

// statement is CQL with its values. The zero consistency means LOCAL_QUORUM.
type statement struct {
	cql         string
	values      []any
	consistency gocql.Consistency
	// rows is how many it may read, if that is many.
	rows int
}

func cql(text string, values ...any) statement { return statement{cql: text, values: values} }

// cqlIn is for a session that may have no keyspace. The text has %q where the keyspace goes.
func cqlIn(keyspace, text string, values ...any) statement {
	return cql(fmt.Sprintf(text, keyspace), values...)
}

func (st statement) at(consistency gocql.Consistency) statement {
	st.consistency = consistency
	return st
}

func (st statement) reading(rows int) statement {
	st.rows = rows
	return st
}

// query takes no unit. Outside [session.run], it is only for the catalog and the clock.
func (s *session) query(ctx context.Context, st statement) *gocql.Query {
	q := s.driver.Query(st.cql, st.values...).WithContext(ctx)
	if st.consistency != 0 {
		q.Consistency(st.consistency)
	}
	return q
}

// repeatable is for a statement that does no harm if it runs twice. It survives the loss of one replica.
func (s *session) repeatable(ctx context.Context, st statement) *gocql.Query {
	q := s.query(ctx, st)
	if s.hedge {
		q.Idempotent(true).RetryPolicy(&gocql.SimpleRetryPolicy{NumRetries: 2}).SetSpeculativeExecutionPolicy(hedging())
	}
	return q
}

func hedging() gocql.SpeculativeExecutionPolicy {
	return &gocql.SimpleSpeculativeExecution{NumAttempts: 1, TimeoutDelay: hedgeAfter}
}

// exec runs a repeatable write.
func (s *session) exec(ctx context.Context, st statement) error {
	return s.run(ctx, 1, st.consistency, func(ctx context.Context) error { return s.repeatable(ctx, st).Exec() })
}

// execBatch runs repeatable writes as one, at the consistency of the first. It is atomic within a partition.
func (s *session) execBatch(ctx context.Context, statements []statement) error {
	if len(statements) == 1 {
		return s.exec(ctx, statements[0])
	}
	level := cmp.Or(statements[0].consistency, gocql.LocalQuorum)
	return s.run(ctx, costOf(len(statements)), level, func(ctx context.Context) error {
		batch := s.batch(ctx, statements, true)
		batch.SetConsistency(level)
		if s.hedge {
			batch.RetryPolicy(&gocql.SimpleRetryPolicy{NumRetries: 2}).SpeculativeExecutionPolicy(hedging())
		}
		return s.driver.ExecuteBatch(batch)
	})
}

func (s *session) batch(ctx context.Context, statements []statement, repeatable bool) *gocql.Batch {
	batch := s.driver.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
	for _, st := range statements {
		batch.Entries = append(batch.Entries, gocql.BatchEntry{Stmt: st.cql, Args: st.values, Idempotent: repeatable})
	}
	return batch
}

// one reads a row, and reports whether there is one.
func (s *session) one(ctx context.Context, st statement, into ...any) (bool, error) {
	err := s.read(ctx, st, func(ctx context.Context) error { return s.repeatable(ctx, st).Scan(into...) })
	if errors.Is(err, gocql.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// all reads every row. fields returns where in a T the columns go.
func all[T any](ctx context.Context, s *session, st statement, fields func(*T) []any) ([]T, error) {
	var rows []T
	err := s.read(ctx, st, func(ctx context.Context) error {
		iter := s.repeatable(ctx, st).Iter()
		for {
			var row T
			if !iter.Scan(fields(&row)...) {
				return iter.Close()
			}
			rows = append(rows, row)
		}
	})
	return rows, err
}

// allByKey reads every row into a map. fields returns where in a key and its value the columns go.
func allByKey[K comparable, V any](ctx context.Context, s *session, st statement, fields func(*K, *V) []any) (map[K]V, error) {
	type row struct {
		key   K
		value V
	}
	rows, err := all(ctx, s, st, func(r *row) []any { return fields(&r.key, &r.value) })
	byKey := make(map[K]V, len(rows))
	for _, r := range rows {
		byKey[r.key] = r.value
	}
	return byKey, err
}

// cas runs a conditional write once. If it is not applied, into gets the
// columns that Cassandra returns. After an error it may have been applied.
func (s *session) cas(ctx context.Context, serial gocql.SerialConsistency, st statement, into ...any) (applied bool, err error) {
	err = s.run(ctx, 1, gocql.Consistency(serial), func(ctx context.Context) (err error) {
		applied, err = s.query(ctx, st).SerialConsistency(serial).ScanCAS(into...)
		return err
	})
	return applied, err
}

// casBatch runs writes to one partition as one, once, if their conditions hold.
func (s *session) casBatch(ctx context.Context, serial gocql.SerialConsistency, statements []statement) error {
	return s.run(ctx, costOf(len(statements)), gocql.Consistency(serial), func(ctx context.Context) error {
		return s.driver.ExecuteBatch(s.batch(ctx, statements, false).SerialConsistency(serial))
	})
}

// casAttempts bounds the tries of a conditional write that others contend for.
const casAttempts = 5

// swapValue runs a conditional write of next, whose condition is on that column
// alone, and returns the value in force. A repeat after a timeout finds its own
// value, and so learns that the first attempt was applied.
func swapValue(ctx context.Context, s *session, serial gocql.SerialConsistency, st statement, next []byte) (value []byte, err error) {
	err = s.withUnit(ctx, func(ctx context.Context) (err error) {
		value, err = retrySwap(ctx, s, serial, st, next)
		return err
	})
	return value, err
}

func retrySwap(ctx context.Context, s *session, serial gocql.SerialConsistency, st statement, next []byte) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		// The first tries are short where a frozen replica can be avoided.
		try, cancel := ctx, func() {}
		short := s.hedge && serial == gocql.LocalSerial && attempt < casAttempts-1
		if short {
			try, cancel = context.WithTimeout(ctx, hedgeAfter)
		}
		var current []byte
		applied, err := s.cas(try, serial, st, &current)
		cancel()
		if applied {
			return next, nil
		}
		retriable := short || contended(err)
		if err == nil || !retriable || attempt == casAttempts {
			return current, err
		}
	}
}

// contended reports whether a conditional write failed in a way that another try may not.
func contended(err error) bool {
	_, write := errors.AsType[*gocql.RequestErrWriteTimeout](err)
	_, unknown := errors.AsType[*gocql.RequestErrCASWriteUnknown](err)
	_, read := errors.AsType[*gocql.RequestErrReadTimeout](err)
	return write || unknown || read
}
