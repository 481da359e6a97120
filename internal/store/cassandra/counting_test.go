package cassandra

import (
	"bytes"
	"errors"
	"fmt"
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/link"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func awaitScan(t *testing.T, s *Store) {
	storetest.Eventually(t, "the totals are scanned", func() bool {
		done, _ := s.meta(t.Context(), metaScanDone)
		return len(done) > 0
	})
}

// The links are written with no entry in the list of purges, as by a version that has none.
func testTotalsWithoutALinkAreFound(t *testing.T, s *Store) {
	awaitScan(t, s)
	live := storetest.NewRecords(scanPage + 100)
	gone := storetest.NewRecords(100)
	click := func(r link.Record) error { return s.AddClicks(t.Context(), storetest.OneClick(r)) }
	rig.Check(t, rig.Each(len(live), 32, func(i int) error { return errors.Join(s.insert(t.Context(), &live[i]), click(live[i])) }))
	for i := range gone {
		rig.Check(t, click(gone[i]))
	}

	rounds := 0
	for from := int64(firstToken); rounds == 0 || from != firstToken; rounds++ {
		var err error
		from, err = s.removeOrphans(t.Context(), from, 1)
		rig.Check(t, err)
	}
	for people, links := range [][]link.Record{gone, live} {
		for _, r := range links {
			if got := storetest.People(t, s, r); got != int64(people) || rounds != 2 {
				t.Fatalf("after %d rounds a link has %d clicks, want %d", rounds, got, people)
			}
		}
	}

	expiring := storetest.NewRecord()
	expiring.PurgeAt = time.Now().Add(5 * time.Second)
	rig.Check(t, errors.Join(s.insert(t.Context(), &expiring), click(expiring)))
	rig.Check(t, s.session().exec(t.Context(), cql("DELETE FROM meta WHERE name = ?", metaScanDone)))
	storetest.Eventually(t, "the scanned link's total has gone", func() bool { return storetest.People(t, s, expiring) == 0 })
}

func taggedRecords(t *testing.T, s *Store, n int) ([]link.Record, link.Term) {
	records := storetest.NewRecords(n)
	for i := range records {
		records[i].Workspace = records[0].Workspace
		records[i].Tags = []string{"sale"}
	}
	rig.Eventually(t, func() error { return errors.Join(s.Insert(t.Context(), records)...) })
	return records, records[0].TagTerms()[0]
}

func testStalePostings(t *testing.T, s *Store, links int) {
	records, term := taggedRecords(t, s, links)
	// These edits are stored but never indexed. Postings that a replica has brought back look the same.
	for i, change := range []func(*link.Record){
		func(r *link.Record) { r.Tags = nil },
		func(r *link.Record) { r.Deleted = true },
		func(r *link.Record) { r.ID = storetest.NewRecord().ID },
	} {
		rig.Check(t, s.compareAndSwap(t.Context(), &records[i], new(storetest.Revise(records[i], change))))
	}
	neverStored := records[0]
	neverStored.Key.Code, neverStored.ID = "never-stored", storetest.NewRecord().ID
	rig.Check(t, s.post(t.Context(), []link.Record{neverStored}))

	counted := func() error {
		got, err := s.CountTagged(t.Context(), term)
		if err == nil && got != int64(links-3) {
			return fmt.Errorf("the tag has %d links, want %d", got, links-3)
		}
		return err
	}
	if links <= liveCheck {
		rig.Check(t, counted())
	}
	rig.Eventually(t, counted)
	// The posting with no link stays, for a create that is repeated.
	posted, err := s.countPostings(t.Context(), term)
	rig.Check(t, err)
	if posted != int64(links-2) {
		t.Errorf("the tag has %d postings, want %d", posted, links-2)
	}
}

// An edit in another region may send its postings here before its record.
func testPostingAheadOfItsLink(t *testing.T, s *Store) {
	records, _ := taggedRecords(t, s, 1)
	retagged := storetest.Revise(records[0], func(r *link.Record) { r.Tags = []string{"new"} })
	rig.Check(t, s.repost(t.Context(), &records[0], &retagged))
	_, err := s.CountTagged(t.Context(), retagged.TagTerms()[0])
	rig.Check(t, errors.Join(err, s.compareAndSwap(t.Context(), &records[0], &retagged)))
	if got, err := s.CountTagged(t.Context(), retagged.TagTerms()[0]); got != 1 {
		t.Errorf("the tag has %d links (%v), want 1", got, err)
	}
}

