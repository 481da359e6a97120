package cassandra

import (
	"context"
	"time"

	"ringlet/internal/concurrency/fanout"
)

// orphanScan looks through a table that is keyed by link ID, for the rows that the list of purges has missed.
type orphanScan struct {
	// query selects the token, the ID and the link's key.
	query string
	// cursor and done are rows of meta. done is there for scanEvery after a scan has ended.
	cursor, done string
}

const (
	metaVersionsDone = "versions-scanned"
	metaLimitsDone   = "limits-scanned"
)

// scanVersions looks for history without a link, which holds destinations and refs.
func (s *Store) scanVersions(ctx context.Context) error {
	const query = "SELECT DISTINCT token(id), id, link FROM versions WHERE token(id) >= ? LIMIT ?"
	return s.scanOrphans(ctx, orphanScan{query: query, cursor: "versions-scanned-to", done: metaVersionsDone})
}

// scanLimits looks for counts of clicks used without a link.
func (s *Store) scanLimits(ctx context.Context) error {
	const query = "SELECT token(id), id, link FROM limits WHERE token(id) >= ? LIMIT ?"
	return s.scanOrphans(ctx, orphanScan{query: query, cursor: "limits-scanned-to", done: metaLimitsDone})
}

type scannedLink struct {
	token int64
	indexRow
}

func (r *scannedLink) fields() []any { return []any{&r.token, &r.id, &r.link} }

// scanOrphans checks that the links of a table's next page still exist, if a scan is due.
func (s *Store) scanOrphans(ctx context.Context, table orphanScan) error {
	from, due, err := s.scanCursor(ctx, table.cursor, table.done)
	if !due {
		return err
	}
	rows, next, err := scan(ctx, s, s.local, table.query, from, (*scannedLink).fields)
	if err != nil {
		return err
	}
	if err := fanout.Each(len(rows), shards, func(i int) error { return s.sweepLink(ctx, rows[i].indexRow) }); err != nil {
		return err
	}
	if err := s.saveCursor(ctx, table.cursor, next); err != nil || next != firstToken {
		return err
	}
	return s.setMeta(ctx, table.done, s.now().UTC().Format(time.RFC3339), scanEvery)
}
