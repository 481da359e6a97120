package storetest

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"ringlet/internal/link"
)

func postedIn(t *testing.T, s Store, term link.Term, r link.Record) bool {
	t.Helper()
	postings, err := s.Postings(t.Context(), term, link.ID{}, 100)
	Must(t, err)
	return slices.Contains(postings, link.Posting{ID: r.ID, Key: r.Key})
}

// postedUnder returns those of a record's terms that list it.
func postedUnder(t *testing.T, s Store, r link.Record) []link.Term {
	t.Helper()
	return slices.DeleteFunc(r.Terms(), func(term link.Term) bool { return !postedIn(t, s, term, r) })
}

func wantPosted(t *testing.T, s Store, r link.Record) {
	t.Helper()
	if got := postedUnder(t, s, r); len(got) != len(r.Terms()) {
		t.Fatalf("posted under %d of %d terms", len(got), len(r.Terms()))
	}
}

func postingsPageNewestFirst(t *testing.T, s Store) {
	random := rand.New(rand.NewPCG(1, 2))
	workspace, start := NewRecord().Workspace, time.Now()
	var records []link.Record
	var want []link.Posting
	for i := range 150 {
		// Some share an instant, some an hour, and some are alone in their year.
		age := []time.Duration{0, time.Minute, 5 * time.Hour, 5 * 365 * 24 * time.Hour}[i%4]
		r := NewRecord()
		r.Workspace = workspace
		r.ID = link.NewID(start.Add(-time.Duration(random.Int64N(int64(age)+1))), random.Uint64())
		records = append(records, r)
		want = append(want, link.Posting{ID: r.ID, Key: r.Key})
	}
	insert(t, s, append(records[10:], NewRecord())...)
	for _, r := range records[:10] {
		insert(t, s, r)
		insert(t, s, r)
	}
	want = link.Newest(want, len(want))

	for _, limit := range []int{1, 7, 150, 1000} {
		var got []link.Posting
		for below := (link.ID{}); ; below = got[len(got)-1].ID {
			page, err := s.Postings(t.Context(), link.NewTerm(workspace, link.All, ""), below, limit)
			Must(t, err)
			got = append(got, page...)
			if len(page) > limit || len(got) > len(want) {
				t.Fatalf("limit %d gave a page of %d, and %d in all", limit, len(page), len(got))
			}
			if len(page) < limit {
				break
			}
		}
		if !slices.Equal(got, want) {
			t.Fatalf("limit %d: %d postings, or out of order; want %d", limit, len(got), len(want))
		}
	}
}

func postingsFollowChanges(t *testing.T, s Store) {
	first := NewRecord()
	first.Tags, first.Ref, first.Title = []string{"kept", "dropped"}, "m-1", "Spring sale"
	insert(t, s, first)
	wantPosted(t, s, first)

	second := swap(t, s, &first, Revise(first, func(r *link.Record) { r.Tags = []string{"kept", "added"} }))
	wantPosted(t, s, second)
	if postedIn(t, s, link.NewTerm(first.Workspace, link.ByTag, "dropped"), first) {
		t.Fatal("still posted under a dropped tag")
	}
	third := swap(t, s, &second, Revise(second, func(r *link.Record) { r.Tags = first.Tags }))
	wantPosted(t, s, third)

	successor := swap(t, s, &third, Revise(third, func(r *link.Record) { r.ID = NewRecord().ID }))
	wantPosted(t, s, successor)
	swap(t, s, &successor, Revise(successor, func(r *link.Record) { r.Deleted, r.PurgeAt = true, in(time.Hour) }))
	for _, r := range []link.Record{second, third, successor} {
		if left := postedUnder(t, s, r); len(left) > 0 {
			t.Fatalf("a replaced or deleted link is still posted under %d terms", len(left))
		}
	}
}

func postedStartsFollowChanges(t *testing.T, s Store) {
	stored := NewRecord()
	stored.Title = "Webinars"
	insert(t, s, stored)
	read := []link.Record{stored}
	for range 2 {
		Must(t, s.PostSearchTerms(t.Context(), read))
	}
	wantStored(t, s, stored)
	wantPosted(t, s, stored)

	swap(t, s, &stored, Revise(stored, func(r *link.Record) { r.Deleted, r.PurgeAt = true, in(time.Hour) }))
	Must(t, s.PostSearchTerms(t.Context(), read))
	if left := postedUnder(t, s, stored); len(left) > 0 {
		t.Fatalf("a link that was deleted meanwhile is posted under %d terms", len(left))
	}
}
