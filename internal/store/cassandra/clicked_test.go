package cassandra

import (
	"testing"

	"ringlet/internal/service/clicks"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func (s *Store) Undate(t *testing.T, subject clicks.Subject) {
	head, _, err := clickPartition{s.session(), subject[:], s.local.number}.head(t.Context())
	rig.Check(t, err)
	stored := head.encode()
	const update = "UPDATE clicks SET detail = ? WHERE subject = ? AND region = ? AND level = 0 AND at = 0 AND source = 0"
	rig.Check(t, s.session().exec(t.Context(), cql(update, stored[:len(stored)-8], subject[:], s.local.number)))
}

// The count is read from its row, since a reader would ask for a new one itself.
func testClickedAreCountedAgain(t *testing.T, s *Store) {
	records := storetest.Campaign(t, s, liveCount+2, nil)
	term := records[0].ClickedTerms()[0]
	rig.Check(t, unwatched(t, s).ListClicked(t.Context(), records[1:]))
	rig.Check(t, s.recount(t.Context(), term))
	rig.Check(t, s.AddClicks(t.Context(), storetest.Opening(records[0])))
	storetest.Eventually(t, "the stored count has the new link", func() bool {
		count, _, _ := s.readCount(t.Context(), term[:])
		return count == int64(len(records))
	})
}

// statements returns how many reads and writes some tables have had, by Cassandra's own count.
func statements(t *testing.T, s *Store, tables ...string) (reads, writes int64) {
	for _, table := range tables {
		for kind, sum := range map[string]*int64{"read": &reads, "write": &writes} {
			var count int64
			query := "SELECT count FROM system_views.local_" + kind + "_latency WHERE keyspace_name = ? AND table_name = ?"
			_, err := s.session().one(t.Context(), cql(query, s.access.Keyspace, table), &count)
			rig.Check(t, err)
			*sum += count
		}
	}
	return reads, writes
}

func TestWhatListingWhoClickedCosts(t *testing.T) {
	t.Parallel()
	const links = 300
	// This store does no background work.
	s := unwatched(t, open(t, newConfig(t)))
	s.waits = Waits{}.withDefaults()
	records := storetest.Campaign(t, s, links, nil)
	if reads, writes := statements(t, s, "clicks", "imported"); reads+writes != 0 {
		t.Errorf("the creates cost %d reads and %d writes of clicks", reads, writes)
	}

	// The links may have been made across the turn of an hour.
	for _, mostPostings := range []int64{1 + 2*shards, 0} {
		linkReads, _ := statements(t, s, "links")
		_, postings := statements(t, s, "postings")
		_, deltas := statements(t, s, "clicks")
		rig.Check(t, s.AddClicks(t.Context(), storetest.Opening(records...)))
		linkReadsAfter, _ := statements(t, s, "links")
		_, postingsAfter := statements(t, s, "postings")
		_, deltasAfter := statements(t, s, "clicks")
		// There is a delta for each link, the tag and the workspace.
		if linkReadsAfter != linkReads || postingsAfter-postings > mostPostings || deltasAfter-deltas != links+2 {
			t.Errorf("a flush read %d links, and wrote %d batches of postings and %d deltas",
				linkReadsAfter-linkReads, postingsAfter-postings, deltasAfter-deltas)
		}
	}
}
