package cassandra

import (
	"context"
	"errors"
	"slices"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// overTheLimit is more tombstones than Cassandra lets one read pass.
const overTheLimit = 101_000

// bury leaves in a partition too many tombstones for one read, of links that were made one after another from a time on.
func bury(t *testing.T, s *Store, p partition, from time.Time, apart time.Duration) {
	const perStatement = 500
	rig.Check(t, rig.Each(overTheLimit/perStatement, 2, func(i int) error {
		ids := make([][]byte, perStatement)
		for j := range ids {
			k := i*perStatement + j
			id := link.NewID(from.Add(time.Duration(k)*apart), uint64(k)<<40)
			ids[j] = id[:]
		}
		const remove = "DELETE FROM postings USING TIMESTAMP 2 WHERE term = ? AND part = ? AND id IN ?"
		return s.session().admin().exec(t.Context(), cql(remove, p.term[:], p.part, ids))
	}))
	st := cql("SELECT id, link FROM postings WHERE term = ? AND part = ?", p.term[:], p.part)
	if _, err := all(t.Context(), s.session().admin(), st, (*indexRow).fields); err == nil {
		t.Fatal("Cassandra answers a plain read of the partition")
	}
}

// sale is a tag whose links are made at chosen times, in chosen shards.
type sale struct {
	t         *testing.T
	workspace string
	term      link.Term
	want      []link.Posting
}

func newSale(t *testing.T) *sale {
	workspace := storetest.NewRecord().Workspace
	return &sale{t: t, workspace: workspace, term: link.NewTerm(workspace, link.ByTag, "sale")}
}

// expect returns a link of the tag, which lists must have from now on.
func (c *sale) expect(at time.Time, shard uint64) link.Record {
	r := storetest.NewRecord()
	r.Workspace, r.Tags, r.ID = c.workspace, []string{"sale"}, link.NewID(at, shard)
	c.want = link.Newest(append(c.want, link.Posting{ID: r.ID, Key: r.Key}), len(c.want)+1)
	return r
}

func (c *sale) add(s *Store, at time.Time, shard uint64) {
	rig.Check(c.t, s.Insert(c.t.Context(), []link.Record{c.expect(at, shard)})[0])
}

func (c *sale) check(s *Store, when string) {
	c.t.Helper()
	got, err := s.AllRegions().Postings(c.t.Context(), c.term, link.ID{}, 50)
	if err != nil || !slices.Equal(got, c.want) {
		c.t.Fatalf("%s a list has %d of %d links: %v", when, len(got), len(c.want), err)
	}
	count, err := s.countPostings(c.t.Context(), c.term)
	if err != nil || count != int64(len(c.want)) {
		c.t.Fatalf("%s the count is %d of %d: %v", when, count, len(c.want), err)
	}
}

func (c *sale) hasGap(s *Store, id link.ID) bool {
	g, err := s.newShardReader(c.t.Context(), gocql.LocalQuorum, c.term).gap(shardPart(id))
	rig.Check(c.t, err)
	return g.has(id)
}

// ageMark makes it so long since an old posting was added that gaps hold again.
func (c *sale) ageMark(s *Store) {
	s.gaps.reopened.InvalidateAll()
	const write = "UPDATE tagged USING TIMESTAMP ? SET links = 0 WHERE term = ?"
	rig.Check(c.t, s.session().exec(c.t.Context(), cql(write, s.now().Add(reopenFor).UnixMicro(), reopenedRow(c.term))))
}

func TestListsOutlastAMassDelete(t *testing.T) {
	cfg := newConfig(t)
	s, other := open(t, cfg), open(t, cfg)
	// The tombstones would stay in the small heap of the Cassandra that the suites share.
	defer func() { rig.Check(t, s.session().admin().exec(t.Context(), cql("DROP KEYSPACE "+cfg.Keyspace))) }()
	hour := time.Now().Add(-48 * time.Hour).Truncate(time.Hour)
	t.Run("in one hour", func(t *testing.T) { testDeletedInOneHour(t, s, other, hour) })
	t.Run("a read that is slow is cut, but not for good", func(t *testing.T) { testSlowPieces(t, s) })
	t.Run("over many years", func(t *testing.T) { testDeletedOverManyYears(t, s, hour) })
	t.Run("over many hours", func(t *testing.T) { testDeletedOverManyHours(t, s, other, hour) })
	t.Run("a backup passes tombstones too", func(t *testing.T) { testDumpPassesTombstones(t, s) })
}

func testDeletedInOneHour(t *testing.T, s, other *Store, hour time.Time) {
	const last = shards - 1
	c := newSale(t)
	// These links stay: before the deleted ones, among them and after them.
	for _, minute := range []int{-90, 1, 2, 11, 12, 50, 51, 200} {
		c.add(other, hour.Add(time.Duration(minute)*time.Minute+time.Microsecond), last)
	}
	for shard := range uint64(fewShards) {
		c.add(other, hour, shard)
	}
	deleted := link.NewID(hour.Add(10*time.Minute), last)
	bury(t, s, partition{c.term, shardPart(deleted)}, deleted.Time(), 2*time.Millisecond)

	if count, err := other.CountTagged(t.Context(), c.term); err != nil || count != int64(len(c.want)) {
		t.Errorf("the count is %d of %d: %v", count, len(c.want), err)
	}
	c.ageMark(other)
	c.check(s, "after the delete")
	if !c.hasGap(s, deleted) {
		t.Fatal("the next list will pass the tombstones again")
	}
	got, err := s.Postings(t.Context(), c.term, c.want[2].ID, 3)
	if err != nil || !slices.Equal(got, c.want[3:6]) {
		t.Errorf("a page from among the deleted links is %v: %v", got, err)
	}
	c.add(other, hour.Add(13*time.Minute), last)
	c.check(s, "right after another node's import into the gap")
}

// Imported links with an hour to themselves leave their tombstones in the head.
func testDeletedOverManyYears(t *testing.T, s *Store, hour time.Time) {
	c := newSale(t)
	first := hour.Add(-overTheLimit * time.Hour)
	c.add(s, first.Add(-time.Hour), 0)
	c.add(s, hour.Add(time.Hour), 0)
	bury(t, s, partition{c.term, headPart}, first, time.Hour)
	c.check(s, "after the delete")
}

// Deleted links leave the pointers to their shards.
func testDeletedOverManyHours(t *testing.T, s, other *Store, hour time.Time) {
	const hours = 40
	c := newSale(t)
	c.add(other, hour.Add(-2*hours*time.Hour), 0)
	w := s.newIndexWrite()
	for i := range int64(hours * shards) {
		w.put(partition{c.term, headPart}, pointerID(hour.Unix()/3600-i/shards, byte(i%shards)), []byte{}, 1, time.Time{})
	}
	rig.Check(t, w.flush(t.Context()))
	emptied := hour.Add(-hours / 2 * time.Hour)
	c.check(s, "after the delete")
	if !c.hasGap(s, link.NewID(emptied, 0)) {
		t.Fatal("the next list will read the empty shards again")
	}

	// The last release sets no mark, but its changes are in the log.
	restored := c.expect(emptied, 0)
	w = s.newIndexWrite()
	w.renew(partition{c.term, shardPart(restored.ID)}, &restored)
	s.Follow(func(*link.Record) {})
	rig.Check(t, w.flush(t.Context()))
	rig.Check(t, other.logChange(t.Context(), &version{record: restored}, everywhere))
	storetest.Eventually(t, "the gap is dropped", func() bool { return !c.hasGap(s, restored.ID) })
	c.check(s, "after a restore by the last release")
}

func testSlowPieces(t *testing.T, s *Store) {
	whole := idRange{below: orTop(link.ID{})}
	read := func(list string, slow func(idRange) bool) (reads int, err error) {
		err = s.readInPieces(t.Context(), gocql.LocalQuorum, list, whole, func(piece idRange) (bool, error) {
			reads++
			s.local.traffic.noteAnswer()
			if slow(piece) {
				return false, context.DeadlineExceeded
			}
			return false, nil
		})
		return reads, err
	}
	if reads, err := read("full", func(piece idRange) bool { return piece == whole }); err != nil || reads != 1+piecesPerCut {
		t.Errorf("a list that is slow as a whole took %d reads: %v", reads, err)
	}
	if reads, err := read("stuck", func(idRange) bool { return true }); !errors.Is(err, context.DeadlineExceeded) || reads != 1+maxTimeouts {
		t.Errorf("a list whose replica is stuck took %d reads: %v", reads, err)
	}
	if reads, err := read("stuck", func(idRange) bool { return false }); err != nil || reads != 1 {
		t.Errorf("once it answers, it takes %d reads: %v", reads, err)
	}
}
