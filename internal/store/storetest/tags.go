package storetest

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/tags"
)

func allUses(t *testing.T, s Store, workspace string, limit int) (uses []tags.Use) {
	t.Helper()
	for below := (link.ID{}); ; {
		page, next, err := s.Uses(t.Context(), workspace, below, limit)
		Must(t, err)
		if len(page) > limit {
			t.Fatalf("limit %d gave a page of %d", limit, len(page))
		}
		uses = append(uses, page...)
		if next == (link.ID{}) {
			return uses
		}
		below = next
	}
}

func wantUses(t *testing.T, what string, got []tags.Use, want ...tags.Use) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s: %d uses, or the wrong ones; want %d", what, len(got), len(want))
	}
}

func usesPageLatestFirst(t *testing.T, s Store) {
	workspace, start := NewRecord().Workspace, time.Now()
	uses := make([]tags.Use, 600)
	for i := range uses {
		uses[i] = tags.NewUse(fmt.Sprint("order-", i), start.Add(time.Duration(i/7)*time.Minute)) // some share an instant
	}
	Must(t, s.AddUses(t.Context(), workspace, uses), s.AddUses(t.Context(), workspace, uses[:50]))
	Must(t, s.AddUses(t.Context(), workspace+"2", uses[:1]))
	rare := []tags.Use{uses[59], uses[590], uses[591], uses[592], uses[593], uses[594], uses[595], uses[596], uses[597], uses[598], uses[599]}
	tags.SortUses(uses)
	tags.SortUses(rare)
	for _, limit := range []int{37, 600, 1000} {
		wantUses(t, fmt.Sprint("limit ", limit), allUses(t, s, workspace, limit), uses...)
	}

	found, _, err := s.UsesByWord(t.Context(), workspace, "59", 100)
	Must(t, err)
	tags.SortUses(found)
	wantUses(t, "by word", found, rare...)
	_, complete, err := s.UsesByWord(t.Context(), workspace, "ord", 100)
	Must(t, err)
	if complete {
		t.Fatal("a word of 600 tags was read whole with a limit of 100")
	}
}

func onlyTheLastUseHolds(t *testing.T, s Store) {
	workspace, start := NewRecord().Workspace, time.Now()
	at := func(second int) []tags.Use {
		return []tags.Use{tags.NewUse("Été sale", start.Add(time.Duration(second)*time.Second))}
	}
	want := func(what string, uses ...tags.Use) {
		t.Helper()
		wantUses(t, what, allUses(t, s, workspace, 10), uses...)
		found, _, err := s.UsesByWord(t.Context(), workspace, "ete", 10)
		Must(t, err)
		wantUses(t, what+", by word", found, uses...)
	}
	errs := make([]error, rivals)
	race(func(i int) { errs[i] = s.AddUses(t.Context(), workspace, at(i)) })
	Must(t, errs...)
	want("after a race", at(rivals-1)...)
	Must(t, s.AddUses(t.Context(), workspace, at(20)), s.AddUses(t.Context(), workspace, at(10)))
	want("after an earlier use", at(20)...)
	Must(t, s.RemoveUses(t.Context(), workspace, at(10)))
	want("after an earlier use is removed", at(20)...)
	Must(t, s.RemoveUses(t.Context(), workspace, at(20)))
	want("after the last is")
	Must(t, s.AddUses(t.Context(), workspace, at(30)))
	want("after a new use", at(30)...)
}

func listedTagsAreCounted(t *testing.T, s Store) {
	for _, n := range []int{1, 5, 120} {
		records := NewRecords(n)
		for i := range records {
			records[i].Workspace = records[0].Workspace
			records[i].Tags = []string{"sale"}
		}
		insert(t, s, records...)
		swap(t, s, &records[0], Revise(records[0], func(r *link.Record) { r.Tags = nil }))
		count, err := s.CountListed(t.Context(), records[0].TagTerms()[0])
		if err != nil || count != int64(n-1) {
			t.Fatalf("CountListed = %d, %v; want %d", count, err, n-1)
		}
	}
}
