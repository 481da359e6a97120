package cassandra

import (
	"context"
	"fmt"
	"math"

	"github.com/gocql/gocql"

	"ringlet/internal/concurrency/admission"
)

// tableScan reads a whole table in the order of its tokens, at a quorum in each region, a page at a time.
//
// Cassandra gives up a page that passes too many tombstones, or takes too long. The scan
// then asks for a narrower range of tokens, and widens that again as it gets on.
type tableScan[T any] struct {
	table string
	// key is the columns of the partition key, and columns are those that fields has places for.
	key, columns string
	fields       func(*T) []any
	// distinct reads one row of each partition.
	distinct bool
	pageRows int
	// skipBuried passes over a partition that cannot be read for its tombstones. Without it, that is an error.
	skipBuried bool
}

// tokenCursor is how far a scan has come.
type tokenCursor struct {
	// The current range is from start to end. last is the token of its last row so far, or else start.
	start, last, end int64
	// width is about that of the range.
	width uint64
	// cutEnd is the end of the last range that was cut.
	cutEnd int64
	// paging is Cassandra's place within the range. It names the last row, and so holds for a narrower range too.
	paging []byte
}

func newTokenCursor() *tokenCursor {
	// No key has the lowest token, and as the end of a range it would mean the highest.
	return &tokenCursor{start: firstToken + 1, last: firstToken + 1, end: math.MaxInt64}
}

// narrow cuts what is left of the range into pieces.
func (c *tokenCursor) narrow() {
	c.cutEnd = c.end
	c.width = uint64(c.end-c.last) / piecesPerCut
	c.end = c.last + int64(c.width)
}

// nextRange moves on, and reports whether there is more. Beyond the range that was cut last, each is twice as wide as the one before.
func (c *tokenCursor) nextRange() bool {
	if c.end == math.MaxInt64 {
		return false
	}
	c.start = c.end + 1
	c.last = c.start
	if c.start > c.cutEnd {
		c.width = 2*c.width + 1
	}
	c.width = min(c.width, uint64(math.MaxInt64-c.start))
	c.end = c.start + int64(c.width)
	return true
}

// run calls visit with each page, and with the token up to which the table has been read.
func (t tableScan[T]) run(ctx context.Context, s *Store, visit func(rows []T, readUpTo int64) error) error {
	c := newTokenCursor()
	for {
		admission.Yield(ctx)
		var rows []T
		err := s.retryEverywhere(ctx, func(session *session) (err error) {
			rows, err = t.readNarrowing(ctx, s, session, c)
			return err
		})
		if err != nil {
			return fmt.Errorf("read the table %s: %w", t.table, err)
		}
		readUpTo := c.last
		if len(c.paging) == 0 {
			readUpTo = c.end
		}
		if err := visit(rows, readUpTo); err != nil {
			return err
		}
		if len(c.paging) == 0 && !c.nextRange() {
			return nil
		}
	}
}

// each calls visit with each row.
func (t tableScan[T]) each(ctx context.Context, s *Store, visit func(*T) error) error {
	return t.run(ctx, s, func(rows []T, _ int64) error {
		for i := range rows {
			if err := visit(&rows[i]); err != nil {
				return err
			}
		}
		return nil
	})
}

func (t tableScan[T]) readNarrowing(ctx context.Context, s *Store, session *session, c *tokenCursor) ([]T, error) {
	for {
		rows, err := t.readPage(ctx, session, s.levelEverywhere(), c)
		buried := tooManyTombstones(err)
		switch {
		case buried && c.end > c.last:
			c.narrow()
			continue
		case buried && t.skipBuried:
			c.paging = nil
			return nil, nil
		case buried:
			return nil, refusef("the partition with the token %d has more deleted rows than Cassandra will read: compact the table", c.last)
		case refusedRead(err) || s.slowRead(ctx, err):
			c.narrow()
		}
		return rows, err
	}
}

// readPage moves the cursor only if it succeeds.
func (t tableScan[T]) readPage(ctx context.Context, session *session, level gocql.Consistency, c *tokenCursor) (rows []T, err error) {
	verb := "SELECT"
	if t.distinct {
		verb = "SELECT DISTINCT"
	}
	text := fmt.Sprintf("%s token(%s), %s FROM %s WHERE token(%[2]s) >= ? AND token(%[2]s) <= ?", verb, t.key, t.columns, t.table)
	st := cql(text, c.start, c.end).at(level).reading(t.pageRows)
	err = session.read(ctx, st, func(ctx context.Context) error {
		iter := session.query(ctx, st).PageSize(t.pageRows).PageState(c.paging).Iter()
		rows = make([]T, iter.NumRows())
		last := c.last
		for i := range rows {
			iter.Scan(append([]any{&last}, t.fields(&rows[i])...)...)
		}
		if err := iter.Close(); err != nil {
			return err
		}
		c.last = last
		c.paging = iter.PageState()
		return nil
	})
	return rows, err
}
