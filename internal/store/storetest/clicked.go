package storetest

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/clicks"
)

// Campaign stores n links of one workspace that have the tag "a".
func Campaign(t *testing.T, s Store, n int, change func(*link.Record)) []link.Record {
	t.Helper()
	records := NewRecords(n)
	for i := range records {
		records[i].Workspace = records[0].Workspace
		records[i].Tags = []string{"a"}
		if change != nil {
			change(&records[i])
		}
	}
	// So many may time out on a busy machine.
	Eventually(t, "the links are stored", func() bool { return errors.Join(s.Insert(t.Context(), records)...) == nil })
	return records
}

// Opening returns the first batch of a new source, with one person's visit to each link as it is now.
func Opening(records ...link.Record) *clicks.Batch {
	visits := make([]click, len(records))
	for i := range records {
		visits[i] = click{at: time.Now(), link: new(records[i].Label())}
	}
	return sum(rand.Int64(), 1, visits)
}

// wantClicked waits until a tag's list of clicked links, and its count, have exactly some links.
func wantClicked(t *testing.T, s Store, workspace, tag string, want ...link.Record) {
	t.Helper()
	postings := make([]link.Posting, len(want))
	for i, r := range want {
		postings[i] = link.Posting{ID: r.ID, Key: r.Key}
	}
	postings = link.Newest(postings, len(want))
	term := link.NewTerm(workspace, link.ByClicked, tag)
	Eventually(t, fmt.Sprint(tag, " has ", len(want), " clicked links"), func() bool {
		got, err := s.Postings(t.Context(), term, link.ID{}, len(want)+1)
		count, countErr := s.CountPosted(t.Context(), term)
		return err == nil && countErr == nil && slices.Equal(got, postings) && count == int64(len(want))
	})
}

func retag(t *testing.T, s Store, r link.Record, tags ...string) link.Record {
	t.Helper()
	return swap(t, s, &r, Revise(r, func(r *link.Record) { r.Tags = tags }))
}

func clickedLinksFollowChanges(t *testing.T, s Store) {
	r := Campaign(t, s, 8, nil)
	workspace, elsewhere := r[0].Workspace, NewRecord().Workspace
	r[5] = retag(t, s, r[5])
	bot := sum(rand.Int64(), 1, []click{{at: time.Now(), link: new(r[6].Label()), bot: true}})
	Must(t, s.AddClicks(t.Context(), bot), s.AddClicks(t.Context(), Opening(r[:6]...)), s.AddClicks(t.Context(), Opening(r[:6]...)))
	wantClicked(t, s, workspace, "a", r[:5]...)

	for _, i := range []int{0, 5, 6, 7} {
		retag(t, s, r[i], "b")
	}
	deleted := swap(t, s, &r[1], Revise(r[1], func(r *link.Record) { r.Deleted, r.Tags, r.PurgeAt = true, nil, in(time.Hour) }))
	swap(t, s, &r[2], Revise(r[2], func(r *link.Record) { r.Workspace = elsewhere }))
	swap(t, s, &r[3], Revise(r[3], func(r *link.Record) { r.ID = NewRecord().ID }))
	wantClicked(t, s, workspace, "a", r[4])
	wantClicked(t, s, workspace, "b", r[0], r[5])
	wantClicked(t, s, elsewhere, "a", r[2])

	swap(t, s, &deleted, Revise(deleted, func(r *link.Record) { r.Deleted, r.Tags, r.PurgeAt = false, []string{"a"}, time.Time{} }))
	swap(t, s, &r[4], Revise(r[4], func(r *link.Record) { r.PurgeAt = in(2 * time.Second) }))
	wantClicked(t, s, workspace, "a", r[1])
}

// A click reaches the store seconds after it happened, with the tags that its link had then.
func clicksOnTheirWayFollowAnEdit(t *testing.T, s Store) {
	r := Campaign(t, s, 2, nil)
	r[1] = retag(t, s, r[1])
	batch := Opening(r...)
	retag(t, s, r[0], "b")
	retag(t, s, r[1], "b")
	Must(t, s.AddClicks(t.Context(), batch))
	wantClicked(t, s, r[0].Workspace, "b", r...)
	wantClicked(t, s, r[0].Workspace, "a")
}

// A batch from a spool, of this release or an earlier one, says nothing of its links' tags.
func aLateBatchListsItsLinks(t *testing.T, s Store) {
	r := Campaign(t, s, 1, nil)[0]
	batch := OneClick(r)
	batch.Late = true
	Must(t, s.AddClicks(t.Context(), batch))
	wantClicked(t, s, r.Workspace, "a", r)
}

func manyClickedLinksAreCounted(t *testing.T, s Store) {
	r := Campaign(t, s, 1200, nil)
	batch := Opening(r[:1100]...)
	Eventually(t, "the clicks are stored", func() bool { return s.AddClicks(t.Context(), batch) == nil })
	wantClicked(t, s, r[0].Workspace, "a", r[:1100]...)
	Must(t, s.AddClicks(t.Context(), Opening(r[1050:1150]...)), s.ListClicked(t.Context(), r[1000:1160]))
	retag(t, s, r[0])
	wantClicked(t, s, r[0].Workspace, "a", r[1:1160]...)
}

func importedClicksAddUp(t *testing.T, s Store) {
	r := Campaign(t, s, 1100, func(r *link.Record) { r.ImportedClicks = 3 })
	sums := func(tag string, want int64) {
		t.Helper()
		Eventually(t, fmt.Sprint(tag, " has ", want, " imported clicks"), func() bool {
			got, err := s.SumImported(t.Context(), link.NewTerm(r[0].Workspace, link.ByTag, tag))
			return err == nil && got == want
		})
	}
	sums("a", 3300)
	retag(t, s, r[0], "b")
	retag(t, s, r[1], "a", "b")
	swap(t, s, &r[2], Revise(r[2], func(r *link.Record) { r.Deleted = true }))
	// A backfill may have read its records before those changes.
	Must(t, s.ListImported(t.Context(), r[:10]))
	sums("a", 3294)
	sums("b", 6)
	sums("unused", 0)
}

func totalsKnowWhenTheyWereOpened(t *testing.T, s Store) {
	r := NewRecord()
	insert(t, s, r)
	subject := clicks.OfLink(r.ID)
	start := time.Now().Add(-10 * 24 * time.Hour)
	day := func(n int) time.Time { return start.Add(time.Duration(n) * 24 * time.Hour) }
	add := func(bot bool, days ...int) {
		for _, n := range days {
			Must(t, s.AddClicks(t.Context(), sum(rand.Int64(), 1, []click{{at: day(n), link: new(r.Label()), bot: bot}})))
		}
	}
	check := func(stage string, last int) {
		t.Helper()
		totals, err := s.ClickTotals(t.Context(), []clicks.Subject{subject})
		Must(t, err)
		if want := (clicks.Opened{First: clicks.QuarterOf(day(2)), Last: clicks.QuarterOf(day(last))}); totals[0].Opened != want {
			t.Fatalf("%s: opened %v, want %v", stage, totals[0].Opened, want)
		}
	}
	add(true, 0, 9)
	add(false, 3, 2, 5, 4, 4, 4, 4, 4)
	check("before the fold", 5)
	s.Fold(t, subject)
	check("after the fold", 5)
	s.Undate(t, subject)
	check("as an earlier release stored it", 5)
	add(false, 6, 6, 6, 6, 6, 6, 6, 7)
	check("with later clicks", 7)
	s.Fold(t, subject)
	check("after their fold", 7)
}
