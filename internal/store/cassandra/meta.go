package cassandra

import (
	"context"
	"fmt"

	"github.com/gocql/gocql"
)

// casAttempts bounds the tries of a conditional write that others contend for.
const casAttempts = 5

// readMeta returns a row's value, or nil.
func readMeta(ctx context.Context, s *session, keyspace, name string, level gocql.Consistency) (value []byte, err error) {
	_, err = s.one(ctx, cql(fmt.Sprintf("SELECT value FROM %q.meta WHERE name = ?", keyspace), name).at(level), &value)
	return value, err
}

// swapMeta sets a row to next if it is old, nil meaning absent, with all regions
// in agreement. It returns the value in force.
func swapMeta(ctx context.Context, s *session, keyspace, name string, old, next []byte) ([]byte, error) {
	st := cql(fmt.Sprintf("UPDATE %q.meta SET value = ? WHERE name = ? IF value = ?", keyspace), next, name, old)
	return swapValue(ctx, s, gocql.Serial, st.at(gocql.Quorum), next)
}

// swapValue runs a conditional write of next, whose condition is on that column
// alone, and returns the value in force. A repeat after a timeout finds its own
// value, and so settles what happened.
func swapValue(ctx context.Context, s *session, serial gocql.SerialConsistency, st statement, next []byte) ([]byte, error) {
	for attempt := 1; ; attempt++ {
		// The first tries are short where a frozen replica can be avoided.
		try, cancel := ctx, func() {}
		hasty := s.hedge && serial == gocql.LocalSerial && attempt < casAttempts-1
		if hasty {
			try, cancel = context.WithTimeout(ctx, hedgeAfter)
		}
		var current []byte
		applied, err := s.cas(try, serial, st, &current)
		cancel()
		if applied {
			return next, nil
		}
		if err == nil || !hasty && !contended(err) || attempt == casAttempts {
			return current, err
		}
	}
}

// AdminKey implements [access.AdminKeys].
func (s *Store) AdminKey(ctx context.Context) ([]byte, error) {
	return readMeta(ctx, s.local.session().patient(), s.access.Keyspace, metaAdminKey, gocql.LocalQuorum)
}

// InitAdminKey implements [access.AdminKeys].
func (s *Store) InitAdminKey(ctx context.Context, hash []byte) ([]byte, error) {
	return swapMeta(ctx, s.local.session().patient(), s.access.Keyspace, metaAdminKey, nil, hash)
}

// SetAdminKey implements [access.AdminKeys]. It needs no majority, so that a
// region which is cut off can start.
func (s *Store) SetAdminKey(ctx context.Context, hash []byte) error {
	return s.local.session().patient().exec(ctx, cql("UPDATE meta SET value = ? WHERE name = ?", hash, metaAdminKey))
}
