package cassandra

import (
	"context"
	"slices"
	"time"

	"github.com/gocql/gocql"
	"github.com/maypok86/otter/v2"

	"ringlet/internal/concurrency/fanout"
	"ringlet/internal/link"
)

// Passing two million tombstones takes seconds, so a node does it once, and remembers the gap. A gap has only IDs that
// were old when it was found, so a new link cannot fall into it. Whoever adds a posting with an old ID, as a restore
// or an import does, then marks its term as reopened. Readers look at that mark before they trust a gap.
const (
	// A posting is old once its ID is oldAfter old. A gap ends twice as long ago, since clocks differ.
	oldAfter = 30 * time.Second
	// reopenFor is how far ahead a writer sets the mark, so that it need not set it for every posting.
	reopenFor = 10 * time.Second
	gapsFor   = 12 * time.Hour
	// maxGapIDs bounds the postings that lie scattered in one gap.
	maxGapIDs = 2000
)

// gap is a part of a shard that has no postings but, at most, a few known ones.
type gap struct {
	idRange
	// ids are newest first.
	ids     []link.ID
	foundAt time.Time
}

// split divides a range into the parts above and below the gap, and the known IDs between them.
func (g gap) split(r idRange) (above idRange, ids [][]byte, below idRange) {
	for i := range g.ids {
		if r.has(g.ids[i]) {
			ids = append(ids, g.ids[i][:])
		}
	}
	return idRange{newer(r.from, g.below), r.below}, ids, idRange{r.from, older(r.below, g.from)}
}

// join extends a gap by an earlier one that still holds, if they touch.
func (g gap) join(earlier gap) gap {
	apart := earlier.below.Compare(g.from) < 0 || g.below.Compare(earlier.from) < 0
	if apart || len(g.ids)+len(earlier.ids) > maxGapIDs {
		return g
	}
	g.ids = append(g.ids, slices.DeleteFunc(slices.Clone(earlier.ids), g.has)...)
	slices.SortFunc(g.ids, func(a, b link.ID) int { return b.Compare(a) })
	g.idRange = idRange{older(g.from, earlier.from), newer(g.below, earlier.below)}
	return g
}

type gapCache struct {
	gaps *otter.Cache[partition, gap]
	// reopened has the marks that this node has set.
	reopened *otter.Cache[link.Term, time.Time]
}

func newGapCache() *gapCache {
	return &gapCache{
		// This holds the emptied shards of a whole year.
		gaps: otter.Must(&otter.Options[partition, gap]{
			MaximumWeight:    1_500_000,
			Weigher:          func(_ partition, g gap) uint32 { return uint32(10 + len(g.ids)) },
			ExpiryCalculator: otter.ExpiryWriting[partition, gap](gapsFor),
		}),
		reopened: otter.Must(&otter.Options[link.Term, time.Time]{MaximumSize: 1 << 12}),
	}
}

// follow drops the gaps that lack a changed link. It is for the changes of a release that sets no marks.
func (c *gapCache) follow(r *link.Record) {
	if c.gaps.EstimatedSize() == 0 {
		return
	}
	for _, term := range r.Terms() {
		p := partition{term, shardPart(r.ID)}
		if g, ok := c.gaps.GetIfPresent(p); ok && g.has(r.ID) && !slices.Contains(g.ids, r.ID) {
			c.gaps.Invalidate(p)
		}
	}
}

// reopenedRow names the row of the table of counts that has a term's mark, in Unix microseconds.
func reopenedRow(term link.Term) []byte { return append(term[:], '+') }

// reopen marks the terms whose shards have just got an old posting. It is given the oldest ID that each has got.
func (s *Store) reopen(ctx context.Context, oldest map[link.Term]link.ID) error {
	now := s.now()
	var terms []link.Term
	for term, id := range oldest {
		if now.Sub(id.Time()) < oldAfter {
			continue
		}
		if until, _ := s.gaps.reopened.GetIfPresent(term); now.After(until) {
			terms = append(terms, term)
		}
	}
	until := now.Add(reopenFor)
	return fanout.Each(len(terms), parallelism, func(i int) error {
		err := s.session().exec(ctx, cql("UPDATE tagged USING TIMESTAMP ? AND TTL ? SET links = ? WHERE term = ?",
			until.UnixMicro(), s.ttl(until.Add(2*gapsFor)), until.UnixMicro(), reopenedRow(terms[i])))
		if err == nil {
			s.gaps.reopened.Set(terms[i], until)
		}
		return err
	})
}

// closedSince returns the time from which no old posting has been added to a term.
func (s *Store) closedSince(ctx context.Context, level gocql.Consistency, term link.Term) (time.Time, error) {
	var until int64
	_, err := s.session().one(ctx, cql("SELECT links FROM tagged WHERE term = ?", reopenedRow(term)).at(level), &until)
	return time.UnixMicro(until).Add(maxOffset), err
}
