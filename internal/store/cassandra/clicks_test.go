package cassandra

import (
	"math"
	"testing"
	"time"

	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

// Fold has several folds of each subject race, as several nodes' would.
func (s *Store) Fold(t *testing.T, subjects ...clicks.Subject) {
	const rivals = 3
	for _, subject := range subjects {
		storetest.Eventually(t, "the deltas are folded", func() bool {
			p := clickPartition{s.session(), subject[:], s.local.number}
			head, deltas, err := p.read(t.Context(), nil)
			// A fold in the background may have left too few to be worth another.
			if err != nil || len(deltas) == 0 || head.mark != 0 && len(deltas) < foldAt/4 {
				return err == nil
			}
			if s.now().UnixMicro() > deltas[len(deltas)-1].at+s.waits.seal().Microseconds() {
				_ = rig.Each(rivals, rivals, func(int) error { return s.fold(t.Context(), subject) })
			}
			return false
		})
	}
}

func testDetailHasATTLAndTotalsHaveNone(t *testing.T, cfg Config) {
	cfg.StatsRetention = 48 * time.Hour
	s := open(t, cfg)
	subject := clicks.OfTag("workspace", "tag")
	entry := clicks.Entry{Subject: subject, Count: clicks.Count{Bots: 1}, Detail: []byte{100, 0, 1, 0}}
	rig.Check(t, s.AddClicks(t.Context(), &clicks.Batch{Source: 1, Sequence: 1, Entries: []clicks.Entry{entry}}))
	var detail, total int
	st := cql("SELECT TTL(detail), TTL(bots) FROM clicks WHERE subject = ? AND region = 0", subject[:])
	_, err := s.session().one(t.Context(), st, &detail, &total)
	rig.Check(t, err)
	if detail < 48*3600 || detail > 73*3600 || total != 0 {
		t.Fatalf("the detail lives %d s, and the total %d s", detail, total)
	}
}

// A node whose reading of the clock is behind must not put a source's batch before the one that another node has stored.
func testBatchesKeepTheirOrder(t *testing.T, s *Store) {
	ahead, behind := unwatched(t, s), unwatched(t, s)
	ahead.lastDelta.Store(s.now().Add(500 * time.Millisecond).UnixMicro())
	subject := clicks.OfTag("workspace", "in turns")
	var position int64
	for i, node := range []*Store{ahead, behind} {
		node.waits = s.waits
		rig.Check(t, node.AwaitClickPosition(t.Context(), position))
		batch := &clicks.Batch{Source: 1, Sequence: int64(i + 1)}
		rig.Check(t, node.addDelta(t.Context(), batch, &clicks.Entry{Subject: subject, Detail: []byte{100, 0, 1, 0}}))
		position = node.ClickPosition()
	}
	_, deltas, err := clickPartition{s.session(), subject[:], s.local.number}.read(t.Context(), nil)
	if err != nil || len(deltas) != 2 || deltas[0].sequence != 1 {
		t.Errorf("the deltas are %+v, with %v", deltas, err)
	}
	rig.Check(t, behind.AwaitClickPosition(t.Context(), math.MaxInt64))
}
