package cassandra

import (
	"context"
	"errors"
	"math"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/gocql/gocql"
	"github.com/maypok86/otter/v2"

	"ringlet/internal/link"
)

// Cassandra refuses a read that passes 100,000 deleted or expired rows, and its answer does not say where they are.
// So a range of IDs that is refused, or takes too long, is cut into pieces, until each can be read.
const (
	piecesPerCut = 16
	// maxTimeouts in a row are put down to tombstones.
	maxTimeouts = 2
	// cutsFor is how long a node reads a list in the pieces that it has found. Finding them again costs about one more read of the list.
	cutsFor = 5 * time.Minute
	// A read in this region that takes over heavyAfter has probably passed thousands of tombstones.
	heavyAfter = 50 * time.Millisecond
	// heavyWidth is how many such reads one call has in flight. More would take the threads that Cassandra needs for visitors.
	heavyWidth = 2
)

// idRange has the IDs from one up to another, which is left out.
type idRange struct{ from, below link.ID }

func (r idRange) empty() bool { return r.from.Compare(r.below) >= 0 }

func (r idRange) has(id link.ID) bool { return id.Compare(r.from) >= 0 && id.Compare(r.below) < 0 }

func older(a, b link.ID) link.ID { return slices.MinFunc([]link.ID{a, b}, link.ID.Compare) }
func newer(a, b link.ID) link.ID { return slices.MaxFunc([]link.ID{a, b}, link.ID.Compare) }

// cut returns the IDs that divide the range into equal pieces, and none if it is too short.
func (r idRange) cut() []link.ID {
	at := new(big.Int).SetBytes(r.from[:])
	step := new(big.Int).SetBytes(r.below[:])
	step.Sub(step, at).Div(step, big.NewInt(piecesPerCut))
	if step.Sign() == 0 {
		return nil
	}
	cuts := make([]link.ID, piecesPerCut-1)
	for i := range cuts {
		at.Add(at, step).FillBytes(cuts[i][:])
	}
	return cuts
}

// orTop returns a cursor, or an ID above every link's if the cursor is zero or beyond those.
func orTop(below link.ID) link.ID {
	if below == (link.ID{}) || below.Time().Year() > 9999 || below[0] > 0x7f {
		return link.NewID(time.UnixMicro(math.MaxInt64/2), 0)
	}
	return below
}

// cutCache remembers where lists had to be cut. A list is any comparable name.
type cutCache struct {
	// cuts are in rising order.
	cuts *otter.Cache[any, []link.ID]
}

func newCutCache() *cutCache {
	return &cutCache{
		cuts: otter.Must(&otter.Options[any, []link.ID]{MaximumSize: 1 << 10, ExpiryCalculator: otter.ExpiryWriting[any, []link.ID](cutsFor)}),
	}
}

// newest returns the part of a range that lies above its last cut.
func (c *cutCache) newest(list any, r idRange) idRange {
	cuts, _ := c.cuts.GetIfPresent(list)
	i, _ := slices.BinarySearchFunc(cuts, r.below, link.ID.Compare)
	if i > 0 && cuts[i-1].Compare(r.from) > 0 {
		r.from = cuts[i-1]
	}
	return r
}

// cut divides a piece of a list, unless another reader has. It reports whether the piece is now smaller.
func (c *cutCache) cut(list any, piece idRange) bool {
	if c.newest(list, piece) != piece {
		return true
	}
	more := piece.cut()
	c.cuts.Compute(list, func(cuts []link.ID, _ bool) ([]link.ID, otter.ComputeOp) {
		cuts = slices.Concat(cuts, more)
		slices.SortFunc(cuts, link.ID.Compare)
		return slices.Compact(cuts), otter.WriteOp
	})
	return len(more) > 0
}

// readInPieces calls read with the pieces of a range, newest first, until it reports that it has enough.
// Nearly always the whole range is one piece. read must keep nothing of a piece that fails.
func (s *Store) readInPieces(
	ctx context.Context, level gocql.Consistency, list any, rest idRange, read func(idRange) (enough bool, err error),
) error {
	timeouts := 0
	for !rest.empty() {
		piece := s.cuts.newest(list, rest)
		enough, err := read(piece)
		tooMuch := refusedRead(err)
		// A read in every region also times out when Cassandra's regions are apart, and must then fail soon.
		if level != gocql.EachQuorum && s.slowRead(ctx, err) {
			timeouts++
			tooMuch = timeouts <= maxTimeouts
		}
		if tooMuch && s.cuts.cut(list, piece) {
			continue
		}
		if err != nil && timeouts > 0 {
			// The rows were not the cause, and the cuts would only slow the list once the store has recovered.
			s.cuts.cuts.Invalidate(list)
		}
		if enough || err != nil {
			return err
		}
		timeouts = 0
		rest.below = piece.from
	}
	return nil
}

// probe times a read of one of several partitions that are alike, and returns how many of them to read at a time.
func probe(width int, read func() error) (int, error) {
	began := time.Now()
	err := read()
	if time.Since(began) > heavyAfter {
		return heavyWidth, err
	}
	return width, err
}

// refusedRead reports whether a replica gave a read up, as it does for too many tombstones.
func refusedRead(err error) bool {
	_, refused := errors.AsType[*gocql.RequestErrReadFailure](err)
	return refused
}

// tooManyTombstones reports whether that was why a replica gave a read up. This protocol has the reason only in the text.
func tooManyTombstones(err error) bool {
	return refusedRead(err) && strings.Contains(err.Error(), "TOMBSTONES")
}

// slowRead reports whether a read timed out although this region goes on answering.
func (s *Store) slowRead(ctx context.Context, err error) bool {
	_, replicaLate := errors.AsType[*gocql.RequestErrReadTimeout](err)
	if !replicaLate && !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
		return false
	}
	return s.local.answeredWithin(cutOffAfter * 3 / 4)
}
