package cassandra

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/gocql/gocql"

	"ringlet/internal/link"
	"ringlet/internal/service/audit"
	"ringlet/internal/service/backup"
	"ringlet/internal/service/clicks"
	"ringlet/internal/service/tags"
	"ringlet/internal/store/storetest"
	"ringlet/test/rig"
)

func TestEveryTableIsDumpedOrLeftOutOnPurpose(t *testing.T) {
	derived := []string{"postings", "tagged", "imported"}
	// What a backup needs of the first two is in its identity.
	local := []string{"meta", "leases", "changes", "cursors", "nodes", "webhooks"}
	known := slices.Concat(derived, local)
	for _, step := range dumpSteps() {
		known = append(known, step.table)
	}
	for _, table := range allTables() {
		if !slices.Contains(known, table.name) {
			t.Errorf("the table %s is in no backup: dump and load it, or name it here as derived or local", table.name)
		}
	}
}

// dumped returns a dump's items of one kind. It shows each item to meanwhile, unless that is nil.
func dumped[T backup.Item](t *testing.T, s *Store, meanwhile func(backup.Item)) (items []T) {
	t.Helper()
	rig.Check(t, s.Dump(t.Context(), func(item backup.Item) error {
		if meanwhile != nil {
			meanwhile(item)
		}
		if wanted, ok := item.(T); ok {
			items = append(items, wanted)
		}
		return nil
	}))
	return items
}

// onePersonOn returns a batch with a click on each of some days, counted back from today.
func onePersonOn(subject clicks.Subject, sequence int64, daysAgo ...int) *clicks.Batch {
	entry := clicks.Entry{Subject: subject, Count: clicks.Count{People: int64(len(daysAgo))}}
	for _, ago := range daysAgo {
		day := clicks.QuarterOf(time.Now().AddDate(0, 0, -ago)).Day()
		entry.Detail = append(binary.AppendUvarint(entry.Detail, uint64(day)), 1, 0, 0)
	}
	return &clicks.Batch{Source: 1, Sequence: sequence, Entries: []clicks.Entry{entry}}
}

func TestBackupReads(t *testing.T) {
	t.Parallel()
	s := open(t, newConfig(t))
	t.Run("a link that is opened meanwhile has its click", func(t *testing.T) { testClickedDuringDump(t, s) })
	t.Run("each click once, while deltas are folded", func(t *testing.T) { testLargeSubject(t, s) })
	t.Run("a timeout narrows a scan, and loses no row", func(t *testing.T) { testScanOutlastsTimeouts(t, s) })
	t.Run("a removed region's clicks stay", func(t *testing.T) { testClicksOfARemovedRegion(t, s) })
	t.Run("an unfilled region is not scanned", func(t *testing.T) { testUnfilledRegion(t, s) })
}

func testUnfilledRegion(t *testing.T, s *Store) {
	s.local.filled.Store(false)
	defer s.local.filled.Store(true)
	_, err := s.Identity(t.Context())
	wantRefusal(t, err, "is not filled yet")
	// It may be added after the backup has begun.
	wantRefusal(t, s.Dump(t.Context(), func(backup.Item) error { return nil }), "is not filled yet")
}

