package cassandra

import (
	"bytes"
	"context"
	"errors"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/link"
	"ringlet/internal/service/jobs"
)

// A job may go on in any region, so its rows and files are written to a majority of all replicas, and read from one.

// partTimeout allows for a part of a file on its way to another region.
const partTimeout = 15 * time.Second

// JobRow implements [jobs.Rows]. A serial read takes the first majority that answers.
// One at QUORUM may wait for a region that was just cut off.
func (s *Store) JobRow(ctx context.Context, list, name string) (value []byte, err error) {
	st := cql("SELECT value FROM jobs WHERE list = ? AND name = ?", list, name)
	err = s.withMajority(ctx, func() (err error) {
		_, err = s.session().one(ctx, st.at(gocql.Consistency(gocql.Serial)), &value)
		return err
	})
	return value, explainMajority(err, "a job")
}

// JobRows implements [jobs.Rows].
func (s *Store) JobRows(ctx context.Context, list, below string, limit int) ([]jobs.Row, error) {
	st := cql("SELECT list, name, value FROM jobs WHERE list = ? AND name < ? LIMIT ?", list, below, limit)
	fields := func(r *jobs.Row) []any { return []any{&r.List, &r.Name, &r.Value} }
	rows, err := all(ctx, s.session(), st.at(s.majority()).reading(limit), fields)
	return rows, explainMajority(err, "a job")
}

// SwapJobRow implements [jobs.Rows].
func (s *Store) SwapJobRow(ctx context.Context, old []byte, next jobs.Row, until time.Time) error {
	st := cql("UPDATE jobs USING TTL ? SET value = ? WHERE list = ? AND name = ? IF value = ?",
		s.ttl(until), next.Value, next.List, next.Name, old)
	var applied bool
	var value []byte
	err := s.withMajority(ctx, func() (err error) {
		applied, err = s.session().cas(ctx, gocql.Serial, st, &value)
		return err
	})
	// A repeat after a timeout may find its own value.
	if err == nil && !applied && !bytes.Equal(value, next.Value) {
		return link.ErrConflict
	}
	return err
}

// PutPart implements [jobs.Files].
func (s *Store) PutPart(ctx context.Context, file jobs.File, part jobs.Part) error {
	return s.writeFile(ctx, s.partStatement(file, part))
}

func (s *Store) partStatement(file jobs.File, part jobs.Part) statement {
	return cql("UPDATE job_files USING TTL ? SET data = ? WHERE job = ? AND name = ? AND number = ?",
		s.ttl(file.Until()), append([]byte{}, part.Data...), file.Job[:], string(file.Name), part.Number)
}

// NextPart implements [jobs.Files].
func (s *Store) NextPart(ctx context.Context, file jobs.File, from int) (part jobs.Part, err error) {
	st := cql("SELECT number, data FROM job_files WHERE job = ? AND name = ? AND number >= ? LIMIT 1", file.Job[:], string(file.Name), from)
	found, err := s.session().with(partTimeout).one(ctx, st.at(s.majority()), &part.Number, &part.Data)
	if err == nil && !found {
		return part, link.ErrNotFound
	}
	return part, explainMajority(err, "a job")
}

// RemoveFile implements [jobs.Files].
func (s *Store) RemoveFile(ctx context.Context, file jobs.File) error {
	return s.writeFile(ctx, cql("DELETE FROM job_files WHERE job = ? AND name = ?", file.Job[:], string(file.Name)))
}

func (s *Store) writeFile(ctx context.Context, st statement) error {
	return s.withMajority(ctx, func() error { return s.session().with(partTimeout).exec(ctx, st.at(gocql.Quorum)) })
}

// explainMajority says what a read has lacked, if Cassandra refused it or did not answer.
func explainMajority(err error, what string) error {
	if _, refused := errors.AsType[gocql.RequestError](err); refused || errors.Is(err, context.DeadlineExceeded) {
		return link.Errorf(link.ErrUnavailable,
			"%s needs a majority of Cassandra's replicas in all regions, and too few answer; try again later", what)
	}
	return err
}
