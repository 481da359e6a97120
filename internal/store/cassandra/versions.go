package cassandra

import (
	"context"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/link"
)

// keepVersion stores a version that is about to be replaced. It goes to a majority of all replicas, as
// the change will, so that the history of an acknowledged change outlives this region.
func (s *Store) keepVersion(ctx context.Context, r *link.Record) error {
	st := cql("UPDATE versions SET link = ?, record = ? WHERE id = ? AND number = ?",
		r.Key.Append(nil), r.Append(nil), r.ID[:], r.LastChange().Number)
	return s.withMajority(ctx, func() error { return s.session().exec(ctx, st.at(gocql.Quorum)) })
}

// Versions implements [links.Versions]. It needs a majority of all replicas.
func (s *Store) Versions(ctx context.Context, key link.Key, id link.ID, below int64, limit int) ([]link.Record, error) {
	st := cql("SELECT record FROM versions WHERE id = ? AND number < ? LIMIT ?", id[:], below, limit).at(s.majority())
	rows, err := all(ctx, s.session(), st.reading(limit), func(row *[]byte) []any { return []any{row} })
	err = explainMajority(err, "a link's history")
	versions := make([]link.Record, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		versions[i], err = link.Decode(key, rows[i])
	}
	return versions, err
}

// majority is the level of a read that must see what a majority has taken. It asks every region while one is
// not yet filled, since its empty replicas could make up a majority.
func (s *Store) majority() gocql.Consistency {
	for _, r := range s.regions() {
		if !r.filled.Load() {
			return gocql.EachQuorum
		}
	}
	return gocql.Quorum
}

// hasVersions reports whether a link has any history that must go with it.
func (s *Store) hasVersions(ctx context.Context, id link.ID) (bool, error) {
	return s.session().one(ctx, cql("SELECT number FROM versions WHERE id = ? LIMIT 1", id[:]).at(gocql.Quorum), nil)
}

func (s *Store) removeVersions(ctx context.Context, id link.ID) error {
	return s.session().exec(ctx, cql("DELETE FROM versions WHERE id = ?", id[:]).at(gocql.EachQuorum))
}

// RemoveVersions implements [links.Versions]. An erased link never has another
// version, so the delete is dated a day ahead, and covers any that is still on its way.
func (s *Store) RemoveVersions(ctx context.Context, erased *link.Record) error {
	st := cql("DELETE FROM versions USING TIMESTAMP ? WHERE id = ?", s.now().Add(24*time.Hour).UnixMicro(), erased.ID[:])
	return s.session().exec(ctx, st.at(gocql.EachQuorum))
}