// A restore keeps all earlier clicks in one region's partitions, and that region may be removed later.
func testClicksOfARemovedRegion(t *testing.T, s *Store) {
	ctx := t.Context()
	c, err := s.readCatalogEverywhere(ctx)
	rig.Check(t, err)
	gone := idle(t, Config{Access: s.access, Region: s.local.Name, Logger: quiet})
	gone.local.number = len(c.regions)
	small, large := clicks.OfLink(link.NewID(time.Now(), 1)), clicks.OfWorkspace("removed")
	want := map[clicks.Subject]int64{small: 1, large: smallRows}
	for subject, people := range want {
		for sequence := range people {
			rig.Check(t, gone.AddClicks(ctx, onePersonOn(subject, 1+sequence, 0)))
		}
	}
	c.regions = append(c.regions, regionEntry{Name: "gone"})
	s.refreshRegions(ctx, c)

	inBackup := dumped[backup.Total](t, s, nil)
	for subject, people := range want {
		totals, err := s.ClickTotals(ctx, []clicks.Subject{subject})
		if err != nil || totals[0].People != people {
			t.Errorf("statistics have %d of %d clicks: %v", totals[0].People, people, err)
		}
		if !slices.ContainsFunc(inBackup, func(total backup.Total) bool { return total.Subject == subject && total.Count.People == people }) {
			t.Errorf("a backup lacks the total of %d clicks", people)
		}
	}
}

func testClickedDuringDump(t *testing.T, s *Store) {
	r := storetest.Campaign(t, s, 2, nil)
	// The dump has looked for clicks when it gives the first of them.
	rig.Check(t, s.AddClicks(t.Context(), onePersonOn(clicks.OfLink(r[0].ID), 1, 0)))
	rig.Check(t, s.AddClicks(t.Context(), onePersonOn(clicks.OfLink(r[0].ID), 1, 0)))
	people := map[clicks.Subject]int64{}
	links := dumped[backup.Link](t, s, func(item backup.Item) {
		if total, ok := item.(backup.Total); ok {
			people[total.Subject] = total.Count.People
			rig.Check(t, s.AddClicks(t.Context(), onePersonOn(clicks.OfLink(r[1].ID), 1, 0)))
		}
	})
	for i := range r {
		if got := people[clicks.OfLink(r[i].ID)]; got != 1 || !links[i].Clicked {
			t.Errorf("a link has %d clicks, and is listed as clicked: %v", got, links[i].Clicked)
		}
	}
}

func testLargeSubject(t *testing.T, s *Store) {
	const days = 8 * daysPerRead
	subject := clicks.OfWorkspace("large")
	add := func(sequence, daysAgo int) {
		rig.Check(t, s.AddClicks(t.Context(), onePersonOn(subject, int64(sequence), daysAgo)))
	}
	for ago := range days {
		add(1+ago, ago)
	}
	s.Fold(t, subject)
	add(3, 2) // a copy of what is folded
	for ago := range days {
		add(1+days+ago, ago)
	}
	add(2*days, days-1) // and of what is not

	var totals []backup.Total
	folded := false
	rows := dumped[backup.Row](t, s, func(item backup.Item) {
		if total, ok := item.(backup.Total); ok && total.Subject == subject {
			totals = append(totals, total)
		}
		if row, ok := item.(backup.Row); ok && row.Subject == subject && !folded {
			folded = true
			s.Fold(t, subject)
		}
	})
	rows = slices.DeleteFunc(rows, func(row backup.Row) bool { return row.Subject != subject })
	if len(totals) != 1 || totals[0].Count.People != 2*days || len(rows) != 2*days {
		t.Fatalf("%d rows, and the totals %v", len(rows), totals)
	}
	for _, row := range rows {
		if people := row.Value[0]; people != 2 {
			t.Errorf("the row %v has %d people", row.Row, people)
		}
	}
}

func testScanOutlastsTimeouts(t *testing.T, s *Store) {
	storetest.Campaign(t, s, 100, nil)
	want := len(dumped[backup.Link](t, s, nil))
	scan := scanLinks()
	scan.pageRows = 7
	cursor := newTokenCursor()
	seen := map[string]int{}
	for page, more := 0, true; more; page++ {
		session := s.session().unhurried()
		if page%4 == 1 && page < 12 {
			before := cursor.end
			_, err := scan.readNarrowing(t.Context(), s, session.with(time.Nanosecond), cursor)
			if !errors.Is(err, context.DeadlineExceeded) || cursor.end >= before {
				t.Fatalf("a read that must time out gives %v, and the range ends at %d", err, cursor.end)
			}
		}
		rows, err := scan.readNarrowing(t.Context(), s, session, cursor)
		rig.Check(t, err)
		for _, row := range rows {
			seen[row.code]++
			if seen[row.code] > 1 {
				t.Fatalf("%s came twice", row.code)
			}
		}
		more = len(cursor.paging) > 0 || cursor.nextRange()
	}
	if len(seen) != want {
		t.Errorf("the scan has %d of %d links", len(seen), want)
	}
}

