package storetest

import (
	"errors"
	"strings"
	"testing"
	"time"

	"ringlet/internal/link"
)

func insertKeepsEveryField(t *testing.T, s Store) {
	r := NewRecord()
	if _, err := s.Get(t.Context(), r.Key); !errors.Is(err, link.ErrNotFound) {
		t.Fatalf("Get of a free key: %v", err)
	}
	r.LongURL += strings.Repeat("x", 8000)
	r.Title, r.Tags, r.Ref, r.Redirect, r.Disabled, r.Shared = "Größe 日本", []string{"b", "a"}, "m-1", 308, true, true
	r.ExpiresAt, r.PurgeAt = in(time.Hour), in(2*time.Hour)
	insert(t, s, r)
	wantStored(t, s, r)
}

func insertNeverReplaces(t *testing.T, s Store) {
	clash, free := NewRecord(), NewRecord()
	alias := swap(t, s, nil, newAlias(clash.Key))
	errs := s.Insert(t.Context(), []link.Record{clash, free})
	if !errors.Is(errs[0], link.ErrConflict) || errs[1] != nil {
		t.Fatalf("Insert = %v, want a conflict for the first only", errs)
	}
	wantStored(t, s, alias)
	wantStored(t, s, free)

	deleted := swap(t, s, &alias, Revise(alias, func(r *link.Record) { r.Deleted, r.PurgeAt = true, in(time.Hour) }))
	if errs := s.Insert(t.Context(), []link.Record{clash}); !errors.Is(errs[0], link.ErrConflict) {
		t.Fatalf("Insert over a deleted alias = %v", errs)
	}
	wantStored(t, s, deleted)
}

func insertRepeatedAfterAnEdit(t *testing.T, s Store) {
	r := NewRecord()
	insert(t, s, r)
	insert(t, s, r)
	edited := swap(t, s, &r, Revise(r, func(r *link.Record) { r.Title = "edited" }))
	insert(t, s, r)
	wantStored(t, s, edited)
}

func keysAreExact(t *testing.T, s Store) {
	upper, lower, longer, elsewhere := NewRecord(), NewRecord(), NewRecord(), NewRecord()
	lower.Key.Code = strings.ToLower(upper.Key.Code)
	longer.Key.Code = upper.Key.Code + "0"
	elsewhere.Key = link.Key{Domain: 7, Code: upper.Key.Code}
	all := []link.Record{upper, lower, longer, elsewhere}
	insert(t, s, all...)
	for _, r := range all {
		wantStored(t, s, r)
	}
}

func swapNeedsTheCurrentRevision(t *testing.T, s Store) {
	first := NewRecord()
	insert(t, s, first)
	wantConflict := func(old *link.Record) {
		t.Helper()
		next := newAlias(first.Key)
		if err := s.Swap(t.Context(), old, &next); !errors.Is(err, link.ErrConflict) {
			t.Fatalf("Swap from %+v = %v, want a conflict", old, err)
		}
	}
	wantConflict(nil)
	second := swap(t, s, &first, Revise(first, func(r *link.Record) { r.Title = "second" }))
	third := swap(t, s, &second, Revise(second, func(r *link.Record) { r.Title = "third" }))
	wantConflict(nil)
	wantConflict(&first)
	wantConflict(&second)
	wantStored(t, s, third)
}

func oneOfManySwapsWins(t *testing.T, s Store) {
	generated := NewRecord()
	insert(t, s, generated)
	for key, old := range map[link.Key]*link.Record{generated.Key: &generated, NewRecord().Key: nil} {
		winners := make(chan link.Record, rivals)
		race(func(int) {
			next := newAlias(key)
			if err := s.Swap(t.Context(), old, &next); err == nil {
				winners <- next
			} else if !errors.Is(err, link.ErrConflict) {
				t.Error(err)
			}
		})
		if len(winners) != 1 {
			t.Fatalf("%d swaps won", len(winners))
		}
		wantStored(t, s, <-winners)
	}
}

func waitUntilFreed(t *testing.T, s Store, r link.Record) {
	t.Helper()
	Eventually(t, "the record and its postings are gone", func() bool {
		_, err := s.Get(t.Context(), r.Key)
		return errors.Is(err, link.ErrNotFound) && len(postedUnder(t, s, r)) == 0
	})
	if !r.Purged(time.Now()) {
		t.Fatalf("the record went before %v", r.PurgeAt)
	}
}

func purgedRecordsGo(t *testing.T, s Store) {
	expiring, lasting := NewRecord(), NewRecord()
	expiring.Tags, expiring.ExpiresAt, expiring.PurgeAt = []string{"sale"}, in(time.Second), in(2*time.Second)
	insert(t, s, expiring, lasting)
	deleted := swap(t, s, &lasting, Revise(lasting, func(r *link.Record) { r.Deleted, r.PurgeAt = true, in(2*time.Second) }))
	waitUntilFreed(t, s, expiring)
	waitUntilFreed(t, s, deleted)
	wantStored(t, s, swap(t, s, nil, newAlias(deleted.Key)))
}

func purgeFollowsAChangedExpiry(t *testing.T, s Store) {
	extended, shortened := NewRecord(), NewRecord()
	extended.PurgeAt = in(5 * time.Second)
	insert(t, s, extended, shortened)
	firstPurge := extended.PurgeAt
	extended = swap(t, s, &extended, Revise(extended, func(r *link.Record) { r.PurgeAt = time.Time{} }))
	shortened = swap(t, s, &shortened, Revise(shortened, func(r *link.Record) { r.PurgeAt = firstPurge.Add(2 * time.Second) }))
	waitUntilFreed(t, s, shortened)
	wantStored(t, s, extended)
	wantPosted(t, s, extended)
}

func distantExpiry(t *testing.T, s Store) {
	for _, year := range []int{2040, 2060, 9999} {
		r := NewRecord()
		r.ExpiresAt = time.Date(year, 12, 31, 0, 0, 0, 0, time.UTC)
		r.PurgeAt = r.ExpiresAt.AddDate(0, 3, 0)
		insert(t, s, r)
		wantStored(t, s, r)
		wantPosted(t, s, r)
		wantStored(t, s, swap(t, s, &r, Revise(r, func(r *link.Record) { r.Title = "edited" })))
	}
}
