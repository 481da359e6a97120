package storetest

import (
	"math/rand/v2"
	"sync/atomic"
	"testing"
	"time"

	"ringlet/internal/link"
	"ringlet/internal/service/limits"
)

// newLimited stores a link with a limit.
func newLimited(t *testing.T, s Store, maxClicks int64, purgeAt time.Time) link.Record {
	r := NewRecord()
	r.MaxClicks, r.PurgeAt = maxClicks, purgeAt
	insert(t, s, r)
	return r
}

func wantGrant(t *testing.T, s Store, l limits.Limit, clicks int64, want limits.Grant) {
	t.Helper()
	got, err := s.TakeClicks(t.Context(), limits.Request{Limit: l, Clicks: clicks, Source: 1})
	if err != nil || got != want {
		t.Fatalf("taking %d clicks of %d gives %+v, %v; want %+v", clicks, l.Max, got, err, want)
	}
}

func clicksUsed(t *testing.T, s Store, id link.ID) int64 {
	t.Helper()
	used, err := s.ClicksUsed(t.Context(), id)
	Must(t, err)
	return used
}

func clicksAreTakenUpToTheLimit(t *testing.T, s Store) {
	l := limits.Of(new(newLimited(t, s, 5, time.Time{})))
	if used := clicksUsed(t, s, l.ID); used != 0 {
		t.Fatalf("a new link has used %d clicks", used)
	}
	wantGrant(t, s, l, 3, limits.Grant{Taken: 3, Used: 3})
	wantGrant(t, s, l, 3, limits.Grant{Taken: 2, Used: 5})
	wantGrant(t, s, l, 1, limits.Grant{Used: 5})
	l.Max = 2
	wantGrant(t, s, l, 1, limits.Grant{Used: 5})
	l.Max, l.Floor = 10, 4
	wantGrant(t, s, l, 1, limits.Grant{Taken: 1, Used: 6})
	l.Floor = 8
	wantGrant(t, s, l, 1, limits.Grant{Taken: 1, Used: 9})
	l.Floor = 0
	wantGrant(t, s, l, 5, limits.Grant{Taken: 1, Used: 10})

	local, err := s.LocalClicksUsed(t.Context(), l.ID)
	if used := clicksUsed(t, s, l.ID); err != nil || used != 10 || local != 10 {
		t.Errorf("%d clicks are used, and %d in this region, %v; want 10", used, local, err)
	}
}

func rivalsTakeExactlyTheLimit(t *testing.T, s Store) {
	l := limits.Of(new(newLimited(t, s, 50, time.Time{})))
	// On a busy machine a rival may give up. It goes on as a new visitor would, and its clicks may have been taken.
	var taken, unknown atomic.Int64
	race(func(i int) {
		request := limits.Request{Limit: l, Clicks: int64(1 + i), Source: rand.Uint64()}
		for failures := 0; failures < 10; {
			grant, err := s.TakeClicks(t.Context(), request)
			switch {
			case err != nil:
				t.Log(err)
				failures++
				unknown.Add(request.Clicks)
			case grant.Taken == 0:
				return
			default:
				taken.Add(grant.Taken)
			}
		}
	})
	if used := clicksUsed(t, s, l.ID); taken.Load() > l.Max || taken.Load()+unknown.Load() < l.Max || used != l.Max {
		t.Errorf("%d clicks were granted and %d are used, want %d", taken.Load(), used, l.Max)
	}
}

func clicksUsedGoOnlyWithTheirLink(t *testing.T, s Store) {
	clicked := func(purgeAt time.Time) link.Record {
		r := newLimited(t, s, 1, purgeAt)
		wantGrant(t, s, limits.Of(&r), 1, limits.Grant{Taken: 1, Used: 1})
		return r
	}
	// The link that is kept comes first, so its first purge time has passed when the others have gone.
	kept := clicked(in(5 * time.Second))
	swap(t, s, &kept, Edit(kept, func(r *link.Record) { r.PurgeAt = time.Time{} }))
	purged, replaced := clicked(in(5*time.Second)), clicked(time.Time{})
	swap(t, s, &replaced, newAlias(replaced.Key))
	for _, r := range []link.Record{purged, replaced} {
		Eventually(t, "the count has gone", func() bool { return clicksUsed(t, s, r.ID) == 0 })
	}
	wantGrant(t, s, limits.Of(&kept), 1, limits.Grant{Used: 1})
}