// buryRows runs a delete that ends in "IN ?" for so many names.
func buryRows[T any](t *testing.T, s *Store, rows int, name func(i int) T, remove string, values ...any) {
	const perStatement = 500
	rig.Check(t, rig.Each(rows/perStatement, 2, func(i int) error {
		names := make([]T, perStatement)
		for j := range names {
			names[j] = name(i*perStatement + j)
		}
		return s.session().admin().exec(t.Context(), cql(remove, slices.Concat(values, []any{names})...))
	}))
}

func testDumpPassesTombstones(t *testing.T, s *Store) {
	ctx := t.Context()
	// A page of the table would pass these, although each link's are few enough.
	var kept []link.ID
	for range 3 {
		r := storetest.NewRecord()
		// The sweeper would remove the history of a link that is not there.
		storetest.Must(t, s.Insert(ctx, []link.Record{r})[0], s.keepVersion(ctx, &r))
		buryRows(t, s, overTheLimit/3, func(i int) int { return 2 + i }, "DELETE FROM versions WHERE id = ? AND number IN ?", r.ID[:])
		kept = append(kept, r.ID)
	}

	// These are in one partition, between the tags that stay. Each delete is of a range, whose two ends count.
	var uses []tags.Use
	for i := range 100 {
		uses = append(uses, tags.NewUse(fmt.Sprint("a", i), time.Now()), tags.NewUse(fmt.Sprint("z", i), time.Now()))
	}
	rig.Check(t, s.AddUses(ctx, "buried", uses))
	buryRows(t, s, overTheLimit/2, func(i int) []byte { return fmt.Append(nil, listByName, "m", i) },
		"DELETE FROM tags WHERE workspace = 'buried' AND shard = 0 AND list IN ?")

	// A slot of a busy audit log, which has passed its retention.
	s.auditRetention = time.Hour
	event := audit.Entry{Workspace: "buried", ID: link.NewID(time.Now(), 1), Value: []byte("{}"), Lists: []link.Term{audit.Whole("buried")}}
	rig.Check(t, s.AppendEvent(ctx, event))
	expired := time.Now().Add(-2 * time.Hour)
	buryRows(t, s, overTheLimit, func(i int) []byte { return new(link.NewID(expired, uint64(i)))[:] },
		"DELETE FROM audit WHERE workspace = 'buried' AND part = ? AND list = ? AND id IN ?",
		auditSlotOf(link.NewID(expired, 0)), event.Lists[0][:])

	for _, table := range []string{"versions", "tags", "audit"} {
		err := s.session().admin().query(ctx, cql("SELECT * FROM "+table).at(gocql.LocalQuorum)).Exec()
		if !tooManyTombstones(err) {
			t.Fatalf("a plain scan of %s gives %v", table, err)
		}
	}
	var tagsFound, events int
	versions := dumped[backup.Version](t, s, func(item backup.Item) {
		switch item := item.(type) {
		case backup.TagUse:
			tagsFound++
		case backup.Event:
			if item.ID == event.ID {
				events++
			}
		}
	})
	versions = slices.DeleteFunc(versions, func(v backup.Version) bool { return !slices.Contains(kept, v.ID) })
	if len(versions) != len(kept) || tagsFound != len(uses) || events != 1 {
		t.Errorf("the dump has %d of %d versions, %d of %d tags, and %d events", len(versions), len(kept), tagsFound, len(uses), events)
	}
}
