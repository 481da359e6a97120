package cassandra

import (
	"context"
	"fmt"
	"strconv"

	"github.com/gocql/gocql"
)

// The rows of the meta table.
const (
	metaSchema     = "schema"
	metaShuffleKey = "shuffle-key"
	metaRegions    = "regions"
	metaAdminKey   = "admin-key"
)

func metaDrained(region int) string { return "drained-" + strconv.Itoa(region) }
func metaFilled(region int) string  { return "filled-" + strconv.Itoa(region) }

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
