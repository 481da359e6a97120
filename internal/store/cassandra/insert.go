package cassandra

import (
	"cmp"
	"context"
	"errors"

	"github.com/gocql/gocql"
	"golang.org/x/sync/errgroup"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// parallelism bounds the statements that one call has in flight.
const parallelism = 64

// Insert implements [links.Links], with no Paxos. Each link is written with a
// timestamp that loses to whatever is there, and read back to see who won.
func (s *Store) Insert(ctx context.Context, records []link.Record) []error {
	var indexing errgroup.Group
	indexing.Go(func() error { return s.post(ctx, records) })
	var purges []purge
	for i := range records {
		purges = appendPurge(purges, &records[i])
	}
	if len(purges) > 0 {
		indexing.Go(func() error { return s.schedule(ctx, purges) })
	}

	errs := make([]error, len(records))
	stored := make([]bool, len(records))
	failure := fanout.Each(len(records), parallelism, func(i int) error {
		err := s.insert(ctx, &records[i])
		stored[i] = err == nil
		if errors.Is(err, link.ErrConflict) {
			errs[i] = err
			return nil
		}
		return err
	})
	var imported []link.Record
	for i := range records {
		if stored[i] && records[i].ImportedClicks > 0 {
			imported = append(imported, records[i])
		}
	}
	indexErr := cmp.Or(s.ListImported(ctx, imported), indexing.Wait())
	for i := range errs {
		if stored[i] {
			errs[i] = indexErr
		} else {
			errs[i] = cmp.Or(errs[i], failure)
		}
	}
	return errs
}

const (
	writeGenerated = "UPDATE links USING TIMESTAMP ? AND TTL ? SET record = ? WHERE domain = ? AND code = ?"
	// aboveInserts is a timestamp above that of any generated link.
	aboveInserts = 1e13
)

// insertTimestamp is far below any clock's microseconds, so that conditional
// writes outrank it. It falls with time, so that if a code were ever issued
// twice, the first link would keep it.
func insertTimestamp(id link.ID) int64 { return max(aboveInserts-id.Time().UnixMilli(), 1) }

func (s *Store) insert(ctx context.Context, r *link.Record) error {
	session := s.session()
	write := cql(writeGenerated, insertTimestamp(r.ID), s.ttl(r.PurgeAt), r.Append(nil), int32(r.Key.Domain), r.Key.Code)
	if err := session.exec(ctx, write.at(s.writeLevel)); err != nil {
		return err
	}
	stored, err := readRecord(ctx, session, r.Key, gocql.LocalQuorum)
	if errors.Is(err, link.ErrNotFound) || err == nil && stored.ID != r.ID {
		// Nothing is read back where the tombstone of a purged link hides the write.
		return link.ErrConflict
	}
	if err != nil {
		return err
	}
	// A retry may finish here what began in another region. That region must get
	// the link, since it looks nowhere else for its own codes.
	home := s.home(r.Key.Code)
	if home == nil {
		return nil
	}
	if home.connected() && home.session().exec(ctx, write) == nil {
		return nil
	}
	return s.logChange(ctx, &version{*r, insertTimestamp(r.ID)}, s.local.bit())
}