func testPostingsInDoubt(t *testing.T, s *Store) {
	records, term := taggedRecords(t, s, 3)
	// The second record looks as it would to a clock that is ahead.
	purged := records[1]
	purged.PurgeAt = time.Now().Add(-time.Hour)
	for i, stored := range [][]byte{{0xff}, purged.Append(nil)} {
		st := cql("UPDATE links SET record = ? WHERE domain = ? AND code = ?", stored, int32(records[i].Key.Domain), records[i].Key.Code)
		rig.Check(t, s.session().exec(t.Context(), st))
	}
	links, err := s.CountTagged(t.Context(), term)
	posted, postedErr := s.countPostings(t.Context(), term)
	if links != 2 || posted != 3 {
		t.Errorf("the tag has %d links (%v) and %d postings (%v), want 2 and 3", links, err, posted, postedErr)
	}
}

func testPurgesAreSpread(t *testing.T, s *Store) {
	at := time.Now().Add(400 * 24 * time.Hour)
	var purges []purge
	for range 200 {
		r := storetest.NewRecord()
		r.PurgeAt = at
		purges = appendPurge(purges, &r)
	}
	rig.Check(t, s.schedule(t.Context(), purges))
	inSlot := 0
	for shard := range shards {
		p := purgePartition(slotOf(at), shard)
		rows, err := s.readPartition(t.Context(), gocql.LocalQuorum, p, idRange{below: link.ID{0xff}}, len(purges))
		rig.Check(t, err)
		inSlot += len(rows)
	}
	if inSlot > 10 {
		t.Errorf("%d of %d links are in one slot", inSlot, len(purges))
	}
}

func testAnEditThatFailedHalfWayIsFinished(t *testing.T, s *Store) {
	records, _ := taggedRecords(t, s, 1)
	retagged := storetest.Revise(records[0], func(r *link.Record) { r.Tags = []string{"new"} })
	// While the column is gone, every write of a posting fails.
	admin := s.session().admin()
	rig.Check(t, admin.alter(t.Context(), "ALTER TABLE postings DROP link USING TIMESTAMP 0"))
	if s.Swap(t.Context(), &records[0], &retagged) == nil {
		t.Fatal("the edit did not fail")
	}
	rig.Check(t, admin.alter(t.Context(), "ALTER TABLE postings ADD link blob"))
	storetest.Eventually(t, "the link is under its new tag", func() bool {
		links, _ := s.CountTagged(t.Context(), retagged.TagTerms()[0])
		return links == 1
	})
}

func testClockSkew(t *testing.T, s *Store) {
	var log bytes.Buffer
	watcher := &Store{logger: slog.New(slog.NewTextHandler(&log, nil)), local: s.local}
	read := func() (r clockReading) {
		rig.Eventually(t, func() (err error) {
			r, err = watcher.readClock(t.Context())
			return err
		})
		return r
	}
	slow := read()
	slow.asked = slow.asked.Add(-time.Minute)
	watcher.clocks.add(slow)
	watcher.clocks.add(read())
	if watcher.warnOfClocks() || watcher.ClockSkew() != 0 {
		t.Fatalf("one clock differs from itself by %v: %s", watcher.ClockSkew(), &log)
	}

	behind := read()
	behind.host, behind.micros = "192.0.2.7", behind.micros-(10*time.Second).Microseconds()
	watcher.clocks.add(behind)
	skew := watcher.ClockSkew()
	if !watcher.warnOfClocks() || skew > 10*time.Second || skew < 5*time.Second || !strings.Contains(log.String(), "behind=192.0.2.7") {
		t.Fatalf("the skew is %v, and the log has %q", skew, &log)
	}
	behind.micros -= time.Hour.Microseconds()
	watcher.clocks.add(behind)
	if watcher.clocksAgree() {
		t.Error("totals would be swept although one clock is an hour off")
	}
	for range clockReadings {
		watcher.clocks.add(read())
	}
	if watcher.ClockSkew() != 0 {
		t.Errorf("the skew stays at %v after the clock is set", watcher.ClockSkew())
	}
}
