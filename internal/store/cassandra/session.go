package cassandra

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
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

// session runs statements, each within a timeout.
type session struct {
	driver  *gocql.Session
	timeout time.Duration
	// hedge is set where there are other replicas to ask.
	hedge bool
	// answering, if set, ends when the region has gone silent. Statements then
	// fail at once, so requests that queue for a lock do not each wait in turn.
	answering atomic.Pointer[context.Context]
	window    atomic.Pointer[window]
}

// window is a deadline that the statements begun within windowWidth share, which
// saves each a context and a timer of its own.
type window struct {
	ctx      context.Context
	parent   *context.Context
	deadline time.Time
}

const windowWidth = 20 * time.Millisecond

// bound returns the context for one statement. It ends within the session's
// timeout, and no later than ctx's deadline.
func (s *session) bound(ctx context.Context) (context.Context, func()) {
	answering, end := s.answering.Load(), time.Now().Add(s.timeout)
	if own, has := ctx.Deadline(); answering == nil || ctx.Err() != nil || has && own.Before(end) {
		return context.WithDeadline(ctx, end)
	}
	w := s.window.Load()
	if w == nil || w.parent != answering || end.Sub(w.deadline) > windowWidth {
		shared, cancel := context.WithDeadline(*answering, end)
		_ = cancel // others may be using it until its deadline
		w = &window{shared, answering, end}
		s.window.Store(w)
	}
	return w.ctx, func() {}
}

// dialer stops the driver working through dead hosts once its session is no longer wanted.
type dialer struct{ wanted context.Context }

func (d dialer) DialContext(_ context.Context, network, address string) (net.Conn, error) {
	return (&net.Dialer{Timeout: queryTimeout}).DialContext(d.wanted, network, address)
}

// dial opens a session. With a region it reaches that datacenter's nodes and no
// others, so LOCAL_QUORUM and LOCAL_SERIAL can never come to mean another region.
// Without one it has no keyspace, and uses the given hosts alone. It makes no
// connection after ctx has ended.
func dial(ctx context.Context, access *Access, hosts []string, region string, logger *slog.Logger) (*session, error) {
	cluster := gocql.NewCluster(hosts...)
	cluster.ProtoVersion = 4
	cluster.Consistency = gocql.LocalQuorum
	cluster.ConnectTimeout, cluster.Dialer = queryTimeout, dialer{ctx}
	cluster.Timeout = adminTimeout // the context's deadline comes first
	cluster.WriteTimeout = queryTimeout
	cluster.MaxWaitSchemaAgreement = adminTimeout
	cluster.ReconnectInterval = time.Second
	cluster.ReconnectionPolicy = &gocql.ConstantReconnectionPolicy{MaxRetries: 1}
	cluster.DefaultTimestamp = false // no write takes its order from this machine's clock
	cluster.Logger = driverLog{logger}
	if access.Username != "" {
		cluster.Authenticator = gocql.PasswordAuthenticator{Username: access.Username, Password: access.Password}
	}
	secure, err := access.tlsConfig()
	if err != nil {
		return nil, err
	}
	if secure != nil {
		cluster.SslOpts = &gocql.SslOptions{Config: secure, EnableHostVerification: true}
	}
	s := &session{timeout: adminTimeout}
	if region == "" {
		cluster.DisableInitialHostLookup, cluster.NumConns = true, 1
		cluster.Events.DisableTopologyEvents, cluster.Events.DisableNodeStatusEvents = true, true
	} else {
		s.timeout = queryTimeout
		cluster.Keyspace = access.Keyspace
		cluster.HostFilter = gocql.DataCentreHostFilter(region)
		cluster.PoolConfig.HostSelectionPolicy = newRouting(access.Keyspace, region)
	}
	s.driver, err = cluster.CreateSession()
	return s, err
}

func (s *session) close() { s.driver.Close() }

// patient returns the same session with the timeout of a start or a migration.
func (s *session) patient() *session { return s.with(adminTimeout) }

// with returns the same session with another timeout, trying even a silent region.
func (s *session) with(timeout time.Duration) *session {
	return &session{driver: s.driver, timeout: timeout, hedge: s.hedge}
}

// statement is CQL with its values. The zero consistency means LOCAL_QUORUM.
type statement struct {
	cql         string
	values      []any
	consistency gocql.Consistency
}

func cql(text string, values ...any) statement { return statement{cql: text, values: values} }

func (st statement) at(consistency gocql.Consistency) statement {
	st.consistency = consistency
	return st
}

func (s *session) query(ctx context.Context, st statement) *gocql.Query {
	q := s.driver.Query(st.cql, st.values...).WithContext(ctx)
	if st.consistency != 0 {
		q.Consistency(st.consistency)
	}
	return q
}

// repeatable is for a statement that does no harm if it runs twice. It rides
// out the loss of one replica.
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
	ctx, cancel := s.bound(ctx)
	defer cancel()
	return s.repeatable(ctx, st).Exec()
}

// execBatch runs repeatable writes to one partition as one.
func (s *session) execBatch(ctx context.Context, statements []statement) error {
	if len(statements) == 1 {
		return s.exec(ctx, statements[0])
	}
	ctx, cancel := s.bound(ctx)
	defer cancel()
	batch := s.driver.NewBatch(gocql.UnloggedBatch).WithContext(ctx)
	for _, st := range statements {
		batch.Entries = append(batch.Entries, gocql.BatchEntry{Stmt: st.cql, Args: st.values, Idempotent: true})
	}
	if s.hedge {
		batch.RetryPolicy(&gocql.SimpleRetryPolicy{NumRetries: 2}).SpeculativeExecutionPolicy(hedging())
	}
	return s.driver.ExecuteBatch(batch)
}

// one reads a row, and reports whether there is one.
func (s *session) one(ctx context.Context, st statement, into ...any) (bool, error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	err := s.repeatable(ctx, st).Scan(into...)
	if errors.Is(err, gocql.ErrNotFound) {
		return false, nil
	}
	return err == nil, err
}

// all reads every row. fields returns where in a T the columns go.
func all[T any](ctx context.Context, s *session, st statement, fields func(*T) []any) ([]T, error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	var rows []T
	for iter := s.repeatable(ctx, st).Iter(); ; {
		var row T
		if !iter.Scan(fields(&row)...) {
			return rows, iter.Close()
		}
		rows = append(rows, row)
	}
}

// cas runs a conditional write once. If it is not applied, into gets the
// columns that Cassandra returns. After an error it may have been applied.
func (s *session) cas(ctx context.Context, serial gocql.SerialConsistency, st statement, into ...any) (bool, error) {
	ctx, cancel := s.bound(ctx)
	defer cancel()
	return s.query(ctx, st).SerialConsistency(serial).ScanCAS(into...)
}

// contended reports whether a conditional write failed in a way that another try may not.
func contended(err error) bool {
	_, write := errors.AsType[*gocql.RequestErrWriteTimeout](err)
	_, unknown := errors.AsType[*gocql.RequestErrCASWriteUnknown](err)
	_, read := errors.AsType[*gocql.RequestErrReadTimeout](err)
	return write || unknown || read
}

type driverLog struct{ logger *slog.Logger }

func (l driverLog) Print(v ...any)                 { l.logger.Debug(strings.TrimSpace(fmt.Sprint(v...))) }
func (l driverLog) Println(v ...any)               { l.Print(fmt.Sprintln(v...)) }
func (l driverLog) Printf(format string, v ...any) { l.Print(fmt.Sprintf(format, v...)) }
