package cassandra

import (
	"context"
	"strconv"
	"time"

	"github.com/gocql/gocql"
)

// The rows of the meta table.
const (
	metaSchema     = "schema"
	metaShuffleKey = "shuffle-key"
	metaRegions    = "regions"
	metaAdminKey   = "admin-key"
)

const drainedPrefix = "drained-"

func metaDrained(region int) string { return drainedPrefix + strconv.Itoa(region) }
func metaFilled(region int) string  { return "filled-" + strconv.Itoa(region) }

// readMeta returns a row's value, or nil.
func readMeta(ctx context.Context, s *session, keyspace, name string, level gocql.Consistency) (value []byte, err error) {
	_, err = s.one(ctx, cqlIn(keyspace, "SELECT value FROM %q.meta WHERE name = ?", name).at(level), &value)
	return value, err
}

// meta returns a row's value as this region has it, or nil.
func (s *Store) meta(ctx context.Context, name string) ([]byte, error) {
	return readMeta(ctx, s.session(), s.access.Keyspace, name, gocql.LocalQuorum)
}

// setMeta writes a row. A zero life is for ever.
func (s *Store) setMeta(ctx context.Context, name, value string, life time.Duration) error {
	return s.session().exec(ctx, cql("UPDATE meta USING TTL ? SET value = ? WHERE name = ?", int(life.Seconds()), value, name))
}

// swapMeta sets a row to next if it is old, nil meaning absent, with all regions
// in agreement. It returns the value in force.
func swapMeta(ctx context.Context, s *session, keyspace, name string, old, next []byte) ([]byte, error) {
	st := cqlIn(keyspace, "UPDATE %q.meta SET value = ? WHERE name = ? IF value = ?", next, name, old)
	return swapValue(ctx, s, gocql.Serial, st.at(gocql.Quorum), next)
}

// AdminKey implements [access.AdminKeys].
func (s *Store) AdminKey(ctx context.Context) ([]byte, error) {
	return readMeta(ctx, s.session().admin(), s.access.Keyspace, metaAdminKey, gocql.LocalQuorum)
}

// InitAdminKey implements [access.AdminKeys].
func (s *Store) InitAdminKey(ctx context.Context, hash []byte) ([]byte, error) {
	return swapMeta(ctx, s.session().admin(), s.access.Keyspace, metaAdminKey, nil, hash)
}

// SetAdminKey implements [access.AdminKeys]. It needs no majority, so that a
// region which is cut off can start.
func (s *Store) SetAdminKey(ctx context.Context, hash []byte) error {
	return s.session().admin().exec(ctx, cql("UPDATE meta SET value = ? WHERE name = ?", hash, metaAdminKey))
}
